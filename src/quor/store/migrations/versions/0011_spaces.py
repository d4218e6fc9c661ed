"""Spaces, and who sent each message. What was there before is its owner's, in their personal space."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "spaces",
        *(sa.Column(name, sa.String, nullable=False) for name in ("id", "name")),
        sa.Column("instructions", sa.Text, nullable=False),
        sa.Column("model", sa.String),
        *(sa.Column(name, sa.JSON) for name in ("skills", "apps", "sources")),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_spaces"),
    )
    op.create_table(
        "space_members",
        *(sa.Column(name, sa.String, nullable=False) for name in ("space_id", "user_id", "role")),
        sa.PrimaryKeyConstraint("space_id", "user_id", name="pk_space_members"),
        sa.ForeignKeyConstraint(["space_id"], ["spaces.id"], "fk_space_members_space_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], "fk_space_members_user_id", ondelete="CASCADE"),
    )
    op.create_index("ix_space_members_user_id", "space_members", ["user_id"])
    op.add_column("sessions", sa.Column("space_id", sa.String))
    op.create_index("ix_sessions_space_id_updated_at", "sessions", ["space_id", "updated_at"])
    for table in ("sessions", "queued_messages", "attachments", "approvals"):
        op.add_column(table, sa.Column("sender_id", sa.String))
    op.create_index("ix_sessions_sender_id", "sessions", ["sender_id"])
    op.execute("UPDATE sessions SET sender_id = owner_id")
    for table in ("queued_messages", "attachments", "approvals"):
        op.execute(f"UPDATE {table} SET sender_id = (SELECT owner_id FROM sessions WHERE id = session_id)")
