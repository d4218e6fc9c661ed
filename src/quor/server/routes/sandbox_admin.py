"""Members' sandboxes and working directories, as an admin looks after them. No route here gives a file."""

from datetime import datetime
from typing import Annotated

from fastapi import Depends, Query
from pydantic import BaseModel, Field

from quor.accounts import User
from quor.errors import Conflict, NotFound
from quor.runtime import Runtime
from quor.sandbox.limits import format_size
from quor.server.paging import Found, Search
from quor.server.routing import Routes
from quor.server.state import Caller, Quor
from quor.workspaces import Availability, Binding, MySandboxStatus, Standing

router = Routes(prefix="/admin", tags=["admin"])


class SandboxSearch(Search):
    status: MySandboxStatus | None = None


class SandboxChange(BaseModel):
    """What is left out stays as it is."""

    binding: Binding = "bound"
    memory: int | None = Field(
        default=None, ge=64 << 20, le=1 << 50, description="Bytes; null is the default."
    )
    cores: float | None = Field(default=None, ge=0.1, le=4096, description="Null is the default.")


class MemberSandbox(BaseModel):
    user_id: str
    binding: Binding
    memory: int | None
    cores: float | None
    default_memory: int
    default_cores: float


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


async def _member(user_id: str, quor: Quor) -> User:
    if user := await quor.users.behind(user_id):
        return user
    raise NotFound("There is no such user.")


Member = Annotated[User, Depends(_member)]


async def _require_status(quor: Runtime, user_id: str, *allowed: MySandboxStatus) -> None:
    """Of a member's sandbox, in words for an admin."""
    if (status := (await quor.my_sandboxes.standings.of(user_id)).status) not in allowed:
        remedy = {"stopped": "Start", "unbound": "Bind", "disabled": "Enable"}[status]
        raise Conflict(f"Their sandbox is {status}. {remedy} it first.")


def _for_admin(quor: Runtime, standing: Standing) -> MemberSandbox:
    default = quor.my_sandboxes.standings.default
    return MemberSandbox(**standing.model_dump(), default_memory=default.memory, default_cores=default.cores)


@router.get("/sandboxes")
async def list_member_sandboxes(quor: Quor) -> list[MemberSandbox]:
    standings = await quor.my_sandboxes.standings.of_each([user.id for user in await quor.users.all()])
    return [_for_admin(quor, each) for each in standings]


@router.patch("/users/{user_id}/sandbox")
async def change_member_sandbox(
    change: SandboxChange, member: Member, quor: Quor, caller: Caller
) -> MemberSandbox:
    """Unbinding or disabling it stops all that runs in it, and keeps the files."""
    if values := change.model_dump(exclude_unset=True):
        shown = values | ({"memory": format_size(change.memory)} if change.memory else {})
        said = ", ".join(f"{name} {value or 'default'}" for name, value in shown.items())
        quor.gateway.note_change(caller.id, f"sandbox of {member.email}: {said}")
        await quor.my_sandboxes.administer(member, values)
    return _for_admin(quor, await quor.my_sandboxes.standings.of(member.id))


@router.get("/sandboxes/search")
async def search_sandboxes(wanted: Annotated[SandboxSearch, Query()], quor: Quor) -> Found[ListedSandbox]:
    """By email. `search` is any part of a name or an address."""
    page, total = await quor.my_sandboxes.roster(wanted.search, wanted.status, wanted.offset, wanted.limit)
    awake = await quor.my_sandboxes.awake_counts([each.user_id for each in page])
    entries = [
        ListedSandbox(
            **each.model_dump() | _for_admin(quor, each).model_dump(),
            status=each.status,
            awake=awake.get(each.user_id, 0),
        )
        for each in page
    ]
    return Found(entries=entries, total=total)


@router.post("/users/{user_id}/sandbox/start", status_code=204)
async def start_member_sandbox(member: Member, quor: Quor, caller: Caller) -> None:
    await _require_status(quor, member.id, "running", "stopped")
    await quor.my_sandboxes.start(member.id)
    quor.gateway.note_change(caller.id, f"sandbox of {member.email}: started")


@router.post("/users/{user_id}/sandbox/stop", status_code=204)
async def stop_member_sandbox(member: Member, quor: Quor, caller: Caller) -> None:
    """Interrupts their turns, and ends their terminals and processes. They can start it again."""
    await _require_status(quor, member.id, "running", "stopped")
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


@router.post("/directories/{directory_id}/restore", status_code=204)
async def restore_directory(directory_id: str, quor: Quor, caller: Caller) -> None:
    """Brings a folder that was deleted back from its last checkpoint."""
    directory = await quor.places.directories.get(directory_id)
    await _require_status(quor, directory.owner_id, "running")
    await quor.places.directory(directory.id, directory.owner_id).recover()
    quor.gateway.note_change(caller.id, f"working directory {directory_id}: restored")
