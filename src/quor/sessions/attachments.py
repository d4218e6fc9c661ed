"""Files uploaded to a session. They stream into its workspace, and are refused as they pass a limit."""

from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import dataclass, replace

from pydantic import BaseModel

from quor.errors import NotFound, QuorError, TooLarge
from quor.organization import Organization
from quor.sandbox import ATTACHMENTS, format_size, free_attachment_path
from quor.sessions.places import Place
from quor.sessions.tables import attachments
from quor.store import Database, new_id, now

_LONGEST_NAME = 240  # bytes; a file system takes 255, and a twin gets a number


@dataclass(frozen=True)
class UploadLimits:
    size: int
    count: int
    total: int


class Upload(BaseModel):
    id: str
    sender_id: str | None = None
    path: str
    size: int
    message_id: str | None
    """Null until a message takes it along."""


class Attachments:
    def __init__(self, database: Database, limits: UploadLimits) -> None:
        self._defaults = limits
        self._database = database

    async def limits(self) -> UploadLimits:
        return replace(self._defaults, **await Organization(self._database).upload_limits("attachment"))

    async def of(self, session_id: str) -> list[Upload]:
        query = attachments.select().where(attachments.c.session_id == session_id)
        return [Upload(**row) for row in await self._database.rows(query.order_by(attachments.c.created_at))]

    async def add(
        self,
        session_id: str,
        place: Place,
        name: str,
        chunks: AsyncIterable[bytes],
        sender_id: str | None,
    ) -> Upload:
        name = name.rpartition("/")[2]
        if name in ("", ".", "..") or "\0" in name or len(name.encode()) > _LONGEST_NAME:
            raise QuorError(
                f"A file needs a name of 1 to {_LONGEST_NAME} bytes. Rename it, and attach it again."
            )
        size, limits = 0, await self.limits()

        async def counted(room: int) -> AsyncIterator[bytes]:
            nonlocal size
            async for chunk in chunks:
                size += len(chunk)
                if size > limits.size:
                    limit = format_size(limits.size)
                    raise TooLarge(
                        f"{name} is larger than the limit of {limit} for a file. Compress or split it."
                    )
                if size > room:
                    limit = format_size(limits.total)
                    raise TooLarge(
                        f"{name} would pass the limit of {limit} for a session. Put it in the Library."
                    )
                yield chunk

        with place.workspace.in_use():
            async with place.workspace.receiving:
                earlier = await self.of(session_id)
                if len(earlier) >= limits.count:
                    raise TooLarge(
                        f"{name} would pass the limit of {limits.count} files for a session. "
                        "Put several in a ZIP, or start a new session."
                    )
                sandbox = await place.sandbox()
                path = await free_attachment_path(sandbox, name)
                await sandbox.files.write(path, counted(limits.total - sum(each.size for each in earlier)))
                await sandbox.run(["/bin/sync", "--", path, ATTACHMENTS, "."])  # against a power cut
                upload = Upload(id=new_id(), sender_id=sender_id, path=path, size=size, message_id=None)
                row = {**upload.model_dump(), "session_id": session_id, "created_at": now()}
                await self._database.execute(attachments.insert().values(row))
                return upload

    async def remove(self, session_id: str, place: Place, upload_id: str, sender_id: str | None) -> None:
        unsent = attachments.delete().filter_by(
            session_id=session_id, id=upload_id, message_id=None, sender_id=sender_id
        )
        path = await self._database.write(
            lambda connection: connection.scalar(unsent.returning(attachments.c.path))
        )
        if path is None:
            raise NotFound("That attachment is gone, or has already been sent.")
        await (await place.sandbox()).run(["/bin/rm", "-f", "--", path])
