"""The rollup of usage, filled from the logs that there are, and monthly budgets."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_TOKENS = ("input_tokens", "cached_tokens", "output_tokens")
_FIGURES = ("requests", *_TOKENS, "cost", "unpriced_requests")
_SPENDING = sa.text(
    "SELECT COALESCE(s.owner_id, (SELECT id FROM users WHERE operator), ''), s.id, s.model, e.data "
    "FROM sessions s JOIN events e ON e.session_id = s.id "
    "WHERE e.type IN ('assistant_message', 'compacted') ORDER BY s.created_at, s.id, e.seq"
).execution_options(yield_per=1000)


def upgrade() -> None:
    days = _rollup("usage_days", sa.Column("user_id", sa.String), sa.Column("day", sa.Date))
    months = _rollup("usage_months", sa.Column("month", sa.Date), sa.Column("user_id", sa.String))
    op.create_table(
        "usage_budgets",
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("dollars", sa.Float),
        sa.Column("tokens", sa.BigInteger),
        sa.PrimaryKeyConstraint("subject", name="pk_usage_budgets"),
    )
    op.create_index("ix_approvals_decision", "approvals", ["decision"])
    by_day: defaultdict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
    by_month: defaultdict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
    for user_id, day, model, spend in _requests():
        figures = {name: spend.get(name, 0) for name in _TOKENS}
        cost = spend.get("cost")
        figures.update(requests=1, cost=round((cost or 0) * 10**9), unpriced_requests=int(cost is None))
        by_day["*", day, model].update(figures)
        by_day[user_id, day, model].update(figures)
        by_month[day.replace(day=1), user_id, model].update(figures)
    for table, sums in ((days, by_day), (months, by_month)):
        names = table.primary_key.columns.keys()
        op.bulk_insert(table, [dict(zip(names, key, strict=True), **sums[key]) for key in sums])


def _rollup(name: str, *key: sa.Column[Any]) -> sa.Table:
    return op.create_table(
        name,
        *key,
        sa.Column("model", sa.String),
        *(sa.Column(figure, sa.BigInteger, nullable=False) for figure in _FIGURES),
        sa.PrimaryKeyConstraint(*(column.name for column in key), "model", name=f"pk_{name}"),
        sqlite_with_rowid=False,
    )


def _requests() -> Iterator[tuple[str, date, str, dict[str, Any]]]:
    """A fork holds copies of events, with their numbers and times, and may outlive the original."""
    counted = set()
    latest_model: dict[str, str] = {}
    for user_id, session_id, session_model, data in op.get_bind().execute(_SPENDING):
        event = json.loads(data)
        model = event.get("model") or latest_model.get(session_id) or session_model or "unknown"
        latest_model[session_id] = model
        if (identity := (event["seq"], event["at"])) not in counted:
            counted.add(identity)
            yield user_id, date.fromisoformat(event["at"][:10]), model, event["spend"]
