"""Prompts that run by themselves, at set times. Each run is a session that nobody has to watch."""

from quor.schedules.drafts import Draft, Drafts
from quor.schedules.files import Files, ScheduleFile
from quor.schedules.readiness import Readiness
from quor.schedules.records import Plan, Run, Schedule
from quor.schedules.scheduler import Scheduler
from quor.schedules.schedules import Schedules
from quor.schedules.stages import Stages

__all__ = [
    "Draft",
    "Drafts",
    "Files",
    "Plan",
    "Readiness",
    "Run",
    "Schedule",
    "ScheduleFile",
    "Scheduler",
    "Schedules",
    "Stages",
]
