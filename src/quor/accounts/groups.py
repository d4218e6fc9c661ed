"""Groups of users, with whom things can be shared."""

from typing import Annotated

from pydantic import BaseModel, StringConstraints
from sqlalchemy import ColumnElement, Connection, Select, func, literal, select

from quor.accounts.tables import group_members, groups, users
from quor.errors import Conflict, NotFound
from quor.store import Database, new_id

GroupName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Group(BaseModel):
    id: str
    name: str
    members: list[str]
    """Their ids."""
    claimed: list[str]
    """Those of them whom single sign-on put there, and will take out."""
    sandbox: bool | None
    """Its switch. Null leaves it to the organization's."""


def groups_of(user_id: str | None) -> Select[str]:
    """For use inside a query, so that what a user may not see is never read."""
    return select(group_members.c.group_id).where(group_members.c.user_id == user_id)


class Groups:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> list[Group]:
        return await self._database.read(_read)

    async def of(self, user_id: str) -> list[Group]:
        theirs = groups.c.id.in_(groups_of(user_id))
        return await self._database.read(lambda connection: _read(connection, theirs))

    async def save(self, group_id: str | None, name: str, members: list[str]) -> Group:
        """With no id, a new one."""
        saved = group_id or new_id()

        def store(connection: Connection) -> Group:
            twin = select(groups.c.id).where(func.lower(groups.c.name) == name.lower(), groups.c.id != saved)
            if connection.scalar(twin):
                raise Conflict(f"There is a group named {name} already. Choose another name.")
            if group_id is None:
                connection.execute(groups.insert().values(id=saved, name=name))
            elif not connection.execute(groups.update().filter_by(id=saved).values(name=name)).rowcount:
                raise NotFound("There is no such group.")
            gone = group_members.c.user_id.not_in(members)
            connection.execute(group_members.delete().filter_by(group_id=saved).where(gone))
            staying = select(group_members.c.user_id).filter_by(group_id=saved)
            new = select(literal(saved), users.c.id).where(
                users.c.id.in_(members), users.c.id.not_in(staying)
            )
            connection.execute(group_members.insert().from_select(["group_id", "user_id"], new))
            return _read(connection, groups.c.id == saved)[0]

        return await self._database.write(store)

    async def switch(self, group_id: str, on: bool | None) -> str:
        """Returns its name."""
        change = groups.update().filter_by(id=group_id).values(sandbox=on).returning(groups.c.name)
        if name := await self._database.write(lambda connection: connection.scalar(change)):
            return str(name)
        raise NotFound("There is no such group.")

    async def delete(self, group_id: str) -> None:
        """What was shared with it is then its owner's alone."""
        if not await self._database.execute(groups.delete().filter_by(id=group_id)):
            raise NotFound("There is no such group.")


def _read(connection: Connection, *conditions: ColumnElement[bool]) -> list[Group]:
    rows = connection.execute(groups.select().where(*conditions).order_by(groups.c.name)).mappings()
    found = {row["id"]: Group(**row, members=[], claimed=[]) for row in rows}
    members = group_members.select().where(group_members.c.group_id.in_(list(found)))
    for group_id, user_id, claimed in connection.execute(members):
        found[group_id].members.append(user_id)
        if claimed:
            found[group_id].claimed.append(user_id)
    return list(found.values())
