"""The API for one command on the server's own machine: in that command's process, and for it alone."""

import asyncio
import secrets
import socket
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import NamedTuple

from quor.accounts import Account, Tokens, User, Users
from quor.runtime import open_runtime
from quor.server.app import create_app
from quor.server.serving import server_for
from quor.server.state import State
from quor.sessions import Worker
from quor.settings import Settings


class PrivateServer(NamedTuple):
    path: str
    """Of a Unix socket, in a folder that no other account can open."""
    secret: str
    worker: Worker


class _OneToken(Tokens):
    """It is never stored, so no other server of this deployment would accept it."""

    def __init__(self, users: Users) -> None:
        self.secret = secrets.token_urlsafe(32)
        self._users = users

    async def account(self, secret: str) -> Account | None:
        known = secrets.compare_digest(secret.encode(), self.secret.encode())
        return await self._users.at_the_machine() if known else None

    async def id_of(self, secret: str) -> str:
        return secret

    async def holder_of(self, token_id: str) -> User | None:
        return await self.holder(token_id)


@asynccontextmanager
async def serve_privately(settings: Settings) -> AsyncIterator[PrivateServer]:
    """Its worker runs no turn but those that it is told to take on."""
    with tempfile.TemporaryDirectory(prefix="quor-") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path := f"{folder}/api")
        listener.listen()
        async with open_runtime(settings) as runtime:
            token = _OneToken(runtime.users)
            state = State(replace(runtime, tokens=token))
            server = server_for(create_app(state))
            serving = asyncio.create_task(server.serve([listener]))
            try:
                yield PrivateServer(path, token.secret, runtime.worker)
            finally:
                state.closing = server.should_exit = True
                await serving
