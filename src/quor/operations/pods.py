"""Tells the Kubernetes backend which of its Pods and volumes are still wanted."""

from collections.abc import Collection

from sqlalchemy import select, union

from quor.cluster import Servers
from quor.previews.shares import shares
from quor.sandbox.backends.choice import backend_name
from quor.sessions.tables import sessions
from quor.store import Database
from quor.workspaces.directories import directories

_AT_ONCE = 500
_OWNERS = (sessions.c.workspace_id, directories.c.id, shares.c.workspace_id, shares.c.spare_id)


class PodRecords:
    def __init__(self, database: Database, servers: Servers) -> None:
        self._database = database
        self._servers = servers

    @property
    def own_name(self) -> str:
        return self._servers.name

    async def living_servers(self) -> Collection[str]:
        return await self._servers.alive()

    async def known_workspaces(self, ids: Collection[str]) -> Collection[str]:
        known, asked = set[str](), list(ids)
        for start in range(0, len(asked), _AT_ONCE):
            some = asked[start : start + _AT_ONCE]
            query = union(*(select(each.label("id")).where(each.in_(some)) for each in _OWNERS))
            known |= {row["id"] for row in await self._database.rows(query)}
        return known


async def tend_pods(database: Database, servers: Servers) -> None:
    """On Kubernetes, runs until it is cancelled."""
    if backend_name() == "kubernetes":
        from quor.sandbox.backends.kubernetes import BACKEND

        await BACKEND.tend(PodRecords(database, servers))
