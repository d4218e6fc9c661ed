"""What routes depend on: the server's state, the caller, and the session in the path."""

import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from fastapi import Depends, HTTPException, Request
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer
from starlette.requests import HTTPConnection

from quor.accounts import Throttle, User
from quor.gateway import Access
from quor.runtime import Runtime
from quor.server.auditing import auditing
from quor.sessions import Session
from quor.workspaces import Directory, Workspace

COOKIE = "quor_login"


@dataclass
class State:
    runtime: Runtime
    setup_code: str = field(default_factory=lambda: "-".join(secrets.token_hex(2) for _ in range(4)))
    throttle: Throttle = field(default_factory=Throttle)
    closing: bool = False
    """Event streams end when it is set, or the server would wait for them for ever."""


async def _state(request: Request) -> State:
    state: State = request.app.state.quor
    return state


ServerState = Annotated[State, Depends(_state)]


def page_origin(request: Request) -> str:
    """Where the caller has our page. The guard has checked both headers."""
    return request.headers.get("origin") or f"{request.url.scheme}://{request.headers['host']}"


async def _runtime(state: ServerState) -> Runtime:
    return state.runtime


async def _secret(
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
    cookie: Annotated[str | None, Depends(APIKeyCookie(name=COOKIE, auto_error=False))],
) -> str:
    return bearer.credentials if bearer else cookie or ""


Quor = Annotated[Runtime, Depends(_runtime)]
Secret = Annotated[str, Depends(_secret)]


async def require_login(quor: Quor, secret: Secret) -> User:
    if user := await quor.tokens.holder(secret):
        return user
    message = "Log in, or send an API token as `Authorization: Bearer TOKEN`."
    raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


Caller = Annotated[User, Depends(require_login)]


async def _audited(request: Request, quor: Quor, caller: Caller) -> AsyncIterator[None]:
    async with auditing(request, quor.gateway, caller):
        yield


AUDITED = Depends(_audited, scope="function")  # so the entry is stored before the caller is answered


async def require_admin(caller: Caller, _: Annotated[None, AUDITED]) -> None:
    if caller.role != "admin":
        raise HTTPException(403, "Only an admin can do that.")


async def _session(session_id: str, quor: Quor, caller: Caller) -> Session:
    return await quor.sessions.get(session_id, caller)


IN_SESSION = Depends(_session)
OwnSession = Annotated[Session, IN_SESSION]


async def _directory(directory_id: str, quor: Quor, caller: Caller) -> Directory:
    return await quor.places.directories.get(directory_id, caller.id)


IN_DIRECTORY = Depends(_directory)
OwnDirectory = Annotated[Directory, IN_DIRECTORY]


class Place(NamedTuple):
    workspace: Workspace
    access: Access


async def find_place(request: HTTPConnection, quor: Quor, caller: Caller) -> Place:
    if session_id := request.path_params.get("session_id"):
        session = await quor.sessions.get(session_id, caller)
        return Place(quor.places.workspace(session), quor.places.access(session))
    directory = await _directory(request.path_params["directory_id"], quor, caller)
    return Place(quor.places.directory(directory.id, caller.id), quor.places.directory_access(directory.id))


OwnPlace = Annotated[Place, Depends(find_place)]
"""For routes that are included both beneath a session and beneath a working directory."""
