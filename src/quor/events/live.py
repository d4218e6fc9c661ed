"""What is happening in a session right now, in this process.

Followers are given no queue. They wake, compare this state with what they have sent, and send the rest,
so a slow one costs no memory and gets fewer, larger deltas.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from quor.events.types import AssistantMessage, Compacted, DeltaType, Event, ToolResult, TurnFinished
from quor.store import new_id

_KEPT_OUTPUT = 16_000  # characters


@dataclass(eq=False)
class Draft:
    type: DeltaType
    agent_id: str | None
    call_id: str | None
    text: str = ""
    length: int = 0
    """Of all that was added; of a command's output, `text` keeps only the end."""
    id: str = field(default_factory=new_id)

    def add(self, text: str) -> None:
        self.length += len(text)
        self.text += text
        if self.type == "output_delta":
            self.text = self.text[-_KEPT_OUTPUT:]

    def since(self, position: int) -> str:
        return self.text[max(0, len(self.text) - (self.length - position)) :]


class Live:
    def __init__(self) -> None:
        self.seq: int | None = None
        """The last event stored, while this process is the one that writes the log."""
        self.heard: int | None = None
        """Otherwise the last that another server told of. The drafts are then copies of its own."""
        self.on_draft: Callable[[], None] = lambda: None
        self.on_stored: Callable[[], None] = lambda: None
        self.drafts: dict[tuple[DeltaType, str | None, str | None], Draft] = {}
        self.version = 0
        """Counts changes to the session that are not in its log."""
        self.changed = asyncio.Event()
        """Set at the next change, and then replaced."""

    @property
    def last(self) -> int | None:
        return self.heard if self.seq is None else self.seq

    def add(self, kind: DeltaType, text: str, agent_id: str | None, call_id: str | None) -> None:
        if kind == "status":
            self._drop_reply(agent_id)
        elif call_id is None:
            self.drafts.pop(("status", agent_id, None), None)
        if (key := (kind, agent_id, call_id)) not in self.drafts:
            self.drafts[key] = Draft(*key)
        self.drafts[key].add(text)
        self.on_draft()
        self.wake()

    def stored(self, event: Event) -> None:
        self.seq = event.seq
        if isinstance(event, AssistantMessage | Compacted):
            self._drop_reply(event.agent_id)
        elif isinstance(event, ToolResult):
            self.drafts.pop(("output_delta", event.agent_id, event.call_id), None)
        elif isinstance(event, TurnFinished):
            self.drafts.clear()
        self.on_stored()
        self.wake()

    def wake(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def _drop_reply(self, agent_id: str | None) -> None:
        for kind in ("text_delta", "thinking_delta", "status"):
            self.drafts.pop((kind, agent_id, None), None)
