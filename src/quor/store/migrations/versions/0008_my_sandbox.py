"""Whether each user's sandboxes may run, and their budget."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "my_sandboxes",
        sa.Column("user_id", sa.String, nullable=False),
        sa.Column("binding", sa.String, nullable=False),
        sa.Column("stopped", sa.Boolean, nullable=False),
        sa.Column("memory", sa.BigInteger),
        sa.Column("cores", sa.Float),
        sa.Column("last_access", sa.DateTime),
        sa.PrimaryKeyConstraint("user_id", name="pk_my_sandboxes"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], "fk_my_sandboxes_user_id"),
    )
