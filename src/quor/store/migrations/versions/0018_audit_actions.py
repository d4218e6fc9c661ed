"""Which App and action an audit entry is about. Until now only its rule's wording said so."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    for name in ("app_id", "action"):
        op.add_column("audit", sa.Column(name, sa.String, nullable=False, server_default=""))
    colon = f"{'instr' if op.get_bind().dialect.name == 'sqlite' else 'strpos'}(rule, ': ')"
    action = f"replace(replace(substr(rule, {colon} + 2), ', approved once', ''), ', granted beforehand', '')"
    op.execute(
        f"UPDATE audit SET app_id = substr(rule, 5, {colon} - 5), "
        f"action = coalesce(nullif({action}, 'MCP'), '') "
        "WHERE kind = 'network' AND rule LIKE 'app %: %' AND outcome != 'blocked'"
    )
    op.execute("UPDATE audit SET action = 'share' WHERE kind = 'privacy' AND rule LIKE 'shared %'")
