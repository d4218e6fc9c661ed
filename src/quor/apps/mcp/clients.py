"""Keeps a session's MCP connections open between calls: a server may hold state, and be slow to start."""

import asyncio
import base64
import json
import logging
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from mcp import Client, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError

from quor.apps.calling import AppError, ToolAnswer, outcome_unknown
from quor.apps.connections import Connections, NotConnected
from quor.apps.definition import Action, Effect
from quor.apps.mcp.transports import remote, sandboxed
from quor.apps.registry import App
from quor.errors import QuorError
from quor.gateway import Access, Refused
from quor.sandbox import Sandbox

_START_SECONDS, _CALL_SECONDS, _IDLE_SECONDS = 180, 300, 600  # a first start may download the server
_MOST_TOOLS = 3000
_T = TypeVar("_T")

logging.getLogger("mcp").setLevel(logging.CRITICAL)  # it logs a traceback for each fault that we report


class _Line:
    """The SDK's client must be opened and closed by one task, so each has a task of its own."""

    def __init__(self, title: str, transport: Any) -> None:
        self._title = title
        self._used_at = time.monotonic()
        self._client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self.keeper = asyncio.create_task(self._keep(transport))

    async def opened(self) -> Client:
        either: list[asyncio.Future[Any]] = [self._client, self.keeper]
        await asyncio.wait(either, timeout=_START_SECONDS, return_when="FIRST_COMPLETED")
        if self.keeper.done() or not self._client.done():
            raise await self.failure()
        return self._client.result()

    async def use(self, act: Callable[[Client], Awaitable[_T]]) -> _T:
        self._used_at = time.monotonic()
        work = asyncio.ensure_future(act(await self.opened()))
        try:
            await asyncio.wait([work, self.keeper], return_when="FIRST_COMPLETED")
            if work.done():
                with suppress(ConnectionClosedError):
                    return work.result()
            raise await self.failure()
        finally:
            work.cancel()

    async def failure(self) -> QuorError:
        await asyncio.wait([self.keeper], timeout=10)  # it knows the cause, once it has closed
        if self.keeper.done() and not self.keeper.cancelled():
            return self.keeper.result()
        self.keeper.cancel()
        return AppError(f"{self._title} stopped answering.", 502)

    async def _keep(self, transport: Any) -> QuorError:
        """Returns why it ended."""
        info = types.Implementation(name="quor", version="1")
        try:
            async with Client(transport, client_info=info, cache=None, validate_tool_results=False) as client:
                self._client.set_result(client)
                while (left := self._used_at + _IDLE_SECONDS - time.monotonic()) > 0:
                    await asyncio.sleep(left)
        except Exception as error:
            causes = _leaves(error)
            said = next(
                (each.message for each in causes if isinstance(each, MCPError)), type(causes[0]).__name__
            )
            other = AppError(f"{self._title} does not answer as an MCP server: {said[:300]}", 502)
            return next((each for each in causes if isinstance(each, QuorError)), other)
        return AppError(f"{self._title} was closed as idle. Try again.", 502)


class Clients:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._lines: dict[tuple[object, ...], _Line] = {}

    async def tools(self, app: App, access: Access, sandbox: Sandbox | None) -> tuple[list[Action], str]:
        """As actions, with the server's own instructions."""

        async def listing(client: Client) -> tuple[list[Action], str]:
            tools: dict[str, Action] = {}
            cursor = None
            async with asyncio.timeout(_CALL_SECONDS):
                while len(tools) < _MOST_TOOLS:
                    page = await client.list_tools(cursor=cursor)
                    tools |= {
                        each.name: _as_action(each) for each in page.tools if _NAME.fullmatch(each.name)
                    }
                    if not (cursor := page.next_cursor):
                        break
            return list(tools.values())[:_MOST_TOOLS], (client.instructions or "")[:10_000]

        line = self._open(app, access, sandbox)
        try:
            return await line.use(listing)
        except (MCPError, ValueError, TimeoutError) as error:
            raise AppError(
                f"{app.definition.title} did not list its tools: {str(error)[:300]}", 502
            ) from None
        finally:
            line.keeper.cancel()
            await asyncio.wait([line.keeper])

    async def call(
        self, app: App, action: Action, arguments: dict[str, Any], access: Access, sandbox: Sandbox
    ) -> ToolAnswer:
        title = app.definition.title
        for last_try in (False, True):
            line = self._line_for(app, access, sandbox)
            await line.opened()
            try:
                return _as_answer(
                    await line.use(lambda c: c.call_tool(action.name, arguments, _CALL_SECONDS))
                )
            except SessionNotFoundError:  # the server has restarted, and did not run it
                line.keeper.cancel()
                await asyncio.wait([line.keeper])
                if last_try:
                    break
            except (NotConnected, Refused):
                raise
            except (QuorError, RequestTimeoutError, ValueError) as error:
                why = str(error)[:500].rstrip(".")
                if action.effect == "read":
                    raise AppError(f"{why}.", 502) from None
                raise outcome_unknown(title, f"no answer came ({why})") from None
            except MCPError as error:
                raise AppError(f"{title} answered: {error.message[:1500]}", 400) from None
        raise AppError(f"{title} keeps forgetting its session. Tell an admin.", 502)

    async def close(self) -> None:
        keepers = [line.keeper for line in self._lines.values()]
        for keeper in keepers:
            keeper.cancel()
        await asyncio.gather(*keepers, return_exceptions=True)

    def _line_for(self, app: App, access: Access, sandbox: Sandbox) -> _Line:
        self._lines = {key: line for key, line in self._lines.items() if not line.keeper.done()}
        server = app.definition.mcp
        key = app.id, server, access, sandbox if server and server.command else None
        if key not in self._lines:
            self._lines[key] = self._open(app, access, sandbox)
        return self._lines[key]

    def _open(self, app: App, access: Access, sandbox: Sandbox | None) -> _Line:
        server = app.definition.mcp
        assert server
        if server.url:
            return _Line(app.definition.title, remote(app, server.url, access, self._connections))
        assert sandbox
        return _Line(app.definition.title, sandboxed(app, server.command, sandbox))


_NAME = re.compile(r"[\w./-]{1,128}")


def _as_action(tool: types.Tool) -> Action:
    """Its hints are the server's own word. They set only the default, which an admin sees and can change."""
    hints = tool.annotations or types.ToolAnnotations()
    effect: Effect = "read" if hints.read_only_hint else "destructive" if hints.destructive_hint else "write"
    notes = (tool.description or "").strip()[:3000]
    summary = tool.title or hints.title or re.split(r"(?<=\.)\s|\n", notes)[0] or tool.name
    schema = {key: value for key, value in tool.input_schema.items() if key not in ("$schema", "title")}
    notes = notes.removeprefix(summary).strip()
    return Action(name=tool.name, summary=summary[:200], notes=notes, effect=effect, input_schema=schema)


def _as_answer(result: types.CallToolResult) -> ToolAnswer:
    texts, file = [], None
    for block in result.content:
        match block:
            case types.TextContent():
                texts.append(block.text)
            case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
                texts.append(resource.text)
            case types.ResourceLink():
                texts.append(f"{block.name}: {block.uri}")
            case types.ImageContent() | types.AudioContent() if file is None:
                file = block.mime_type, base64.b64decode(block.data)
            case types.EmbeddedResource(resource=types.BlobResourceContents() as blob) if file is None:
                file = blob.mime_type or "", base64.b64decode(blob.blob)
            case _:
                texts.append("[A further file came with it, and was left out.]")
    if not texts and result.structured_content is not None:
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return ToolAnswer("\n".join(texts).encode(errors="replace"), failed=result.is_error, file=file)


def _leaves(error: BaseException) -> list[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        return [leaf for each in error.exceptions for leaf in _leaves(each)]
    return [error]
