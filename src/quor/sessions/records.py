"""A session's own row. What happened in it is in its log."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from quor.errors import NotFound
from quor.sessions.tables import sessions
from quor.store import Database, new_id, now

Status = Literal["idle", "queued", "running"]


class Session(BaseModel):
    id: str
    workspace_id: str
    title: str
    model: str | None
    status: Status
    created_at: datetime
    updated_at: datetime


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(self, model: str | None) -> Session:
        session = Session(
            id=new_id(),
            workspace_id=new_id(),
            title="",
            model=model,
            status="idle",
            created_at=now(),
            updated_at=now(),
        )
        await self._database.execute(sessions.insert().values(session.model_dump()))
        return session

    async def get(self, session_id: str) -> Session:
        for row in await self._database.rows(sessions.select().where(sessions.c.id == session_id)):
            return Session(**row)
        raise NotFound(f"There is no session {session_id}. `quor sessions list` shows the ones there are.")

    async def recent(self, limit: int) -> list[Session]:
        query = sessions.select().order_by(sessions.c.updated_at.desc()).limit(limit)
        return [Session(**row) for row in await self._database.rows(query)]
