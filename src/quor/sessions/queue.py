"""Messages that wait for their turn. They can be changed until it starts."""

import textwrap
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, func, select

from quor.errors import Conflict, Forbidden, NotFound, TooLarge
from quor.sessions.records import read_session
from quor.sessions.states import enqueue, rest
from quor.sessions.tables import attachments, queued_messages, sessions
from quor.store import Database, new_id, now

MOST_QUEUED = 50
MessageText = Annotated[str, Field(max_length=200_000, pattern=r"\S")]


class QueuedMessage(BaseModel):
    id: str
    sender_id: str | None
    text: str
    attachments: list[str]
    skills: list[str]
    apps: list[str]
    answer: bool
    created_at: datetime


def title_from(text: str) -> str:
    line = " ".join(text[:400].split())
    return line if len(line) <= 80 else f"{textwrap.wrap(line, 79)[0]}…"


def waiting_in(connection: Connection, session_id: str) -> list[QueuedMessage]:
    """In the order in which they will be taken: an answer first, then by age."""
    query = queued_messages.select().where(queued_messages.c.session_id == session_id)
    rows = connection.execute(query.order_by(queued_messages.c.answer.desc(), queued_messages.c.created_at))
    paths = (
        select(attachments.c.path)
        .where(attachments.c.session_id == session_id)
        .order_by(attachments.c.created_at)
    )
    return [
        QueuedMessage(**row, attachments=list(connection.scalars(paths.filter_by(message_id=row["id"]))))
        for row in rows.mappings().all()
    ]


def take(connection: Connection, message: QueuedMessage) -> None:
    """Removes it from the queue, unless it has been changed since it was read."""
    unchanged = (queued_messages.c.id == message.id) & (queued_messages.c.text == message.text)
    if not connection.execute(queued_messages.delete().where(unchanged)).rowcount:
        raise Conflict("The message was changed as its turn began.")


def withdraw(connection: Connection, *which: ColumnElement[bool]) -> list[str]:
    """Their uploads go with their senders' next messages instead. Returns their sessions' ids."""
    gone = queued_messages.delete().where(*which)
    rows = connection.execute(gone.returning(queued_messages.c.id, queued_messages.c.session_id)).all()
    for message_id, session_id in rows:
        keep_uploads_back(connection, message_id)
        rest(connection, session_id)  # a worker would find that too, but perhaps much later
    return [session_id for _, session_id in rows]


def keep_uploads_back(connection: Connection, message_id: str) -> None:
    connection.execute(attachments.update().filter_by(message_id=message_id).values(message_id=None))


class Queue:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(
        self,
        session_id: str,
        text: str,
        model: str,
        skills: Sequence[str] = (),
        apps: Sequence[str] = (),
        *,
        sender_id: str | None = None,
    ) -> QueuedMessage:
        """It takes along its sender's unsent uploads. While their turn waits on a question, it is the
        answer. `model` becomes the session's if it has none. With no `sender_id`, or outside a shared space,
        it is from the session's owner."""

        def insert(connection: Connection) -> QueuedMessage:
            session = read_session(connection, session_id)
            waiting = select(func.count()).where(queued_messages.c.session_id == session_id)
            sender = (session.space_id and sender_id) or session.owner_id
            answer = session.status == "waiting" and sender == session.sender_id
            if not answer and connection.execute(waiting).scalar_one() >= MOST_QUEUED:
                raise TooLarge(f"At most {MOST_QUEUED} messages can wait in a session. Remove one, or wait.")
            row = {
                "id": new_id(),
                "sender_id": sender,
                "text": text,
                "skills": list(skills),
                "apps": list(apps),
                "answer": answer,
                "created_at": now(),
            }
            connection.execute(queued_messages.insert().values(session_id=session_id, **row))
            unsent = (attachments.c.session_id == session_id) & attachments.c.message_id.is_(None)
            unsent &= attachments.c.sender_id == sender
            send = (
                attachments.update().where(unsent).values(message_id=row["id"]).returning(attachments.c.path)
            )
            paths = connection.scalars(send).all()
            seen = {"attention": None} if sender == session.sender_id else {}
            connection.execute(
                sessions.update().filter_by(id=session_id).values(model=session.model or model, **seen)
            )
            if answer or session.status == "idle":
                enqueue(connection, session_id, session.status, title=session.title or title_from(text))
            return QueuedMessage.model_validate({**row, "attachments": paths})

        return await self._database.write(insert)

    async def waiting(self, session_id: str) -> list[QueuedMessage]:
        return await self._database.read(lambda connection: waiting_in(connection, session_id))

    async def require_sender(self, session_id: str, message_id: str, user_id: str) -> None:
        """A message runs with its sender's rights, so nobody else may put words in it."""
        others = select(func.count()).where(
            _one(session_id, message_id), queued_messages.c.sender_id != user_id
        )
        if await self._database.value(others):
            raise Forbidden("That message is somebody else's. Ask them to change it.")

    async def edit(self, session_id: str, message_id: str, text: str) -> None:
        if not await self._database.execute(
            queued_messages.update().where(_one(session_id, message_id)).values(text=text)
        ):
            raise _gone()

    async def remove(self, session_id: str, message_id: str) -> None:
        if not await self._database.write(lambda db: withdraw(db, _one(session_id, message_id))):
            raise _gone()


def _one(session_id: str, message_id: str) -> ColumnElement[bool]:
    return (queued_messages.c.session_id == session_id) & (queued_messages.c.id == message_id)


def _gone() -> NotFound:
    return NotFound("That message is no longer waiting: its turn has started. Send a new one.")
