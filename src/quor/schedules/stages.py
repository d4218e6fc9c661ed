"""What is done to a run's session before and after its turn. Each stage holds the session's lease, and ends
in one transaction, so that after a kill it is simply done again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, func, select

from quor.accounts import Users, may_use
from quor.deliverables import read_app_to_share
from quor.errors import NotFound, QuorError
from quor.events import AssistantMessage, EventLog, ToolResult, turns_in
from quor.previews import Shares
from quor.previews.shares import shares
from quor.schedules import grants
from quor.schedules.endings import conclude
from quor.schedules.files import Files, ScheduleFile
from quor.schedules.firing import NOT_ALLOWED, needs_of
from quor.schedules.readiness import Readiness
from quor.schedules.records import Run, RunStatus, Schedule, lock
from quor.schedules.tables import runs, schedules
from quor.sessions import Leases, MySandboxes, Places, Session, Sessions
from quor.sessions.states import enqueue
from quor.sessions.tables import attachments, queued_messages, sessions
from quor.store import Database, StoreError, new_id, now

_Outcome = tuple[RunStatus, str, Sequence[str]]


class _Shared(NamedTuple):
    id: str
    title: str
    path: str
    digest: str


@dataclass(frozen=True)
class Stages:
    database: Database
    log: EventLog
    leases: Leases
    places: Places
    my_sandboxes: MySandboxes
    shares: Shares
    files: Files
    readiness: Readiness

    async def advance(self, run: Run) -> None:
        """Starts one that waits, or closes one whose turn is over. `Conflict` if its session is busy."""
        try:
            session = await Sessions(self.database).get(run.session_id or "")
        except NotFound:
            await self.close(run, "stopped", "Its session was deleted.")
            return
        async with self.leases.hold(session.id, alone=run.status == "waiting"):
            current = select(schedules).join(runs).where(runs.c.id == run.id, runs.c.status == run.status)
            for row in await self.database.rows(current):
                stage = self._start if run.status == "waiting" else self._finish
                try:
                    await stage(Schedule(**row), run, session)
                except StoreError:
                    raise
                except QuorError as error:
                    await self.close(run, "failed", str(error))

    async def close(self, run: Run, status: RunStatus, detail: str, outputs: Sequence[str] = ()) -> None:
        made = list(dict.fromkeys([*run.outputs, *outputs]))
        await self.database.write(lambda connection: conclude(connection, run, status, detail, made))

    async def _start(self, schedule: Schedule, run: Run, session: Session) -> None:
        if not await self.database.value(select(may_use(schedule.owner_id))):
            await self.close(run, "skipped", NOT_ALLOWED)
            return
        ahead = select(sessions.c.id).filter_by(workspace_id=session.workspace_id, status="queued")
        if await self.database.value(ahead):  # another run has just put its own files in the directory
            return
        model = await self.readiness.require(schedule)
        await self.my_sandboxes.start(schedule.owner_id)
        files = [] if run.started_at else await self.files.of(schedule.id)
        if files:
            await self.places.access(session).mark_private("a file was attached")
            with (workspace := self.places.workspace(session)).in_use():
                for file in files:
                    await self.files.put_in(await workspace.sandbox(), file)
        note = _note(schedule, run, await self._share(schedule))

        def release(connection: Connection) -> None:
            latest = lock(connection, schedule.id)  # a grant may have been taken away meanwhile
            waiting = runs.update().filter_by(id=run.id, status="waiting")
            if not connection.execute(waiting.values(status="running", started_at=now())).rowcount:
                return
            if not run.started_at:
                grants.give(connection, latest, session.id)
                _complete_message(connection, session, note, files)
            enqueue(connection, session.id, "idle", model=func.coalesce(sessions.c.model, model))

        await self.database.write(release)

    async def _finish(self, schedule: Schedule, run: Run, session: Session) -> None:
        status, detail, outputs = await self._outcome(run, session)
        if status == "completed" and (share := await self._share(schedule)):
            try:
                await self._republish(share, session)
            except QuorError as error:
                status, detail = (
                    "failed",
                    f"“{share.title}” was not republished, and stays as it was. {error}",
                )
        await self.close(run, status, detail, outputs)
        workspace = self.places.workspace(session)
        if not (session.directory_id or list(workspace.terminals)):
            await workspace.stop(idle_for=0)  # a night's runs would otherwise all stay awake

    async def _outcome(self, run: Run, session: Session) -> _Outcome:
        events = await self.log.read(session.id, payloads=False)
        turn = next(reversed(turns_in(events)), None)
        if not (turn and (end := turn.end)):
            return "stopped", "Its message was withdrawn or undone.", ()
        if end.status != "completed":
            stopped = end.status == "interrupted" and not end.limit
            return "stopped" if stopped else "failed", end.reason, end.outputs
        if needs := await self.database.read(lambda connection: needs_of(connection, run)):
            return "needs_approval", f"It asked to: {'; '.join(dict.fromkeys(needs))}.", end.outputs
        own = [event for event in events if event.seq > turn.start.seq]
        for event in own:
            if isinstance(event, ToolResult) and event.connect and event.name == "use_app":
                why = f"It needed the App {event.connect}. Connect that on the Apps page, and run it again."
                return "failed", why, end.outputs
        replies = [each.text for each in own if isinstance(each, AssistantMessage) and not each.agent_id]
        blocked = f"Blocked: {', '.join(end.blocked[:5])}.\n\n" if end.blocked else ""
        return "completed", blocked + "".join(replies[-1:]), end.outputs

    async def _share(self, schedule: Schedule) -> _Shared | None:
        own = shares.select().filter_by(id=schedule.share_id, owner_id=schedule.owner_id)
        found = await self.database.rows(own) if schedule.share_id else ()
        return _Shared(*(found[0][name] for name in _Shared._fields)) if found else None

    async def _republish(self, share: _Shared, session: Session) -> None:
        owner = await Users(self.database).behind(session.owner_id)
        assert owner
        with (workspace := self.places.workspace(session)).in_use():
            sandbox = await workspace.sandbox()
            app = await read_app_to_share(sandbox, share.path)
            if app.digest != share.digest:
                await self.shares.republish(owner, share.id, session.id, sandbox, app)
                self.places.access(session).record("privacy", "noted", f"republished {share.path}")


def _note(schedule: Schedule, run: Run, share: _Shared | None) -> str:
    when = run.due_at.astimezone(ZoneInfo(schedule.timezone))
    parts = [f"This is a scheduled run, due on {when:%A %Y-%m-%d at %H:%M} ({schedule.timezone})."]
    if schedule.directory_id:
        parts.append("The workspace holds whatever earlier runs left.")
    if share:
        parts.append(f"The app at {share.path} is published when you finish, so leave it there.")
    return " ".join(parts)


def _complete_message(connection: Connection, session: Session, note: str, files: list[ScheduleFile]) -> None:
    message = queued_messages.update().filter_by(session_id=session.id)
    noted = message.values(text=queued_messages.c.text + f"\n\n({note})").returning(queued_messages.c.id)
    sent = {"session_id": session.id, "sender_id": session.owner_id, "message_id": connection.scalar(noted)}
    for file in files:
        row = {"id": new_id(), "path": file.path, "size": file.size, "created_at": now()}
        connection.execute(attachments.insert().values(**sent, **row))
