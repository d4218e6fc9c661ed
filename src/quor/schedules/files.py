"""The files that a schedule attaches to each of its runs."""

from collections.abc import AsyncIterable, AsyncIterator, Iterable
from contextlib import aclosing

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from quor.errors import NotFound, TooLarge
from quor.sandbox import ATTACHMENTS, Sandbox, format_size
from quor.schedules.records import lock
from quor.schedules.tables import files
from quor.sessions import Attachments
from quor.store import Blobs, Database, StoreError, new_id, sweep_blobs
from quor.workspaces import clean_path
from quor.workspaces.intake import at_most


class ScheduleFile(BaseModel):
    id: str
    name: str
    size: int
    digest: str = Field(description="Its SHA-256.")

    @property
    def path(self) -> str:
        return f"{ATTACHMENTS}/{self.name}"


class Files:
    def __init__(self, database: Database, blobs: Blobs, attachments: Attachments) -> None:
        self._database = database
        self._blobs = blobs
        self._attachments = attachments

    async def of(self, schedule_id: str) -> list[ScheduleFile]:
        query = files.select().filter_by(schedule_id=schedule_id).order_by(files.c.name)
        return [ScheduleFile(**row) for row in await self._database.rows(query)]

    async def add(self, schedule_id: str, name: str, chunks: AsyncIterable[bytes]) -> ScheduleFile:
        """It replaces one of the same name. The limits are a session's."""
        name, file_id, size = clean_path(name.rpartition("/")[2]), new_id(), 0
        limits = await self._attachments.limits()
        too_large = f"{name} is larger than the limit of {format_size(limits.size)}. Compress or split it."

        async def counted() -> AsyncIterator[bytes]:
            nonlocal size
            async for chunk in at_most(chunks, limits.size, too_large):
                size += len(chunk)
                yield chunk

        def insert(connection: Connection) -> list[str]:
            lock(connection, schedule_id)
            twin = files.delete().filter_by(schedule_id=schedule_id, name=name).returning(files.c.id)
            replaced = list(connection.scalars(twin))
            connection.execute(files.insert().values(schedule_id=schedule_id, **file.model_dump()))
            totals = select(func.count(), func.sum(files.c.size)).where(files.c.schedule_id == schedule_id)
            count, total = connection.execute(totals).one()
            if count > limits.count or total > limits.total:
                most = f"{limits.count} files and {format_size(limits.total)}"
                raise TooLarge(f"{name} would pass a schedule's limit of {most}. Put it in your Library.")
            return replaced

        try:
            digest = await (self._blobs / file_id).put(counted())
            file = ScheduleFile(id=file_id, name=name, size=size, digest=digest)
            replaced = await self._database.write(insert)
        except StoreError:
            raise  # it may have been committed; if not, a sweep takes its blob
        except Exception:
            await self.discard([file_id])
            raise
        await self.discard(replaced)
        return file

    async def remove(self, schedule_id: str, file_id: str) -> None:
        if not await self._database.execute(files.delete().filter_by(schedule_id=schedule_id, id=file_id)):
            raise NotFound("The schedule has no such file.")
        await self.discard([file_id])

    async def put_in(self, sandbox: Sandbox, file: ScheduleFile) -> None:
        async with aclosing((self._blobs / file.id).stream(file.digest)) as chunks:
            await sandbox.files.write(file.path, chunks)

    async def discard(self, file_ids: Iterable[str]) -> None:
        for file_id in file_ids:
            await (self._blobs / file_id).delete_all()

    async def sweep(self) -> None:
        await sweep_blobs(self._blobs, {row["id"] for row in await self._database.rows(select(files.c.id))})
