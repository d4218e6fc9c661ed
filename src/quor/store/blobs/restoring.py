"""Where a restore puts blobs: in the folder that it builds aside, or straight into an empty bucket."""

import io
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select

from quor.errors import Conflict
from quor.store.blobs.address import chosen_address
from quor.store.blobs.holds import deletions, holds
from quor.store.blobs.interface import MARK, BlobError
from quor.store.blobs.opening import RESTORING, connect
from quor.store.blobs.sets import Blobs
from quor.store.blobs.spooling import spooled
from quor.store.database import Database
from quor.store.schema import new_id
from quor.store.ties import blob_store

if TYPE_CHECKING:
    from quor.store.blobs.s3 import S3


class Destination:
    def __init__(self, aside: Path, s3: "S3 | None") -> None:
        self.mark = new_id()
        self._aside = aside
        self._s3 = s3

    async def put(self, name: str, chunks: AsyncIterable[bytes]) -> str:
        if not self._s3:
            return await Blobs(self._aside / "blobs" / name).put(chunks, flush=False)
        async with spooled(chunks, self._aside) as (digest, file):
            await self._s3.put(f"{name}/{digest}", file)
        return digest

    async def settle(self, database: Database) -> None:
        """With the database at this release. What its rows say of the old store no longer holds."""
        for table in (holds, blob_store):
            await database.execute(table.delete())
        if self._s3:
            row = {"id": 1, "mark": self.mark, "place": str(self._s3.address), "settled": True}
            await database.execute(blob_store.insert().values(row))
            return
        for note in await database.rows(select(deletions.c.name).filter_by(done=False)):
            if all(part.isalnum() for part in note["name"].split("/")):
                await Blobs(self._aside / "blobs" / note["name"]).delete_all()
        await database.execute(deletions.delete())


@asynccontextmanager
async def restoring_blobs(aside: Path) -> AsyncIterator[Destination]:
    """If the block fails, the bucket is left as empty as it was."""
    if not (address := chosen_address()):
        yield Destination(aside, None)
        return
    s3 = connect(address)
    await s3.try_out()
    if await s3.text(MARK) == RESTORING:  # of a restore that was killed
        await _empty(s3)
    elif await anext(s3.pages(""), None):
        raise Conflict(f"{address} is not empty. Give QUOR_BLOBS_URL a new prefix.")
    await s3.put(MARK, io.BytesIO(RESTORING.encode()))
    try:
        yield (destination := Destination(aside, s3))
    except BaseException:
        with suppress(BlobError):  # the mark stays, and the next restore clears up
            await _empty(s3)
        raise
    try:
        await s3.put(MARK, io.BytesIO(destination.mark.encode()))
    except BlobError as error:
        raise BlobError(f"{error} All else is restored, so then run `quor admin adopt-blobs`.") from None


async def _empty(s3: "S3") -> None:
    async for page in s3.pages(""):
        await s3.delete([each.key for each in page if each.key != MARK])
    await s3.delete([MARK])
