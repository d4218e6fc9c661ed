"""The fold of a whole session's log: each agent's conversation, and the state of the current turn."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from quor.agent.conversation import Conversation, RequestedCall
from quor.events import (
    ArtifactsChecked,
    AssistantMessage,
    Compacted,
    Event,
    Spend,
    ToolCall,
    ToolResult,
    TurnFinished,
    UserMessage,
    WorkspaceMoved,
    standing,
)

NOT_RUN = "Not run: the turn was stopped first."


class History:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.conversations: dict[str | None, Conversation] = defaultdict(Conversation)
        self.turn: UserMessage | None = None
        """The message that began a turn which has not finished."""
        self.spend = Spend()
        """Of the latest turn, by all its agents together."""
        self.checked: dict[str, str] = {}
        """For each artifact, the digest of the version that was last checked."""
        self.repairs = 0
        """How often the latest turn's work has been sent back."""
        self.cut_short: list[dict[str, Any]] = []
        """The arguments of calls that began, and whose outcome is not known."""
        self._running: dict[str, dict[str, Any]] = {}
        self.seq = 0
        self.knows_moves_until: datetime | None = None
        """Of its workspace between servers. Those from before it began do not concern it."""
        log = list(events)
        counted = {event.seq for event in standing(log)}
        for event in log:
            self.apply(event, counts=event.seq in counted)

    def of(self, agent_id: str | None) -> Conversation:
        return self.conversations[agent_id]

    def calls_in_flight(self) -> list[RequestedCall]:
        return [call for each in self.conversations.values() for call in each.open_calls if call.started]

    def apply(self, event: Event, *, counts: bool = True) -> None:
        """An event that was undone does not count, though a request that it sent stays sent."""
        self.seq = event.seq
        self._follow_calls(event)
        moved = isinstance(event, WorkspaceMoved) and event.moved_at
        self.knows_moves_until = moved or self.knows_moves_until or event.at
        if not counts:
            return
        self.of(event.agent_id).apply(event)
        match event:
            case UserMessage():
                self.turn, self.spend, self.repairs = event, Spend(), 0
            case AssistantMessage() | Compacted():
                self.spend += event.spend
            case ArtifactsChecked():
                self.checked |= {check.path: check.digest for check in event.checks}
                self.repairs += event.repair
            case TurnFinished():
                self.turn = None

    def _follow_calls(self, event: Event) -> None:
        match event:
            case ToolCall():
                self._running[event.call_id] = event.arguments
            case ToolResult():
                arguments = self._running.pop(event.call_id, {})
                if event.status == "interrupted" and event.text != NOT_RUN:
                    self.cut_short.append(arguments)
