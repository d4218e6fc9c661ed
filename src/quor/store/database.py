"""SQLite behind an async door. Work runs in threads, so a slow disk never stalls the event loop."""

import asyncio
import fcntl
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Executable, RowMapping, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError

from quor.errors import QuorError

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
    def __init__(self, path: Path) -> None:
        """Opens it, and brings its tables up to this release."""
        self._path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        self._writer = ThreadPoolExecutor(1, "database-writer")  # SQLite has room for one
        self._readers = ThreadPoolExecutor(4, "database-reader")
        self._migrate()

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

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self._engine.dispose()

    def _transact(self, begin: str, work: Callable[[Connection], _T]) -> _T:
        with self._explained(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            return work(connection)

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "quor.store:migrations")
        with open(self._path.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # two first connections cannot both switch the journal's mode
            with self._explained(), self._engine.connect() as connection:
                # Altering a table drops the old copy, which must not cascade to the rows that point at it.
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                config.attributes["connection"] = connection
                try:
                    command.upgrade(config, "head")
                except CommandError:
                    raise StoreError(f"{self._path} was written by a later release. Upgrade Quor.") from None
                connection.commit()
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")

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
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
    # SQLite's own knows only ASCII, and searches rely on it.
    connection.create_function("lower", 1, lambda text: text and text.lower(), deterministic=True)
