"""My Sandbox: all of one user's sandboxes, started, stopped and looked at as one."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, RowMapping, select

from quor.accounts import User, Users
from quor.cluster import Elsewhere, Member
from quor.errors import NotFound
from quor.sandbox import Sandbox
from quor.sessions.places import Places
from quor.sessions.states import DELETED
from quor.sessions.tables import sessions
from quor.sessions.worker import Worker
from quor.store import Database
from quor.workspaces import Budgets, MySandboxStatus, Standings, Toolbox, Workspaces, with_descendants
from quor.workspaces.replica import REPLICA
from quor.workspaces.roster import Listed, roster

_PATIENCE = 15  # seconds for interrupted turns to end and be checkpointed
_DISK_SECONDS = 30


class Awake(NamedTuple):
    workspace_id: str
    kind: Literal["session", "directory"]
    id: str
    name: str
    sandbox: Sandbox


class Disk(NamedTuple):
    used: int
    workspaces: int


class MySandboxes:
    def __init__(
        self,
        database: Database,
        workspaces: Workspaces,
        places: Places,
        worker: Worker,
        standings: Standings,
        budgets: Budgets,
        toolbox: Toolbox,
    ) -> None:
        self.standings = standings
        self.budgets = budgets
        self.toolbox = toolbox
        self._database = database
        self._workspaces = workspaces
        self._places = places
        self._worker = worker
        self._switching: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._measuring: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._disks: dict[str, tuple[float, set[str], Disk]] = {}

    async def start(self, owner_id: str | None) -> None:
        """Lets sandboxes start again, each when it is needed. None stands for the server's own terminal."""
        if user := await Users(self._database).behind(owner_id):
            async with self._switching[user.id]:
                standing = await self.standings.of(user.id)
                standing.require("running", "stopped")
                if standing.stopped:
                    await self.standings.change(user.id, stopped=False)

    async def stop(self, user: User) -> None:
        async with self._switching[user.id]:
            (await self.standings.of(user.id)).require("running", "stopped")
            await self.standings.change(user.id, stopped=True)
            await self._halt(user)

    async def administer(self, user: User, values: dict[str, object]) -> None:
        async with self._switching[user.id]:
            await self.standings.change(user.id, **values)
            if values.get("binding", "bound") != "bound":
                await self._halt(user)

    async def turns(self, user: User) -> Sequence[RowMapping]:
        """Those that a stop interrupts. One that waits for an answer needs no sandbox, and stays open."""
        at_work = sessions.c.status.in_(("queued", "running", "blocked"))
        return await self._database.rows(select(sessions.c.id, sessions.c.title).where(_of(user), at_work))

    def sandboxes(self, user: User) -> list[Sandbox]:
        return list(self._workspaces.awake_by_user().get(user.id, {}).values())

    async def awake_counts(self, user_ids: Collection[str]) -> Counter[str]:
        """On all servers."""
        here = {user_id: len(theirs) for user_id, theirs in self._workspaces.awake_by_user().items()}
        return Counter(here) + await self._workspaces.count_awake_elsewhere(user_ids)

    async def other_servers(self, user: User) -> list[Member]:
        """Those on which they have a sandbox."""
        return await self._workspaces.others_awake_for(user.id)

    def other_homes(self) -> list[Member]:
        return self._workspaces.other_homes()

    async def roster(
        self, search: str, status: MySandboxStatus | None, offset: int, limit: int
    ) -> tuple[list[Listed], int]:
        return await self._database.read(lambda connection: roster(connection, search, status, offset, limit))

    async def awake(self, user: User) -> list[Awake]:
        theirs = self._workspaces.awake_by_user().get(user.id, {})
        running = {workspace.id: sandbox for workspace, sandbox in theirs.items()}
        originals = [key.removeprefix(REPLICA) for key in running]
        own = select(sessions).where(
            sessions.c.workspace_id.in_(originals), sessions.c.directory_id.is_(None)
        )
        found = [
            Awake(each.id, "directory", each.id, each.name, running[each.id])
            for each in await self._places.directories.of(user.id)
            if each.id in running
        ]
        for row in await self._database.rows(own.order_by(sessions.c.created_at)):
            title = row["title"] or "New session"
            names = {row["workspace_id"]: title, REPLICA + row["workspace_id"]: f"Copy of {title}"}
            found += [
                Awake(key, "session", row["id"], names[key], running[key]) for key in names if key in running
            ]
        return [each for each in found if each.sandbox.running]

    async def kill(self, user: User, workspace_id: str, pid: int, started: int) -> None:
        """With all that it started. `started` tells it from a later process that has the same number."""
        for each in await self.awake(user):
            processes = each.sandbox.processes() if each.workspace_id == workspace_id else []
            if any((one.pid, one.started) == (pid, started) and one.stoppable for one in processes):
                for member in sorted(with_descendants([pid], processes)):
                    each.sandbox.kill(member)
                return
        for holder in await self._workspaces.others_awake_for(user.id, workspace_id):
            raise Elsewhere(holder)
        raise NotFound("That process has already ended.")

    async def disk(self, user: User) -> Disk:
        """Of sleeping workspaces too. Walking them is slow, so the figure is kept for a while."""
        async with self._measuring[user.id]:
            rows = await self._database.rows(select(sessions.c.workspace_id).where(_of(user)))
            ids = {row["workspace_id"] for row in rows}
            ids |= {each.id for each in await self._places.directories.of(user.id)}
            at, measured, disk = self._disks.get(user.id, (0, None, Disk(0, 0)))
            if measured != ids or time.monotonic() - at > _DISK_SECONDS:
                disk = Disk(*await self._workspaces.measure(ids))
                self._disks[user.id] = time.monotonic(), ids, disk
            return disk

    async def _halt(self, user: User) -> None:
        """Turns go first, so that each ends in a checkpoint. Messages in line get the same end."""
        deadline = time.monotonic() + _PATIENCE
        interrupted: set[str] = set()
        while time.monotonic() < deadline:
            turns = [row["id"] for row in await self.turns(user)]
            if not turns and not any(map(self._worker.is_working_on, interrupted)):
                break
            interrupted.update(turns)
            for session_id in turns:
                await self._worker.interrupt(session_id)
            await asyncio.sleep(0.05)
        await asyncio.gather(self._workspaces.stop_all_of(user.id), self._workspaces.stop_elsewhere(user.id))


def _of(user: User) -> ColumnElement[bool]:
    sender = sessions.c.sender_id == user.id
    return (sender | sessions.c.sender_id.is_(None) if user.operator else sender) & (
        sessions.c.status != DELETED
    )
