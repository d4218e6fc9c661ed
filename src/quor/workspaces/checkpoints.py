"""Checkpoints: a workspace's tree as a manifest and blobs, read and written through its sandbox."""

import errno
import json
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import aclosing
from typing import TypeVar

from sqlalchemy import Column, Integer, String, Table, select

from quor.sandbox import FileError, LimitExceeded, Sandbox
from quor.store import Blobs, Database, Moment, metadata, new_id, now
from quor.tasks import until_all
from quor.workspaces.survey import Item, survey

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("id", String, primary_key=True),
    Column("workspace_id", String, nullable=False, index=True),
    Column("session_id", String, nullable=False),
    Column("seq", Integer, nullable=False),  # the session's last event when it was taken
    Column("manifest", String, nullable=False),
    Column("created_at", Moment, nullable=False),
)

_CLOCK_TICK_NS = 20_000_000
_AT_ONCE = 8
_T = TypeVar("_T")


class Checkpoints:
    def __init__(self, database: Database, blobs: Blobs, workspace_id: str) -> None:
        self._database = database
        self._blobs = blobs
        self._workspace_id = workspace_id

    async def latest(self) -> list[Item] | None:
        query = select(checkpoints.c.manifest).where(checkpoints.c.workspace_id == self._workspace_id)
        digest = await self._database.value(query.order_by(checkpoints.c.created_at.desc()).limit(1))
        if digest is None:
            return None
        packed = b"".join([chunk async for chunk in self._blobs.stream(digest)])
        return [Item(*item) for item in json.loads(zlib.decompress(packed))]

    async def take(self, sandbox: Sandbox, session_id: str, seq: int) -> None:
        known = {item.path: item for item in await self.latest() or []}
        settled = time.time_ns() - _CLOCK_TICK_NS  # a file changed since could change again within one tick
        allowance = sandbox.limits.disk
        items: list[Item] = []
        changed: list[Item] = []

        async def counted(path: str) -> AsyncIterator[bytes]:
            nonlocal allowance
            async with aclosing(sandbox.files.stream(path)) as chunks:
                async for chunk in chunks:
                    allowance -= len(chunk)
                    if allowance < 0:
                        raise LimitExceeded(
                            "disk", f"Its files hold more than {sandbox.limits.describe('disk')}."
                        )
                    yield chunk

        async def store(entry: Item) -> None:
            try:
                digest = await self._blobs.put(counted(f"./{entry.path}"))
            except FileError:
                return  # removed or locked since it was listed
            changed_ns = entry.changed_ns if entry.changed_ns < settled else 0
            items.append(entry._replace(changed_ns=changed_ns, content=digest))

        for entry in await survey(sandbox):
            item = known.get(entry.path)
            if entry.kind != "file":
                items.append(entry)
            elif item and (item.size, item.changed_ns) == (entry.size, entry.changed_ns):
                items.append(item)
            else:
                changed.append(entry)
        await _for_each(changed, store)
        manifest = await self._blobs.put(_once(zlib.compress(json.dumps(sorted(items)).encode(), 1)))
        row = {"workspace_id": self._workspace_id, "session_id": session_id, "seq": seq, "manifest": manifest}
        await self._database.execute(checkpoints.insert().values(id=new_id(), created_at=now(), **row))

    async def restore(self, sandbox: Sandbox, items: list[Item]) -> None:
        """Into an empty workspace, or over a restore that was cut short."""

        async def put_back(item: Item) -> None:
            path = f"./{item.path}"
            if item.kind == "folder":
                await sandbox.files.make_folder(path)
            elif item.kind == "file":
                await sandbox.files.write(path, self._blobs.stream(item.content), mode=item.mode)
            else:
                try:
                    await sandbox.files.make_link(path, item.content)
                except FileError as error:
                    if error.errno != errno.EEXIST:
                        raise

        await _for_each(items, put_back)
        for item in reversed(items):  # last and deepest first, since a folder's mode can lock us out of it
            if item.kind == "folder" and item.mode != 0o755:
                await sandbox.run(["/bin/chmod", f"{item.mode:o}", f"./{item.path}"])

    async def delete(self) -> None:
        await self._database.execute(
            checkpoints.delete().where(checkpoints.c.workspace_id == self._workspace_id)
        )
        await self._blobs.delete_all()


async def _once(content: bytes) -> AsyncIterator[bytes]:
    yield content


async def _for_each(items: Iterable[_T], act: Callable[[_T], Awaitable[None]]) -> None:
    """A few at a time, so that the guest and the host are both kept busy."""
    pending = iter(items)

    async def drain() -> None:
        for item in pending:
            await act(item)

    await until_all(*(drain() for _ in range(_AT_ONCE)))
