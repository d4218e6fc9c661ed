"""Keeps apps running inside sandboxes, and hears when they start, change or fail."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from quor.deliverables.scripts import last_words, run_inside
from quor.errors import QuorError
from quor.sandbox import Sandbox, SandboxError, Stream
from quor.store import new_id

_MOST_RUNNING = 4  # in one sandbox; a development server takes a tenth of its memory
_MOST_CONNECTIONS = 40  # to one app, so that commands always find a free stream
_LONGEST_LINE = 50_000
_FOR_EVER = 1e9
_PAUSE_AFTER_FAILURE = 2

Mode = Literal["live", "shared"]


class AppState(BaseModel):
    status: Literal["starting", "ready", "failed"] = "starting"
    port: int = Field(default=0, ge=0, le=65535, exclude=True)
    problem: str = Field(default="", max_length=4000, description="Why it failed, and its last output.")
    version: str = Field(default_factory=new_id, description="When this changes, load the app again.")


class AppServer:
    def __init__(self, sandbox: Sandbox, mode: Mode, path: str) -> None:
        self.state = AppState()
        self.last_page = "/"
        """Where its viewer was, so that a reload after an edit can return there."""
        self._sandbox = sandbox
        self._unread = b""
        self._news = asyncio.Event()
        self._connections = asyncio.Semaphore(_MOST_CONNECTIONS)
        self.task = asyncio.create_task(self._run(mode, path))

    async def changed(self, version: str, seconds: float) -> AppState:
        """Returns as soon as it is not at that version, or else after that long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.state.version == version:
                    await self._news.wait()
        return self.state

    async def settled(self, seconds: float) -> AppState:
        """Ready or failed."""
        try:
            async with asyncio.timeout(seconds):
                while self.state.status == "starting":
                    await self._news.wait()
        except TimeoutError:
            return AppState(status="failed", problem=f"The app did not start within {seconds:g} s.")
        return self.state

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Stream]:
        async with self._connections, self._sandbox.connect(self.state.port) as stream:
            yield stream

    async def _run(self, mode: Mode, path: str) -> None:
        problem = "It was stopped."
        try:
            arguments = (mode, path if path.startswith("port:") else f"./{path}")
            result = await run_inside(
                self._sandbox, "serve_app", *arguments, timeout=_FOR_EVER, on_output=self._hear
            )
            problem = last_words(result)
        except QuorError as error:
            problem = str(error)
        finally:
            if self.state.status != "failed":
                self._set(AppState(status="failed", problem=problem))
        await asyncio.sleep(_PAUSE_AFTER_FAILURE * self._sandbox.running)  # the next request starts it again

    async def _hear(self, channel: str, data: bytes) -> None:
        if channel == "stdout":
            *lines, self._unread = (self._unread + data).split(b"\n")
            try:
                if len(self._unread) > _LONGEST_LINE:
                    raise SandboxError("The app's server said something too long.")
                if lines:
                    self._set(
                        AppState.model_validate_json(lines[-1]).model_copy(update={"version": new_id()})
                    )
            except ValidationError:
                raise SandboxError("The app's server said something malformed.") from None

    def _set(self, state: AppState) -> None:
        self.state = state
        self._news.set()
        self._news = asyncio.Event()


class AppServers:
    def __init__(self) -> None:
        self._running: dict[Sandbox, dict[str, AppServer]] = {}

    def get(self, sandbox: Sandbox, path: str, mode: Mode = "live") -> AppServer:
        """Starts it if need be. It ends with its sandbox, or when it is the least used of too many."""
        servers = self._running.setdefault(sandbox, {})
        server = servers.pop(path, None)
        if server is None or server.task.done():
            server = AppServer(sandbox, mode, path)
            server.task.add_done_callback(lambda _: self._forget(sandbox, path, server))
        servers[path] = server
        if len(servers) > _MOST_RUNNING:
            servers.pop(next(iter(servers))).task.cancel()
        return server

    async def restart(self, sandbox: Sandbox, path: str) -> AppServer:
        last_page = "/"
        if old := self._running.get(sandbox, {}).pop(path, None):
            old.task.cancel()
            await asyncio.wait([old.task])
            last_page = old.last_page
        server = self.get(sandbox, path)
        server.last_page = last_page
        return server

    def _forget(self, sandbox: Sandbox, path: str, server: AppServer) -> None:
        servers = self._running.get(sandbox, {})
        if servers.get(path) is server:
            del servers[path]
        if not servers:
            self._running.pop(sandbox, None)
