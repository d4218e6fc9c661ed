"""Every kind of event. They are stored for good: add fields with defaults, and never rename one."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter

from quor.store import now

# File names and arguments can hold bytes that are not UTF-8, and JSON cannot.
Text = Annotated[str, BeforeValidator(lambda v: v.encode(errors="replace").decode() if type(v) is str else v)]
TurnStatus = Literal["completed", "interrupted", "failed"]


class _Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True, use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


class Spend(_Frozen):
    steps: int = 0
    input_tokens: int = 0
    """Cached ones included."""
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """US dollars; null when the model's price is unknown."""

    def __add__(self, other: "Spend") -> "Spend":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Spend(
            steps=self.steps + other.steps,
            input_tokens=self.input_tokens + other.input_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=sum(costs) if costs else None,
        )


class Attachment(_Frozen):
    path: Text
    size: int


class Call(_Frozen):
    id: str
    """Ours, and unique; some servers reuse theirs."""
    name: Text


class Task(_Frozen):
    title: str = Field(min_length=1, max_length=300)
    status: Literal["pending", "in_progress", "done"]


class Source(_Frozen):
    """Something that a session read, for the receipts of what it made."""

    kind: Literal["file", "skill", "page", "app", "knowledge"]
    name: Text
    link: Text = ""


class Finding(_Frozen):
    place: Text
    problem: Text

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}" if self.place else self.problem


class ArtifactCheck(_Frozen):
    path: Text
    digest: Text
    """Of the version that was opened."""
    findings: list[Finding]
    skipped: Text = ""
    """Why it was not checked, or only in part."""


class Event(_Frozen):
    session_id: str = ""
    seq: int = 0
    """1, 2, 3… within the session, with no gaps. The log sets it."""
    at: datetime = Field(default_factory=now)
    agent_id: str | None = None
    """Null for the main agent; for a subagent, the id of the call that started it."""
    payload: bytes | None = Field(default=None, exclude=True, repr=False)
    """Bulk that only the model needs: its reply in the provider's own form, or an image."""


class UserMessage(Event):
    """Begins a turn."""

    type: Literal["user_message"] = "user_message"
    message_id: str | None = None
    """The id that it had in the queue."""
    sender_id: str | None = None
    """Whose rights the turn has. Null from the server's own terminal, and in older logs."""
    sender_name: Text = ""
    text: Text
    attachments: list[Attachment] = []
    skills: list[str] = []
    apps: list[str] = []
    """Like the Skills, those that the user picked."""
    briefing: Text = ""
    """What the model is told alongside: the first lines of each attachment, for one."""


class AssistantMessage(Event):
    """The model has replied, with text, thinking or calls."""

    type: Literal["assistant_message"] = "assistant_message"
    text: Text
    thinking: Text = ""
    calls: list[Call] = []
    cut: bool = False
    """It ran into the model's limit on the length of a reply."""
    model: str
    spend: Spend
    tries: int = 1
    """How many replies `spend` paid for. The earlier ones were thrown away."""


class ToolCall(Event):
    """Logged before the tool runs, so that a crash can never lead to running it twice."""

    type: Literal["tool_call"] = "tool_call"
    call_id: str
    name: Text
    arguments: dict[str, Any]


class ToolResult(Event):
    """Every call gets exactly one."""

    type: Literal["tool_result"] = "tool_result"
    call_id: str
    name: Text
    text: Text
    status: Literal["ok", "error", "interrupted"] = "ok"
    limit: str | None = None
    """The sandbox's limit that the call reached, if any."""
    image_type: str | None = None
    """The media type of the image that came with the result."""
    sources: list[Source] = []
    connect: str | None = None
    """An App that the call needed, and that the user has to connect first."""


class TasksUpdated(Event):
    """The whole plan, as it now stands."""

    type: Literal["tasks_updated"] = "tasks_updated"
    tasks: list[Task]


class SubagentStarted(Event):
    """The first event with its `agent_id`. The subagent ends with the result of the call of that id."""

    type: Literal["subagent_started"] = "subagent_started"
    title: Text
    prompt: Text


class QuestionAsked(Event):
    """The turn waits, and takes the session's next message as the answer."""

    type: Literal["question_asked"] = "question_asked"
    call_id: str
    question: Text
    options: list[Text] = []


class QuestionAnswered(Event):
    """The turn that waited goes on."""

    type: Literal["question_answered"] = "question_answered"
    call_id: str
    text: Text
    attachments: list[Attachment] = []
    briefing: Text = ""


class ApprovalRequested(Event):
    """Answer it at /api/approvals. The session's record lists its approvals, with their decisions."""

    type: Literal["approval_requested"] = "approval_requested"
    approval_id: str
    call_id: str | None
    """The call that waits; null for a connection from inside the sandbox."""
    title: Text
    why: str
    detail: Text


class Notice(Event):
    """Something that Quor told the model, such as that it is repeating itself."""

    type: Literal["notice"] = "notice"
    text: Text


class ArtifactsChecked(Event):
    """The model has answered, and what it made has been opened as its reader would open it."""

    type: Literal["artifacts_checked"] = "artifacts_checked"
    checks: list[ArtifactCheck]
    repair: bool
    """The findings went back to the model, and the turn goes on."""


class Compacted(Event):
    """From here on the model sees this summary in place of its events before `keep_from`."""

    type: Literal["compacted"] = "compacted"
    summary: Text
    keep_from: int
    spend: Spend


class WorkspacePrepared(Event):
    """A set-up script ran before the model began."""

    type: Literal["workspace_prepared"] = "workspace_prepared"
    title: Text
    status: int
    output: Text
    """Its end."""


class WorkspaceMoved(Event):
    """Another server took the workspace over, and made its files anew from their last checkpoint."""

    type: Literal["workspace_moved"] = "workspace_moved"
    moved_at: datetime
    saved_at: datetime | None
    """When that checkpoint was taken. Null if there was none."""

    @property
    def consequence(self) -> str:
        saved = self.saved_at and f"as they were last saved, at {self.saved_at:%Y-%m-%d %H:%M:%S} UTC"
        return (
            f"The workspace moved to another server. Its files are {saved or 'gone: none had been saved'}. "
            "Any later changes are lost, as are running programs, installed packages, caches and the home "
            "folder."
        )


class _Rewinding(Event):
    files: int = 0
    """How many it changed."""
    kept: list[Text] = []
    overwritten: list[Text] = []
    """This and `kept` are the files that had been changed again since."""


class TurnsUndone(_Rewinding):
    """The events from `first_seq` up to this one no longer count, and the files are as they were before."""

    type: Literal["turns_undone"] = "turns_undone"
    first_seq: int
    outside: list[Text] = []
    """What those turns did beyond the workspace, which stays done."""


class UndoReverted(_Rewinding):
    """That undo no longer counts, and what it took back counts again."""

    type: Literal["undo_reverted"] = "undo_reverted"
    undo_seq: int


class TurnFinished(Event):
    """Ends a turn."""

    type: Literal["turn_finished"] = "turn_finished"
    status: TurnStatus
    reason: Text = ""
    """Why it did not complete, and the way on."""
    limit: Literal["steps", "tokens", "cost", "budget"] | None = None
    """`budget` is a monthly one; the others are a turn's own."""
    summary: Text = ""
    """Where the work stands, in Markdown, when a limit ended it."""
    outputs: list[Text] = []
    """The artifacts that the turn made or changed. An app is named by its folder."""
    blocked: list[str] = []
    """Destinations that the gateway refused during it."""
    unsaved: Text = ""
    """Why a checkpoint of it failed, if one did. Its files are kept, but undo and backups may miss them."""
    spend: Spend = Spend()


AnyEvent = Annotated[
    UserMessage
    | AssistantMessage
    | ToolCall
    | ToolResult
    | TasksUpdated
    | SubagentStarted
    | QuestionAsked
    | QuestionAnswered
    | ApprovalRequested
    | Notice
    | ArtifactsChecked
    | Compacted
    | WorkspacePrepared
    | WorkspaceMoved
    | TurnsUndone
    | UndoReverted
    | TurnFinished,
    Field(discriminator="type"),
]
_EVENTS: TypeAdapter[AnyEvent] = TypeAdapter(AnyEvent)


def parse_event(data: str) -> AnyEvent:
    return _EVENTS.validate_json(data)


DeltaType = Literal["text_delta", "thinking_delta", "output_delta", "status", "changed"]


class Delta(_Frozen):
    """Live, and never stored. Its text adds to a draft, which a later stored event replaces.

    An agent's next `assistant_message` replaces its text and thinking, and a `tool_result` replaces that
    call's output. A `status` (retrying, loading a model) is shown in place of the text and thinking so far,
    which are void. A new connection is sent every draft from its start. `changed` has no text: it says that
    the session's own record (its status, queue or sandbox) is worth fetching again.
    """

    type: DeltaType
    session_id: str
    agent_id: str | None = None
    call_id: str | None = None
    text: Text
