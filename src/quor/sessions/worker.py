"""Runs turns: those that wait for a worker, and those that a dead process left open.

All that it acts on is in the sessions table, so it does not matter which process asked, or when.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from sqlalchemy import exists, select

from quor.agent import History
from quor.cluster import Bus
from quor.errors import Conflict, NotFound, QuorError
from quor.events import EventLog
from quor.sessions import states
from quor.sessions.clearing import Clearing
from quor.sessions.equipment import Equipment
from quor.sessions.leases import Leases
from quor.sessions.places import Places
from quor.sessions.queue import waiting_in
from quor.sessions.records import read_session
from quor.sessions.states import DELETED
from quor.sessions.tables import sessions
from quor.sessions.turn import Turn
from quor.store import Database, StoreError
from quor.tasks import cancel_all, repeat
from quor.telemetry.logs import begin_context
from quor.workspaces import Directory, Workspaces

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25  # how soon it hears from another process
_SLOW_POLL_SECONDS = 2  # where that tells it, for when the news was lost
_DELETION_PATIENCE = 15
_FIRST_PAUSE, _OUTAGE_PAUSE, _LONGEST_PAUSE = 1, 5, 60  # after a failure that its turn could not end with
_OTHER = sessions.alias()
_TAKEN = exists().where(
    _OTHER.c.workspace_id == sessions.c.workspace_id,
    _OTHER.c.id != sessions.c.id,
    _OTHER.c.turn_open,
    _OTHER.c.status != DELETED,
)
_UNFINISHED = (
    select(sessions.c.id, sessions.c.status, sessions.c.stopping, sessions.c.holder, sessions.c.workspace_id)
    .add_columns(_TAKEN.label("behind"))
    .where(sessions.c.status.in_(("queued", "running", DELETED)))
    .where((sessions.c.status == DELETED) | sessions.c.stopping | ~_TAKEN)
    .order_by(sessions.c.status != "running", sessions.c.updated_at)
)


class _Setback(NamedTuple):
    problem: str = ""
    pause: float = 0
    until: float = 0


class Worker:
    def __init__(
        self,
        database: Database,
        log: EventLog,
        bus: Bus,
        leases: Leases,
        workspaces: Workspaces,
        places: Places,
        clearing: Clearing,
        equipment: Equipment,
    ) -> None:
        self._database = database
        self._log = log
        self._leases = leases
        self._workspaces = workspaces
        self._places = places
        self._clearing = clearing
        self._equipment = equipment
        self._turns: dict[str, Turn] = {}
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._taken_on: dict[str, bool] = {}
        self._setbacks: dict[str, _Setback] = {}
        self._woken = asyncio.Event()
        self._draining = False
        self._bus = bus
        bus.on("work", self._woken.set)

    def notice(self, session_id: str) -> None:
        """Call it after changing a session's row or queue."""
        self._log.touch(session_id)
        self._bus.broadcast("work")

    def is_working_on(self, session_id: str) -> bool:
        return session_id in self._turns

    def take_on(self, session_id: str, *, only_to_stop: bool = False) -> None:
        """Runs this one session's turns even with no capacity, unless another process gets there first."""
        self._taken_on[session_id] = only_to_stop
        self._woken.set()

    @asynccontextmanager
    async def hold(self, session_id: str, *, patient: bool = False) -> AsyncIterator[Turn]:
        """Takes the session's lease, or raises `Conflict`. `patient` is as for `Journal`."""
        async with self._leases.hold(session_id) as journal:
            journal.patient = patient
            history = History(await self._log.read(session_id))
            session = await self._database.read(lambda connection: read_session(connection, session_id))
            scene = await self._places.scene(session)
            turn = self._turns[session_id] = Turn(scene, journal, history, self._equipment)
            if self._draining:
                turn.park()
            try:
                with scene.workspace.in_use(), self._places.acting(session):
                    yield turn
            finally:
                del self._turns[session_id]

    async def interrupt(self, session_id: str) -> None:
        """Asks whoever holds the turn to stop it. With no turn, nothing happens."""
        await self._database.write(lambda connection: states.interrupt(connection, session_id))
        self.notice(session_id)

    async def delete(self, session_id: str) -> None:
        """It is gone for users at once. If the clearing up is cut short, the next worker finishes it."""
        await self._database.write(lambda connection: states.delete(connection, sessions.c.id == session_id))
        if job := self._jobs.get(session_id):
            await cancel_all([job])
        await asyncio.wait([self._jobs.get(session_id) or self._start(session_id, DELETED)])
        with suppress(TimeoutError):  # it may be for another server to clear away
            async with asyncio.timeout(_DELETION_PATIENCE if self._bus.carries else 0):
                while await self._database.value(select(sessions.c.id).filter_by(id=session_id)):
                    await asyncio.sleep(0.1)

    async def delete_directory(self, directory: Directory) -> None:
        for row in await self._database.rows(select(sessions.c.id).filter_by(workspace_id=directory.id)):
            await self.delete(row["id"])
        await self._clearing.directory(directory.id)

    async def serve(self, capacity: int) -> None:
        """Runs until it is cancelled. With no capacity, it only passes interruptions to turns held here."""
        self._woken.set()
        seconds = _SLOW_POLL_SECONDS if self._bus.carries else _POLL_SECONDS
        await repeat("Looking for turns to run", lambda: self._dispatch(capacity), seconds, self._woken)

    async def drain(self, seconds: float) -> None:
        """Takes no more turns, and gives running commands that long to finish. The turns stay open."""
        self._draining = True
        for turn in self._turns.values():
            turn.park()
        if self._jobs:
            await asyncio.wait(self._jobs.values(), timeout=seconds)
        await cancel_all(self._jobs.values())

    async def _dispatch(self, capacity: int) -> None:
        turns = dict(self._turns)  # a flag that was read for one turn must not stop the next
        rows = await self._database.rows(_UNFINISHED)
        others = await self._leases.held_elsewhere({row["holder"] for row in rows})
        self._setbacks = {row["id"]: self._setbacks[row["id"]] for row in rows if row["id"] in self._setbacks}
        due = []
        for row in rows:
            if row["id"] not in turns and self._setbacks.get(row["id"], _Setback()).until > time.monotonic():
                continue
            urgent = row["stopping"] or row["status"] == DELETED
            asked = row["id"] in self._taken_on and (urgent or not self._taken_on[row["id"]])
            if turn := turns.get(row["id"]):
                if urgent:
                    turn.interrupt()
            elif (asked or capacity) and row["id"] not in self._jobs and row["holder"] not in others:
                due.append((row, asked or urgent))
        ours = await self._workspaces.ours_among({row["workspace_id"] for row, _ in due})
        for row, pressing in due:
            room = (pressing or len(self._jobs) < capacity) and not self._draining
            if room and row["workspace_id"] in ours and row["id"] not in self._jobs:
                self._start(row["id"], row["status"], behind=row["behind"])

    def _start(self, session_id: str, status: str, *, behind: bool = False) -> asyncio.Task[None]:
        work = self._clearing.session if status == DELETED else self._call_off if behind else self._advance

        async def job() -> None:
            begin_context(session=session_id)
            try:
                await work(session_id)
            except (Conflict, NotFound):
                await asyncio.sleep(0.05)  # somebody got there first; look again
            except Exception as error:
                self._set_back(session_id, error)
            else:
                self._setbacks.pop(session_id, None)

        def done(_: object) -> None:
            del self._jobs[session_id]
            self.notice(session_id)

        task = self._jobs[session_id] = asyncio.create_task(job())
        task.add_done_callback(done)
        return task

    def _set_back(self, session_id: str, error: Exception) -> None:
        """It waits ever longer, and without a worker's place, so that it holds up nobody else."""
        last = self._setbacks.get(session_id, _Setback())
        if str(error) != last.problem:
            logger.error("Session %s: %s", session_id, error, exc_info=not isinstance(error, QuorError))
        longest = _OUTAGE_PAUSE if isinstance(error, StoreError) else _LONGEST_PAUSE
        pause = min(2 * last.pause or _FIRST_PAUSE, longest)
        self._setbacks[session_id] = _Setback(str(error), pause, time.monotonic() + pause)

    async def _advance(self, session_id: str) -> None:
        async with self.hold(session_id, patient=True) as turn:
            open_turn = turn.history.turn
            asking = bool(open_turn and turn.history.of(None).question)
            if asking or not open_turn:
                waiting = await self._database.read(lambda connection: waiting_in(connection, session_id))
                if waiting and not asking and await self._hands_over(session_id, waiting[0].sender_id):
                    return  # it is still queued, and is taken up again as theirs
                if waiting and (waiting[0].answer or not asking):
                    first = waiting[0]
                    await turn.begin(first.text, first.attachments, first, first.skills, first.apps)
                elif not (asking and turn.interrupted):
                    await self._database.write(lambda db: states.rest(db, session_id, asking=asking))
                    return
            self._log.touch(session_id)
            await turn.run()

    async def _call_off(self, session_id: str) -> None:
        """It was stopped as it waited for its working directory, which another session's turn still has."""
        async with self._leases.hold(session_id, alone=False) as journal:
            history = History(await self._log.read(session_id))
            session = await self._database.read(lambda connection: read_session(connection, session_id))
            waiting = await self._database.read(lambda connection: waiting_in(connection, session_id))
            if session.stopping and session.status == "queued":
                turn = Turn(await self._places.scene(session), journal, history, self._equipment)
                await turn.call_off(waiting[0] if waiting else None)

    async def _hands_over(self, session_id: str, sender_id: str | None) -> bool:
        session = await self._database.read(lambda connection: read_session(connection, session_id))
        if session.sender_id != sender_id:
            await self._places.hand_over(session, sender_id)
        return session.sender_id != sender_id
