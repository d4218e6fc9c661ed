"""Uploading to a Library, and reading and rearranging what it holds."""

import asyncio
import functools
from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, func, select

from quor.errors import QuorError, TooLarge
from quor.library import tree
from quor.library.secrets import SEARCHED_BYTES, warning_for
from quor.library.tree import Row, entries
from quor.organization import Organization
from quor.sandbox import format_size
from quor.store import Blobs, Database, StoreError, new_id, sweep_blobs
from quor.workspaces import Contents, Incoming, Member, Scratch, Shelved, at_most, clean_path, unzip


@dataclass(frozen=True)
class LibraryLimits:
    size: int
    count: int
    total: int


class LibraryEntry(BaseModel):
    path: str
    kind: Literal["file", "folder"]
    size: int
    warning: str = Field(description="Empty unless the file looks as if it holds a key or a token.")
    modified_at: datetime


class Library:
    def __init__(self, database: Database, blobs: Blobs, scratch: Scratch, limits: LibraryLimits) -> None:
        self._defaults = limits
        self._database = database
        self._blobs = blobs
        self._scratch = scratch

    async def limits(self) -> LibraryLimits:
        chosen = await Organization(self._database).upload_limits("library")
        return LibraryLimits(**asdict(self._defaults) | chosen)

    async def entries(self, owner_id: str) -> list[LibraryEntry]:
        return [_describe(row) for row in await self._rows(owner_id)]

    async def contents(self, owner_id: str) -> Contents:
        return {
            row["path"]: Shelved.of(self._blobs_of(row), row["digest"]) if row["digest"] else None
            for row in await self._rows(owner_id)
        }

    async def members(self, owner_id: str, path: str) -> list[Member]:
        """What is at the path comes first, and then all beneath it, named from the folder above."""
        rows = await self._rows(owner_id, tree.within(path := clean_path(path)))
        if not rows:
            raise tree.missing(path)
        return [
            Member(
                row["path"][path.rfind("/") + 1 :],
                functools.partial(self._blobs_of(row).stream, row["digest"]) if row["digest"] else None,
                row["size"],
                row["modified_at"].timestamp(),
            )
            for row in rows
        ]

    async def add(self, owner_id: str, folder: str, files: Incoming, *, replace: bool) -> list[LibraryEntry]:
        """All of an upload, or none. A file whose name is taken gets a number, unless it is to replace."""
        folder = folder.strip("/") and clean_path(folder)
        limits, known = await self.limits(), await self._rows(owner_id)
        await sweep_blobs(self._blobs / owner_id, {row["upload_id"] for row in known})
        room = limits.total - sum(row["size"] for row in known)
        replaceable = {row["path"]: row["size"] for row in known if replace}
        received: list[Row] = []
        count = 0

        async def receive(name: str, chunks: AsyncIterable[bytes] | None) -> None:
            nonlocal room, count
            tree.require_room(len(received) + 1)
            row = tree.new_row(owner_id, clean_path(f"{folder}/{name}"))
            if chunks is not None:
                if (count := count + 1) > limits.count:
                    raise TooLarge(f"An upload may hold {limits.count:,} files. Send the rest in another.")
                room += replaceable.pop(row["path"], 0)
                await self._store(row, at_most(_bounded(limits, name, chunks), room, _no_room(limits, name)))
                room -= row["size"]
            received.append(row)

        def insert(connection: Connection) -> list[Row]:
            replaced = tree.insert(connection, owner_id, received, replace=replace)
            used = connection.scalar(select(func.sum(entries.c.size)).where(entries.c.owner_id == owner_id))
            if (used or 0) > limits.total:  # another upload has landed meanwhile
                raise TooLarge(_no_room(limits, "The upload"))
            return replaced

        try:
            async for name, chunks in files:
                if not name.lower().endswith(".zip"):
                    await receive(name, chunks)
                    continue
                most = max(room + sum(replaceable.values()), 0)
                async with self._scratch.sandbox(limits.size + most + (64 << 20)) as sandbox:
                    bounded = _bounded(limits, name, chunks)
                    await unzip(sandbox, name, bounded, "found", files=limits.count, size=most)
                    found = await sandbox.files.list("found", recursive=True)
                    tree.require_room(len(received) + len(found))
                    for entry in found:
                        content = (
                            sandbox.files.stream(f"found/{entry.path}") if entry.kind == "file" else None
                        )
                        await receive(str(PurePosixPath(name).parent / entry.path), content)
        except BaseException:
            await asyncio.shield(self._discard(received))
            raise
        try:
            replaced = await self._database.write(insert)
        except StoreError:
            raise  # it may have been committed; if not, a sweep takes its blobs
        except QuorError:
            await self._discard(received)
            raise
        await self._discard(replaced)
        return [_describe(row) for row in received if row["digest"]]

    async def make_folder(self, owner_id: str, path: str) -> None:
        row = tree.new_row(owner_id, clean_path(path))

        def insert(connection: Connection) -> None:
            tree.require_free(connection, owner_id, row["path"])
            tree.insert(connection, owner_id, [row])

        await self._database.write(insert)

    async def move(self, owner_id: str, path: str, to: str) -> None:
        path, to = clean_path(path), clean_path(to)
        if to.startswith(f"{path}/"):
            raise QuorError("A folder cannot go inside itself. Choose another place.")

        def change(connection: Connection) -> None:
            moved = tree.remove(connection, owner_id, path)
            tree.require_free(connection, owner_id, to)
            renamed = [row | {"path": clean_path(to + row["path"][len(path) :])} for row in moved]
            tree.insert(connection, owner_id, renamed)

        await self._database.write(change)

    async def delete(self, owner_id: str, path: str) -> None:
        path = clean_path(path)
        await self._discard(
            await self._database.write(lambda connection: tree.remove(connection, owner_id, path))
        )

    async def delete_all(self, owner_id: str) -> None:
        await self._database.execute(entries.delete().filter_by(owner_id=owner_id))
        await (self._blobs / owner_id).delete_all()

    async def _rows(self, owner_id: str, *conditions: ColumnElement[bool]) -> list[Row]:
        query = entries.select().where(entries.c.owner_id == owner_id, *conditions).order_by(entries.c.path)
        return [dict(row) for row in await self._database.rows(query)]

    async def _store(self, row: Row, chunks: AsyncIterable[bytes]) -> None:
        start = bytearray()

        async def watched() -> AsyncIterator[bytes]:
            async for chunk in chunks:
                row["size"] += len(chunk)
                start.extend(chunk[: SEARCHED_BYTES - len(start)])
                yield chunk

        row["upload_id"] = new_id()
        try:
            row["digest"] = await self._blobs_of(row).put(watched())
        except BaseException:
            await asyncio.shield(self._discard([row]))
            raise
        row["warning"] = await asyncio.to_thread(warning_for, bytes(start))

    def _blobs_of(self, row: Row) -> Blobs:
        return self._blobs / str(row["owner_id"]) / str(row["upload_id"])

    async def _discard(self, rows: list[Row]) -> None:
        for row in rows:
            if row["upload_id"]:
                await self._blobs_of(row).delete_all()


def _describe(row: Row) -> LibraryEntry:
    return LibraryEntry(kind="file" if row["digest"] else "folder", **row)


def _bounded(limits: LibraryLimits, name: str, chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    limit = format_size(limits.size)
    return at_most(chunks, limits.size, f"{name} is larger than the limit of {limit} a file. Split it.")


def _no_room(limits: LibraryLimits, name: str) -> str:
    return f"{name} would pass the Library's limit of {format_size(limits.total)}. Delete something."
