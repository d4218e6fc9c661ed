"""Makes a deployment from a backup. It is built aside, and moved into place once all has been checked."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import AsyncExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from pydantic import ValidationError
from sqlalchemy import Connection, select
from sqlalchemy.exc import OperationalError, StatementError

from quor.errors import Conflict, QuorError
from quor.folders import data_folder
from quor.knowledge import fulltext
from quor.operations import archive
from quor.operations.archive import Damaged, Entry
from quor.operations.backup import Tally
from quor.operations.blob_transfer import read_blobs
from quor.operations.transfer import require_unused, transfer
from quor.sandbox.backends.storage import mark_unfinished
from quor.store import Database
from quor.store.blobs.restoring import restoring_blobs
from quor.store.opening import database_place
from quor.store.rows import load_rows, reflect_tables
from quor.store.upgrading import known_revisions
from quor.store.vault import given_keys
from quor.workspaces.directories import directories

_ASIDE = "restoring"
_HARMLESS = {_ASIDE, "quor.lock", "lost+found"}


async def restore(file: IO[bytes]) -> Tally:
    home, place, shared = data_folder(), database_place(), None
    async with AsyncExitStack() as stack:
        aside = stack.enter_context(_taking(home))
        if not isinstance(place, Path):
            shared = stack.enter_context(closing(Database(place)))
            await shared.read(require_unused)
        destination = await stack.enter_async_context(restoring_blobs(aside))
        stack.enter_context(archive.explaining_damage())
        entries = archive.entries(file)
        manifest = _manifest(next(entries, None))
        tally = Tally(keys=manifest.keys)
        with closing(Database(aside / "quor.db", manifest.revision)) as database:
            entry = await database.write(lambda connection: _load(connection, entries, aside, tally))
        tally.blobs, tally.spoilt = await read_blobs(entry, entries, destination)
        with closing(Database(aside / "quor.db")) as database:  # migrates, if the backup is older
            if not shared:
                await database.write(fulltext.rebuild)
            for row in await database.rows(select(directories.c.id)):
                if not row["id"].isalnum():
                    raise Damaged(f"{row['id'][:200]!a} cannot be a working directory's id")
                mark_unfinished(aside / "workspaces" / row["id"])
            await destination.settle(database)
        os.sync()
        if shared:
            await shared.write_slowly(partial(transfer, aside / "quor.db"))
            (aside / "quor.db").unlink()
        for name in ("blobs", "workspaces", archive.KEYS, "quor.db"):
            if (aside / name).exists():
                (aside / name).rename(home / name)
    return tally


@contextmanager
def _taking(home: Path) -> Iterator[Path]:
    """Yields a folder to build in. Whatever starts on this home meanwhile waits for the lock."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    _require_empty(home)
    with open(home / "quor.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _require_empty(home)
        home.chmod(0o700)
        shutil.rmtree(aside := home / _ASIDE, ignore_errors=True)  # of a restore that was killed
        aside.mkdir()
        try:
            yield aside
        finally:
            shutil.rmtree(aside)


def _require_empty(home: Path) -> None:
    for worker in home.glob("workers/*"):
        with open(worker) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Conflict(
                    f"Quor is running in {home}. Stop it and move that folder away, or set QUOR_HOME anew."
                ) from None
    if {each.name for each in home.iterdir()} - _HARMLESS:
        raise Conflict(f"{home} is not empty. Move it away, or set QUOR_HOME to a new folder.")


def _manifest(entry: Entry | None) -> archive.Manifest:
    if not entry or entry.name != archive.MANIFEST:
        raise Damaged("it has no manifest")
    try:
        manifest = archive.Manifest.model_validate_json(entry.content.read(1 << 20))
    except ValidationError:
        raise Damaged("its manifest cannot be read") from None
    if manifest.format > archive.FORMAT or manifest.revision not in known_revisions():
        raise QuorError(f"The backup was made by a later release ({manifest.release[:40]!a}). Upgrade Quor.")
    return manifest


def _load(connection: Connection, entries: Iterator[Entry], aside: Path, tally: Tally) -> Entry | None:
    """The keys and the rows. Returns the entry that follows them."""
    tables = {table.name: table for table in reflect_tables(connection)}
    for table in reversed(tables.values()):
        connection.execute(table.delete())  # what a migration put there, the backup has too
    for entry in entries:
        if entry.name == archive.KEYS:
            if not set((keys := entry.content.read(1 << 20)).split()) <= set(given_keys()):
                (aside / archive.KEYS).touch(0o600)
                (aside / archive.KEYS).write_bytes(keys)
        elif entry.name.startswith("tables/"):
            lines = entry.content.readlines()
            try:
                load_rows(connection, tables[entry.name.split("/")[1]], lines)
            except OperationalError:
                raise  # the disk's fault, and not the backup's
            except (ValueError, LookupError, TypeError, AttributeError, StatementError):
                raise Damaged(f"{entry.name} does not fit its table") from None
            tally.rows += len(lines)
        else:
            return entry
    return None
