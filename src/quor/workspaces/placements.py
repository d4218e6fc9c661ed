"""Which server holds each workspace, and which home has its current tree.

A workspace stays with its holder for as long as that lives, asleep too, since only there does it have what
checkpoints leave out.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Select, func, select

from quor.cluster import Cluster, Elsewhere, Member, members_in
from quor.cluster.tables import placements, servers
from quor.sandbox import backend
from quor.store import Database, now
from quor.workspaces.workspace import SandboxStatus

_EVERYWHERE = "everywhere"  # the home of a tree that every server reaches
_AT_ONCE = 1000  # ids in one query
_HELD = placements.c.server_id.in_(select(servers.c.id))
_AWAKE = (placements.c.sandbox != "stopped") & _HELD


@dataclass(frozen=True)
class Placement:
    workspace_id: str
    server_id: str | None = None
    home: str | None = None
    sandbox: SandboxStatus = "stopped"
    user_id: str | None = None
    stop_wanted: bool = False
    deleted: bool = False
    moved_at: datetime | None = None
    saved_at: datetime | None = None


class Placements:
    def __init__(self, database: Database, cluster: Cluster, at_work: Select[str]) -> None:
        """`at_work` selects the workspaces that have a turn to run. Those are a server's load."""
        self.cluster = cluster
        self.home = cluster.home if backend().local else _EVERYWHERE
        self._database = database
        self._load = select(placements.c.server_id).where(placements.c.workspace_id.in_(at_work))
        self._mine = placements.c.server_id == cluster.name

    def other_homes(self) -> list[Member]:
        """One server of each, which would have only the checkpoints of a workspace that it took over."""
        homes = {each.home: each for each in self.cluster.members.values() if each.url}
        return [each for home, each in homes.items() if self.home not in (home, _EVERYWHERE)]

    async def of(self, workspace_id: str) -> Placement:
        return (await self.of_each([workspace_id]))[0]

    async def of_each(self, ids: Collection[str]) -> list[Placement]:
        return await self._database.read(lambda connection: _read(connection, ids))

    async def require(self, workspace_id: str, *, spread: bool = False) -> Placement:
        """Raises `Elsewhere` unless this process may use it. One that is free gets a holder first: this
        process or, with `spread`, the least loaded."""
        ((placement, holder),) = await self._place([workspace_id], spread)
        if holder:
            raise Elsewhere(holder)
        return placement

    async def ours_among(self, ids: Collection[str]) -> set[str]:
        """Those that are free are spread first."""
        return {each.workspace_id for each, holder in await self._place(ids, True) if not holder}

    async def adopt(self, placement: Placement, saved_at: datetime | None) -> None:
        """Its current tree is from now on the one in our home."""
        move = {"moved_at": now(), "saved_at": saved_at} if placement.home else {}
        row = placements.update().filter_by(workspace_id=placement.workspace_id)
        await self._database.execute(row.values(home=self.home, **move))
        if move:
            self.cluster.bus.send("placement", placement.workspace_id)

    async def bury(self, workspace_id: str) -> None:
        gone = Placement(workspace_id, deleted=True)
        await self._database.write(lambda connection: _store(connection, gone))
        self.cluster.bus.send("placement", workspace_id)

    async def release_all_but(self, ids: Collection[str]) -> None:
        rest = placements.update().where(self._mine, placements.c.workspace_id.not_in(ids))
        if await self._database.execute(rest.values(server_id=None, sandbox="stopped")):
            self.cluster.bus.send("work")

    async def report(self, sandboxes: Mapping[str, tuple[SandboxStatus, str | None]]) -> None:
        """Each one's status, and whom it acts for."""

        def update(connection: Connection) -> None:
            for workspace_id, (status, user_id) in sandboxes.items():
                row = placements.update().where(self._mine).filter_by(workspace_id=workspace_id)
                connection.execute(row.values(sandbox=status, user_id=user_id))

        await self._database.write(update)

    async def status_elsewhere(self, workspace_id: str) -> SandboxStatus:
        awake = select(placements.c.sandbox).where(_AWAKE, ~self._mine).filter_by(workspace_id=workspace_id)
        status: SandboxStatus | None = await self._database.value(awake)
        return status or "stopped"

    async def count_awake_elsewhere(self, user_ids: Collection[str]) -> Counter[str]:
        query = select(placements.c.user_id, func.count().label("count")).group_by(placements.c.user_id)
        rows = await self._database.rows(query.where(_AWAKE, ~self._mine, placements.c.user_id.in_(user_ids)))
        return Counter({row["user_id"]: row["count"] for row in rows})

    async def others_awake_for(self, user_id: str, workspace_id: str | None) -> list[Member]:
        holders = select(placements.c.server_id).where(self._theirs(user_id))
        if workspace_id is not None:
            holders = holders.filter_by(workspace_id=workspace_id)
        found = await self._database.read(lambda c: members_in(c, servers.c.id.in_(holders)))
        return [each for each in found.values() if each.url]

    async def ask_to_stop(self, user_id: str, ids: Collection[str] | None) -> None:
        """That user's sandboxes on other servers; with `ids`, only those."""
        chosen = [] if ids is None else [placements.c.workspace_id.in_(ids)]
        asked = placements.update().where(self._theirs(user_id), *chosen).values(stop_wanted=True)
        if await self._database.execute(asked):
            self.cluster.bus.send("placement", None)

    async def still_to_stop(self, user_id: str) -> bool:
        waiting = select(placements.c.workspace_id).where(self._theirs(user_id), placements.c.stop_wanted)
        return bool(await self._database.value(waiting.limit(1)))

    async def asked_to_stop(self) -> list[str]:
        asked = select(placements.c.workspace_id).where(self._mine, placements.c.stop_wanted)
        return [row["workspace_id"] for row in await self._database.rows(asked)]

    async def stopped(self, workspace_id: str) -> None:
        row = placements.update().where(self._mine).filter_by(workspace_id=workspace_id)
        await self._database.execute(row.values(stop_wanted=False, sandbox="stopped"))

    def _theirs(self, user_id: str) -> ColumnElement[bool]:
        return _AWAKE & ~self._mine & (placements.c.user_id == user_id)

    async def _place(self, ids: Collection[str], spread: bool) -> list[tuple[Placement, Member | None]]:
        """Each with the process to which it has to be left, if any."""

        def look(connection: Connection) -> tuple[list[Placement], dict[str, Member]]:
            return _read(connection, ids), members_in(connection)

        def assign(connection: Connection) -> tuple[list[Placement], dict[str, Member]]:
            found, members = look(connection)
            load = Counter(connection.scalars(self._load) if spread else ())
            for index, each in enumerate(found):
                if self._is_free(each, members):
                    load[chosen := self._choose(each, members, load, spread)] += 1
                    found[index] = replace(each, server_id=chosen, sandbox="stopped", stop_wanted=False)
                    _store(connection, found[index])
            return found, members

        found, members = await self._database.read(look)
        if any(self._is_free(each, members) for each in found):
            found, members = await self._database.write(assign)
            self.cluster.bus.send("work")
        return [(each, self._in_the_way(members.get(each.server_id or ""))) for each in found]

    def _is_free(self, placement: Placement, members: Mapping[str, Member]) -> bool:
        holder = members.get(placement.server_id or "")
        yields = holder and self.cluster.url and not holder.url and holder.home == self.home
        return not placement.deleted and (not holder or bool(yields))

    def _in_the_way(self, holder: Member | None) -> Member | None:
        """A command works beside a holder whose home it shares, as it does with SQLite."""
        beside = holder and not self.cluster.url and holder.home == self.home
        return None if not holder or holder.id == self.cluster.name or beside else holder

    def _choose(
        self, placement: Placement, members: Mapping[str, Member], load: Mapping[str, int], spread: bool
    ) -> str:
        me = self.cluster.name
        able = [each for each in members.values() if each.url and not (each.draining or each.silent)]
        with_tree = [each for each in able if each.home == placement.home]
        if not self.cluster.url:
            return with_tree[0].id if with_tree and placement.home != self.home else me
        if not (spread or placement.home):  # a new one, which the caller may be about to fill
            return me
        best = min(with_tree or able, key=lambda each: (load[each.id], each.id != me), default=None)
        return best.id if best else me


def _read(connection: Connection, ids: Collection[str]) -> list[Placement]:
    wanted = list(ids)
    stored: dict[str, Placement] = {}
    for start in range(0, len(wanted), _AT_ONCE):
        query = placements.select().where(placements.c.workspace_id.in_(wanted[start : start + _AT_ONCE]))
        stored |= {row["workspace_id"]: Placement(**row) for row in connection.execute(query).mappings()}
    return [stored.get(each) or Placement(each) for each in wanted]


def _store(connection: Connection, placement: Placement) -> None:
    row = placements.update().filter_by(workspace_id=placement.workspace_id)
    if not connection.execute(row.values(asdict(placement))).rowcount:
        connection.execute(placements.insert().values(asdict(placement)))
