"""The servers of a cluster, what each has claimed, and which holds each workspace."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "servers",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("home", sa.String, nullable=False),
        sa.Column("url", sa.String),
        sa.Column("draining", sa.Boolean, nullable=False),
        sa.Column("lease", sa.Float, nullable=False),
        sa.Column("renewed_at", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_servers"),
    )
    op.create_table(
        "claims",
        sa.Column("name", sa.String, nullable=False),
        sa.Column("server_id", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_claims"),
    )
    op.create_table(
        "placements",
        sa.Column("workspace_id", sa.String, nullable=False),
        sa.Column("server_id", sa.String),
        sa.Column("home", sa.String),
        sa.Column("sandbox", sa.String, nullable=False),
        sa.Column("user_id", sa.String),
        sa.Column("stop_wanted", sa.Boolean, nullable=False),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("moved_at", sa.DateTime),
        sa.Column("saved_at", sa.DateTime),
        sa.PrimaryKeyConstraint("workspace_id", name="pk_placements"),
    )
    op.create_index("ix_placements_server_id", "placements", ["server_id"])
    op.create_index("ix_placements_user_id", "placements", ["user_id"])
