"""Schedules, with their runs and files."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _of_a_schedule(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["schedule_id"], ["schedules.id"], f"fk_{table}_schedule_id", ondelete="CASCADE"
    )


def upgrade() -> None:
    op.create_table(
        "schedules",
        *_required(
            sa.String, "id", "owner_id", "name", "cron", "timezone", "notify", "pause_reason", "problem"
        ),
        *_required(sa.Text, "prompt"),
        *_required(sa.JSON, "skills", "apps", "grants"),
        *_required(sa.Integer, "failures"),
        *_required(sa.DateTime, "check_at", "created_at"),
        *(sa.Column(name, sa.String) for name in ("model", "network_mode", "directory_id", "share_id")),
        sa.Column("next_run_at", sa.DateTime),
        sa.PrimaryKeyConstraint("id", name="pk_schedules"),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], "fk_schedules_owner_id"),
        sa.ForeignKeyConstraint(["share_id"], ["shares.id"], "fk_schedules_share_id", ondelete="SET NULL"),
    )
    op.create_index("ix_schedules_owner_id", "schedules", ["owner_id"])
    op.create_index("ix_schedules_next_run_at", "schedules", ["next_run_at"])
    op.create_table(
        "schedule_runs",
        *_required(sa.String, "id", "schedule_id", "cause", "status"),
        *_required(sa.DateTime, "due_at"),
        *_required(sa.Text, "detail"),
        *_required(sa.JSON, "outputs"),
        sa.Column("session_id", sa.String),
        *(sa.Column(name, sa.DateTime) for name in ("started_at", "finished_at")),
        sa.PrimaryKeyConstraint("id", name="pk_schedule_runs"),
        _of_a_schedule("schedule_runs"),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], "fk_schedule_runs_session_id", ondelete="CASCADE"
        ),
        sa.UniqueConstraint("schedule_id", "due_at", name="uq_schedule_runs_schedule_id_due_at"),
    )
    op.create_index("ix_schedule_runs_session_id", "schedule_runs", ["session_id"])
    op.create_index("ix_schedule_runs_status_schedule_id", "schedule_runs", ["status", "schedule_id"])
    op.create_table(
        "schedule_files",
        *_required(sa.String, "id", "schedule_id", "name", "digest"),
        *_required(sa.BigInteger, "size"),
        sa.PrimaryKeyConstraint("id", name="pk_schedule_files"),
        _of_a_schedule("schedule_files"),
        sa.UniqueConstraint("schedule_id", "name", name="uq_schedule_files_schedule_id_name"),
    )
    op.add_column("sessions", sa.Column("schedule_id", sa.String))
    op.create_index("ix_sessions_schedule_id", "sessions", ["schedule_id"])
