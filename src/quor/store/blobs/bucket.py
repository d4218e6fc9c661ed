"""Blobs as objects in a bucket that several servers share. What they must agree on is in the database."""

import hashlib
import io
import logging
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Container, Iterable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import select

from quor.store.blobs.copies import Copies
from quor.store.blobs.holds import REMEMBERED, Holds, deletions
from quor.store.blobs.interface import DIGEST, MARK, BlobError, Listed, MissingBlob
from quor.store.blobs.s3 import S3, Object
from quor.store.blobs.spooling import spooled
from quor.store.database import Database
from quor.store.schema import new_id, now
from quor.tasks import for_each

logger = logging.getLogger(__name__)

_EMPTY = hashlib.sha256().hexdigest()
_WORTH_ASKING = 64 << 10  # a smaller one is sent as quickly as it is asked after
_FRESH = timedelta(minutes=15)  # well within the hour for which a collection spares what no row names
_SKEW = timedelta(minutes=1)  # between two servers' clocks


class BucketStore:
    remote = True
    at_once = 16

    def __init__(self, s3: S3, database: Database, scratch: Path, room: int) -> None:
        self.place = str(s3.address)
        self._s3 = s3
        self._database = database
        self._holds = Holds(database)
        self._scratch = scratch
        self._copies = Copies(scratch / "copies", room)
        self._tidied_at = now()

    async def put(self, name: str, chunks: AsyncIterable[bytes], held: Container[str], flush: bool) -> str:
        async with spooled(chunks, self._scratch) as (digest, file):
            if digest in held:
                return digest
            key = f"{name}/{digest}"
            there = await self._s3.find(key) if file.tell() > _WORTH_ASKING else None
            if not there or there.modified < now() - _FRESH:
                await self._s3.put(key, file)
            # A collection may have listed an old copy as needless, and deleted this one in its place.
            if await self._holds.await_collection(name) and not await self._s3.find(key):
                await self._s3.put(key, file)
        return digest

    async def stream(self, name: str, digest: str) -> AsyncGenerator[bytes, None]:
        if digest == _EMPTY:  # it has no range to ask for
            await self._s3.read(f"{name}/{digest}")
            return
        async with aclosing(self._s3.stream(f"{name}/{digest}")) as chunks:
            async for chunk in chunks:
                yield chunk

    def path(self, name: str, digest: str) -> Path:
        return self._copies.path(name, digest)

    def local(self, name: str, digest: str) -> AbstractAsyncContextManager[Path]:
        return self._copies.of(name, digest, partial(self.stream, name, digest))

    async def copy(self, source: str, name: str, digests: Iterable[str]) -> None:
        there = {_digest(each): each async for each in self._objects(source)}

        async def copy_one(digest: str) -> None:
            if digest not in there:
                raise MissingBlob(f"A stored file is missing from {self.place}.")
            await self._s3.copy(there[digest], f"{name}/{digest}")

        await for_each(digests, copy_one, self.at_once)

    async def delete(self, name: str) -> None:
        """It is noted first, so that neither an outage nor a crash can leave it half done for good."""
        assert name
        note = {"id": new_id(), "name": name}
        await self._database.execute(deletions.insert().values(noted_at=now(), done=False, **note))
        self._copies.forget({name})
        try:
            await self._carry_out(note["id"], name)
        except BlobError as error:
            logger.warning("A deletion will be finished later: %s", error)

    def deleting(self, name: str) -> AbstractAsyncContextManager[bool]:
        return self._holds.collecting(name)

    async def keep_only(self, name: str, digests: Container[str], before: datetime) -> None:
        async for page in self._s3.pages(name):
            await self._s3.delete([e.key for e in page if _digest(e) not in digests and e.modified < before])

    async def abandoned(self, name: str, owners: Container[str], before: datetime) -> list[str]:
        found = []
        for owner in await self._s3.folders(name):
            if owner not in owners:
                times = [each.modified async for each in self._objects(f"{name}/{owner}".lstrip("/"))]
                found += [owner] if times and max(times) < before else []
        return found

    async def every_blob(self) -> AsyncIterator[Listed]:
        async for each in self._objects(""):
            name, _, digest = each.key.rpartition("/")
            if name and DIGEST.fullmatch(digest):
                yield Listed(name, digest, each.size)

    @asynccontextmanager
    async def keeping(self) -> AsyncIterator[None]:
        await self.tidy()
        async with self._holds.backing_up():
            yield
        with suppress(BlobError):  # the backup is whole, and any server will finish them
            await self.tidy()

    async def tidy(self) -> None:
        since, at = self._tidied_at - _SKEW, now()
        noted = await self._database.rows(select(deletions.c.name).where(deletions.c.noted_at > since))
        # After a long sleep, the notes of other servers' deletions may be gone.
        self._copies.forget({row["name"] for row in noted} if at - since < REMEMBERED else {""})
        self._tidied_at = at
        self._copies.trim()
        for row in await self._database.rows(deletions.select().filter_by(done=False)):
            if not await self._carry_out(row["id"], row["name"]):
                break
        stale = (deletions.c.noted_at < at - REMEMBERED) & deletions.c.done
        if await self._database.value(select(deletions.c.id).where(stale).limit(1)):
            await self._database.execute(deletions.delete().where(stale))

    async def check(self) -> None:
        await self._s3.try_out()

    async def mark(self) -> str | None:
        return await self._s3.text(MARK)

    async def set_mark(self, mark: str) -> None:
        await self._s3.put(MARK, io.BytesIO(mark.encode()))

    async def _carry_out(self, note_id: str, name: str) -> bool:
        """Its rows went before it was noted, so a backup that begins after this look cannot need it."""
        if await self._holds.backup_runs():
            return False
        async for page in self._s3.pages(name):
            await self._s3.delete([each.key for each in page])
        await self._database.execute(deletions.update().filter_by(id=note_id).values(done=True))
        return True

    async def _objects(self, name: str) -> AsyncIterator[Object]:
        async for page in self._s3.pages(name):
            for each in page:
                yield each


def _digest(found: Object) -> str:
    return found.key.rpartition("/")[2]
