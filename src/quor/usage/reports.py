"""Usage by day, model and user, read from the rollup alone."""

from collections.abc import AsyncIterator
from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, or_, select, tuple_

from quor.accounts.tables import users
from quor.store import Database
from quor.usage.figures import Figures, Period, sums
from quor.usage.tables import EVERYONE, FIGURES, NANO, NOBODY, days, months

_PAGE = 5000


class ModelUsage(Figures):
    model: str


class DayUsage(ModelUsage):
    day: date


class UserUsage(Figures):
    user_id: str
    email: str = Field(description="Or who it was, for the server's terminal and for a deleted user.")


class UsageReport(BaseModel):
    first_day: date
    last_day: date
    total: Figures
    models: list[ModelUsage] = Field(description="The dearest first.")
    days: list[DayUsage] = Field(description="One for each day and model with any use.")


class Reports:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, user_id: str | None, period: Period) -> UsageReport:
        """With no user, of everyone."""
        first, last = period.bounds
        within = (
            days.c.user_id == (EVERYONE if user_id is None else user_id),
            days.c.day.between(first, last),
        )
        by_model = select(days.c.model, *sums(days)).where(*within).group_by(days.c.model)
        by_day = days.select().where(*within).order_by(days.c.day, days.c.model)

        def read(connection: Connection) -> UsageReport:
            models = map(ModelUsage.of, connection.execute(by_model).mappings())
            return UsageReport(
                first_day=first,
                last_day=last,
                total=Figures.of(connection.execute(select(*sums(days)).where(*within)).mappings().one()),
                models=sorted(models, key=lambda each: (each.cost or 0, each.tokens), reverse=True),
                days=list(map(DayUsage.of, connection.execute(by_day).mappings())),
            )

        return await self._database.read(read)

    async def by_user(self, period: Period, search: str, limit: int, offset: int) -> list[UserUsage]:
        """Those with any use, the dearest first."""
        used = select(months.c.user_id, *sums(months)).where(months.c.month.between(*period.bounds))
        totals = used.group_by(months.c.user_id).subquery()
        query = select(totals, users.c.email).outerjoin_from(totals, users, users.c.id == totals.c.user_id)
        if search:
            query = query.where(
                or_(*(each.icontains(search, autoescape=True) for each in (users.c.email, users.c.name)))
            )
        query = query.order_by(totals.c.cost.desc(), totals.c.input_tokens.desc(), totals.c.user_id)
        rows = await self._database.rows(query.limit(limit).offset(offset))
        return [UserUsage.of(row, email=_who(row["user_id"], row["email"])) for row in rows]

    async def table(self, user_id: str | None, period: Period) -> AsyncIterator[list[list[object]]]:
        """A heading, then a row for each user, day and model, a page at a time."""
        yield [["day", "user", "model", *(f"{name}_usd" if name == "cost" else name for name in FIGURES)]]
        key = (days.c.user_id, days.c.day, days.c.model)
        whose = days.c.user_id != EVERYONE if user_id is None else days.c.user_id == user_id
        query = select(days, users.c.email).outerjoin_from(days, users, users.c.id == days.c.user_id)
        page = query = query.where(whose, days.c.day.between(*period.bounds)).order_by(*key).limit(_PAGE)

        def read(connection: Connection) -> tuple[list[list[object]], tuple[object, ...]]:
            rows = connection.execute(page).all()
            return [_cells(*row) for row in rows], tuple(rows[-1][: len(key)]) if rows else ()

        while True:
            cells, last = await self._database.read(read)
            if not last:
                return
            yield cells
            page = query.where(tuple_(*key) > last)


def _cells(user_id: str, day: date, model: str, *rest: Any) -> list[object]:
    requests, *tokens, cost, unpriced, email = rest
    dollars = "" if unpriced == requests else f"{Decimal(cost) / NANO:f}"
    return [day, _who(user_id, email), model, requests, *tokens, dollars, unpriced]


def _who(user_id: str, email: str | None) -> str:
    return email or ("The server's terminal" if user_id == NOBODY else f"Deleted user {user_id}")
