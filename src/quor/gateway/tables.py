from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Index, String, Table, Text

from quor.store import Moment, metadata

# One row for each of the gateway's own documents: the policy, and the certificate authority.
documents = Table(
    "gateway_documents",
    metadata,
    Column("name", String, primary_key=True),
    Column("content", Text, nullable=False),
    Column("sealed_key", String),
)

private_workspaces = Table(
    "private_workspaces",
    metadata,
    Column("workspace_id", String, primary_key=True),
    Column("marked_at", Moment, nullable=False),
)

credentials = Table(
    "credentials",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("rule", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("header", String, nullable=False),
    Column("username", String, nullable=False),
    Column("sealed_key", String, nullable=False),
    Column("created_at", Moment, nullable=False),
)

approvals = Table(
    "approvals",
    metadata,
    Column("id", String, primary_key=True),
    Column("session_id", String, ForeignKey("sessions.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("sender_id", String),
    Column("call_id", String),
    Column("title", String, nullable=False),
    Column("why", String, nullable=False),
    Column("detail", Text, nullable=False),
    Column("choices", JSON, nullable=False),
    Column("scope", String, nullable=False),
    Column("fingerprint", String, nullable=False),
    Column("decision", String, index=True),
    Column("reason", String, nullable=False),
    Column("used", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
)

# It has no foreign keys: it outlasts the sessions and users that it speaks of.
audit = Table(
    "audit",
    metadata,
    Column("id", String, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("kind", String, nullable=False),
    Column("outcome", String, nullable=False),
    Column("user_id", String),
    Column("session_id", String),
    Column("method", String, nullable=False),
    Column("destination", String, nullable=False),
    Column("path", String, nullable=False),
    Column("rule", String, nullable=False),
    Column("sent", BigInteger, nullable=False),
    Column("received", BigInteger, nullable=False),
    Column("app_id", String, nullable=False, server_default=""),
    Column("action", String, nullable=False, server_default=""),
    Index(None, "session_id", "at"),
    # These hold every column that is filtered on, so a search reads no row that it does not return.
    Index("ix_audit_by_time", "at", "kind", "outcome", "destination"),
    Index("ix_audit_by_user", "user_id", "at", "kind", "outcome", "destination"),
)
