"""Whether each user's sandboxes may run, and what they may use together."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel
from sqlalchemy import BigInteger, Boolean, Column, Connection, Float, ForeignKey, String, Table, select

from quor.accounts import SANDBOX_OFF, may_use
from quor.errors import Conflict, Forbidden
from quor.store import Database, Moment, metadata, now

Binding = Literal["bound", "unbound", "disabled"]
MySandboxStatus = Literal["running", "stopped", "unbound", "disabled"]

_REFUSALS = {
    "stopped": "My Sandbox is stopped. Start it from the user menu, or send a message.",
    "unbound": "No sandbox is bound to your account. Ask an admin to bind one, in Settings → Sandboxes.",
    "disabled": "Your sandbox is disabled. Ask an admin to enable it, in Settings → Sandboxes.",
}

my_sandboxes = Table(
    "my_sandboxes",
    metadata,
    Column("user_id", String, ForeignKey("users.id"), primary_key=True),
    Column("binding", String, nullable=False),
    Column("stopped", Boolean, nullable=False),
    Column("memory", BigInteger),
    Column("cores", Float),
    Column("last_access", Moment),
)


class Allowance(NamedTuple):
    memory: int
    cores: float


class Standing(BaseModel):
    """A user with no row has these defaults."""

    user_id: str
    binding: Binding = "bound"
    stopped: bool = False
    memory: int | None = None
    cores: float | None = None
    last_access: datetime | None = None

    @property
    def status(self) -> MySandboxStatus:
        if self.binding != "bound":
            return self.binding
        return "stopped" if self.stopped else "running"

    def require(self, *allowed: MySandboxStatus) -> None:
        if self.status not in allowed:
            raise Conflict(_REFUSALS[self.status])


class Standings:
    def __init__(self, database: Database, default: Allowance) -> None:
        self.default = default
        self._database = database

    async def of(self, user_id: str) -> Standing:
        return (await self.of_each([user_id]))[0]

    async def of_each(self, user_ids: Collection[str]) -> list[Standing]:
        rows = await self._database.rows(my_sandboxes.select().where(my_sandboxes.c.user_id.in_(user_ids)))
        stored = {row["user_id"]: Standing(**row) for row in rows}
        return [stored.get(each) or Standing(user_id=each) for each in user_ids]

    def allowance(self, standing: Standing) -> Allowance:
        return Allowance(standing.memory or self.default.memory, standing.cores or self.default.cores)

    async def admit(self, user_id: str) -> None:
        """Asked before each sandbox of theirs starts."""
        if not await self._database.value(select(may_use(user_id))):
            raise Forbidden(SANDBOX_OFF)
        (await self.of(user_id)).require("running")
        await self.change(user_id, last_access=now())

    async def change(self, user_id: str, **values: object) -> None:
        def store(connection: Connection) -> None:
            row = my_sandboxes.update().filter_by(user_id=user_id)
            if not connection.execute(row.values(values)).rowcount:
                first = Standing(user_id=user_id).model_dump() | values
                connection.execute(my_sandboxes.insert().values(first))

        await self._database.write(store)
