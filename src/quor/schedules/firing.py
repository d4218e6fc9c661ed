"""Opens runs. A run, its session, its message and the schedule's next time are written in one transaction,
so a kill at any moment leaves all of them or none."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, Select, exists, select

from quor.accounts import may_use
from quor.cron import Timing
from quor.errors import Conflict, NotFound, QuorError
from quor.gateway.tables import approvals
from quor.schedules.endings import conclude, pause
from quor.schedules.records import Cause, Run, Schedule, lock
from quor.schedules.tables import runs, schedules
from quor.sessions.tables import queued_messages, sessions
from quor.store import new_id, now

NOT_ALLOWED = "Its owner is deactivated, or Sandbox is turned off for them."
_LATE = timedelta(minutes=5)
_BATCH = 25  # people's writes get in between
_ASKS = exists().where(approvals.c.session_id == runs.c.session_id, approvals.c.decision.is_(None))
ANSWERED = select(runs.c.schedule_id).where(runs.c.status == "needs_approval", ~_ASKS)


def due(moment: datetime) -> Select[str]:
    query = select(schedules.c.id).where(schedules.c.next_run_at <= moment)
    return query.order_by(schedules.c.next_run_at, schedules.c.id).limit(_BATCH)


def fire_due(connection: Connection, moment: datetime) -> None:
    """A batch of them. However many times one has missed, it runs once, and goes on from `moment`."""
    for schedule_id in connection.scalars(due(moment)).all():
        try:
            schedule = lock(connection, schedule_id)
        except NotFound:
            continue
        due_at = schedule.next_run_at
        if due_at is None or due_at > moment:  # another server was first
            continue
        try:
            following = Timing(schedule.cron, schedule.timezone).next(moment)
        except QuorError as error:  # it must not hold up the others
            pause(connection, schedule, str(error))
            continue
        connection.execute(schedules.update().filter_by(id=schedule.id).values(next_run_at=following))
        # A clock that was set back could bring a time round again.
        if not connection.scalar(select(runs.c.id).filter_by(schedule_id=schedule.id, due_at=due_at)):
            _open(connection, schedule, due_at, "catch_up" if moment - due_at > _LATE else "time")


def fire_now(connection: Connection, schedule_id: str) -> Run:
    run = _open(connection, lock(connection, schedule_id), now(), "user")
    if run.status == "skipped":
        raise Conflict(f"It was not started. {run.detail}")
    return run


def continue_answered(connection: Connection, schedule_id: str) -> None:
    """Sends a run back to work once all that it asked for has been answered, if any of it was allowed."""
    schedule = lock(connection, schedule_id)
    answered = runs.select().filter_by(schedule_id=schedule_id, status="needs_approval").where(~_ASKS)
    for row in connection.execute(answered).mappings().all():
        run = Run(**row)
        if not (run.session_id and (allowed := needs_of(connection, run))):
            conclude(connection, run, "stopped", "What it asked for was not allowed.", run.outputs)
            continue
        listed = "".join(f"- {title}\n" for title in dict.fromkeys(allowed))
        _queue(
            connection,
            run.session_id,
            schedule.owner_id,
            f"I have allowed this:\n\n{listed}\nSend exactly the same requests again, and finish the job. "
            "Do not repeat anything that has already been done.",
        )
        connection.execute(runs.update().filter_by(id=run.id).values(status="waiting", finished_at=None))


def needs_of(connection: Connection, run: Run) -> list[str]:
    """What it was refused for want of an answer since it last started, less what has been rejected."""
    decision = approvals.c.decision
    query = select(approvals.c.title).where(
        approvals.c.session_id == run.session_id,
        approvals.c.created_at >= run.started_at,
        ~approvals.c.used,
        decision.is_(None) | decision.not_in(("reject", "expired")),
    )
    return list(connection.scalars(query.order_by(approvals.c.created_at)))


def _open(connection: Connection, schedule: Schedule, due_at: datetime, cause: Cause) -> Run:
    obstacle = _obstacle(connection, schedule)
    run = Run(
        id=new_id(),
        schedule_id=schedule.id,
        session_id=None if obstacle else _new_session(connection, schedule, due_at),
        due_at=due_at,
        cause=cause,
        status="skipped" if obstacle else "waiting",
        detail=obstacle,
        outputs=[],
        started_at=None,
        finished_at=now() if obstacle else None,
    )
    connection.execute(runs.insert(), run.model_dump())
    return run


def _obstacle(connection: Connection, schedule: Schedule) -> str:
    if not connection.scalar(select(may_use(schedule.owner_id))):
        return NOT_ALLOWED
    unfinished = runs.select().where(
        runs.c.schedule_id == schedule.id, runs.c.status.in_(("waiting", "running", "needs_approval"))
    )
    if connection.execute(unfinished).first():
        continue_answered(connection, schedule.id)
        for row in connection.execute(unfinished).mappings().all():
            if row["status"] != "needs_approval":
                return "The run before it had not finished."
            conclude(connection, Run(**row), "unanswered", row["detail"], row["outputs"])
    return ""


def _new_session(connection: Connection, schedule: Schedule, due_at: datetime) -> str:
    """It stays idle, and so out of the workers' sight, until the scheduler has room for it."""
    session_id, created = new_id(), now()
    when = due_at.astimezone(Timing(schedule.cron, schedule.timezone).zone)
    row = {"id": session_id, "owner_id": schedule.owner_id, "sender_id": schedule.owner_id}
    connection.execute(
        sessions.insert(),
        {
            **row,
            "schedule_id": schedule.id,
            "workspace_id": schedule.directory_id or new_id(),
            "directory_id": schedule.directory_id,
            "title": f"{schedule.name} · {when:%Y-%m-%d %H:%M}",
            "permission_mode": "unattended",
            "network_mode": schedule.network_mode,
            "status": "idle",
            "created_at": created,
            "updated_at": created,
        },
    )
    _queue(connection, session_id, schedule.owner_id, schedule.prompt, schedule.skills, schedule.apps)
    return session_id


def _queue(
    connection: Connection,
    session_id: str,
    sender_id: str,
    text: str,
    skills: list[str] | None = None,
    apps: list[str] | None = None,
) -> None:
    message = {"id": new_id(), "session_id": session_id, "sender_id": sender_id, "text": text}
    picks = {"skills": skills or [], "apps": apps or []}
    connection.execute(queued_messages.insert(), {**message, **picks, "answer": False, "created_at": now()})
