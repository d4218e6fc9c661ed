"""Spaces, their settings and their members."""

from pydantic import BaseModel

from quor.accounts import Email
from quor.accounts.spaces import PERSONAL, Space, SpaceMember, SpaceName, SpaceRole, SpaceSettings
from quor.server.routing import Routes
from quor.server.state import Caller, OwnSpace, Quor

router = Routes(prefix="/spaces", tags=["spaces"])


class NewSpace(BaseModel):
    name: SpaceName


class SpaceChange(SpaceSettings):
    """What is left out stays as it is."""

    name: SpaceName | None = None


class RoleChange(BaseModel):
    role: SpaceRole


class NewSpaceMember(BaseModel):
    email: Email
    role: SpaceRole = "editor"


@router.get("")
async def list_spaces(quor: Quor, caller: Caller) -> list[Space]:
    """The caller's personal space, and then those that they are in, by name."""
    return await quor.spaces.of(caller)


@router.post("")
async def create_space(new: NewSpace, quor: Quor, caller: Caller) -> Space:
    """The caller is its owner."""
    user = caller if caller.id else await quor.users.reserve_operator()
    space = await quor.spaces.create(user, new.name)
    quor.gateway.note_change(user.id, f"{_named(space)}: created")
    return space


@router.get("/{space_id}")
async def get_space(space: OwnSpace) -> Space:
    return space


@router.patch("/{space_id}")
async def change_space(change: SpaceChange, space: OwnSpace, quor: Quor, caller: Caller) -> Space:
    """For its owners. A turn that is under way keeps its instructions, Skills and knowledge."""
    if change.model and change.model != space.model:
        await quor.catalogue.require_offered(change.model)
    values = change.model_dump(exclude_unset=True, exclude=None if change.name else {"name"})
    changed = await quor.spaces.change(caller, space.id, values)
    if space.id != PERSONAL and (names := [e for e in values if getattr(space, e) != getattr(changed, e)]):
        quor.gateway.note_change(caller.id, f"{_named(space)}: changed its {', '.join(names)}")
    return changed


@router.delete("/{space_id}", status_code=204)
async def delete_space(space: OwnSpace, quor: Quor, caller: Caller) -> None:
    """For its owners. All its sessions go with it, and their files."""
    await quor.handovers.delete_space(caller, space.id)
    quor.gateway.note_change(caller.id, f"{_named(space)}: deleted")


@router.get("/{space_id}/members")
async def list_space_members(space: OwnSpace, quor: Quor, caller: Caller) -> list[SpaceMember]:
    """By name; at most 1,000."""
    return await quor.spaces.members(caller, space.id)


@router.post("/{space_id}/members")
async def add_space_member(new: NewSpaceMember, space: OwnSpace, quor: Quor, caller: Caller) -> SpaceMember:
    """For its owners. The new member can read every session in it, the earlier ones too."""
    member = await quor.spaces.add(caller, space.id, new.email, new.role)
    quor.gateway.note_change(caller.id, f"{_named(space)}: added {member.email} as {member.role}")
    return member


@router.patch("/{space_id}/members/{member_id}", status_code=204)
async def change_space_member(
    member_id: str, change: RoleChange, space: OwnSpace, quor: Quor, caller: Caller
) -> None:
    """For its owners. Becoming a viewer ends the member's turns and terminals there."""
    member = await quor.spaces.set_role(caller, space.id, member_id, change.role)
    quor.gateway.note_change(caller.id, f"{_named(space)}: {member.email} is now {change.role}")
    if change.role == "viewer":
        await quor.handovers.dismiss(space.id, member.id)


@router.delete("/{space_id}/members/{member_id}", status_code=204)
async def remove_space_member(member_id: str, space: OwnSpace, quor: Quor, caller: Caller) -> None:
    """For its owners, and for anybody who leaves. Their turns and terminals end; their sessions stay."""
    member = await quor.spaces.set_role(caller, space.id, member_id, None)
    quor.gateway.note_change(caller.id, f"{_named(space)}: removed {member.email}")
    await quor.handovers.dismiss(space.id, member.id)


def _named(space: Space) -> str:
    return f"space {space.name}"
