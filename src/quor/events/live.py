"""What is happening in a session right now, in this process.

Followers are given no queue. They wake, compare this state with what they have sent, and send the rest,
so a slow one costs no memory and gets fewer, larger deltas.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from quor.events.types import AssistantMessage, Compacted, DeltaType, Event, ToolResult, TurnFinished

_KEPT_OUTPUT = 16_000  # characters


@dataclass(eq=False)
class Draft:
    type: DeltaType
    agent_id: str | None
    call_id: str | None
    text: str = ""
    length: int = 0
    """Of all that was added; of a command's output, `text` keeps only the end."""

    def since(self, position: int) -> str:
        return self.text[max(0, len(self.text) - (self.length - position)) :]


class Live:
    def __init__(self) -> None:
        self.seq: int | None = None
        """The last event stored, while this process is the one that writes the log."""
        self.drafts: dict[tuple[DeltaType, str | None, str | None], Draft] = {}
        self.version = 0
        """Counts changes to the session that are not in its log."""
        self.changed = asyncio.Event()
        """Set at the next change, and then replaced."""

    def add(self, kind: DeltaType, text: str, agent_id: str | None, call_id: str | None) -> None:
        if kind == "status":
            self._drop_reply(agent_id)
        elif call_id is None:
            self.drafts.pop(("status", agent_id, None), None)
        draft = self.drafts.setdefault((kind, agent_id, call_id), Draft(kind, agent_id, call_id))
        draft.length += len(text)
        draft.text += text
        if kind == "output_delta":
            draft.text = draft.text[-_KEPT_OUTPUT:]
        self.wake()

    def stored(self, event: Event) -> None:
        self.seq = event.seq
        if isinstance(event, AssistantMessage | Compacted):
            self._drop_reply(event.agent_id)
        elif isinstance(event, ToolResult):
            self.drafts.pop(("output_delta", event.agent_id, event.call_id), None)
        elif isinstance(event, TurnFinished):
            self.drafts.clear()
        self.wake()

    def wake(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def _drop_reply(self, agent_id: str | None) -> None:
        for kind in ("text_delta", "thinking_delta", "status"):
            self.drafts.pop((kind, agent_id, None), None)


async def wait(change: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await change.wait()
