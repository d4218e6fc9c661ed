"""A workspace, and the sandbox that is started around it on demand."""

import asyncio
from pathlib import Path

from quor.sandbox import OUTPUTS, Limits, Sandbox


class Workspace:
    def __init__(self, storage: Path, limits: Limits) -> None:
        self.limits = limits
        self.editing = asyncio.Lock()
        """Held from reading a file to writing it back, so that two agents' edits both land."""
        self._storage = storage
        self._sandbox: Sandbox | None = None
        self._changing = asyncio.Lock()

    async def sandbox(self) -> Sandbox:
        """The running sandbox; a new one if there is none, or if the last has died."""
        async with self._changing:
            if not (self._sandbox and self._sandbox.running):
                await self._stop()
                new = not self._storage.exists()
                self._sandbox = Sandbox(self.limits, storage=self._storage)
                await self._sandbox.start()
                if new:
                    await self._sandbox.files.make_folder(OUTPUTS)
            return self._sandbox

    async def stop(self) -> None:
        async with self._changing:
            await self._stop()

    async def _stop(self) -> None:
        if self._sandbox:
            await self._sandbox.stop()
            self._sandbox = None


class Workspaces:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder = folder
        self._limits = limits
        self._open: dict[str, Workspace] = {}

    def get(self, workspace_id: str) -> Workspace:
        if workspace_id not in self._open:
            self._open[workspace_id] = Workspace(self._folder / workspace_id, self._limits)
        return self._open[workspace_id]

    async def close(self) -> None:
        await asyncio.gather(*(workspace.stop() for workspace in self._open.values()))
