"""A session's turns as things that can be compared, taken back and forked."""

from typing import Annotated

from fastapi import Depends, Query
from pydantic import BaseModel, Field

from quor.events import TurnsUndone, UndoReverted
from quor.server.downloads import Download, download
from quor.server.paging import Offset, PageSize
from quor.server.routing import Routes
from quor.server.state import Caller, OwnSession, Quor, TakenSession
from quor.sessions import (
    Comparison,
    FileChange,
    OnConflict,
    Session,
    Timeline,
    UndoPlan,
    Version,
    describe_changes,
)
from quor.workspaces import Change, pack

router = Routes(prefix="/sessions/{session_id}", tags=["turns"])

_A_TURN = "The `seq` of the message that began it."
Turn = Annotated[int | None, Query(description=_A_TURN)]


async def _timeline(session: OwnSession, quor: Quor) -> Timeline:
    return await quor.undoing.timeline(session)


OwnTimeline = Annotated[Timeline, Depends(_timeline)]


async def _changes(timeline: OwnTimeline, turn: Turn = None) -> list[Change]:
    return await (timeline.changes(timeline.turn(turn)) if turn else timeline.overall())


OwnChanges = Annotated[list[Change], Depends(_changes)]


class Changes(BaseModel):
    entries: list[FileChange]
    total: int


class Redo(BaseModel):
    on_conflict: OnConflict | None = Field(
        default=None,
        description="For files that have been changed again since. By default `refuse` (409) in a working "
        "directory, and `overwrite` in a session's own workspace.",
    )


class Undo(Redo):
    turn: int | None = Field(default=None, description=f"{_A_TURN} By default the last.")


class Fork(BaseModel):
    turn: int | None = Field(default=None, description=f"{_A_TURN} By default the last.")
    before: bool = Field(default=False, description="Leave that turn out, to try it another way.")
    model: str | None = None


@router.get("/changes")
async def list_changes(changes: OwnChanges, offset: Offset = 0, limit: PageSize = 200) -> Changes:
    """What one turn did to the files or, with none named, how they differ from before the first."""
    entries = describe_changes(changes)
    return Changes(entries=entries[offset : offset + limit], total=len(entries))


@router.get("/changes/file")
async def compare_file(path: str, changes: OwnChanges, timeline: OwnTimeline) -> Comparison:
    return await timeline.compare(changes, path)


@router.get("/versions")
async def list_versions(path: str, timeline: OwnTimeline) -> list[Version]:
    """Of an artifact, the oldest first."""
    return await timeline.versions(path)


@router.get("/versions/file", response_class=Download, status_code=200)
async def download_version(path: str, timeline: OwnTimeline, turn: Turn = None) -> Download:
    """A file as that turn left it; a folder as a ZIP."""
    members, name = await timeline.members(timeline.turn(turn), path), path.rpartition("/")[2]
    if members[0].path == name and members[0].content:
        return download(members[0].content(), name)
    return download(pack(members), f"{name}.zip")


@router.get("/undo")
async def plan_undo(session: OwnSession, quor: Quor, caller: Caller, turn: Turn = None) -> UndoPlan:
    """What undoing would do now, and what it could not take back."""
    return await quor.undoing.plan(session, turn, live=session.acts_for(caller))


@router.post("/undo")
async def undo(session: TakenSession, quor: Quor, wanted: Undo | None = None) -> TurnsUndone:
    """Puts files and conversation back to before a turn. 409 while one is running."""
    wanted = wanted or Undo()
    return await quor.undoing.undo(session, wanted.turn, wanted.on_conflict)


@router.post("/redo")
async def redo(session: TakenSession, quor: Quor, wanted: Redo | None = None) -> UndoReverted:
    """Takes back the latest undo, unless a turn has begun since."""
    return await quor.undoing.redo(session, (wanted or Redo()).on_conflict)


@router.post("/fork")
async def fork(
    session: OwnSession, timeline: OwnTimeline, quor: Quor, caller: Caller, wanted: Fork | None = None
) -> Session:
    """A new session with the conversation and the files as they were then, in a workspace of its own."""
    wanted = wanted or Fork()
    if wanted.model and wanted.model != session.model:
        await quor.catalogue.require_offered(wanted.model)
    return await quor.forks.fork(
        session, timeline, wanted.turn, model=wanted.model, before=wanted.before, user_id=caller.id
    )
