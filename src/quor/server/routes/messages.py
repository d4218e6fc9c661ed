"""Sending a message, and changing one that has not started."""

from pydantic import BaseModel, Field

from quor.server.routing import Routes
from quor.server.state import Caller, OwnSession, Quor, role_for
from quor.sessions import MessageText, QueuedMessage

router = Routes(prefix="/sessions/{session_id}/messages", tags=["messages"])


class Message(BaseModel):
    text: MessageText


class NewMessage(Message):
    skills: list[str] = Field(default=[], max_length=10, description="The names of Skills to follow.")
    apps: list[str] = Field(default=[], max_length=10, description="The ids of Apps to use.")


@router.post("")
async def send_message(message: NewMessage, session: OwnSession, quor: Quor, caller: Caller) -> QueuedMessage:
    """Starts a turn, queues one, or answers the question that the turn waits on. Uploads that have not
    been sent go with it."""
    return await quor.sending.send(session, caller, message.text, message.skills, message.apps)


@router.patch("/{message_id}", status_code=204)
async def edit_message(
    message_id: str, message: Message, session: OwnSession, quor: Quor, caller: Caller
) -> None:
    """In a shared space, only for its sender."""
    if session.space_id:
        await quor.queue.require_sender(session.id, message_id, caller.id)
    await quor.queue.edit(session.id, message_id, message.text)
    quor.worker.notice(session.id)


@router.delete("/{message_id}", status_code=204)
async def withdraw_message(message_id: str, session: OwnSession, quor: Quor, caller: Caller) -> None:
    """In a shared space, for its sender and the space's owners."""
    if await role_for(quor, session, caller) != "owner":
        await quor.queue.require_sender(session.id, message_id, caller.id)
    await quor.queue.remove(session.id, message_id)
    quor.worker.notice(session.id)
