"""What is counted, and over which months. Days and months are UTC's."""

from datetime import date, timedelta
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import Label, RowMapping, Table, func

from quor.store import now
from quor.usage.tables import FIGURES, NANO

_MOST_MONTHS = 24
Month = Annotated[str, Field(pattern=r"^2[0-9]{3}-(0[1-9]|1[0-2])$", examples=["2026-09"])]


class Figures(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    requests: int
    input_tokens: int
    """Cached ones included."""
    cached_tokens: int
    output_tokens: int
    cost: float | None
    """US dollars, without the unpriced requests; null if there are no others."""
    unpriced_requests: int
    """Those to a model whose price was not known."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @classmethod
    def of(cls, row: RowMapping, **more: Any) -> Self:
        """From a row of the rollup, or of its `sums`."""
        unknown = row["requests"] and row["requests"] == row["unpriced_requests"]
        return cls(**{**row, "cost": None if unknown else int(row["cost"] or 0) / NANO, **more})


def sums(table: Table) -> list[Label[int]]:
    return [func.coalesce(func.sum(table.c[name]), 0).label(name) for name in FIGURES]


def this_month() -> date:
    return now().date().replace(day=1)


def month_after(month: date) -> date:
    return (month + timedelta(days=31)).replace(day=1)


class Period(BaseModel):
    """Whole months."""

    first: Month | None = Field(default=None, description="The same as `last`, unless given.")
    last: Month | None = Field(default=None, description="This month, unless given.")

    @property
    def bounds(self) -> tuple[date, date]:
        """Its first and last days."""
        last = date.fromisoformat(f"{self.last}-01") if self.last else this_month()
        first = date.fromisoformat(f"{self.first}-01") if self.first else last
        return first, month_after(last) - timedelta(days=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        first, last = self.bounds
        if not 0 <= (last.year - first.year) * 12 + last.month - first.month < _MOST_MONTHS:
            raise ValueError(f"`first` must not be after `last`, and they can span {_MOST_MONTHS} months")
        return self
