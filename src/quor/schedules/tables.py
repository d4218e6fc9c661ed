from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    UniqueConstraint,
)

from quor.store import Moment, metadata

schedules = Table(
    "schedules",
    metadata,
    Column("id", String, primary_key=True),
    Column("owner_id", String, ForeignKey("users.id"), nullable=False, index=True),
    Column("name", String, nullable=False),
    Column("prompt", Text, nullable=False),
    Column("cron", String, nullable=False),
    Column("timezone", String, nullable=False),
    Column("model", String),
    Column("skills", JSON, nullable=False),
    Column("apps", JSON, nullable=False),
    Column("grants", JSON, nullable=False),
    Column("network_mode", String),
    Column("directory_id", String),  # no foreign key: its loss is flagged, not passed over
    Column("share_id", String, ForeignKey("shares.id", ondelete="SET NULL")),
    Column("notify", String, nullable=False),
    Column("next_run_at", Moment, index=True),  # null while it is paused
    Column("pause_reason", String, nullable=False),
    Column("failures", Integer, nullable=False),  # in a row
    Column("problem", String, nullable=False),
    Column("check_at", Moment, nullable=False),  # when to look for problems again
    Column("created_at", Moment, nullable=False),
)

runs = Table(
    "schedule_runs",
    metadata,
    Column("id", String, primary_key=True),
    Column("schedule_id", String, ForeignKey("schedules.id", ondelete="CASCADE"), nullable=False),
    Column("session_id", String, ForeignKey("sessions.id", ondelete="CASCADE"), index=True),
    Column("due_at", Moment, nullable=False),
    Column("cause", String, nullable=False),
    Column("status", String, nullable=False),
    Column("detail", Text, nullable=False),
    Column("outputs", JSON, nullable=False),
    Column("started_at", Moment),  # anew each time that it is continued
    Column("finished_at", Moment),
    UniqueConstraint("schedule_id", "due_at"),
    Index(None, "status", "schedule_id"),
)

files = Table(
    "schedule_files",
    metadata,
    Column("id", String, primary_key=True),  # also names its set of blobs
    Column("schedule_id", String, ForeignKey("schedules.id", ondelete="CASCADE"), nullable=False),
    Column("name", String, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("digest", String, nullable=False),
    UniqueConstraint("schedule_id", "name"),
)
