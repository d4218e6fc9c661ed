"""Invitations: an admin makes them, and whoever has the link accepts with no login."""

from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field, StringConstraints

from quor.accounts import Account, Email, Invitation, LinkSecret, Password, Role
from quor.server import letters
from quor.server.logins import start_login
from quor.server.paging import Offset
from quor.server.routing import Routes
from quor.server.state import Caller, Quor, site_address

public_router = Routes(prefix="/invitation", tags=["entry"])
admin_router = Routes(prefix="/admin/invitations", tags=["admin"])


class NewInvitations(BaseModel):
    emails: list[Email] = Field(min_length=1, max_length=100)
    role: Role = "member"
    groups: list[Annotated[str, StringConstraints(pattern=r"^\w+$", max_length=100)]] = Field(
        default=[], max_length=100
    )


class InvitationKey(BaseModel):
    secret: LinkSecret


class Welcome(BaseModel):
    email: str
    inviter: str


class Acceptance(InvitationKey):
    name: str = Field(default="", max_length=100)
    password: Password


@admin_router.get("")
async def list_invitations(
    quor: Quor,
    search: Annotated[str, Query(max_length=200)] = "",
    offset: Offset = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> list[Invitation]:
    """Those that have not been accepted, the latest first."""
    return await quor.invitations.find(search, offset, limit)


@admin_router.post("")
async def invite(new: NewInvitations, quor: Quor, caller: Caller, request: Request) -> list[letters.Link]:
    """A link for each address, which is emailed too where mail is set up."""
    issued = await quor.invitations.invite(caller, new.emails, new.role, new.groups)
    for invitation, _ in issued:
        quor.gateway.note_change(caller.id, f"invitation to {invitation.email}: made, as {new.role}")
    site = site_address(quor, request)
    return await letters.post(quor.mail, [letters.invitation(site, each) for each in issued])


@admin_router.post("/{invitation_id}/resend")
async def resend_invitation(invitation_id: str, quor: Quor, caller: Caller, request: Request) -> letters.Link:
    """With a new link and a new week. The old link stops working."""
    issued = await quor.invitations.renew(caller, invitation_id)
    quor.gateway.note_change(caller.id, f"invitation to {issued.invitation.email}: renewed")
    return (await letters.post(quor.mail, [letters.invitation(site_address(quor, request), issued)]))[0]


@admin_router.delete("/{invitation_id}", status_code=204)
async def revoke_invitation(invitation_id: str, quor: Quor, caller: Caller) -> None:
    invitation = await quor.invitations.revoke(invitation_id)
    quor.gateway.note_change(caller.id, f"invitation to {invitation.email}: revoked")


@public_router.post("/open")
async def open_invitation(key: InvitationKey, quor: Quor) -> Welcome:
    """It is not used up by this."""
    return Welcome(**(await quor.invitations.behind(key.secret.get_secret_value())).model_dump())


@public_router.post("/accept")
async def accept_invitation(
    acceptance: Acceptance, quor: Quor, request: Request, response: Response
) -> Account:
    """Creates the account and logs it in."""
    await quor.sign_on.require_passwords()
    secret = acceptance.secret.get_secret_value()
    user = await quor.invitations.accept(secret, acceptance.name, acceptance.password)
    quor.gateway.note_change(user.id, f"invitation to {user.email}: accepted, as {user.role}")
    return await start_login(quor, user, request, response)
