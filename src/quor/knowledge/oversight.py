"""An admin's view of every source: whose it is, whom it reaches and its size, but not what it holds."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, RowMapping, func, or_, select

from quor.accounts.tables import groups, users
from quor.errors import NotFound
from quor.knowledge.records import Kind, Scope
from quor.knowledge.sources import NO_SUCH_SOURCE
from quor.knowledge.tables import documents, source_groups, sources, uploads


class OverseenSource(BaseModel):
    id: str
    name: str
    kind: Kind
    owner: str | None = Field(description="An email address. Null if it was added in the server's terminal.")
    scope: Scope
    groups: list[str] = Field(description="Their names.")
    state: Literal["idle", "syncing", "failed", "paused"]
    synced_at: datetime | None
    documents: int
    passages: int
    uploaded: int = Field(description="Bytes of uploaded files that are kept for it.")


def listing(connection: Connection, search: str, offset: int, limit: int) -> tuple[list[OverseenSource], int]:
    query = select(sources, users.c.email.label("owner")).outerjoin(users, users.c.id == sources.c.owner_id)
    if search:
        texts = (sources.c.name, users.c.email)
        query = query.where(or_(*(each.icontains(search, autoescape=True) for each in texts)))
    page = query.order_by(func.lower(sources.c.name), sources.c.id).offset(offset).limit(limit)
    total = connection.scalar(select(func.count()).select_from(query.subquery())) or 0
    return [_describe(connection, row) for row in connection.execute(page).mappings().all()], total


def require(connection: Connection, source_id: str) -> None:
    if not connection.scalar(select(sources.c.id).filter_by(id=source_id)):
        raise NotFound(NO_SUCH_SOURCE)


def pause(connection: Connection, source_id: str, paused: bool) -> None:
    """A sync that is under way ends at its next step, and is taken up again on resuming."""
    require(connection, source_id)
    connection.execute(sources.update().filter_by(id=source_id).values(paused=paused))


def _describe(connection: Connection, row: RowMapping) -> OverseenSource:
    held = select(func.count(), func.sum(documents.c.passages)).where(documents.c.source_id == row["id"])
    count, passages = connection.execute(held).one()
    audience = select(groups.c.name).join(source_groups).where(source_groups.c.source_id == row["id"])
    uploaded = select(func.sum(uploads.c.size)).where(uploads.c.source_id == row["id"])
    at_work = row["wanted"] or row["phase"] != "idle"
    return OverseenSource(
        **row,
        groups=[*connection.scalars(audience.order_by(groups.c.name))],
        state="paused" if row["paused"] else "syncing" if at_work else "failed" if row["problem"] else "idle",
        documents=count,
        passages=passages or 0,
        uploaded=connection.scalar(uploaded) or 0,
    )
