"""A session's status, and the ways in which it changes.

    idle ──message──► queued ──worker──► running ──the turn ends──► idle, or queued if a message waits
                        ▲                 │    ▲
                        │        question ▼    ▼ approval, which an answer or a new mode ends
                        └──answer── waiting    blocked

An interruption sets `stopping` and sends a turn that waits back to `running`, so that a worker ends it.
Any status can become `deleted`, and nothing leaves that.
"""

from typing import Literal

from sqlalchemy import ColumnElement, Connection, Update, case, exists, func, select

from quor.gateway import Approval
from quor.sessions.tables import queued_messages, sessions
from quor.store import now

Status = Literal["idle", "queued", "running", "waiting", "blocked"]
Attention = Literal["completed", "failed", "limit", "question", "approval"]
DELETED = "deleted"  # its files are still to be removed

NEEDS_A_WORKER = sessions.c.status.in_(("queued", "running"))
AT_WORK = select(sessions.c.workspace_id).where(NEEDS_A_WORKER)


def enqueue(connection: Connection, session_id: str, was: Status, **values: object) -> None:
    """For a message to an idle session, or an answer to one that waits."""
    connection.execute(_moved(session_id, status="queued", attention=None, **values).filter_by(status=was))


def rest(connection: Connection, session_id: str, *, asking: bool = False) -> None:
    """If no message is left to begin a turn with or, while its turn is `asking`, to answer that."""
    message = exists().where(queued_messages.c.session_id == session_id)
    has_work = message.where(queued_messages.c.answer) if asking else message | sessions.c.turn_open
    row = _row(session_id).where(NEEDS_A_WORKER, ~has_work)
    connection.execute(row.values(status="waiting" if asking else "idle", stopping=False))


def open_turn(connection: Connection, session_id: str, title: str) -> None:
    """`title` is for a session that has none."""
    named = func.coalesce(func.nullif(sessions.c.title, ""), title)
    connection.execute(_moved(session_id, status="running", attention=None, title=named, turn_open=True))


def await_answer(connection: Connection, session_id: str) -> None:
    connection.execute(_moved(session_id, status=_unless_stopping("waiting"), attention="question"))


def await_approval(connection: Connection, session_id: str) -> None:
    connection.execute(_moved(session_id, status=_unless_stopping("blocked")))


def follow_approval(connection: Connection, approval: Approval) -> None:
    """Marks the session when it asks, and sends it back to work when it has been answered."""
    row = _row(approval.session_id)
    if approval.decision is None:
        connection.execute(row.values(attention="approval"))
    else:
        connection.execute(row.where(sessions.c.attention == "approval").values(attention=None))
        unblock(connection, approval.session_id)


def unblock(connection: Connection, session_id: str) -> None:
    connection.execute(_row(session_id).filter_by(status="blocked").values(status="running"))


def interrupt(connection: Connection, session_id: str) -> None:
    status = case((sessions.c.status.in_(("waiting", "blocked")), "running"), else_=sessions.c.status)
    busy = _row(session_id).where(sessions.c.status != "idle")
    connection.execute(busy.values(stopping=True, status=status))


def close_turn(connection: Connection, session_id: str, attention: Attention | None) -> None:
    # An answer that came too late for its question is an ordinary message.
    waiting = queued_messages.update().filter_by(session_id=session_id).values(answer=False)
    status = "queued" if connection.execute(waiting).rowcount else "idle"
    connection.execute(
        _moved(session_id, status=status, attention=attention, stopping=False, turn_open=False)
    )


def delete(connection: Connection, which: ColumnElement[bool]) -> list[str]:
    """They are gone for users, and a worker clears them away. Returns their ids."""
    return [
        *connection.scalars(sessions.update().where(which).values(status=DELETED).returning(sessions.c.id))
    ]


def _unless_stopping(status: Status) -> ColumnElement[str]:
    return case((sessions.c.stopping, "running"), else_=status)  # a late interruption still lands


def _row(session_id: str) -> Update:
    return sessions.update().where(sessions.c.id == session_id, sessions.c.status != DELETED)


def _moved(session_id: str, **values: object) -> Update:
    return _row(session_id).values(updated_at=now(), **values)
