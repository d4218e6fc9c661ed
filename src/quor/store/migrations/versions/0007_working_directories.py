"""Working directories, and what a session needs to share one or to be a fork."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "directories",
        *(sa.Column(name, sa.String, nullable=False) for name in ("id", "owner_id", "name", "folder")),
        sa.Column("model", sa.String),
        sa.Column("skills", sa.JSON),
        sa.Column("mcp_servers", sa.JSON),
        sa.Column("setup_script", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_directories"),
        sa.UniqueConstraint("owner_id", "folder", name="uq_directories_owner_id_folder"),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], "fk_directories_owner_id"),
    )
    for name in ("directory_id", "forked_from", "repository", "branch"):
        op.add_column("sessions", sa.Column(name, sa.String))
    op.add_column("sessions", sa.Column("turn_open", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_sessions_workspace_id", "sessions", ["workspace_id"])
