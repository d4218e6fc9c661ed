from sqlalchemy import Column, String, Table

from quor.store import Moment, metadata

sessions = Table(
    "sessions",
    metadata,
    Column("id", String, primary_key=True),
    Column("workspace_id", String, nullable=False),
    Column("title", String, nullable=False),
    Column("model", String),
    Column("status", String, nullable=False, index=True),
    Column("holder", String),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
)
