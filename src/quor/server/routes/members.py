"""Finding members, turning Sandbox on and off, and what to do when somebody is locked out or leaves."""

from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field

from quor.accounts import Held, Member, MemberPage, MemberSearch, Rollout
from quor.server import letters
from quor.server.routing import Routes
from quor.server.state import Caller, Quor, site_address

router = Routes(prefix="/admin", tags=["admin"])


class OrganizationSwitch(BaseModel):
    on: bool


class Switch(BaseModel):
    on: bool | None = Field(description="Null leaves it to the wider switches.")


class Handover(BaseModel):
    to: str = Field(max_length=100, pattern=r"^\w+$", description="The id of the member who takes over.")


async def _member(user_id: str, quor: Quor) -> Member:
    return await quor.members.get(user_id)


TheMember = Annotated[Member, Depends(_member)]
_POSITIONS = {True: "on", False: "off", None: "no longer set"}


@router.get("/members")
async def find_members(wanted: Annotated[MemberSearch, Query()], quor: Quor) -> MemberPage:
    return await quor.members.find(wanted)


@router.get("/switch")
async def get_rollout(quor: Quor) -> Rollout:
    return await quor.members.rollout()


@router.put("/switch")
async def switch_organization(switch: OrganizationSwitch, quor: Quor, caller: Caller) -> Rollout:
    """Whether Sandbox is on for those with no switch of their own, or of a group's."""
    await quor.members.switch_organization(switch.on)
    quor.gateway.note_change(caller.id, f"Sandbox for the organization: {_POSITIONS[switch.on]}")
    return await quor.members.rollout()


@router.put("/groups/{group_id}/switch", status_code=204)
async def switch_group(group_id: str, switch: Switch, quor: Quor, caller: Caller) -> None:
    """Where a user's groups differ, off wins."""
    name = await quor.groups.switch(group_id, switch.on)
    quor.gateway.note_change(caller.id, f"Sandbox for group {name}: {_POSITIONS[switch.on]}")


@router.put("/users/{user_id}/switch", status_code=204)
async def switch_user(member: TheMember, switch: Switch, quor: Quor, caller: Caller) -> None:
    """It overrides their groups' and the organization's."""
    await quor.members.switch_user(member.id, switch.on)
    quor.gateway.note_change(caller.id, f"Sandbox for {member.email}: {_POSITIONS[switch.on]}")


@router.post("/users/{user_id}/password-reset")
async def make_password_reset(
    member: TheMember, quor: Quor, caller: Caller, request: Request
) -> letters.Link:
    """A one-time link, which is emailed too where mail is set up."""
    secret = await quor.resets.make(caller, member)
    quor.gateway.note_change(caller.id, f"user {member.email}: link made for a new password")
    letter = letters.reset(site_address(quor, request), member, secret, requested=False)
    return (await letters.post(quor.mail, [letter]))[0]


@router.post("/users/{user_id}/deactivate", status_code=204)
async def deactivate_user(member: TheMember, quor: Quor, caller: Caller) -> None:
    """Ends their logins, tokens, turns and sandboxes, and pauses what they hold. Nothing is deleted."""
    await quor.members.deactivate(member.id)
    quor.gateway.note_change(caller.id, f"user {member.email}: deactivated")


@router.post("/users/{user_id}/reactivate", status_code=204)
async def reactivate_user(member: TheMember, quor: Quor, caller: Caller) -> None:
    await quor.members.reactivate(member.id)
    quor.gateway.note_change(caller.id, f"user {member.email}: reactivated")


@router.get("/users/{user_id}/holdings")
async def list_holdings(member: TheMember, quor: Quor) -> list[Held]:
    """What a deactivation pauses."""
    return await quor.members.held_by(member)


@router.post("/users/{user_id}/hand-over")
async def hand_over(member: TheMember, handover: Handover, quor: Quor, caller: Caller) -> list[Held]:
    heir = await quor.members.get(handover.to)
    moved = await quor.members.hand_over(member, heir)
    said = ", ".join(f"{each.count} {each.noun}{'s' * (each.count > 1)}" for each in moved) or "nothing"
    quor.gateway.note_change(caller.id, f"user {member.email}: {said} handed to {heir.email}")
    return moved


@router.delete("/users/{user_id}/identity", status_code=204)
async def unlink_identity(member: TheMember, quor: Quor, caller: Caller) -> None:
    """Their next single sign-on links them afresh, by their email address."""
    await quor.sign_on.unlink(member.id)
    quor.gateway.note_change(caller.id, f"user {member.email}: unlinked from single sign-on")
