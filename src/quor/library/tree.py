"""The rows that give a Library its paths. The contents are in blobs, so a rename moves no bytes."""

import itertools
from collections.abc import Container, Iterator
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import BigInteger, Column, ColumnElement, Connection, ForeignKey, String, Table, func, select

from quor.errors import Conflict, NotFound, TooLarge
from quor.store import Moment, metadata, now
from quor.workspaces import clean_path

MOST_ENTRIES = 20_000  # each is linked into a sandbox when it starts
Row = dict[str, Any]

entries = Table(
    "library_entries",
    metadata,
    Column("owner_id", String, ForeignKey("users.id"), primary_key=True),
    Column("path", String, primary_key=True),
    Column("upload_id", String),  # names the blobs that hold it; null for a folder, like the digest
    Column("digest", String),
    Column("size", BigInteger, nullable=False),
    Column("warning", String, nullable=False),
    Column("modified_at", Moment, nullable=False),
)


def new_row(owner_id: str, path: str) -> Row:
    empty = {"upload_id": None, "digest": None, "size": 0, "warning": ""}
    return {"owner_id": owner_id, "path": path, "modified_at": now(), **empty}


def within(path: str) -> ColumnElement[bool]:
    # Not LIKE, which ignores letter case in SQLite.
    return (entries.c.path == path) | (func.substr(entries.c.path, 1, len(path) + 1) == f"{path}/")


def remove(connection: Connection, owner_id: str, path: str) -> list[Row]:
    removal = entries.delete().where(entries.c.owner_id == owner_id, within(path)).returning(entries)
    if rows := [dict(row) for row in connection.execute(removal).mappings()]:
        return rows
    raise missing(path)


def require_free(connection: Connection, owner_id: str, path: str) -> None:
    if connection.scalar(select(entries.c.path).filter_by(owner_id=owner_id, path=path)):
        raise Conflict(f"{path} is there already. Choose another name.")


def missing(path: str) -> NotFound:
    return NotFound(f"The Library has no {path}.")


def insert(connection: Connection, owner_id: str, rows: list[Row], *, replace: bool = False) -> list[Row]:
    """Makes the folders above them too. Returns the rows that were replaced."""
    listed = select(entries.c.path, entries.c.digest).where(entries.c.owner_id == owner_id)
    is_file = {path: bool(digest) for path, digest in connection.execute(listed)}
    new: dict[str, Row] = {}  # written together, since every other write waits for this one
    replaced = []
    for row in rows:
        path = row["path"]
        for folder in _folders_of(path) if row["digest"] else (*_folders_of(path), path):
            if is_file.get(folder):
                raise Conflict(f"{folder} is a file, so nothing can go inside it. Rename one of them.")
            if folder not in is_file:
                is_file[folder], new[folder] = False, new_row(owner_id, folder)
        if row["digest"]:
            if replace and is_file.get(path):
                replaced.append(new.get(path) or _take(connection, owner_id, path))
            elif path in is_file:
                path = row["path"] = _numbered(PurePosixPath(path), is_file)
            is_file[path], new[path] = True, row
        require_room(len(is_file))
    if new:
        connection.execute(entries.insert(), list(new.values()))
    return replaced


def require_room(count: int) -> None:
    if count > MOST_ENTRIES:
        raise TooLarge(f"A Library holds at most {MOST_ENTRIES:,} files and folders. Delete some.")


def _folders_of(path: str) -> Iterator[str]:
    return itertools.accumulate(path.split("/")[:-1], "{}/{}".format)


def _take(connection: Connection, owner_id: str, path: str) -> Row:
    removal = entries.delete().filter_by(owner_id=owner_id, path=path).returning(entries)
    return dict(connection.execute(removal).mappings().one())


def _numbered(place: PurePosixPath, taken: Container[str]) -> str:
    """Requests could not name one that its number made too long, not even to delete it."""
    twins = (str(place.with_stem(f"{place.stem} ({n})")) for n in itertools.count(2))
    return clean_path(next(twin for twin in twins if twin not in taken))
