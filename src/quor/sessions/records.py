"""A session's own row. What happened in it is in its log."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy import ColumnElement, Connection, func, or_, select, true

from quor.accounts import User
from quor.errors import Conflict, NotFound
from quor.events import mentions
from quor.sessions.tables import sessions
from quor.store import Database, new_id, now

PermissionMode = Literal["auto", "unattended"]
DELETED = "deleted"  # the status of a row whose files are still to be removed


class Session(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    id: str
    owner_id: str | None
    """Null for one that was started from the server's own terminal."""
    workspace_id: str
    title: str
    """Empty until the first message."""
    model: str | None
    permission_mode: PermissionMode
    status: Literal["idle", "queued", "running", "waiting"]
    """`queued` waits for a worker, and `waiting` for the user."""
    attention: Literal["completed", "failed", "limit", "question"] | None
    """What has happened since the user last looked."""
    stopping: bool
    """An interruption has been asked for, and the turn has yet to end."""
    created_at: datetime
    updated_at: datetime
    """When a message or a turn last changed its status; the same as `created_at` before the first."""


def read_session(connection: Connection, session_id: str, user: User | None = None) -> Session:
    row = connection.execute(sessions.select().where(sessions.c.id == session_id, _seen_by(user))).first()
    if row is None:
        raise NotFound(f"There is no session {session_id}. Pick one from the list of sessions.")
    return Session(**row._mapping)


def _seen_by(user: User | None) -> ColumnElement[bool]:
    """None stands for whoever runs commands on the server's machine, who can read the database anyway."""
    owner: ColumnElement[bool] = true()
    if user:
        owner = sessions.c.owner_id == user.id
        if user.operator:
            owner |= sessions.c.owner_id.is_(None)
    return owner & (sessions.c.status != DELETED)


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(
        self, model: str | None, owner: User | None = None, permission_mode: PermissionMode = "auto"
    ) -> Session:
        created = now()
        session = Session(
            id=new_id(),
            owner_id=owner.id if owner else None,
            workspace_id=new_id(),
            title="",
            model=model,
            permission_mode=permission_mode,
            status="idle",
            attention=None,
            stopping=False,
            created_at=created,
            updated_at=created,
        )
        await self._database.execute(sessions.insert().values(session.model_dump()))
        return session

    async def get(self, session_id: str, user: User | None = None) -> Session:
        """Somebody else's session is not found, exactly as if it did not exist."""
        return await self._database.read(lambda connection: read_session(connection, session_id, user))

    async def recent(
        self, limit: int, user: User | None = None, *, search: str = "", offset: int = 0
    ) -> list[Session]:
        """Each word of `search` must be in the title or in some message."""
        query = sessions.select().where(_seen_by(user))
        for word in search.split()[:10]:
            query = query.where(
                or_(sessions.c.title.icontains(word, autoescape=True), mentions(sessions.c.id, word))
            )
        query = query.order_by(sessions.c.updated_at.desc()).limit(limit).offset(offset)
        return [Session(**row) for row in await self._database.rows(query)]

    async def place_in_line(self, session: Session) -> int | None:
        """From 1, among the sessions that wait for a worker."""
        if session.status != "queued":
            return None
        ahead = (sessions.c.status == "queued") & (sessions.c.updated_at < session.updated_at)
        return 1 + int(await self._database.value(select(func.count()).where(ahead)))

    async def rename(self, session_id: str, title: str) -> None:
        await self._database.execute(sessions.update().where(sessions.c.id == session_id).values(title=title))

    async def mark_seen(self, session_id: str) -> None:
        await self._database.execute(
            sessions.update().where(sessions.c.id == session_id).values(attention=None)
        )

    async def set_model(self, session_id: str, model: str) -> None:
        unused = (sessions.c.id == session_id) & (sessions.c.updated_at == sessions.c.created_at)
        if not await self._database.execute(sessions.update().where(unused).values(model=model)):
            raise Conflict("A session keeps its model after the first message. Start a new session.")
