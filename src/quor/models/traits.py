"""What is learnt about a model while opening it."""

from dataclasses import dataclass

# Below either of these, the long prompt costs a model more than it gives.
SMALL_PARAMETERS = 7_000_000_000
SMALL_WINDOW = 8192


@dataclass(frozen=True)
class Traits:
    context_window: int | None = None
    small: bool = False
    sees_images: bool = True
    calls_tools: bool = True
