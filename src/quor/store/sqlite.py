"""One file, for the processes of one machine."""

import asyncio
import fcntl
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError

from quor.store.driver import BUSY_SECONDS, Kind, Listener, Obstructed, StoreError, T, Work
from quor.store.upgrading import keep_copy, known_revisions, migrate, revision_of

_OBSTACLES = {
    "SQLITE_FULL": "Free some of the server's disk; what was saved before is intact.",
    "SQLITE_IOERR": "The server's disk may be full. Free some; what was saved before is intact.",
    "SQLITE_BUSY": "Another program on the server has held it for too long. Close that program.",
}
_ADVICE = {
    "SQLITE_CANTOPEN": "Check that the disk has room and QUOR_HOME can be written to.",
    "SQLITE_READONLY": "Check that QUOR_HOME can be written to.",
}


class SQLite:
    shared = False

    def __init__(self, path: Path) -> None:
        self._path = path
        self._locked_until = 0.0
        self._listeners: list[tuple[str, asyncio.AbstractEventLoop, Listener]] = []
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)

    def migrate(self, revision: str | None) -> None:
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

    def transact(self, kind: Kind, work: Work[T], lane: str | None = None) -> T:
        published: dict[tuple[str, str], None] = {}
        with self._explained(), self._engine.begin() as connection:
            connection.info["published"] = published
            if kind in ("query", "read"):
                connection.exec_driver_sql("BEGIN")
            else:
                self._lock(connection)
            result = work(connection)
        for channel, message in published:
            for wanted, loop, listener in [*self._listeners]:
                if wanted == channel:
                    with suppress(RuntimeError):  # its loop has just closed
                        loop.call_soon_threadsafe(listener, message)
        return result

    def publish(self, connection: Connection, channel: str, message: str) -> None:
        connection.info["published"][channel, message] = None

    @asynccontextmanager
    async def listening(self, channel: str, listener: Listener) -> AsyncIterator[None]:
        self._listeners.append(entry := (channel, asyncio.get_running_loop(), listener))
        try:
            yield
        finally:
            self._listeners.remove(entry)

    def scrub(self) -> bool:
        with self._explained(), self._engine.connect() as connection, _hurried(connection):
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def compact(self) -> None:
        with self._explained(), self._engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")

    def close(self) -> None:
        self._engine.dispose()

    def _lock(self, connection: Connection) -> None:
        """Writes stand in one line, so once one has waited in vain, those behind it are refused at once."""
        try:
            with _hurried(connection) if time.monotonic() < self._locked_until else nullcontext():
                connection.exec_driver_sql("BEGIN IMMEDIATE")
        except DatabaseError:
            self._locked_until = time.monotonic() + BUSY_SECONDS
            raise
        self._locked_until = 0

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
            cause = f"could not be used ({error.orig})."
            if code in _OBSTACLES:  # members see this one
                raise Obstructed(f"The database {cause} {_OBSTACLES[code]}") from error
            advice = _ADVICE.get(code, "Restore it from a backup, or set QUOR_HOME to a new folder.")
            raise StoreError(f"{self._path} {cause} {advice}") from error


@contextmanager
def _hurried(connection: Connection) -> Iterator[None]:
    """Hardly waits for another program's lock, since every other write would wait meanwhile."""
    connection.exec_driver_sql("PRAGMA busy_timeout = 20")
    try:
        yield
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # NORMAL loses nothing when a process is killed. A power cut may lose the last commits, never the file.
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
    # SQLite's own knows only ASCII, and searches rely on it.
    connection.create_function("lower", 1, lambda text: text and text.lower(), deterministic=True)
