from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, String, Table, Text, UniqueConstraint

from quor.store import Moment, metadata

notices = Table(
    "notices",
    metadata,
    Column("id", String, primary_key=True),
    Column("user_id", String, ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
    Column("key", String, nullable=False),
    Column("title", String, nullable=False),
    Column("text", Text, nullable=False),
    Column("link", String, nullable=False, index=True),
    Column("read", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("key", "user_id", name="uq_notices_key"),
    Index("ix_notices_newest", "user_id", "created_at"),
    Index("ix_notices_unread", "read", "user_id"),
)

# The outbox. A row with `due_at` has yet to be sent; without it, `problem` says whether it was given up.
deliveries = Table(
    "notice_deliveries",
    metadata,
    Column("notice_id", String, ForeignKey("notices.id", ondelete="CASCADE"), primary_key=True),
    Column("channel", String, primary_key=True),
    Column("attempts", Integer, nullable=False),
    Column("due_at", Moment, index=True),
    Column("problem", String, nullable=False),
)

choices = Table(
    "notice_choices",
    metadata,
    Column("user_id", String, ForeignKey("users.id", ondelete="CASCADE"), primary_key=True),
    Column("email", Boolean, nullable=False),
    Column("sealed_key", String),  # the webhook's address and signing secret
)

# It has one row at most.
mail_servers = Table(
    "mail_servers",
    metadata,
    Column("host", String, primary_key=True),
    Column("port", Integer, nullable=False),
    Column("security", String, nullable=False),
    Column("username", String, nullable=False),
    Column("sender", String, nullable=False),
    Column("sealed_key", String),
)
