"""The workspaces that this process has open, where other servers have others."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from quor.cluster import Member
from quor.errors import QuorError
from quor.events.log import TOUCHED
from quor.sandbox import Limits
from quor.store import Blobs, Database
from quor.tasks import for_each, repeat, until_all
from quor.workspaces.checkpoints import Checkpoints
from quor.workspaces.placed import PlacedWorkspace
from quor.workspaces.placements import Placements
from quor.workspaces.pool import Workspaces, put_away
from quor.workspaces.replica import REPLICA
from quor.workspaces.scratch import Scratch
from quor.workspaces.workspace import Workspace

_LOOK_SECONDS, _SWEEP_SECONDS = 5, 60  # for when news from another server was lost
_HANDOVER_PATIENCE = 25  # the next server has only the checkpoint, and Helm's chart allows 30 s for it
_STOP_PATIENCE = 15
_TURN_PATIENCE = 5  # for one that was interrupted to end in its checkpoint


class ClusterWorkspaces(Workspaces):
    _closing_patience = _HANDOVER_PATIENCE

    def __init__(
        self,
        database: Database,
        home: Path,
        scratch: Scratch,
        limits: Limits,
        blobs: Blobs,
        placements: Placements,
    ) -> None:
        super().__init__(database, home, scratch, limits, blobs)
        self._placements = placements
        self._held: Counter[str] = Counter()
        self._unreported: set[Workspace] = set()
        self._suspects: set[str] = set()
        self._swept_at = -float("inf")
        self._changed, self._asked = asyncio.Event(), asyncio.Event()
        placements.cluster.bus.on("placement", self._hear)

    async def require(self, workspace_id: str) -> None:
        await self._placements.require(workspace_id)

    async def ours_among(self, ids: Collection[str]) -> set[str]:
        return await self._placements.ours_among(ids) if ids else set()

    @asynccontextmanager
    async def holding(self, workspace_id: str) -> AsyncIterator[None]:
        self._held[workspace_id] += 1
        try:
            await self._placements.require(workspace_id, spread=True)
            yield
        finally:
            self._held -= Counter([workspace_id])

    async def count_awake_elsewhere(self, user_ids: Collection[str]) -> Counter[str]:
        return await self._placements.count_awake_elsewhere(user_ids)

    async def others_awake_for(self, user_id: str, workspace_id: str | None = None) -> list[Member]:
        return await self._placements.others_awake_for(user_id, workspace_id)

    def other_homes(self) -> list[Member]:
        return self._placements.other_homes()

    async def stop_elsewhere(self, user_id: str, ids: Collection[str] | None = None) -> None:
        await self._placements.ask_to_stop(user_id, ids)
        with suppress(TimeoutError):  # a silent server stops them when it wakes
            async with asyncio.timeout(_STOP_PATIENCE):
                while await self._placements.still_to_stop(user_id):
                    await asyncio.sleep(0.1)

    async def keep_in_step(self) -> None:
        self._asked.set()
        await until_all(
            repeat("Reporting sandboxes to other servers", self._report, _LOOK_SECONDS, self._changed),
            repeat("Tending workspaces for other servers", self._tend, _LOOK_SECONDS, self._asked),
        )

    async def hand_over(self) -> None:
        with suppress(QuorError):  # then they are free when this process has gone
            while True:
                idle = [each for each in self._awake if each.id not in self._held]
                # Shielded, or the end of the drain would stop one before it had been saved.
                await asyncio.shield(for_each(idle, lambda each: put_away(each, 0, _HANDOVER_PATIENCE)))
                busy = {each.id for each in self._known.values() if each.used or each.status != "stopped"}
                await self._placements.release_all_but(busy | self._held.keys())
                await asyncio.sleep(0.2)

    def _make(self, storage: Path, shelves: Path, checkpoints: Checkpoints) -> Workspace:
        workspace = PlacedWorkspace(storage, shelves, self._limits, checkpoints, self._awake)
        workspace.placements = self._placements
        workspace.report = lambda: self._note(storage.name)
        return workspace

    def _note(self, workspace_id: str) -> None:
        self._unreported.add(self.get(workspace_id))
        self._changed.set()

    def _hear(self, workspace_id: str | None) -> None:
        self._suspects |= {workspace_id} if workspace_id else set()
        self._asked.set()

    async def _report(self) -> None:
        changed, self._unreported = self._unreported, set()
        try:
            if changed:
                await self._placements.report({each.id: (each.status, each.user_id) for each in changed})
        except QuorError:
            self._unreported |= changed
            raise
        for workspace in changed:  # for the pages of other servers, which can only now see it
            for session_id in workspace.on_status:
                self._placements.cluster.bus.send(TOUCHED, session_id)

    async def _tend(self) -> None:
        await for_each(await self._placements.asked_to_stop(), self._stop_as_asked)
        folder, awake = self._home / "workspaces", {each.id for each in self._awake}
        heard, self._suspects = self._suspects, set()
        ids = awake | {each for each in heard if (folder / each).exists()}
        if time.monotonic() - self._swept_at > _SWEEP_SECONDS:
            self._swept_at = time.monotonic()
            ids |= await asyncio.to_thread(lambda: {each.stem for each in folder.glob("*")})
        originals = {each.removeprefix(REPLICA) for each in ids}
        for placement in await self._placements.of_each(originals) if originals else ():
            if placement.deleted:
                await self.replica(placement.workspace_id).stop()
            if placement.deleted or placement.home != self._placements.home:
                workspace = self.get(placement.workspace_id)
                assert isinstance(workspace, PlacedWorkspace)
                if workspace.id in ids and (placement.deleted or workspace.is_stale(placement)):
                    await workspace.clear_up()

    async def _stop_as_asked(self, workspace_id: str) -> None:
        deadline = time.monotonic() + _TURN_PATIENCE
        while workspace_id in self._held and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        await put_away(self.get(workspace_id))
        await self._placements.stopped(workspace_id)
