"""Erases a user, with all that they own. Their row goes last, so it can be asked for again after a crash."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, case, select

from quor.accounts import User
from quor.accounts.space_tables import space_members, spaces
from quor.accounts.tables import users
from quor.cluster.tables import placements
from quor.errors import Conflict, NotFound
from quor.knowledge import Knowledge
from quor.knowledge.tables import sources
from quor.library import Library
from quor.previews.shares import shares
from quor.schedules import Schedules
from quor.schedules.tables import schedules
from quor.sessions import Handovers, Worker
from quor.sessions.tables import sessions
from quor.skills import Skills
from quor.skills.records import skills
from quor.store import Database
from quor.usage.tables import budgets
from quor.workspaces import Directories, Workspaces
from quor.workspaces.standing import my_sandboxes


@dataclass(frozen=True)
class Erasure:
    database: Database
    workspaces: Workspaces
    worker: Worker
    handovers: Handovers
    schedules: Schedules
    skills: Skills
    library: Library
    knowledge: Knowledge

    async def erase(self, user_id: str) -> User:
        """Returns them as they were."""
        user = await self.database.read(lambda connection: _deactivated(connection, user_id))
        for schedule_id in await self._owned(schedules, user):
            await self.schedules.delete(await self.schedules.get(user, schedule_id))
        await self._leave_spaces(user)
        for directory in await Directories(self.database).of(user.id):
            await self.worker.delete_directory(directory)
        for session_id in await self._owned(sessions, user):
            await self.worker.delete(session_id)
        for share in await self.database.rows(shares.select().filter_by(owner_id=user.id)):
            for workspace_id in filter(None, (share["workspace_id"], share["spare_id"])):
                await self.workspaces.get(workspace_id).delete()
            await self.database.execute(shares.delete().filter_by(id=share["id"]))
        for skill_id in await self._owned(skills, user):
            await self.skills.delete(user, skill_id)
        for source_id in await self._owned(sources, user):
            await self.knowledge.delete(user, source_id)
        await self.library.delete_all(user.id)
        await self.database.write(lambda connection: _remove(connection, user))
        return user

    async def _leave_spaces(self, user: User) -> None:
        """Others have worked in the sessions that they began there, so those pass to another member."""
        joined = select(space_members.c.space_id).filter_by(user_id=user.id)
        begun = (
            select(sessions.c.space_id).filter_by(owner_id=user.id).where(sessions.c.space_id.is_not(None))
        )
        rank: ColumnElement[Any] = case({"owner": 0, "editor": 1}, value=space_members.c.role, else_=2)
        for space_id in [row["space_id"] for row in await self.database.rows(joined.union(begun))]:
            await self.handovers.dismiss(space_id, user.id)
            others = select(users.c.id).join(space_members).where(users.c.id != user.id)
            others = others.where(space_members.c.space_id == space_id).order_by(~users.c.active, rank)
            if heir_id := await self.database.value(others.limit(1)):
                theirs = sessions.update().filter_by(space_id=space_id, owner_id=user.id)
                # With no sender, its sandbox would count as the heir's, with the other's home folder in it.
                sender = case((sessions.c.sender_id.is_(None), user.id), else_=sessions.c.sender_id)
                await self.database.execute(theirs.values(owner_id=heir_id, sender_id=sender))
                continue
            for row in await self.database.rows(select(sessions.c.id).filter_by(space_id=space_id)):
                await self.worker.delete(row["id"])
            await self.database.execute(spaces.delete().filter_by(id=space_id))

    async def _owned(self, table: Table, user: User) -> list[str]:
        return [row["id"] for row in await self.database.rows(select(table.c.id).filter_by(owner_id=user.id))]


def _deactivated(connection: Connection, user_id: str) -> User:
    row = connection.execute(users.select().filter_by(id=user_id)).first()
    if row is None:
        raise NotFound("There is no such user.")
    if row.active:
        raise Conflict(f"{row.email} is still active. Deactivate them first, in Settings → Members.")
    return User(**row._mapping)


def _remove(connection: Connection, user: User) -> None:
    """The tables that are not named here follow by their foreign keys."""
    _deactivated(connection, user.id)
    if connection.scalar(select(sessions.c.id).filter_by(owner_id=user.id).limit(1)):
        raise Conflict("One of their sessions is still being cleared away. Ask again in a moment.")
    connection.execute(my_sandboxes.delete().filter_by(user_id=user.id))
    connection.execute(placements.update().filter_by(user_id=user.id).values(user_id=None))
    connection.execute(budgets.delete().filter_by(subject=user.id))
    connection.execute(spaces.delete().filter_by(id=user.id))  # the personal one
    connection.execute(users.delete().filter_by(id=user.id))
