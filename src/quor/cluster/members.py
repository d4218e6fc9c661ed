"""What the database knows of each process. Only its clock judges a lease, so the servers' may differ."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Float, cast, extract, func, select

from quor.cluster.tables import servers
from quor.errors import Conflict

CLOCK = cast(extract("epoch", func.clock_timestamp()), Float)
LEASE_SPENT = (CLOCK - servers.c.renewed_at) / servers.c.lease


class Member(NamedTuple):
    id: str
    home: str
    url: str | None
    draining: bool
    lease_spent: float
    """The part of its lease that has passed since it was renewed."""

    @property
    def silent(self) -> bool:
        return self.lease_spent > 0.5


class Elsewhere(Conflict):
    """A server answers it by passing the request on to the holder."""

    def __init__(self, holder: Member) -> None:
        super().__init__(
            "Another server holds this workspace. Go through the servers, after `quor login`."
            if holder.url
            else "A command on another machine is using this workspace. Try again when it has ended."
        )
        self.holder = holder


def members_in(connection: Connection, *conditions: ColumnElement[bool]) -> dict[str, Member]:
    query = select(servers.c.id, servers.c.home, servers.c.url, servers.c.draining, LEASE_SPENT)
    return {row.id: Member(*row) for row in connection.execute(query.where(*conditions))}
