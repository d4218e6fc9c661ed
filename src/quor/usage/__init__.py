"""Tokens and cost by user, model and day, and the monthly budgets on them."""

from quor.usage.budgets import BudgetUse, MonthlyBudget, MonthlyBudgets, SharedBudgets, UserBudget
from quor.usage.figures import Period
from quor.usage.meter import Meter, OverBudget
from quor.usage.reports import Reports, UsageReport, UserUsage

__all__ = [
    "BudgetUse",
    "Meter",
    "MonthlyBudget",
    "MonthlyBudgets",
    "OverBudget",
    "Period",
    "Reports",
    "SharedBudgets",
    "UsageReport",
    "UserBudget",
    "UserUsage",
]
