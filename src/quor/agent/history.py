"""The fold of a whole session's log: each agent's conversation, and the state of the current turn."""

from collections import defaultdict
from collections.abc import Iterable

from quor.agent.conversation import Conversation, RequestedCall
from quor.events import ArtifactsChecked, AssistantMessage, Compacted, Event, Spend, TurnFinished, UserMessage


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
        self.seq = 0
        for event in events:
            self.apply(event)

    def of(self, agent_id: str | None) -> Conversation:
        return self.conversations[agent_id]

    def calls_in_flight(self) -> list[RequestedCall]:
        return [call for each in self.conversations.values() for call in each.open_calls if call.started]

    def apply(self, event: Event) -> None:
        self.seq = event.seq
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
