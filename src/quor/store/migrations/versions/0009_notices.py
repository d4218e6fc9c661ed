"""Notices, their outbox, how each user wants them, and the mail server."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "notices",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("user_id", sa.String, nullable=False),
        sa.Column("key", sa.String, nullable=False),
        sa.Column("title", sa.String, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("link", sa.String, nullable=False),
        sa.Column("read", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_notices"),
        sa.UniqueConstraint("key", "user_id", name="uq_notices_key"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], "fk_notices_user_id", ondelete="CASCADE"),
    )
    op.create_index("ix_notices_newest", "notices", ["user_id", "created_at"])
    op.create_index("ix_notices_unread", "notices", ["read", "user_id"])
    op.create_index("ix_notices_link", "notices", ["link"])
    op.create_table(
        "notice_deliveries",
        sa.Column("notice_id", sa.String, nullable=False),
        sa.Column("channel", sa.String, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", sa.DateTime),
        sa.Column("problem", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("notice_id", "channel", name="pk_notice_deliveries"),
        sa.ForeignKeyConstraint(
            ["notice_id"], ["notices.id"], "fk_notice_deliveries_notice_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_notice_deliveries_due_at", "notice_deliveries", ["due_at"])
    op.create_table(
        "notice_choices",
        sa.Column("user_id", sa.String, nullable=False),
        sa.Column("email", sa.Boolean, nullable=False),
        sa.Column("sealed_key", sa.String),
        sa.PrimaryKeyConstraint("user_id", name="pk_notice_choices"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], "fk_notice_choices_user_id", ondelete="CASCADE"),
    )
    op.create_table(
        "mail_servers",
        sa.Column("host", sa.String, nullable=False),
        sa.Column("port", sa.Integer, nullable=False),
        sa.Column("security", sa.String, nullable=False),
        sa.Column("username", sa.String, nullable=False),
        sa.Column("sender", sa.String, nullable=False),
        sa.Column("sealed_key", sa.String),
        sa.PrimaryKeyConstraint("host", name="pk_mail_servers"),
    )
