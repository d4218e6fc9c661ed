"""The workspaces that this process has open."""

import asyncio
from pathlib import Path
from weakref import WeakValueDictionary

from quor.sandbox import Limits
from quor.store import Blobs, Database
from quor.workspaces.checkpoints import Checkpoints
from quor.workspaces.scratch import Scratch
from quor.workspaces.workspace import Workspace


class Workspaces:
    def __init__(self, database: Database, home: Path, scratch: Scratch, limits: Limits) -> None:
        self._database = database
        self._home = home
        self._scratch = scratch
        self._limits = limits
        self._known: WeakValueDictionary[str, Workspace] = WeakValueDictionary()
        self._awake: set[Workspace] = set()  # those with a sandbox; the rest are forgotten when let go

    def get(self, workspace_id: str) -> Workspace:
        workspace = self._known.get(workspace_id)
        if workspace is None:
            checkpoints = Checkpoints(
                self._database, Blobs(self._home / "blobs" / workspace_id), workspace_id
            )
            storage = self._home / "workspaces" / workspace_id
            shelves = self._scratch.folder / f"shelves-{workspace_id}"
            workspace = Workspace(storage, shelves, self._limits, checkpoints, self._awake)
            self._known[workspace_id] = workspace
        return workspace

    async def stop_idle(self, seconds: float) -> None:
        """Runs until it is cancelled."""
        while True:
            await asyncio.sleep(min(seconds / 2, 10))
            for workspace in list(self._awake):
                await workspace.stop(idle_for=seconds)

    async def close(self) -> None:
        await asyncio.gather(*(workspace.stop() for workspace in list(self._awake)))
