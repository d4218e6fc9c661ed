"""SQLite behind an async door. Work runs in threads, so a slow disk never stalls the event loop."""

import asyncio
import fcntl
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Executable, RowMapping, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError

from quor.errors import QuorError
from quor.store.upgrading import keep_copy, known_revisions, migrate, revision_of

_T = TypeVar("_T")
_BUSY_SECONDS = 20
_ADVICE = {
    "SQLITE_FULL": "Free some disk; what was saved before is intact.",
    "SQLITE_IOERR": "The disk may be full. Free some; what was saved before is intact.",
    "SQLITE_BUSY": "Another program has held it for too long. Close that, and try again.",
    "SQLITE_CANTOPEN": "Check that the disk has room and QUOR_HOME can be written to.",
    "SQLITE_READONLY": "Check that QUOR_HOME can be written to.",
}


class StoreError(QuorError):
    pass


class Database:
    def __init__(self, path: Path, revision: str | None = None) -> None:
        """Opens it, and brings its tables up to this release, or only as far as `revision`."""
        self._path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        self._writer = ThreadPoolExecutor(1, "database-writer")  # SQLite has room for one
        self._readers = ThreadPoolExecutor(4, "database-reader")
        self._migrate(revision)

    async def write(self, work: Callable[[Connection], _T]) -> _T:
        """Runs `work` in one transaction, which no other write can come between."""
        return await asyncio.wrap_future(self._writer.submit(self._transact, "BEGIN IMMEDIATE", work))

    async def read(self, work: Callable[[Connection], _T]) -> _T:
        return await asyncio.wrap_future(self._readers.submit(self._transact, "BEGIN", work))

    async def execute(self, statement: Executable) -> int:
        """Returns how many rows it changed."""
        return await self.write(lambda connection: connection.execute(statement).rowcount)

    async def rows(self, query: Executable) -> Sequence[RowMapping]:
        return await self.read(lambda connection: connection.execute(query).mappings().all())

    async def value(self, query: Executable) -> Any:
        return await self.read(lambda connection: connection.scalar(query))

    async def scrub(self) -> bool:
        """Empties the write-ahead log, which holds pages as they were before a deletion. False if a reader
        still needs it."""

        def truncate() -> bool:
            with self._explained(), self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout = 20")  # every write waits meanwhile
                try:
                    return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
                finally:
                    connection.exec_driver_sql(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

        return await asyncio.wrap_future(self._writer.submit(truncate))

    async def compact(self) -> None:
        """Writes the file anew from its rows alone."""
        await asyncio.wrap_future(self._writer.submit(self._transact, "VACUUM", lambda connection: None))

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self._engine.dispose()

    def _transact(self, begin: str, work: Callable[[Connection], _T]) -> _T:
        with self._explained(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            return work(connection)

    def _migrate(self, revision: str | None) -> None:
        known = known_revisions()
        with open(self._path.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # two first connections cannot both switch the journal's mode
            with self._explained(), self._engine.connect() as connection:
                # Altering a table drops the old copy, which must not cascade to the rows that point at it.
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                current, wanted = revision_of(connection), revision or known[0]
                if current and current not in known:
                    raise StoreError(f"{self._path} was written by a later release. Upgrade Quor.")
                if current != wanted:
                    if current:
                        self._keep_copy(current)
                    migrate(connection, wanted)
                connection.commit()
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")

    def _keep_copy(self, revision: str) -> None:
        try:
            keep_copy(self._path, revision)
        except (OSError, sqlite3.Error) as error:
            raise StoreError(
                f"{self._path} was not upgraded, since it could not be copied to backups/ first ({error}). "
                "Mend that, or free as much disk as it takes."
            ) from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DatabaseError as error:
            code = "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
            advice = _ADVICE.get(code, "Restore it from a backup, or set QUOR_HOME to a new folder.")
            raise StoreError(f"{self._path} could not be used ({error.orig}). {advice}") from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # NORMAL loses nothing when a process is killed. A power cut may lose the last commits, never the file.
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
    # SQLite's own knows only ASCII, and searches rely on it.
    connection.create_function("lower", 1, lambda text: text and text.lower(), deterministic=True)
