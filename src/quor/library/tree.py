"""The rows that give a Library its paths. The contents are in blobs, so a rename moves no bytes."""

import itertools
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import BigInteger, Column, ColumnElement, Connection, ForeignKey, String, Table, func, select

from quor.errors import Conflict, NotFound, TooLarge
from quor.store import Moment, metadata, now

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
    replaced = []
    listed = select(entries.c.path, entries.c.digest).where(entries.c.owner_id == owner_id)
    is_file = {path: bool(digest) for path, digest in connection.execute(listed)}
    for row in rows:
        place = PurePosixPath(row["path"])
        for folder in map(str, place.parents[:-1] if row["digest"] else (place, *place.parents[:-1])):
            if is_file.get(folder):
                raise Conflict(f"{folder} is a file, so nothing can go inside it. Rename one of them.")
            if folder not in is_file:
                is_file[folder] = False
                connection.execute(entries.insert().values(new_row(owner_id, folder)))
        if not row["digest"]:
            continue
        if replace and is_file.get(row["path"]):
            replaced += remove(connection, owner_id, row["path"])
        elif row["path"] in is_file:
            twins = (str(place.with_stem(f"{place.stem} ({n})")) for n in itertools.count(2))
            row["path"] = next(twin for twin in twins if twin not in is_file)
        is_file[row["path"]] = True
        connection.execute(entries.insert().values(row))
    if len(is_file) > MOST_ENTRIES:
        raise TooLarge(f"A Library holds at most {MOST_ENTRIES:,} files and folders. Delete some.")
    return replaced
