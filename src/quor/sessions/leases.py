"""Which process may write a session's log and run its turn.

A lease names its holder, and lasts for as long as the holder keeps its lock file. The kernel lets go of
that the moment a process dies, so a restart takes over at once, and a suspended laptop loses nothing.
"""

import asyncio
import fcntl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, bindparam, select

from quor.errors import Conflict
from quor.events import EventLog, Journal
from quor.sessions.records import DELETED
from quor.sessions.tables import sessions
from quor.store import Database, StoreError, new_id

_HOLDER = select(sessions.c.holder).where(sessions.c.id == bindparam("id"))
_OPEN = select(sessions.c.turn_open).where(sessions.c.id == bindparam("id"))
_OWN = sessions.alias()
_NEIGHBOURS = sessions.select().where(
    sessions.c.workspace_id
    == select(_OWN.c.workspace_id).where(_OWN.c.id == bindparam("id")).scalar_subquery()
)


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
    async def hold(
        self, session_id: str, *, alone: bool = True, patience: float = 0
    ) -> AsyncIterator[Journal]:
        """Takes the lease, or raises `Conflict`. Every append checks that it is still ours.

        `alone` also keeps out the sessions that share its workspace. `patience` is for a lease that is about
        to be let go: a turn that has ended holds it for its last checkpoint.
        """

        def fence(connection: Connection) -> None:
            if connection.scalar(_HOLDER, {"id": session_id}) != self._name:
                raise Conflict(f"Session {session_id} was deleted, or taken over by another process.")

        deadline = time.monotonic() + patience
        while session_id in self._held or not await self._claim(session_id, alone):
            if time.monotonic() >= deadline or await self._database.value(_OPEN.params(id=session_id)):
                raise Conflict(
                    f"Session {session_id} is in the middle of a turn. Wait for it, or interrupt it."
                )
            await asyncio.sleep(0.05)
        try:
            async with self._log.writing(session_id, fence) as journal:
                yield journal
        finally:
            await self._release(session_id)

    async def _claim(self, session_id: str, alone: bool) -> bool:
        row = sessions.update().where(sessions.c.id == session_id)

        def claim(connection: Connection) -> bool:
            for other in connection.execute(_NEIGHBOURS, {"id": session_id}).all():
                held = self.held_elsewhere(other.holder)
                if other.id != session_id and alone:
                    if other.turn_open and other.status != DELETED:
                        raise Conflict(
                            f"Session {other.id} has a turn open in this directory. Let that end first."
                        )
                    held = held or (other.holder == self._name and other.id in self._held)
                if held and (alone or other.id == session_id):
                    return False
            connection.execute(row.values(holder=self._name))
            return True

        self._held.add(session_id)
        try:
            if await self._database.write(claim):
                return True
        except BaseException:
            await self._release(session_id)
            raise
        self._held.remove(session_id)
        return False

    async def _release(self, session_id: str) -> None:
        row = sessions.update().where(sessions.c.id == session_id)
        try:
            with suppress(StoreError):  # then it ends with this process
                await self._database.execute(row.where(sessions.c.holder == self._name).values(holder=None))
        finally:
            self._held.remove(session_id)

    def close(self) -> None:
        (self._folder / self._name).unlink(missing_ok=True)
        self._lock.close()
