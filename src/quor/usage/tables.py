"""The rollup. It has no foreign keys: what was spent outlasts the sessions and users that spent it."""

from sqlalchemy import BigInteger, Column, Date, Float, String, Table

from quor.store import metadata

EVERYONE = "*"  # in place of a user's id: the organization's totals, and its budget
EACH_USER = "default"
NOBODY = ""  # the server's terminal, before there is an admin
NANO = 10**9  # cost is kept in billionths of a dollar, so that sums are exact
FIGURES = ("requests", "input_tokens", "cached_tokens", "output_tokens", "cost", "unpriced_requests")

days = Table(
    "usage_days",
    metadata,
    Column("user_id", String, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("model", String, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in FIGURES),
    sqlite_with_rowid=False,
)

# The same again by month, which is what ranks a thousand users over a year quickly.
months = Table(
    "usage_months",
    metadata,
    Column("month", Date, primary_key=True),
    Column("user_id", String, primary_key=True),
    Column("model", String, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in FIGURES),
    sqlite_with_rowid=False,
)

budgets = Table(
    "usage_budgets",
    metadata,
    Column("subject", String, primary_key=True),  # a user's id, EVERYONE or EACH_USER
    Column("dollars", Float),
    Column("tokens", BigInteger),
)
