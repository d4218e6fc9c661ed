"""What a schedule is, and what became of each time that it was due."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Connection

from quor.errors import NotFound
from quor.gateway import NetworkMode
from quor.schedules.tables import schedules

RunStatus = Literal[
    "waiting", "running", "needs_approval", "completed", "failed", "stopped", "unanswered", "skipped"
]
Cause = Literal["time", "catch_up", "user"]
MOST_GRANTS = 100
_Name = Annotated[str, StringConstraints(max_length=300, pattern=r"^[^\x00-\x1f]+$")]


class Plan(BaseModel):
    """All that the user chooses."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    name: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]*$"),
    ]
    prompt: str = Field(max_length=100_000, pattern=r"\S")
    cron: _Name
    """Five fields, or a name such as `@daily`."""
    timezone: _Name = "UTC"
    model: _Name | None = None
    """Null is the working directory's, or the default."""
    skills: list[_Name] = Field(default=[], max_length=10)
    apps: list[_Name] = Field(default=[], max_length=10)
    grants: list[_Name] = Field(default=[], max_length=MOST_GRANTS)
    """What a run may do without asking: `host NAME[:PORT]`, `action APP: NAME`, or `web`."""
    network_mode: NetworkMode | None = None
    directory_id: _Name | None = None
    """A working directory, in which each run finds what the last one left."""
    share_id: _Name | None = None
    """A shared app of the owner's, which each completed run publishes again at the same link."""
    notify: Literal["always", "problems"] = "always"


class Schedule(Plan):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: str
    owner_id: str
    next_run_at: datetime | None
    """Null while it is paused."""
    pause_reason: str
    """Empty unless Quor paused it."""
    problem: str
    """What would stop its next run, such as an App's expired connection."""
    created_at: datetime

    @property
    def link(self) -> str:
        return f"/schedules/{self.id}"


class Run(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    id: str
    schedule_id: str
    session_id: str | None
    """Null if it never started. Deleting the session deletes the run, which quotes it."""
    due_at: datetime
    cause: Cause
    status: RunStatus
    """`needs_approval` goes on once its session's approvals are answered, and becomes `unanswered` if the
    next run comes first."""
    detail: str
    """The start of its reply, or why it did not complete."""
    outputs: list[str]
    started_at: datetime | None
    finished_at: datetime | None


def missing() -> NotFound:
    return NotFound("There is no such schedule. Pick one from the list of schedules.")


def lock(connection: Connection, schedule_id: str) -> Schedule:
    """Whatever opens or closes a run starts with this, so that two servers take turns at a schedule."""
    touch = schedules.update().filter_by(id=schedule_id).values(failures=schedules.c.failures)
    if row := connection.execute(touch.returning(schedules)).mappings().first():
        return Schedule(**row)
    raise missing()
