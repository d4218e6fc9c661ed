"""The two ways to an MCP server: HTTP through the gateway, and a sandboxed command's stdin and stdout."""

import asyncio
import math
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from quor.apps.calling import MOST_BYTES, AppError
from quor.apps.connections import Connections
from quor.apps.registry import App
from quor.gateway import Access, http_client
from quor.sandbox import Sandbox, format_size
from quor.store import now

_FOR_EVER = 1e9


@asynccontextmanager
async def remote(app: App, url: str, access: Access, connections: Connections) -> AsyncIterator[Any]:
    user_id = (await access.subject()).app_user_id or ""

    class Renewing(httpx2.Auth):
        """The gateway adds the token. This only notices when it has been turned away."""

        async def async_auth_flow(
            self, request: httpx2.Request
        ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
            sent_at = now()
            if (yield request).status_code != 401:
                return
            if not app.definition.personal:
                raise AppError(
                    f"{app.definition.title} wants a credential, or another one. Tell an admin.", 401
                )
            await connections.renew(user_id, app, rejected_at=sent_at)
            if (yield request).status_code == 401:
                raise await connections.expire(user_id, app)

    async with http_client(access, app_id=app.id, most=MOST_BYTES) as client:
        client.auth = Renewing()
        async with streamable_http_client(url, http_client=client) as streams:
            yield streams


@asynccontextmanager
async def sandboxed(app: App, command: str, sandbox: Sandbox) -> AsyncIterator[Any]:
    said, heard = anyio.create_memory_object_stream[SessionMessage | Exception]()
    asked, requests = anyio.create_memory_object_stream[SessionMessage](math.inf)
    line, complaints = bytearray(), bytearray()

    async def stdin() -> AsyncIterator[bytes]:
        async for each in requests:
            yield each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n"

    async def on_output(channel: str, data: bytes) -> None:
        if channel == "stderr":
            complaints[:] = (complaints + data)[-1000:]
            return
        *ends, rest = data.split(b"\n")
        for end in ends:
            with suppress(ValueError):  # many servers print a greeting
                await said.send(
                    SessionMessage(jsonrpc_message_adapter.validate_json(line + end, by_name=False))
                )
            line.clear()
        line.extend(rest)
        if len(line) > MOST_BYTES:
            raise AppError(
                f"{app.definition.title} sent a message of more than {format_size(MOST_BYTES)}.", 502
            )

    async def run() -> None:
        result = await sandbox.run(command, stdin=stdin(), timeout=_FOR_EVER, on_output=on_output)
        words = result.problem or complaints.decode(errors="replace").strip()
        raise AppError(f"{app.definition.title} ended with status {result.status}. {words}".strip(), 502)

    with said, heard, asked, requests:
        async with asyncio.TaskGroup() as group:
            process = group.create_task(run())
            yield heard, asked
            process.cancel()
