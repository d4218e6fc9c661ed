"""The workspaces that this process has open."""

import asyncio
import logging
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path
from weakref import WeakValueDictionary

from quor.cluster import Member
from quor.sandbox import Limits, Sandbox, backend
from quor.store import Blobs, Database
from quor.tasks import repeat
from quor.workspaces.checkpoints import Checkpoints
from quor.workspaces.replica import REPLICA, Replica
from quor.workspaces.scratch import Scratch
from quor.workspaces.workspace import Workspace

logger = logging.getLogger(__name__)

_LOOK_SECONDS, _QUIET_SECONDS = 10, 30
_PATIENCE = 10  # seconds for the checkpoint before a stop


class Workspaces:
    _closing_patience = _PATIENCE

    def __init__(
        self, database: Database, home: Path, scratch: Scratch, limits: Limits, blobs: Blobs | None = None
    ) -> None:
        self.blobs = blobs or Blobs(home / "blobs")
        self._database = database
        self._home = home
        self._scratch = scratch
        self._limits = limits
        self._known: WeakValueDictionary[str, Workspace] = WeakValueDictionary()
        self._awake: set[Workspace] = set()  # those with a sandbox; the rest are forgotten when let go

    def get(self, workspace_id: str) -> Workspace:
        workspace = self._known.get(workspace_id)
        if workspace is None:
            checkpoints = Checkpoints(self._database, self.blobs / workspace_id, workspace_id)
            storage = self._home / "workspaces" / workspace_id
            shelves = self._scratch.folder / f"shelves-{workspace_id}"
            workspace = self._make(storage, shelves, checkpoints)
            self._known[workspace_id] = workspace
        return workspace

    def replica(self, workspace_id: str) -> Workspace:
        name = REPLICA + workspace_id
        replica = self._known.get(name)
        if replica is None:
            storage, checkpoints = self._scratch.folder / name, self.get(workspace_id).checkpoints
            shelves = self._scratch.folder / f"shelves-{name}"
            replica = self._known[name] = Replica(storage, shelves, self._limits, checkpoints, self._awake)
        return replica

    def count_awake(self) -> int:
        return sum(bool(each.awake) for each in self._awake)

    def awake_by_user(self) -> dict[str, dict[Workspace, Sandbox]]:
        found: dict[str, dict[Workspace, Sandbox]] = {}
        for workspace in self._awake:
            if workspace.user_id and (sandbox := workspace.awake):
                found.setdefault(workspace.user_id, {})[workspace] = sandbox
        return found

    async def measure(self, workspace_ids: Iterable[str]) -> tuple[int, int]:
        """Their bytes on disk, and how many of them have a folder."""
        return await backend().measure([self._home / "workspaces" / each for each in workspace_ids])

    async def stop_all_of(self, user_id: str) -> None:
        """Those that are still starting too."""
        await asyncio.gather(*(put_away(each) for each in self._known.values() if each.user_id == user_id))

    async def stop_idle(self, seconds: float) -> None:
        """Runs until it is cancelled."""

        async def look() -> None:
            for workspace in list(self._awake):
                workspace.notice_work()
                if workspace.unused_for(seconds):
                    await put_away(workspace, idle_for=seconds)

        await repeat("Stopping idle sandboxes", look, min(seconds / 2, _LOOK_SECONDS))

    async def save_edits(self) -> None:
        """Runs until it is cancelled."""

        async def look() -> None:
            for workspace in list(self._awake):
                await workspace.save_edits(quiet_for=_QUIET_SECONDS)

        await repeat("Saving edits", look, _LOOK_SECONDS)

    async def close(self) -> None:
        await asyncio.gather(*(put_away(each, patience=self._closing_patience) for each in list(self._awake)))

    async def abandon(self) -> None:
        """Stops every sandbox, and saves nothing."""
        await asyncio.gather(*(workspace.stop() for workspace in list(self._known.values())))

    def _make(self, storage: Path, shelves: Path, checkpoints: Checkpoints) -> Workspace:
        return Workspace(storage, shelves, self._limits, checkpoints, self._awake)

    # The rest is for `ClusterWorkspaces`. With SQLite, every workspace is ours and nobody is elsewhere.

    async def require(self, workspace_id: str) -> None:
        """Raises `Elsewhere` if another server holds it."""

    async def ours_among(self, ids: Collection[str]) -> set[str]:
        """Those that no server holds are first spread by load."""
        return set(ids)

    def holding(self, workspace_id: str) -> AbstractAsyncContextManager[None]:
        """As `require`, and it is not handed over while the block runs."""
        return nullcontext()

    async def count_awake_elsewhere(self, user_ids: Collection[str]) -> Counter[str]:
        return Counter()

    async def others_awake_for(self, user_id: str, workspace_id: str | None = None) -> list[Member]:
        return []

    def other_homes(self) -> list[Member]:
        """One server for each other disk that holds trees."""
        return []

    async def stop_elsewhere(self, user_id: str, ids: Collection[str] | None = None) -> None:
        """That user's sandboxes on other servers; with `ids`, only those. It waits a while for them."""

    async def keep_in_step(self) -> None:
        """Tells other servers of our sandboxes, and does what they ask. Runs until it is cancelled."""

    async def hand_over(self) -> None:
        """Lets go of each as soon as no turn needs it, saved and stopped. Runs until it is cancelled."""


async def put_away(workspace: Workspace, idle_for: float | None = None, patience: float = _PATIENCE) -> None:
    try:
        async with asyncio.timeout(patience):
            await workspace.save_edits()
    except TimeoutError:
        logger.warning(
            "Workspace %s was stopped unsaved: its checkpoint took over %d s.", workspace.id, patience
        )
    finally:
        await workspace.stop(idle_for=idle_for)
