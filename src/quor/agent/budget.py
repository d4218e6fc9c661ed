"""What one turn may spend. It is checked before each request, so the last one can overshoot."""

from dataclasses import dataclass
from typing import Literal

from quor.errors import QuorError
from quor.events import Spend
from quor.models import Reply


class BudgetExceeded(QuorError):
    def __init__(self, limit: Literal["steps", "tokens", "cost"], amount: str) -> None:
        super().__init__(
            f"The turn reached its limit of {amount} (QUOR_MAX_{limit.upper()}). Its work is kept."
        )
        self.limit = limit


@dataclass(frozen=True)
class Budget:
    steps: int
    tokens: int
    cost: float

    def check(self, spend: Spend) -> None:
        if spend.steps >= self.steps:
            raise BudgetExceeded("steps", f"{self.steps:,} steps")
        if spend.input_tokens + spend.output_tokens >= self.tokens:
            raise BudgetExceeded("tokens", f"{self.tokens:,} tokens")
        if (spend.cost or 0) >= self.cost:
            raise BudgetExceeded("cost", f"${self.cost:g} in cost")


def spend_of(reply: Reply, *, steps: int) -> Spend:
    return Spend(
        steps=steps,
        input_tokens=reply.input_tokens,
        cached_tokens=reply.cached_tokens,
        output_tokens=reply.output_tokens,
        cost=reply.cost,
    )
