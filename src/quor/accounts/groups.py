"""Groups of users, with whom things can be shared."""

from typing import Annotated

from pydantic import BaseModel, StringConstraints
from sqlalchemy import Connection, Select, func, literal, select

from quor.accounts.tables import group_members, groups, users
from quor.errors import Conflict, NotFound
from quor.store import Database, new_id

GroupName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Group(BaseModel):
    id: str
    name: str
    members: list[str]
    """Their ids."""


def groups_of(user_id: str | None) -> Select[str]:
    """For use inside a query, so that what a user may not see is never read."""
    return select(group_members.c.group_id).where(group_members.c.user_id == user_id)


class Groups:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> list[Group]:
        query = select(groups, group_members.c.user_id).outerjoin(group_members).order_by(groups.c.name)
        found: dict[str, Group] = {}
        for row in await self._database.rows(query):
            group = found.setdefault(row["id"], Group(id=row["id"], name=row["name"], members=[]))
            group.members += filter(None, [row["user_id"]])
        return list(found.values())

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
            connection.execute(group_members.delete().filter_by(group_id=saved))
            known = select(literal(saved), users.c.id).where(users.c.id.in_(members))
            add = group_members.insert().from_select(["group_id", "user_id"], known)
            return Group(
                id=saved, name=name, members=[*connection.scalars(add.returning(add.table.c.user_id))]
            )

        return await self._database.write(store)

    async def delete(self, group_id: str) -> None:
        """What was shared with it is then its owner's alone."""
        if not await self._database.execute(groups.delete().filter_by(id=group_id)):
            raise NotFound("There is no such group.")
