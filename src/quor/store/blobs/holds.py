"""How the servers that share a bucket keep a backup, a collection and an upload out of each other's way.

Each side records its own hold before it looks for the other's, so at least one of them sees the other.
"""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from sqlalchemy import Boolean, Column, ColumnElement, String, Table, bindparam, func, select

from quor.store.database import Database, StoreError
from quor.store.schema import Moment, metadata, new_id, now

holds = Table(
    "blob_holds",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, index=True),  # the set that is being collected; null for a backup
    Column("until", Moment, nullable=False),
)

deletions = Table(
    "blob_deletions",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("noted_at", Moment, nullable=False, index=True),
    Column("done", Boolean, nullable=False, index=True),
)

REMEMBERED = timedelta(hours=1)
"""How long the rows of both outlast their work, for other servers to learn of it."""

_LEASE = timedelta(minutes=2)
_COLLECTED = select(func.max(holds.c.until)).where(holds.c.name == bindparam("name"))


class Holds:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def backup_runs(self) -> bool:
        return await self._any(holds.c.name.is_(None))

    @asynccontextmanager
    async def backing_up(self) -> AsyncIterator[None]:
        async with self._holding(None) as lapsed:
            while await self._any(holds.c.name.is_not(None)):
                await asyncio.sleep(0.2)
            yield
        if lapsed.is_set():
            raise StoreError("The backup stood still so long that files may have been deleted. Run it again.")

    @asynccontextmanager
    async def collecting(self, name: str) -> AsyncIterator[bool]:
        async with self._holding(name):
            yield not await self.backup_runs()

    async def await_collection(self, name: str) -> bool:
        """False if that set has not been collected lately. Otherwise it returns once that is over."""
        while until := await self._database.read(lambda it: it.scalar(_COLLECTED, {"name": name})):
            if until <= now():
                return True
            await asyncio.sleep(0.2)
        return False

    async def _any(self, condition: ColumnElement[bool]) -> bool:
        live = select(holds.c.id).where(condition, holds.c.until > now())
        return bool(await self._database.value(live.limit(1)))

    @asynccontextmanager
    async def _holding(self, name: str | None) -> AsyncIterator[threading.Event]:
        """The event is set if the hold ran out before the block did."""
        hold_id, over, lapsed = new_id(), threading.Event(), threading.Event()

        async def extend(by: timedelta) -> None:
            own = holds.update().where(holds.c.id == hold_id, holds.c.until > now())
            if not await self._database.execute(own.values(until=now() + by)):
                lapsed.set()

        def renew() -> None:  # in a thread: a backup's loop stands still while its reader does
            while not over.wait(_LEASE.total_seconds() / 6):
                with suppress(StoreError):
                    asyncio.run(extend(_LEASE))

        await self._database.execute(holds.delete().where(holds.c.until < now() - REMEMBERED))
        await self._database.execute(holds.insert().values(id=hold_id, name=name, until=now() + _LEASE))
        (renewing := threading.Thread(target=renew, daemon=True)).start()
        try:
            yield lapsed
        finally:
            over.set()
            await asyncio.to_thread(renewing.join)
            await extend(timedelta())
