"""Uploading files to a session."""

from fastapi import Request

from quor.server import uploads
from quor.server.routing import Routes
from quor.server.state import Caller, Quor, TakenSession
from quor.sessions import Upload, UploadLimits

router = Routes(tags=["attachments"])


@router.get("/attachment-limits")
async def attachment_limits(quor: Quor) -> UploadLimits:
    """Bytes for a file, files for a session, and bytes for a session."""
    return await quor.attachments.limits()


@router.post("/sessions/{session_id}/attachments", openapi_extra=uploads.OPENAPI)
async def attach(request: Request, session: TakenSession, quor: Quor, caller: Caller) -> Upload:
    """The file goes to attachments/, and the model hears of it with the next message. 413 past a limit."""
    files = uploads.IncomingFiles(request, (await quor.attachments.limits()).size, "a file")
    place = quor.places.shown_to(session, caller)
    await place.access.mark_private("a file was attached")
    upload = await quor.attachments.add(session.id, place, *await files.only(), session.sender_id)
    await place.workspace.save_step()
    quor.worker.notice(session.id)
    return upload


@router.delete("/sessions/{session_id}/attachments/{attachment_id}", status_code=204)
async def detach(attachment_id: str, session: TakenSession, quor: Quor, caller: Caller) -> None:
    """Only until it has been sent."""
    place = quor.places.shown_to(session, caller)
    await quor.attachments.remove(session.id, place, attachment_id, session.sender_id)
    await place.workspace.save_step()
    quor.worker.notice(session.id)
