"""Members' sandboxes and working directories, as an admin looks after them. No route here gives a file."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from quor.server.paging import Found, Search
from quor.server.routes.my_sandbox import Member, MemberSandbox, for_admin, require_status
from quor.server.state import Caller, Quor
from quor.workspaces import Availability, MySandboxStatus

router = APIRouter(prefix="/admin", tags=["admin"])


class SandboxSearch(Search):
    status: MySandboxStatus | None = None


class ListedSandbox(MemberSandbox):
    email: str
    name: str
    status: MySandboxStatus
    last_access: datetime | None
    awake: int = Field(description="How many of their workspaces have a sandbox now.")
    directories: int


class MemberDirectory(BaseModel):
    id: str
    name: str
    availability: Availability


@router.get("/sandboxes/search")
async def search_sandboxes(wanted: Annotated[SandboxSearch, Query()], quor: Quor) -> Found[ListedSandbox]:
    """By email. `search` is any part of a name or an address."""
    page, total = await quor.my_sandboxes.roster(wanted.search, wanted.status, wanted.offset, wanted.limit)
    awake = await quor.my_sandboxes.awake_counts([each.user_id for each in page])
    entries = [
        ListedSandbox(
            **each.model_dump() | for_admin(quor, each).model_dump(),
            status=each.status,
            awake=awake.get(each.user_id, 0),
        )
        for each in page
    ]
    return Found(entries=entries, total=total)


@router.post("/users/{user_id}/sandbox/start", status_code=204)
async def start_member_sandbox(member: Member, quor: Quor, caller: Caller) -> None:
    await require_status(quor, member.id, "running", "stopped")
    await quor.my_sandboxes.start(member.id)
    quor.gateway.note_change(caller.id, f"sandbox of {member.email}: started")


@router.post("/users/{user_id}/sandbox/stop", status_code=204)
async def stop_member_sandbox(member: Member, quor: Quor, caller: Caller) -> None:
    """Interrupts their turns, and ends their terminals and processes. They can start it again."""
    await require_status(quor, member.id, "running", "stopped")
    await quor.my_sandboxes.stop(member)
    quor.gateway.note_change(caller.id, f"sandbox of {member.email}: stopped")


@router.get("/users/{user_id}/directories")
async def list_member_directories(member: Member, quor: Quor) -> list[MemberDirectory]:
    return [
        MemberDirectory(
            id=each.id,
            name=each.name,
            availability=await quor.places.directory(each.id, member.id).availability(),
        )
        for each in await quor.places.directories.of(member.id)
    ]
