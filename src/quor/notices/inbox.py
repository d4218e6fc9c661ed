"""Each user's notices, as the page shows them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, func, select

from quor.notices.tables import deliveries, notices
from quor.store import Database

Channel = Literal["email", "webhook"]


class Failure(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    channel: Channel
    problem: str
    due_at: datetime | None
    """When it is tried again; null if it has been given up."""


class InboxNotice(BaseModel):
    id: str
    title: str
    text: str
    link: str
    read: bool
    created_at: datetime
    failures: list[Failure]


class Inbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def recent(self, user_id: str, limit: int, offset: int) -> list[InboxNotice]:
        def read(connection: Connection) -> list[InboxNotice]:
            query = notices.select().filter_by(user_id=user_id).order_by(notices.c.created_at.desc())
            rows = connection.execute(query.limit(limit).offset(offset)).mappings()
            found = {row["id"]: InboxNotice(**row, failures=[]) for row in rows}
            failed = deliveries.select().where(deliveries.c.notice_id.in_(found), deliveries.c.problem != "")
            for row in connection.execute(failed).mappings():
                found[row["notice_id"]].failures.append(Failure(**row))
            return list(found.values())

        return await self._database.read(read)

    async def unread(self, user_id: str) -> int:
        query = select(func.count()).select_from(notices).filter_by(read=False, user_id=user_id)
        return int(await self._database.value(query))

    async def mark_read(self, user_id: str, ids: Sequence[str] | None, link: str | None) -> None:
        """Those with these ids, or that lead to this page. With neither, all."""
        change = notices.update().filter_by(read=False, user_id=user_id).values(read=True)
        if ids is not None:
            change = change.where(notices.c.id.in_(ids))
        await self._database.execute(change if link is None else change.filter_by(link=link))
