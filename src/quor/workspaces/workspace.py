"""A workspace, and the sandbox that is started around it on demand."""

import asyncio
import shutil
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from quor.errors import NotFound
from quor.sandbox import OUTPUTS, Egress, Limits, Sandbox, StartError, View, delete_storage
from quor.workspaces.checkpoints import Checkpoints

SandboxStatus = Literal["stopped", "initializing", "restoring", "running"]


class Workspace:
    def __init__(
        self, storage: Path, shelves: Path, limits: Limits, checkpoints: Checkpoints, awake: set["Workspace"]
    ) -> None:
        """It is in `awake` for as long as it has a sandbox."""
        self.limits = limits
        self.shelves = shelves
        """For the folders that the server fills for its sandbox. They go when the sandbox does."""
        self.stocking = asyncio.Lock()
        self.on_status: Callable[[], None] = lambda: None
        self.outfit: Callable[[], Awaitable[tuple[Egress | None, View]]] | None = None
        """Asked for what each new sandbox is given. With none, it has no network."""
        self.editing = asyncio.Lock()
        """Held from reading a file to writing it back, so that two agents' edits both land."""
        self.receiving = asyncio.Lock()
        """Held during an upload, so that two cannot take one name or pass a limit together."""
        self._storage = storage
        self._unfinished = storage.with_suffix(".unfinished")  # exists until the tree is whole
        self._checkpoints = checkpoints
        self._awake = awake
        self._sandbox: Sandbox | None = None
        self._starting: SandboxStatus | None = None
        self._changing = asyncio.Lock()
        self._users = 0
        self._used_at = time.monotonic()
        self._deleted = False

    @property
    def status(self) -> SandboxStatus:
        return self._starting or ("running" if self._sandbox and self._sandbox.running else "stopped")

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """It is not stopped as idle while the block runs."""
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            self._used_at = time.monotonic()

    async def sandbox(self) -> Sandbox:
        """The running sandbox; a new one if there is none. A tree that was lost comes back first."""
        with self.in_use():
            async with self._changing:
                if self._deleted:
                    raise NotFound("The workspace was deleted.")
                if not (self._sandbox and self._sandbox.running and self._has_tree()):
                    await self._stop()
                    return await self._start()
                return self._sandbox

    async def checkpoint(self, session_id: str, seq: int) -> None:
        await self._checkpoints.take(await self.sandbox(), session_id, seq)

    async def stop(self, *, idle_for: float | None = None) -> None:
        """With `idle_for`, only if nobody has used it for that many seconds."""
        async with self._changing:
            if idle_for is None or (not self._users and time.monotonic() - self._used_at >= idle_for):
                await self._stop()

    async def delete(self) -> None:
        async with self._changing:
            self._deleted = True
            await self._stop()
            await delete_storage(self._storage)
            self._unfinished.unlink(missing_ok=True)
            await self._checkpoints.delete()

    def _has_tree(self) -> bool:
        return (self._storage / "workspace").is_dir() and not self._unfinished.exists()

    async def _start(self) -> Sandbox:
        sandbox = None
        try:
            self._set_status("initializing")
            egress, view = await self.outfit() if self.outfit else (None, None)
            sandbox = Sandbox(self.limits, storage=self._storage, egress=egress, view=view)
            whole = self._has_tree()
            if not whole:
                self._storage.parent.mkdir(exist_ok=True)
                self._unfinished.touch()
            await sandbox.start()
            if not whole:
                if items := await self._checkpoints.latest():
                    self._set_status("restoring")
                    await self._checkpoints.restore(sandbox, items)
                await sandbox.files.make_folder(OUTPUTS)
                self._unfinished.unlink(missing_ok=True)
            self._sandbox = sandbox
            self._awake.add(self)
            return sandbox
        except BaseException as error:
            if sandbox:
                await sandbox.stop()
            if isinstance(error, OSError):
                raise StartError(f"The workspace could not be prepared: {error}. Check the disk.") from None
            raise
        finally:
            self._set_status(None)

    async def _stop(self) -> None:
        if self._sandbox:
            await self._sandbox.stop()
            self._sandbox = None
            self._awake.discard(self)
            async with self.stocking:
                await asyncio.to_thread(shutil.rmtree, self.shelves, ignore_errors=True)
            self.on_status()

    def _set_status(self, status: SandboxStatus | None) -> None:
        self._starting = status
        self.on_status()
