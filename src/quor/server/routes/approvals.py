"""Answering what the gateway or the permission mode has asked."""

from pydantic import BaseModel, Field

from quor.errors import Forbidden, NotFound
from quor.gateway import Approval, Decision
from quor.server.routing import Routes
from quor.server.state import Caller, OwnSession, Quor, require_editor

router = Routes(tags=["approvals"])


class Answer(BaseModel):
    decision: Decision
    reason: str = Field(default="", max_length=2000, description="With a rejection, the agent is told it.")


@router.get("/sessions/{session_id}/approvals")
async def list_approvals(session: OwnSession, quor: Quor) -> list[Approval]:
    """Those that have been answered too, the oldest first."""
    return await quor.gateway.approvals.of(session.id)


@router.get("/approvals")
async def list_waiting_approvals(caller: Caller, quor: Quor) -> list[Approval]:
    """Those that the caller can answer, in every space, the oldest first."""
    return await quor.sessions.approvals_for(caller)


@router.post("/approvals/{approval_id}")
async def answer_approval(approval_id: str, answer: Answer, caller: Caller, quor: Quor) -> Approval:
    try:
        approval = await quor.gateway.approvals.get(approval_id)
        session = await quor.sessions.get(approval.session_id, caller)
    except NotFound:
        raise NotFound("There is no such approval.") from None
    await require_editor(quor, session, caller)
    if session.space_id and approval.sender_id != caller.id:
        raise Forbidden("It would act as somebody else, so only they can answer. You can stop the turn.")
    decided = await quor.gateway.decide(approval, answer.decision, answer.reason, caller.id or None)
    quor.worker.notice(approval.session_id)
    return decided
