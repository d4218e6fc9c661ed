"""Puts a question to a session's user, for a tool call or a connection, and reads their answer."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from quor.gateway.approvals import Approvals, Ask, AwaitingApproval
from quor.gateway.decision import Verdict
from quor.gateway.errors import Refused


@dataclass(frozen=True)
class Caller:
    """A tool call, which can wait for an answer for as long as it takes."""

    call_id: str
    agent_id: str | None


class Asking:
    def __init__(self, approvals: Approvals) -> None:
        self._approvals = approvals
        self._requesting = asyncio.Lock()

    async def obtain(
        self,
        session_id: str,
        ask: Ask,
        caller: Caller | Callable[[], bool],
        seconds: float,
        on_asked: Callable[[], object],
    ) -> tuple[str, str] | None:
        """None if the user allows it; otherwise the rule and the remedy. A connection waits for `seconds`."""
        approvals = self._approvals
        call_id, agent_id = (caller.call_id, caller.agent_id) if isinstance(caller, Caller) else (None, None)
        async with self._requesting:  # the same request twice is one question
            approval = await approvals.find(session_id, call_id, ask)
            if approval is None:
                try:
                    approval = await approvals.request(session_id, call_id, agent_id, ask)
                except Refused as error:
                    return "too many approvals waiting", str(error)
                on_asked()
        if isinstance(caller, Caller):
            if approval.decision is None:
                raise AwaitingApproval(approval.id)
        else:
            approval = await approvals.wait(approval, seconds, caller)
            if approval.decision is None or caller():
                return "not yet approved", (
                    "The user has been asked, and has not answered yet. Tell them what you need it for; "
                    "once they approve, send exactly the same request again."
                )
            if not await approvals.use(approval) and approval.decision == "once":
                return (
                    "approval used up",
                    "It was approved once, and has been sent once. Send it again to ask again.",
                )
        if approval.decision in ("reject", "expired"):
            reason = f" Their reason: {approval.reason}" if approval.reason else ""
            return "rejected by the user", f"The user rejected it; do not try another way round.{reason}"
        return None


def nobody_there(verdict: Verdict, doubt: str) -> str:
    way_out = "set the action to allow" if verdict.use else "put it on the allow list"
    return f"It needs approval, and nobody is there to ask. {doubt or f'An admin can {way_out}.'}"
