"""Tokens, cost and monthly budgets: the caller's own, and everyone's for admins."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from quor.server.downloads import Download, download
from quor.server.routing import Routes
from quor.server.spreadsheets import as_csv
from quor.server.state import Caller, Quor
from quor.usage import BudgetUse, MonthlyBudget, Period, SharedBudgets, UsageReport, UserBudget, UserUsage

router = Routes(prefix="/usage", tags=["usage"])
admin_router = Routes(prefix="/admin", tags=["admin"])


class Whose(Period):
    user_id: str | None = Field(default=None, max_length=100, description="Everyone, unless given.")


class SomeUsers(BaseModel):
    search: str = Field(default="", max_length=200, description="Any part of a name or an address.")
    limit: int = Field(default=50, ge=1, le=200)
    offset: int = Field(default=0, ge=0, le=1_000_000)


class Spenders(Period, SomeUsers):
    pass


@router.get("")
async def my_usage(period: Annotated[Period, Query()], caller: Caller, quor: Quor) -> UsageReport:
    return await quor.usage.of(caller.id, period)


@router.get("/export", response_class=Download, status_code=200)
async def export_my_usage(period: Annotated[Period, Query()], caller: Caller, quor: Quor) -> Download:
    """As CSV, with a row for each day and model."""
    return _export(quor, caller.id, period)


@router.get("/budget")
async def my_budget(caller: Caller, quor: Quor) -> BudgetUse:
    return await quor.monthly_budgets.of(caller.id)


@admin_router.get("/usage")
async def all_usage(wanted: Annotated[Whose, Query()], quor: Quor) -> UsageReport:
    return await quor.usage.of(wanted.user_id, wanted)


@admin_router.get("/usage/users")
async def usage_by_user(wanted: Annotated[Spenders, Query()], quor: Quor) -> list[UserUsage]:
    """Those with any use, the dearest first."""
    return await quor.usage.by_user(wanted, wanted.search, wanted.limit, wanted.offset)


@admin_router.get("/usage/export", response_class=Download, status_code=200)
async def export_usage(wanted: Annotated[Whose, Query()], quor: Quor) -> Download:
    """As CSV, with a row for each user, day and model."""
    return _export(quor, wanted.user_id, wanted)


@admin_router.get("/budgets")
async def shared_budgets(quor: Quor) -> SharedBudgets:
    return await quor.monthly_budgets.shared()


@admin_router.put("/budgets/organization", status_code=204)
async def set_organization_budget(budget: MonthlyBudget, quor: Quor) -> None:
    """For all users together."""
    await quor.monthly_budgets.set_organization(budget)


@admin_router.put("/budgets/default", status_code=204)
async def set_default_budget(budget: MonthlyBudget, quor: Quor) -> None:
    """For each user who has none of their own."""
    await quor.monthly_budgets.set_default(budget)


@admin_router.get("/budgets/users")
async def user_budgets(wanted: Annotated[SomeUsers, Query()], quor: Quor) -> list[UserBudget]:
    """Those who have spent most this month come first."""
    return await quor.monthly_budgets.of_users(wanted.search, wanted.limit, wanted.offset)


@admin_router.put("/budgets/users/{user_id}", status_code=204)
async def set_user_budget(user_id: str, budget: MonthlyBudget, quor: Quor) -> None:
    """It takes the default's place whole, so `{}` exempts them from it."""
    await quor.monthly_budgets.set_own(user_id, budget)


@admin_router.delete("/budgets/users/{user_id}", status_code=204)
async def remove_user_budget(user_id: str, quor: Quor) -> None:
    """Puts them back on the default."""
    await quor.monthly_budgets.set_own(user_id, None)


def _export(quor: Quor, user_id: str | None, period: Period) -> Download:
    first, last = period.bounds
    return download(as_csv(quor.usage.table(user_id, period)), f"usage-{first}-to-{last}.csv")
