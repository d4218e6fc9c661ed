"""Taking turns back, files and conversation together, and taking that back in turn."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection

from quor.apps import Apps
from quor.errors import Conflict
from quor.events import EventLog, Journal, TurnsUndone, UndoReverted, revertible
from quor.events.types import Text
from quor.gateway import AuditEntry, Gateway
from quor.sessions.leases import Leases
from quor.sessions.places import Places
from quor.sessions.records import Session, read_session
from quor.sessions.tables import sessions
from quor.sessions.timeline import FileChange, Timeline, describe_changes
from quor.store import Database, now
from quor.workspaces import Change, Checkpoint, changes_between, take_back

OnConflict = Literal["refuse", "keep", "overwrite"]
_MOST_LISTED = 200
_E = TypeVar("_E", TurnsUndone, UndoReverted)


class UndoPlan(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    turns: int
    files: list[FileChange]
    """What it would do to them; the first 200."""
    file_count: int
    conflicts: list[Text]
    """Those that have been changed again since."""
    outside: list[str]
    """What was done beyond the workspace, and stays done."""


class Undoing:
    def __init__(
        self, database: Database, log: EventLog, leases: Leases, places: Places, gateway: Gateway, apps: Apps
    ) -> None:
        self._database = database
        self._log = log
        self._leases = leases
        self._places = places
        self._gateway = gateway
        self._apps = apps

    async def timeline(self, session: Session) -> Timeline:
        await self._leases.outwait(session.id)
        return await self._timeline(session)

    async def _timeline(self, session: Session) -> Timeline:
        return await Timeline.load(self._log, session, self._places.workspace(session).checkpoints)

    async def plan(self, session: Session, turn_seq: int | None, *, live: bool = True) -> UndoPlan:
        """What `undo` would do now or, if not `live`, to the latest checkpoint, which needs no sandbox."""
        timeline, workspace = await self.timeline(session), self._places.workspace(session)
        first = timeline.turn(turn_seq)
        changes = await _changes_since(timeline, first.number)
        saved = workspace.checkpoints
        current = await saved.read(await workspace.sandbox()) if live else await saved.latest() or {}
        target, conflicts = take_back(current, changes, overwrite=True)
        files = describe_changes(changes_between(current, target))
        return UndoPlan(
            turns=len(timeline.turns) - first.number + 1,
            files=files[:_MOST_LISTED],
            file_count=len(files),
            conflicts=conflicts[:_MOST_LISTED],
            outside=await self._outside(session, first.start.at),
        )

    async def undo(
        self, session: Session, turn_seq: int | None, on_conflict: OnConflict | None
    ) -> TurnsUndone:
        """That turn and all after it; with none, the last."""
        async with self._leases.hold(session.id, patience=10) as journal:
            timeline = await self._timeline(session)
            first = timeline.turn(turn_seq)
            event = TurnsUndone(
                first_seq=first.start.seq, outside=await self._outside(session, first.start.at)
            )
            changes = await _changes_since(timeline, first.number)
            return await self._take_back(session, journal, changes, on_conflict, event)

    async def redo(self, session: Session, on_conflict: OnConflict | None) -> UndoReverted:
        async with self._leases.hold(session.id, patience=10) as journal:
            timeline = await self._timeline(session)
            if not (undone := revertible(timeline.events)):
                raise Conflict("There is no undo to take back: there was none, or a turn has begun since.")
            timeline.require_kept(undone.seq, undone.seq, "that undo")
            changes = await timeline.between(*(each for each in timeline.taken if each.seq == undone.seq))
            event = UndoReverted(undo_seq=undone.seq)
            return await self._take_back(session, journal, changes, on_conflict, event)

    async def _take_back(
        self,
        session: Session,
        journal: Journal,
        changes: Sequence[Change],
        on_conflict: OnConflict | None,
        event: _E,
    ) -> _E:
        # In a session's own workspace, a later change is most likely a server's log. A redo brings it back.
        on_conflict = on_conflict or ("refuse" if session.directory_id else "overwrite")
        workspace = self._places.workspace(session)
        current = await workspace.checkpoints.read(await workspace.sandbox())
        target, conflicts = take_back(current, changes, overwrite=on_conflict == "overwrite")
        if conflicts and on_conflict == "refuse":
            names = ", ".join(conflicts[:10]) + f" and {len(conflicts) - 10:,} more" * (len(conflicts) > 10)
            raise Conflict(
                f"Nothing was done, since these have been changed again: {names}. Keep or overwrite them."
            )
        facts: dict[str, object] = {"files": len(describe_changes(changes_between(current, target)))}
        facts |= {"overwritten" if on_conflict == "overwrite" else "kept": conflicts[:_MOST_LISTED]}
        event = type(event).model_validate(event.model_dump() | facts)
        manifests = [await workspace.checkpoints.keep(tree) for tree in (current, target)]

        def record(connection: Connection) -> None:
            if read_session(connection, session.id).status != "idle":
                raise Conflict("The session is at work, or has a message waiting. Interrupt it first.")
            for manifest in manifests:  # numbered only now: a background job may have asked for an approval
                workspace.checkpoints.record(connection, session.id, Checkpoint(journal.next_seq, manifest))
            connection.execute(
                sessions.update().filter_by(id=session.id).values(attention=None, updated_at=now())
            )

        async with workspace.becoming(current, target):
            return await journal.append(event, also=record)

    async def _outside(self, session: Session, since: datetime) -> list[str]:
        apps = {app.id: app.definition for app in await self._apps.registry.all()}

        def in_words(entry: AuditEntry) -> str | None:
            if entry.kind == "privacy":
                return entry.rule[:1].upper() + entry.rule[1:]
            if entry.app_id and not entry.action:  # to an MCP server, whose calls have their own entries
                return None
            app = apps.get(entry.app_id)
            if app and (action := app.action(entry.action)):
                return None if action.effect == "read" else f"{app.title}: {action.summary}"
            if entry.method in ("GET", "HEAD"):
                return None
            if entry.method == "CONNECT":
                return f"A connection to {entry.destination}, whose requests Quor could not see"
            address = entry.destination.removesuffix(":443") + entry.path
            whom = app.title if app else entry.app_id or address
            return f"A request to {whom} that may have changed something"

        counts = Counter(filter(None, map(in_words, await self._gateway.audit.acts(session.id, since))))
        return [text + f" ({count} times)" * (count > 1) for text, count in counts.items()][:_MOST_LISTED]


async def _changes_since(timeline: Timeline, number: int) -> list[Change]:
    return [
        change for turn in reversed(timeline.turns[number - 1 :]) for change in await timeline.changes(turn)
    ]
