from sqlalchemy import JSON, Column, ForeignKey, String, Table, Text

from quor.store import Moment, metadata

# A personal space has its user's id and no members, and no row until its settings are first saved.
spaces = Table(
    "spaces",
    metadata,
    Column("id", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("instructions", Text, nullable=False),
    Column("model", String),
    Column("skills", JSON),
    Column("apps", JSON),
    Column("sources", JSON),
    Column("created_at", Moment, nullable=False),
)

space_members = Table(
    "space_members",
    metadata,
    Column("space_id", String, ForeignKey("spaces.id", ondelete="CASCADE"), primary_key=True),
    Column("user_id", String, ForeignKey("users.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("role", String, nullable=False),
)
