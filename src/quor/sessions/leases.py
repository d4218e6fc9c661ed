"""Which process may write a session's log and run its turn.

A lease names its holder, and lasts for as long as the holder keeps its lock file. The kernel lets go of
that the moment a process dies, so a restart takes over at once, and a suspended laptop loses nothing.
"""

import fcntl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, bindparam, select

from quor.errors import Conflict
from quor.events import EventLog, Journal
from quor.sessions.tables import sessions
from quor.store import Database, StoreError, new_id

_HOLDER = select(sessions.c.holder).where(sessions.c.id == bindparam("id"))


class Leases:
    def __init__(self, database: Database, log: EventLog, folder: Path) -> None:
        self._database = database
        self._log = log
        self._folder = folder
        self._name = new_id()
        self._held: set[str] = set()
        folder.mkdir(exist_ok=True)
        # It gets its name only once it is locked, or another process might take it for a dead one's.
        self._lock = open(folder / f".{self._name}", "w")  # noqa: SIM115
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        (folder / f".{self._name}").rename(folder / self._name)

    def held_elsewhere(self, holder: str | None) -> bool:
        if holder is None or holder == self._name:
            return False
        try:
            with open(self._folder / holder) as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            (self._folder / holder).unlink()
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    @asynccontextmanager
    async def hold(self, session_id: str) -> AsyncIterator[Journal]:
        """Takes the lease, or raises `Conflict`. Every append checks that it is still ours."""
        busy = Conflict(f"Session {session_id} is in the middle of a turn. Wait for it, or interrupt it.")
        row = sessions.update().where(sessions.c.id == session_id)

        def claim(connection: Connection) -> None:
            if self.held_elsewhere(connection.scalar(_HOLDER, {"id": session_id})):
                raise busy
            connection.execute(row.values(holder=self._name))

        def fence(connection: Connection) -> None:
            if connection.scalar(_HOLDER, {"id": session_id}) != self._name:
                raise Conflict(f"Session {session_id} was deleted, or taken over by another process.")

        if session_id in self._held:
            raise busy
        self._held.add(session_id)
        try:
            await self._database.write(claim)
            async with self._log.writing(session_id, fence) as journal:
                yield journal
        finally:
            with suppress(StoreError):  # then it ends with this process
                await self._database.execute(row.where(sessions.c.holder == self._name).values(holder=None))
            self._held.remove(session_id)

    def close(self) -> None:
        (self._folder / self._name).unlink(missing_ok=True)
        self._lock.close()
