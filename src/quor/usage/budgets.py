"""Monthly budgets: the organization's, a default for each user, and users' own."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, bindparam, func, or_, select

from quor.accounts.tables import users
from quor.errors import NotFound
from quor.store import Database
from quor.usage.figures import Figures, month_after, sums, this_month
from quor.usage.tables import EACH_USER, EVERYONE, FIGURES, budgets, days, months

Unit = Literal["dollars", "tokens"]

# Every step of every turn runs these, and building a statement takes longer than running it.
_BUDGETS = budgets.select().where(
    or_(budgets.c.subject == bindparam("subject"), budgets.c.subject == EACH_USER)
)
_USED = select(*sums(days)).where(days.c.user_id == bindparam("subject"), days.c.day >= bindparam("month"))


class MonthlyBudget(BaseModel):
    """Whichever is reached first ends it. With neither, there is no limit."""

    model_config = ConfigDict(extra="forbid", json_schema_serialization_defaults_required=True)

    dollars: float | None = Field(default=None, ge=0.01, le=1e9)
    tokens: int | None = Field(default=None, ge=1, le=10**15, description="Read and written, cached or not.")


class BudgetUse(BaseModel):
    budget: MonthlyBudget
    used: Figures
    resets_on: date

    def shares(self) -> dict[Unit, float]:
        """How much of each limit that is set has been used, 1 being all."""
        shares: dict[Unit, float] = {}
        if self.budget.dollars:
            shares["dollars"] = (self.used.cost or 0) / self.budget.dollars
        if self.budget.tokens:
            shares["tokens"] = self.used.tokens / self.budget.tokens
        return shares


class UserBudget(BudgetUse):
    user_id: str
    email: str
    name: str
    own: bool = Field(description="False if it is the default.")


class SharedBudgets(BaseModel):
    organization: BudgetUse
    default: MonthlyBudget


def budget_of(connection: Connection, subject: str) -> MonthlyBudget:
    """For a user, their own takes the default's place whole."""
    found = {row.subject: row for row in connection.execute(_BUDGETS, {"subject": subject})}
    row = found.get(subject) or (None if subject == EVERYONE else found.get(EACH_USER))
    return MonthlyBudget(dollars=row.dollars, tokens=row.tokens) if row else MonthlyBudget()


def use_of(connection: Connection, subject: str, budget: MonthlyBudget) -> BudgetUse:
    month = this_month()
    used = Figures.of(connection.execute(_USED, {"subject": subject, "month": month}).mappings().one())
    return BudgetUse(budget=budget, used=used, resets_on=month_after(month))


class MonthlyBudgets:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, user_id: str) -> BudgetUse:
        return await self._database.read(lambda c: use_of(c, user_id, budget_of(c, user_id)))

    async def shared(self) -> SharedBudgets:
        default = await self._database.read(lambda connection: budget_of(connection, EACH_USER))
        return SharedBudgets(organization=await self.of(EVERYONE), default=default)

    async def of_users(self, search: str, limit: int, offset: int) -> list[UserBudget]:
        """Those who have spent most this month come first."""
        month = this_month()
        used = select(months.c.user_id, *sums(months)).filter_by(month=month).group_by(months.c.user_id).cte()
        figures = {name: func.coalesce(used.c[name], 0).label(name) for name in FIGURES}
        query = (
            select(users.c.id.label("user_id"), users.c.email, users.c.name, budgets, *figures.values())
            .outerjoin_from(users, used, used.c.user_id == users.c.id)
            .outerjoin(budgets, budgets.c.subject == users.c.id)
            .where(or_(*(each.icontains(search, autoescape=True) for each in (users.c.email, users.c.name))))
            .order_by(figures["cost"].desc(), figures["input_tokens"].desc(), users.c.email)
        )

        def read(connection: Connection) -> list[UserBudget]:
            default = budget_of(connection, EACH_USER)
            return [
                UserBudget(
                    **row,
                    own=(own := row["subject"] is not None),
                    budget=MonthlyBudget(dollars=row["dollars"], tokens=row["tokens"]) if own else default,
                    used=Figures.of(row),
                    resets_on=month_after(month),
                )
                for row in connection.execute(query.limit(limit).offset(offset)).mappings()
            ]

        return await self._database.read(read)

    async def set_organization(self, budget: MonthlyBudget) -> None:
        await self._database.write(lambda connection: _store(connection, EVERYONE, budget))

    async def set_default(self, budget: MonthlyBudget) -> None:
        await self._database.write(lambda connection: _store(connection, EACH_USER, budget))

    async def set_own(self, user_id: str, budget: MonthlyBudget | None) -> None:
        """None puts them back on the default."""

        def store(connection: Connection) -> None:
            if not connection.scalar(select(users.c.id).filter_by(id=user_id)):
                raise NotFound("There is no such user.")
            _store(connection, user_id, budget)

        await self._database.write(store)


def _store(connection: Connection, subject: str, budget: MonthlyBudget | None) -> None:
    connection.execute(budgets.delete().filter_by(subject=subject))
    if budget:
        connection.execute(budgets.insert().values(subject=subject, **budget.model_dump()))
