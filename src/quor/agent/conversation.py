"""One agent's events, folded into the messages that its model is sent.

Messages are only ever added, until a compaction, so providers can cache the prompt's prefix.
"""

from collections import deque
from dataclasses import dataclass, field

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from quor.events import (
    ArtifactsChecked,
    AssistantMessage,
    Compacted,
    Event,
    Notice,
    QuestionAnswered,
    QuestionAsked,
    SubagentStarted,
    Task,
    TasksUpdated,
    ToolCall,
    ToolResult,
    TurnFinished,
    TurnsUndone,
    UserMessage,
    WorkspaceMoved,
    WorkspacePrepared,
)
from quor.models.history import estimate_tokens

_FIXED_TOKENS = 500  # a guess at the system prompt and tools, until a provider has counted them


@dataclass
class RequestedCall:
    id: str
    part: ToolCallPart
    started: bool = False
    result: ToolResult | None = None


@dataclass
class Step:
    """One reply and what came of it."""

    reply: AssistantMessage
    calls: list[RequestedCall] = field(default_factory=list)
    advised: bool = False
    sent_back: bool = False


class Conversation:
    def __init__(self) -> None:
        self.messages: list[ModelMessage] = []
        self.seqs: list[int] = []
        """For each message, the event that it came from."""
        self.tokens = _FIXED_TOKENS
        """The size of the next prompt: the provider's last count, plus an estimate for what came since."""
        self.overflowed_at: int | None = None
        self.request = ""
        self.tasks: list[Task] = []
        self.steps: deque[Step] = deque(maxlen=12)
        """The latest steps of this turn."""
        self.question: QuestionAsked | None = None
        """One that the user has yet to answer."""
        self.answers: dict[str, str] = {}
        """The user's, by the id of the call that asked."""
        self._held_back = ""  # nothing may come between calls and their results

    @property
    def open_calls(self) -> list[RequestedCall]:
        return [call for call in self.steps[-1].calls if not call.result] if self.steps else []

    @property
    def answer(self) -> str | None:
        """The text that ends the agent's work, once it has given one."""
        reply = self.steps[-1].reply if self.steps and not self.steps[-1].sent_back else None
        return reply.text if reply and reply.text.strip() and not (reply.calls or reply.cut) else None

    def apply(self, event: Event) -> None:
        match event:
            case UserMessage():
                self.begin(event.seq, f"{event.text}\n\n{event.briefing}".strip())
            case SubagentStarted():
                self.begin(event.seq, event.prompt)
            case QuestionAsked():
                self.question = event
            case QuestionAnswered():
                self.question = None
                self.answers[event.call_id] = f"{event.text}\n\n{event.briefing}".strip()
            case AssistantMessage():
                self._add_reply(event)
            case ToolCall():
                self._call(event.call_id).started = True
            case ToolResult():
                self._call(event.call_id).result = event
                if not self.open_calls:
                    self._add(event.seq, _results(self.steps[-1].calls))
                    self._tell_held_back(event.seq)
            case WorkspaceMoved():
                self._held_back = f"{event.consequence} Check what you rely on before you go on."
                if not self.open_calls:
                    self._tell_held_back(event.seq)
            case TasksUpdated():
                self.tasks = event.tasks
            case Notice():
                self.steps[-1].advised = True
                self._add(event.seq, _from_quor(event.text))
            case ArtifactsChecked(repair=True):
                self.steps[-1].advised = self.steps[-1].sent_back = True
                self._add(event.seq, _from_quor(_repair_request(event)))
            case WorkspacePrepared() if event.status:
                self._add(
                    event.seq, _from_quor(f"{event.title} failed with status {event.status}:\n{event.output}")
                )
            case TurnsUndone() if event.outside or event.kept:
                self._add(event.seq, _from_quor(_what_stays(event)))
            case Compacted():
                self._compact(event)
            case TurnFinished(status="interrupted", limit=None):
                self._add(event.seq, _from_quor("The work above was interrupted before it was finished."))

    def begin(self, seq: int, request: str) -> None:
        self.request = request
        self.question = None
        self.steps.clear()
        self._add(seq, ModelRequest([UserPromptPart(request)]))

    def _add(self, seq: int, message: ModelMessage) -> None:
        self.messages.append(message)
        self.seqs.append(seq)
        self.tokens += estimate_tokens(message)

    def _tell_held_back(self, seq: int) -> None:
        if self._held_back:
            self._add(seq, _from_quor(self._held_back))
            self._held_back = ""

    def _add_reply(self, event: AssistantMessage) -> None:
        assert event.payload
        (message,) = ModelMessagesTypeAdapter.validate_json(event.payload)
        assert isinstance(message, ModelResponse)
        calls = [
            RequestedCall(call.id, part) for call, part in zip(event.calls, message.tool_calls, strict=True)
        ]
        self.steps.append(Step(event, calls))
        self.tokens = event.spend.input_tokens // event.tries or self.tokens
        if event.text.strip() or calls:  # providers refuse a history with an empty reply in it
            self._add(event.seq, message)

    def _call(self, call_id: str) -> RequestedCall:
        return next(call for call in self.steps[-1].calls if call.id == call_id)

    def _compact(self, event: Compacted) -> None:
        kept = [pair for pair in zip(self.seqs, self.messages, strict=True) if pair[0] >= event.keep_from]
        self.messages, self.seqs, self.tokens = [], [], _FIXED_TOKENS
        for seq, message in [(0, _from_quor(event.summary)), *kept]:
            self._add(seq, message)


def _from_quor(text: str) -> ModelRequest:
    return ModelRequest([UserPromptPart(f"[Quor] {text}")])


def _what_stays(event: TurnsUndone) -> str:
    stays = [*event.outside[:30], *(f"The file {path}, which was edited since" for path in event.kept[:30])]
    return (
        "The user undid some turns here, which you no longer see. These stay as they were left:\n"
        + "\n".join(f"- {each}" for each in stays)
    )


def _repair_request(event: ArtifactsChecked) -> str:
    found = "\n".join(f"- {check.path}: {finding}" for check in event.checks for finding in check.findings)
    return (
        f"Your files were opened as their reader will open them, with these findings:\n{found[:12_000]}\n"
        "Mend them, and then give your closing message again, whole. If one is as the user wants it, leave "
        "it and say so: the user is shown whatever remains."
    )


def _results(calls: list[RequestedCall]) -> ModelRequest:
    """In the order of the calls, whichever finished first."""
    parts: list[ModelRequestPart] = []
    images: list[ModelRequestPart] = []
    for call in calls:
        result = call.result
        assert result
        parts.append(ToolReturnPart(call.part.tool_name, result.text, call.part.tool_call_id))
        if result.payload and result.image_type:
            caption = result.text.partition("\n")[0]
            images.append(
                UserPromptPart([caption, BinaryContent(result.payload, media_type=result.image_type)])
            )
    return ModelRequest(parts + images)
