from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, String, Table, false, true

from quor.store import Moment, metadata

users = Table(
    "users",
    metadata,
    Column("id", String, primary_key=True),
    Column("email", String, nullable=False, unique=True),
    Column("name", String, nullable=False),
    Column("password_hash", String),
    Column("role", String, nullable=False),
    Column("operator", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("active", Boolean, nullable=False, server_default=true()),
    Column("sandbox", Boolean),  # null leaves it to their groups and the organization
    Column("last_login_at", Moment),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", String, primary_key=True),
    Column("user_id", String, ForeignKey("users.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("kind", String, nullable=False),
    Column("name", String, nullable=False),
    Column("digest", String, nullable=False, unique=True),
    Column("expires_at", Moment),
    Column("created_at", Moment, nullable=False),
)

groups = Table(
    "groups",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("sandbox", Boolean),
)

group_members = Table(
    "group_members",
    metadata,
    Column("group_id", String, ForeignKey("groups.id", ondelete="CASCADE"), primary_key=True),
    Column("user_id", String, ForeignKey("users.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("claimed", Boolean, nullable=False, server_default=false()),  # by single sign-on, not by hand
)

organization = Table(
    "organization",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # it has one row
    Column("sandbox", Boolean, nullable=False),
)

invitations = Table(
    "invitations",
    metadata,
    Column("id", String, primary_key=True),
    Column("email", String, nullable=False, unique=True),
    Column("role", String, nullable=False),
    Column("groups", JSON, nullable=False),
    Column("digest", String, nullable=False, unique=True),
    Column("invited_by", String, ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
    Column("expires_at", Moment, nullable=False),
)

password_resets = Table(
    "password_resets",
    metadata,
    Column("digest", String, primary_key=True),
    Column("user_id", String, ForeignKey("users.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("made_by", String),  # null when the user asked for it
    Column("expires_at", Moment, nullable=False),
)

sso_provider = Table(
    "sso_provider",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # it has one row, or none
    Column("settings", JSON, nullable=False),
    Column("sealed_key", String),
)

sso_identities = Table(
    "sso_identities",
    metadata,
    Column("issuer", String, primary_key=True),
    Column("subject", String, primary_key=True),
    Column("user_id", String, ForeignKey("users.id", ondelete="CASCADE"), nullable=False, index=True),
)

sso_attempts = Table(
    "sso_attempts",
    metadata,
    Column("digest", String, primary_key=True),
    Column("details", JSON, nullable=False),
    Column("expires_at", Moment, nullable=False, index=True),
)
