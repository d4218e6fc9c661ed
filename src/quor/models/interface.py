"""What goes into a model and what comes out. Cheap to import: pydantic-ai is named only in types."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from quor.models.settings import ModelSpec

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage, ModelResponse
    from pydantic_ai.tools import ToolDefinition


@dataclass(frozen=True)
class Prompt:
    system: str
    messages: Sequence[ModelMessage]
    """Pass the same objects again at each step and never change one: work on them is cached by identity."""
    tools: Sequence[ToolDefinition]
    cache_key: str
    """The same for all prompts that share a prefix, such as a session's id."""


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class ThinkingDelta:
    text: str


@dataclass(frozen=True)
class Retry:
    """The reply starts again in `wait` seconds. The deltas so far are void."""

    reason: str
    wait: float


Progress = TextDelta | ThinkingDelta | Retry


@dataclass(frozen=True)
class Reply:
    message: ModelResponse
    """As the model gave it: it may be empty, cut (`finish_reason == "length"`) or hold a bad call."""
    input_tokens: int
    """Cached ones included. Estimated, like `output_tokens`, when the server reports no usage."""
    cached_tokens: int
    output_tokens: int
    cost: float | None
    """US dollars, or None when the price is unknown."""
    tries: int = 1
    """How many times the prompt was answered. The figures are for all, though only the last is kept."""


class Model(Protocol):
    @property
    def spec(self) -> ModelSpec:
        """The model that was really opened, after any fallback."""

    @property
    def context_window(self) -> int: ...

    @property
    def small(self) -> bool:
        """Whether it does better with the short prompt."""

    @property
    def sees_images(self) -> bool:
        """Turns false once a server has shown that it takes only text."""

    @property
    def stopped(self) -> bool:
        """Its engine has been found dead."""

    async def reply(self, prompt: Prompt, on_progress: Callable[[Progress], None]) -> Reply:
        """One whole reply, retried as needed, or a `ModelError`. Callers may overlap, and may cancel."""

    async def aclose(self) -> None: ...
