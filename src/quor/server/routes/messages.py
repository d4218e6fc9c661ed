"""Sending a message, and changing one that has not started."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from quor.server.state import OwnSession, Quor
from quor.sessions import MessageText, QueuedMessage

router = APIRouter(prefix="/sessions/{session_id}/messages", tags=["messages"])


class Message(BaseModel):
    text: MessageText


class NewMessage(Message):
    skills: list[str] = Field(default=[], max_length=10, description="The names of Skills to follow.")
    apps: list[str] = Field(default=[], max_length=10, description="The ids of Apps to use.")


@router.post("")
async def send_message(message: NewMessage, session: OwnSession, quor: Quor) -> QueuedMessage:
    """Starts a turn, queues one, or answers the question that the turn waits on. Uploads that have not
    been sent go with it."""
    model = session.model or (await quor.catalogue.find(None)).id
    if message.skills:
        await quor.skills.pick(await quor.users.behind(session.owner_id), message.skills)
    for app_id in message.apps:
        await quor.apps.registry.get(app_id)
    await quor.my_sandboxes.start(session.owner_id)
    queued = await quor.queue.add(session.id, message.text, model, message.skills, message.apps)
    quor.worker.notice(session.id)
    return queued


@router.patch("/{message_id}", status_code=204)
async def edit_message(message_id: str, message: Message, session: OwnSession, quor: Quor) -> None:
    await quor.queue.edit(session.id, message_id, message.text)
    quor.worker.notice(session.id)


@router.delete("/{message_id}", status_code=204)
async def withdraw_message(message_id: str, session: OwnSession, quor: Quor) -> None:
    await quor.queue.remove(session.id, message_id)
    quor.worker.notice(session.id)
