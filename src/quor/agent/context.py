"""What an agent works with."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from quor.accounts import User
from quor.agent.budget import Budget
from quor.agent.conversation import Conversation
from quor.agent.history import History
from quor.apps import Apps
from quor.events import AssistantMessage, Compacted, Event, Journal
from quor.gateway import Access
from quor.knowledge import Knowledge
from quor.models import Model, Progress, Retry, TextDelta
from quor.usage import Meter
from quor.workspaces import Workspace

if TYPE_CHECKING:
    from quor.agent.tool import Tool

_PARALLEL_SUBAGENTS = 8


@dataclass(frozen=True)
class Agent:
    model: Model
    workspace: Workspace
    access: Access
    apps: Apps
    journal: Journal
    history: History
    budget: Budget
    meter: Meter
    tools: Sequence[type[Tool]]
    knowledge: Knowledge
    user: User | None
    """Whose knowledge it may read."""
    standing_instructions: str = ""
    """The organization's, as they were when the turn was taken up."""
    surroundings: str = ""
    """What the model is told about the network and the shared folders."""
    resources: str = ""
    """And about its Skills, the user's Library, Apps and knowledge."""
    id: str | None = None
    """None for the main agent."""
    subagent_slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_PARALLEL_SUBAGENTS))

    @property
    def conversation(self) -> Conversation:
        return self.history.of(self.id)

    @property
    def cache_key(self) -> str:
        return self.id or self.journal.session_id

    @property
    def result_size(self) -> int:
        """How many characters a tool may hand the model: about a tenth of a small context window."""
        return min(24_000, self.model.context_window * 3 // 10)

    async def record(self, event: Event) -> None:
        spend = event.spend if isinstance(event, AssistantMessage | Compacted) else None
        charge = partial(self.meter.charge, self.model.spec.id, spend) if spend else None
        await self.journal.append(event.model_copy(update={"agent_id": self.id}), also=charge)

    async def check_budgets(self) -> None:
        """Raises `BudgetExceeded` for the turn's, and `OverBudget` for the month's."""
        self.budget.check(self.history.spend)
        await self.meter.check()

    def show_progress(self, progress: Progress) -> None:
        if isinstance(progress, Retry):
            self.show_status(f"{progress.reason.rstrip('.')}; trying again in {progress.wait:.0f} s")
        elif isinstance(progress, TextDelta):
            self.journal.stream("text_delta", progress.text, self.id)
        else:
            self.journal.stream("thinking_delta", progress.text, self.id)

    def show_status(self, text: str) -> None:
        self.journal.stream("status", text, self.id)
