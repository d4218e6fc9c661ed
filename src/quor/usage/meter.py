"""Counts what one user spends, and holds them to the budgets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Final

from sqlalchemy import Connection, Row, Table, Update, bindparam, select

from quor.accounts.tables import users
from quor.errors import Forbidden
from quor.events import Spend
from quor.notices import notify
from quor.store import Database, now
from quor.usage.budgets import BudgetUse, Unit, budget_of, use_of
from quor.usage.tables import EVERYONE, FIGURES, NANO, NOBODY, days, months

_NEARLY = 0.8
_ADMINS_NAMED = 3
_ADMINS = select(users.c.id, users.c.email).filter_by(role="admin", active=True).order_by(users.c.created_at)


class OverBudget(Forbidden):
    limit: Final = "budget"


@dataclass(frozen=True)
class _Reading:
    """One limit of one budget."""

    subject: str
    use: BudgetUse
    unit: Unit
    share: float

    def describe(self, whose: str) -> str:
        budget = self.use.budget
        amount = f"${budget.dollars:,.2f}" if self.unit == "dollars" else f"{budget.tokens:,} tokens"
        whose = "The organization's" if self.subject == EVERYONE else whose
        return f"{whose} monthly budget of {amount} is {'used up' if self.share >= 1 else '80% used'}"

    @property
    def resets(self) -> str:
        return f"It resets on 1 {self.use.resets_on:%B %Y} at 00:00 UTC."


class Meter:
    def __init__(self, database: Database, user_id: str | None) -> None:
        self._database = database
        self._user_id = user_id or NOBODY

    def charge(self, model: str, spend: Spend, connection: Connection) -> None:
        """For one request, inside the transaction that stores its reply."""
        figures = spend.model_dump(include={"input_tokens", "cached_tokens", "output_tokens"})
        figures.update(
            requests=1, cost=round((spend.cost or 0) * NANO), unpriced_requests=int(spend.cost is None)
        )
        today = now().date()
        _add(connection, days, figures, user_id=EVERYONE, day=today, model=model)
        _add(connection, days, figures, user_id=self._user_id, day=today, model=model)
        _add(connection, months, figures, month=today.replace(day=1), user_id=self._user_id, model=model)
        self._warn(connection)

    async def check(self) -> None:
        """Raises `OverBudget`. It is asked before a request, so the last one can overshoot."""
        if refusal := await self._database.read(self._refusal):
            await self._database.write(self._warn)  # a budget can also be reached by lowering it
            raise OverBudget(refusal)

    def _refusal(self, connection: Connection) -> str | None:
        for reading in self._readings(connection):
            if reading.share >= 1:
                admins = connection.execute(_ADMINS).all()
                return f"{reading.describe('Your')}. {reading.resets} {_who_can_raise(admins)}"
        return None

    def _readings(self, connection: Connection) -> Iterator[_Reading]:
        for subject in (EVERYONE, self._user_id):
            budget = budget_of(connection, subject)
            if budget.dollars or budget.tokens:
                use = use_of(connection, subject, budget)
                yield from (_Reading(subject, use, unit, share) for unit, share in use.shares().items())

    def _warn(self, connection: Connection) -> None:
        """A user hears of their budget. Admins hear of the organization's, and of a user who is stopped."""
        for reading in [each for each in self._readings(connection) if each.share >= _NEARLY]:
            admins, spent = connection.execute(_ADMINS).all(), reading.share >= 1
            limit = getattr(reading.use.budget, reading.unit)
            key = f"budget {reading.subject} {reading.use.resets_on} {limit} {reading.unit} {spent}"
            effect = "The turns that it covers are stopped." if spent else "Turns stop when it is used up."
            text = f"{effect} {reading.resets}"
            email = connection.scalar(select(users.c.email).filter_by(id=reading.subject))
            if email:
                title, said = reading.describe("Your"), f"{text} {_who_can_raise(admins)}"
                notify(connection, reading.subject, key=key, title=title, text=said, link="/settings/usage")
            for admin in admins if spent or reading.subject == EVERYONE else ():
                title, said = reading.describe(f"{email}'s"), f"{text} You can raise it."
                notify(connection, admin.id, key=key, title=title, text=said, link="/settings/budgets")


def _who_can_raise(admins: Sequence[Row[str, str]]) -> str:
    named = ", ".join(admin.email for admin in admins[:_ADMINS_NAMED])
    return f"An admin ({named}) can raise it under Settings, Budgets."


def _add(connection: Connection, table: Table, figures: dict[str, int], **key: str | date) -> None:
    row = key | figures
    if not connection.execute(_adding(table), {f"_{name}": value for name, value in row.items()}).rowcount:
        connection.execute(table.insert(), row)


@cache
def _adding(table: Table) -> Update:
    same = (column == bindparam(f"_{column.name}") for column in table.primary_key)
    return (
        table.update().where(*same).values({name: table.c[name] + bindparam(f"_{name}") for name in FIGURES})
    )
