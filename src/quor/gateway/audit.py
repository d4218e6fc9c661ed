"""The record of every decision. Entries are written in batches, so a request never waits for the disk."""

import asyncio
import logging
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import islice
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field
from sqlalchemy import Column, ColumnElement, Connection, select

from quor.gateway.tables import audit
from quor.store import Database, StoreError, new_id, now

logger = logging.getLogger(__name__)

Kind = Literal["network", "approval", "limit", "privacy", "admin"]
Outcome = Literal["allowed", "blocked", "asked", "failed", "noted"]

SHARE = "share"

_BATCH_SECONDS = 0.05
_MOST_UNWRITTEN = 10_000


@dataclass(kw_only=True)
class AuditEntry:
    id: str = field(default_factory=new_id)
    at: datetime = field(default_factory=now)
    kind: Kind
    outcome: Outcome
    user_id: str | None
    session_id: str | None = None
    method: str = ""
    destination: str = ""
    path: str = ""
    rule: str
    sent: int = 0
    received: int = 0
    app_id: str = ""
    """Of the App that it was let through to."""
    action: str = ""
    """The name of that App's action, or `SHARE`."""


class AuditFilter(BaseModel):
    session_id: str | None = None
    user_id: str | None = None
    kind: Kind | None = None
    outcome: Outcome | None = None
    destination: str | None = Field(
        default=None, max_length=300, description="Any part of a host, or of whom a change was made to."
    )
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    before: str | None = Field(default=None, description="The id of the last entry of the page before.")
    limit: int = Field(default=100, ge=1, le=1000)


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unwritten: dict[str, AuditEntry] = {}
        self._writer: asyncio.Task[None] | None = None
        self._writing = asyncio.Lock()
        self._failing = False

    def record(self, entry: AuditEntry) -> AuditEntry:
        """Call it again with the same entry when its sizes or its outcome have changed."""
        if len(self._unwritten) < _MOST_UNWRITTEN:
            self._unwritten[entry.id] = entry
        self._writer = self._writer or asyncio.create_task(self._write_soon())
        return entry

    async def is_failing(self) -> bool:
        """While it is, nothing is let through, since it would go unrecorded."""
        if self._failing:
            await self.flush()
        return self._failing

    async def flush(self) -> None:
        await asyncio.shield(self._write())  # or a reader who hangs up would take the batch along

    async def find(self, wanted: AuditFilter) -> list[AuditEntry]:
        """The newest first."""
        await self.flush()
        exact = wanted.model_dump(include={"session_id", "user_id", "kind", "outcome"}, exclude_none=True)
        conditions: list[ColumnElement[bool]] = [audit.c[name] == value for name, value in exact.items()]
        if part := (wanted.destination or "").lower():  # they are stored in lower case
            # With an ESCAPE clause, SQLite takes nearly twice as long over the whole log.
            conditions.append(audit.c.destination.contains(part, autoescape=bool(set(part) & set("%_\\"))))
        if wanted.since:
            conditions.append(audit.c.at >= wanted.since)
        if wanted.until:
            conditions.append(audit.c.at < wanted.until)
        if wanted.before:
            last = audit.alias()
            at = select(last.c.at).where(last.c.id == wanted.before).scalar_subquery()
            conditions += [audit.c.at <= at, (audit.c.at < at) | (audit.c.id < wanted.before)]
        query = audit.select().where(*conditions).order_by(audit.c.at.desc(), audit.c.id.desc())
        return [AuditEntry(**row) for row in await self._database.rows(query.limit(wanted.limit))]

    async def reached(self, session_id: str, until: datetime | None) -> list[str]:
        """The destinations that a session was let through to."""
        return await self._allowed(audit.c.destination, session_id, until)

    async def apps_used(self, session_id: str, until: datetime | None) -> set[str]:
        """Their ids, whether a tool or a program in the sandbox used them."""
        return set(await self._allowed(audit.c.app_id, session_id, until))

    async def acts(self, session_id: str, since: datetime) -> list[AuditEntry]:
        """What a session sent or shared, the oldest first. Plain downloads are left out."""
        await self.flush()
        sent = (audit.c.kind == "network") & ((audit.c.outcome == "allowed") | (audit.c.sent > 0))
        query = audit.select().where(audit.c.session_id == session_id, audit.c.at >= since)
        sent &= (audit.c.app_id != "") | audit.c.method.not_in(("GET", "HEAD"))
        query = query.where(sent | ((audit.c.kind == "privacy") & (audit.c.action == SHARE)))
        return [
            AuditEntry(**row) for row in await self._database.rows(query.order_by(audit.c.at).limit(20_000))
        ]

    async def _allowed(self, column: Column[str], session_id: str, until: datetime | None) -> list[str]:
        await self.flush()
        query = select(column).filter_by(session_id=session_id, kind="network", outcome="allowed")
        query = query.where(column != "", audit.c.at <= (until or now())).distinct().order_by(column)
        return [row[column.name] for row in await self._database.rows(query.limit(500))]

    async def close(self) -> None:
        if self._writer:
            await self._writer
        await self.flush()

    async def _write(self) -> None:
        async with self._writing:
            batch, self._unwritten = self._unwritten, {}
            rows = [asdict(entry) for entry in batch.values()]

            def replace(connection: Connection) -> None:
                connection.execute(audit.delete().where(audit.c.id.in_(batch)))
                connection.execute(audit.insert(), rows)

            try:
                if rows:
                    await self._database.write(replace)
                self._failing = False
            except StoreError as error:
                logger.error("The audit log could not be written: %s", error)
                self._unwritten = dict(islice((batch | self._unwritten).items(), _MOST_UNWRITTEN))
                self._failing = True

    async def _write_soon(self) -> None:
        await asyncio.sleep(_BATCH_SECONDS)
        self._writer = None
        await self.flush()
