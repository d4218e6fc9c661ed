from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Index, String, Table, Text, false

from quor.store import Moment, metadata

sessions = Table(
    "sessions",
    metadata,
    Column("id", String, primary_key=True),
    Column("owner_id", String, ForeignKey("users.id")),
    Column("sender_id", String, index=True),
    Column("space_id", String),
    Column("workspace_id", String, nullable=False, index=True),
    Column("directory_id", String),
    Column("forked_from", String),
    Column("schedule_id", String, index=True),
    Column("repository", String),
    Column("branch", String),
    Column("turn_open", Boolean, nullable=False, server_default=false()),  # it has the workspace to itself
    Column("title", String, nullable=False),
    Column("model", String),
    Column("permission_mode", String, nullable=False, server_default="auto"),
    Column("network_mode", String),
    Column("status", String, nullable=False, index=True),
    Column("attention", String),
    Column("stopping", Boolean, nullable=False, server_default=false()),
    Column("holder", String),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Index(None, "owner_id", "updated_at"),
    Index(None, "space_id", "updated_at"),
)

queued_messages = Table(
    "queued_messages",
    metadata,
    Column("id", String, primary_key=True),
    Column("session_id", String, ForeignKey("sessions.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("sender_id", String),
    Column("text", Text, nullable=False),
    Column("skills", JSON, nullable=False, server_default="[]"),
    Column("apps", JSON, nullable=False, server_default="[]"),
    Column("answer", Boolean, nullable=False),  # to the question that the turn waits on
    Column("created_at", Moment, nullable=False),
)

attachments = Table(
    "attachments",
    metadata,
    Column("id", String, primary_key=True),
    Column("session_id", String, ForeignKey("sessions.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("sender_id", String),
    Column("path", String, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("message_id", String),  # null until it is sent with a message
    Column("created_at", Moment, nullable=False),
)
