"""Appending to a session's log, and following it."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    func,
    literal,
    null,
    select,
)

from quor.cluster import Bus
from quor.events.fanout import WATCH_SECONDS, Fanout
from quor.events.live import Draft, Live
from quor.events.types import AnyEvent, AssistantMessage, Delta, DeltaType, Event, UserMessage, parse_event
from quor.events.words import add_words
from quor.store import Database, Obstructed, metadata
from quor.tasks import to_the_end, until_set

logger = logging.getLogger(__name__)

events = Table(
    "events",
    metadata,
    Column("session_id", String, ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("type", String, nullable=False),
    Column("data", Text, nullable=False),
    Column("payload", LargeBinary),
)

TOUCHED = "touch"
"""On the bus: something about a session, outside its log, has changed."""

_MESSAGES = ("user_message", "assistant_message")
_PAGE = 500
_POLL_SECONDS = 0.5  # how soon a follower sees what another process wrote
_SLOW_POLL_SECONDS = 3  # where it is told of that, for when the news was lost
_OBSTRUCTED_SECONDS = 1
_E = TypeVar("_E", bound=Event)
_T = TypeVar("_T")
Step = Callable[[Connection], object]


@dataclass(frozen=True)
class Record:
    """A stored event as JSON, which a server can pass on without parsing."""

    seq: int
    data: str


def copy_log(connection: Connection, source: str, target: str, last: int) -> None:
    """Into an empty log, with the same numbers."""
    data = func.replace(events.c.data, f'{{"session_id":"{source}"', f'{{"session_id":"{target}"')
    rows = select(literal(target), events.c.seq, events.c.type, data, events.c.payload)
    rows = rows.where(events.c.session_id == source, events.c.seq <= last)
    connection.execute(events.insert().from_select(["session_id", "seq", "type", "data", "payload"], rows))
    said = select(events.c.data).filter_by(session_id=target).where(events.c.type.in_(_MESSAGES))
    add_words(connection, target, [json.loads(each)["text"] for each in connection.scalars(said).all()])


def _deltas(
    session_id: str, live: Live, sent: dict[Draft, int], unfinished: dict[tuple[str, str | None], Draft]
) -> list[Record | Delta]:
    """`unfinished` has the replies that were being shown. One that is begun again, as after a takeover,
    must not be added to what it replaces."""
    deltas: list[Record | Delta] = []
    for draft in (each for each in live.drafts.values() if each.length > sent.get(each, 0)):
        delta = partial(Delta, session_id=session_id, agent_id=draft.agent_id, call_id=draft.call_id)
        again = unfinished.get((draft.type, draft.agent_id), draft) is not draft
        if again:
            deltas.append(delta(type="status", text="Carrying on"))
        if again or draft.type == "status":
            unfinished.pop(("text_delta", draft.agent_id), None)
            unfinished.pop(("thinking_delta", draft.agent_id), None)
        if draft.type in ("text_delta", "thinking_delta"):
            unfinished[draft.type, draft.agent_id] = draft
        deltas.append(delta(type=draft.type, text=draft.since(sent.get(draft, 0))))
    return deltas


class Journal:
    """The writing end of one session's log."""

    def __init__(self, database: Database, session_id: str, live: Live, fence: Step) -> None:
        self.session_id = session_id
        self.on_append: Callable[[Event], None] = lambda event: None
        self.patient = False
        """Whether writes wait for a full or locked database, so that no reply or result is lost."""
        self._database = database
        self._live = live
        self._fence = fence
        self._order = asyncio.Lock()

    @property
    def next_seq(self) -> int:
        """Inside an append's `also`, that of the event being stored."""
        return (self._live.seq or 0) + 1

    async def append(self, event: _E, *, also: Step | None = None) -> _E:
        """Stores the event and does `also`, both or neither. Once begun, a cancellation cannot part the
        stored log from its fold in memory: the append goes on, and `settle` waits for it."""
        return await to_the_end(self._append(event, also))

    async def transact(self, step: Step) -> None:
        """A write with no event, under the same fence."""
        await self.save(lambda: self._database.write(lambda each: (self._fence(each), step(each))))

    async def save(self, write: Callable[[], Awaitable[_T]]) -> _T:
        """While it is `patient`, tries until the database takes it, and tells followers why it waits."""
        told = ""
        while True:
            try:
                result = await write()
                break
            except Obstructed as obstacle:
                if not self.patient:
                    raise
                if told != str(obstacle):
                    told = str(obstacle)
                    logger.error("A turn waits to be saved: %s", obstacle)
                    self.stream("status", f"Waiting to save. {told}")
                await asyncio.sleep(_OBSTRUCTED_SECONDS)
        if told:
            self.stream("status", "Carrying on")
        return result

    async def settle(self) -> None:
        await asyncio.sleep(0)  # lets an append that has only just been scheduled reach the lock
        async with self._order:
            pass

    def stream(
        self, kind: DeltaType, text: str, agent_id: str | None = None, call_id: str | None = None
    ) -> None:
        if text:
            self._live.add(kind, text, agent_id, call_id)

    def draft(self, kind: DeltaType, agent_id: str | None = None, call_id: str | None = None) -> str:
        draft = self._live.drafts.get((kind, agent_id, call_id))
        return draft.text if draft else ""

    async def _append(self, event: _E, also: Step | None) -> _E:
        async with self._order:
            event = event.model_copy(update={"session_id": self.session_id, "seq": self.next_seq})
            row = event.model_dump(include={"session_id", "seq", "type"})
            row.update(data=event.model_dump_json(), payload=event.payload)

            def store(connection: Connection) -> None:
                self._fence(connection)
                if also:
                    also(connection)
                connection.execute(events.insert(), row)
                if isinstance(event, UserMessage | AssistantMessage) and event.text:
                    add_words(connection, self.session_id, [event.text])

            # By itself it changes only this session's rows, so other sessions need not wait for its commit.
            await self.save(lambda: self._database.write(store, lane=None if also else self.session_id))
            self._live.stored(event)
            self.on_append(event)
            return event


class EventLog:
    def __init__(self, database: Database, bus: Bus | None = None) -> None:
        self._database = database
        self._live: WeakValueDictionary[str, Live] = WeakValueDictionary()
        self._journals: dict[str, Journal] = {}
        self._bus = bus
        self._fanout = Fanout(bus, self._live) if bus and bus.carries else None
        if bus:
            bus.on(TOUCHED, self._touch)

    @asynccontextmanager
    async def writing(self, session_id: str, fence: Step) -> AsyncIterator[Journal]:
        """For the holder of the session's lease. `fence` runs inside each append, and raises to refuse it."""
        live = self._live.setdefault(session_id, Live())
        live.seq = await self.last_seq(session_id)
        live.drafts.clear()
        if fanout := self._fanout:
            live.on_draft = lambda: fanout.changed(session_id, stored=False)
            live.on_stored = lambda: fanout.changed(session_id, stored=True)
        journal = Journal(self._database, session_id, live, fence)
        self._journals[session_id] = journal
        try:
            yield journal
        finally:
            del self._journals[session_id]
            journal.patient = False
            await journal.settle()
            live.seq, live.heard = None, live.seq if self._fanout else None
            live.drafts.clear()
            live.on_stored()
            live.wake()

    def journal(self, session_id: str) -> Journal | None:
        """While this process writes that session's log."""
        return self._journals.get(session_id)

    def touch(self, session_id: str) -> None:
        """Tells followers that something about the session, outside its log, has changed."""
        self._touch(session_id)
        if self._bus:
            self._bus.send(TOUCHED, session_id)

    def _touch(self, session_id: str) -> None:
        if live := self._live.get(session_id):
            live.version += 1
            live.wake()

    async def get(self, session_id: str, seq: int) -> AnyEvent | None:
        """One event, with its payload."""
        query = events.select().where(events.c.session_id == session_id, events.c.seq == seq)
        for row in await self._database.rows(query):
            return parse_event(row["data"]).model_copy(update={"payload": row["payload"]})
        return None

    async def last_seq(self, session_id: str) -> int:
        query = select(func.max(events.c.seq)).where(events.c.session_id == session_id)
        return await self._database.value(query) or 0

    async def read(
        self, session_id: str, *, only: str | None = None, payloads: bool = True
    ) -> list[AnyEvent]:
        """The whole log, or its events of one type."""
        query = select(events.c.data, events.c.payload if payloads else null())
        query = query.where(events.c.session_id == session_id, *([events.c.type == only] if only else []))

        def load(connection: Connection) -> list[AnyEvent]:
            with connection.execute(query.order_by(events.c.seq)) as rows:  # left open, it would bar writes
                return [parse_event(data).model_copy(update={"payload": payload}) for data, payload in rows]

        return await self._database.read(load)

    async def follow(self, session_id: str, after: int = 0) -> AsyncGenerator[list[Record | Delta], None]:
        """The stored events after `after`, then live ones and deltas, without end.

        An empty batch says that the follower has caught up; one comes at least once a second.
        """
        live = self._live.setdefault(session_id, Live())
        sent: dict[Draft, int] = {}
        unfinished: dict[tuple[str, str | None], Draft] = {}
        version, watched_at, paged_at = live.version, 0.0, 0.0
        while True:
            change, at = live.changed, time.monotonic()
            if self._fanout and at - watched_at > WATCH_SECONDS:
                self._fanout.watch(session_id, afresh=not watched_at)
                watched_at = at
            if version != live.version:
                version = live.version
                yield [Delta(type="changed", session_id=session_id, text="")]
            unsure = live.seq is None and (not self._fanout or at - paged_at > _SLOW_POLL_SECONDS)
            if unsure or (live.last or 0) > after:
                if records := await self._page(session_id, after):
                    after = records[-1].seq
                    unfinished.clear()
                    yield list(records)
                    continue
                paged_at = at
            if live.last == after:  # otherwise the drafts belong to another moment of the log
                deltas = _deltas(session_id, live, sent, unfinished)
                sent = {draft: draft.length for draft in live.drafts.values()}
                if deltas:
                    yield deltas
                    await asyncio.sleep(0.02)  # a flood of output becomes fifty deltas a second
            yield []
            await until_set(change, _POLL_SECONDS)

    async def _page(self, session_id: str, after: int) -> list[Record]:
        query = select(events.c.seq, events.c.data).where(
            events.c.session_id == session_id, events.c.seq > after
        )
        query = query.order_by(events.c.seq).limit(_PAGE)
        return await self._database.read(
            lambda connection: [Record(*row) for row in connection.execute(query)]
        )
