"""Schedules: making and changing them, running one now, and their history."""

from contextlib import aclosing
from datetime import datetime
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field

from quor.accounts import User
from quor.cron import Timing
from quor.errors import QuorError
from quor.gateway import Approval
from quor.runtime import Runtime
from quor.schedules import Draft, Plan, Run, Schedule, ScheduleFile
from quor.server import uploads
from quor.server.paging import Offset
from quor.server.routing import Routes
from quor.server.state import Caller, OwnSession, Quor
from quor.sessions import Upload
from quor.store import now
from quor.workspaces import Workspace

router = Routes(tags=["schedules"])

Limit = Annotated[int, Query(ge=1, le=500)]


async def _schedule(schedule_id: str, quor: Quor, caller: Caller) -> Schedule:
    return await quor.schedules.get(caller, schedule_id)


OwnSchedule = Annotated[Schedule, Depends(_schedule)]


class NewSchedule(Plan):
    paused: bool = False
    session_id: str | None = Field(default=None, max_length=100, description="The one that it is made from.")
    attachment_ids: list[str] = Field(default=[], max_length=1000, description="That session's, to copy.")


class Times(BaseModel):
    in_words: str
    times: list[datetime] = Field(description="The next ones, with the time zone's offset.")


class ListedSchedule(Schedule):
    in_words: str
    last_run: Run | None


class ScheduleDetail(Schedule, Times):
    files: list[ScheduleFile]


class RunDetail(Run):
    approvals: list[Approval] = Field(description="Those that wait for an answer.")


class Granting(BaseModel):
    approval_id: str = Field(max_length=100, pattern=r"^\w+$")


@router.get("/schedule-times")
async def preview_times(cron: str, timezone: str = "UTC", count: Limit = 5) -> Times:
    timing = Timing(cron, timezone)
    return Times(in_words=timing.in_words, times=timing.after(now(), count))


@router.get("/sessions/{session_id}/schedule-draft")
async def draft_schedule(session: OwnSession, quor: Quor, caller: Caller) -> Draft:
    """What a schedule would need to do the same again. Nothing is saved."""
    return await quor.schedule_drafts.of(session, caller)


@router.get("/schedules")
async def list_schedules(
    quor: Quor, caller: Caller, offset: Offset = 0, limit: Limit = 500
) -> list[ListedSchedule]:
    return [
        ListedSchedule(**dict(each), in_words=Timing(each.cron, each.timezone).in_words, last_run=last)
        for each, last in await quor.schedules.of(caller, offset, limit)
    ]


@router.post("/schedules")
async def create_schedule(new: NewSchedule, quor: Quor, caller: Caller) -> ScheduleDetail:
    session = await quor.sessions.get(new.session_id, caller) if new.session_id else None
    draft = await quor.schedule_drafts.of(session, caller) if session else None
    wanted = [each for each in (draft.attachments if draft else ()) if each.id in new.attachment_ids]
    if len(wanted) < len(set(new.attachment_ids)):
        raise QuorError("An attachment is not one of that session's. Take the ids from its draft.")
    schedule = await quor.schedules.create(caller, new, draft.grants if draft else ())
    try:
        for upload in wanted:
            assert session
            await _copy(quor, quor.places.shown_to(session, caller).workspace, upload, schedule)
    except Exception:
        await quor.schedules.delete(schedule)
        raise
    if not new.paused:
        await quor.schedules.resume(schedule)
    return await _detail(quor, caller, schedule, check=True)


@router.get("/schedules/{schedule_id}")
async def get_schedule(schedule: OwnSchedule, quor: Quor, caller: Caller) -> ScheduleDetail:
    return await _detail(quor, caller, schedule, check=bool(schedule.problem))


@router.put("/schedules/{schedule_id}")
async def change_schedule(plan: Plan, schedule: OwnSchedule, quor: Quor, caller: Caller) -> ScheduleDetail:
    await quor.schedules.change(caller, schedule, plan)
    return await _detail(quor, caller, schedule, check=True)


@router.delete("/schedules/{schedule_id}", status_code=204)
async def delete_schedule(schedule: OwnSchedule, quor: Quor) -> None:
    """With its files and its runs' sessions. Its working directory and shared app stay."""
    await quor.schedules.delete(schedule)


@router.post("/schedules/{schedule_id}/pause", status_code=204)
async def pause_schedule(schedule: OwnSchedule, quor: Quor) -> None:
    """A run that is under way goes on."""
    await quor.schedules.pause(schedule)


@router.post("/schedules/{schedule_id}/resume", status_code=204)
async def resume_schedule(schedule: OwnSchedule, quor: Quor) -> None:
    await quor.schedules.resume(schedule)


@router.post("/schedules/{schedule_id}/runs")
async def run_schedule(schedule: OwnSchedule, quor: Quor) -> Run:
    """Now, even if it is paused. 409 while a run is under way."""
    return await quor.schedules.run_now(schedule)


@router.get("/schedules/{schedule_id}/runs")
async def list_runs(
    schedule: OwnSchedule, quor: Quor, offset: Offset = 0, limit: Limit = 50
) -> list[RunDetail]:
    """The latest first."""
    found = []
    for run in await quor.schedules.runs(schedule, offset, limit):
        asking = run.session_id if run.status in ("running", "needs_approval") else None
        waiting = await quor.gateway.approvals.pending(asking) if asking else []
        found.append(RunDetail(**dict(run), approvals=waiting))
    return found


@router.post("/schedules/{schedule_id}/grants", status_code=204)
async def grant_for_schedule(granting: Granting, schedule: OwnSchedule, quor: Quor) -> None:
    """Answers a run's approval for that run and all later ones. Other answers go to /api/approvals."""
    await quor.schedules.grant(schedule, await quor.gateway.approvals.get(granting.approval_id))


@router.post("/schedules/{schedule_id}/files", openapi_extra=uploads.OPENAPI)
async def add_schedule_file(request: Request, schedule: OwnSchedule, quor: Quor) -> ScheduleFile:
    """Each run finds it in attachments/. It replaces one of the same name. 413 past a limit."""
    files = uploads.IncomingFiles(request, (await quor.attachments.limits()).size, "a file")
    return await quor.schedules.files.add(schedule.id, *await files.only())


@router.delete("/schedules/{schedule_id}/files/{file_id}", status_code=204)
async def remove_schedule_file(file_id: str, schedule: OwnSchedule, quor: Quor) -> None:
    await quor.schedules.files.remove(schedule.id, file_id)


async def _copy(quor: Runtime, workspace: Workspace, upload: Upload, schedule: Schedule) -> None:
    with workspace.in_use():
        async with aclosing((await workspace.sandbox()).files.stream(upload.path)) as chunks:
            await quor.schedules.files.add(schedule.id, upload.path, chunks)


async def _detail(quor: Runtime, caller: User, schedule: Schedule, *, check: bool) -> ScheduleDetail:
    schedule = await quor.schedules.get(caller, schedule.id)
    if check:
        schedule.problem = await quor.schedules.readiness.flag(schedule, watched=True)
    timing = Timing(schedule.cron, schedule.timezone)
    return ScheduleDetail(
        **dict(schedule),
        in_words=timing.in_words,
        times=timing.after(now(), 5) if schedule.next_run_at else [],
        files=await quor.schedules.files.of(schedule.id),
    )
