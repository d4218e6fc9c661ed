"""The emails that carry a one-time link. Its secret comes after the #, which browsers send to no server."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from quor.accounts import INVITATION_LIFE, MADE_LIFE, REQUESTED_LIFE, Issued, User
from quor.notices import Mail, Undelivered
from quor.tasks import for_each


class Letter(NamedTuple):
    to: str
    subject: str
    link: str
    text: str


class Link(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)

    email: str
    url: str
    """Shown this once."""
    emailed: bool = False
    problem: str | None = None
    """Why it was not emailed, though mail is set up."""


def invitation(site: str, issued: Issued) -> Letter:
    link, inviter = f"{site}/join#{issued.secret}", " ".join(issued.invitation.inviter.split())
    text = (
        f"{inviter} has invited you to Quor Sandbox, an AI coworker.\n\nCreate your account here:\n{link}\n\n"
        f"The link works once, within {INVITATION_LIFE.days} days."
    )
    return Letter(issued.invitation.email, f"{inviter} invited you to Quor Sandbox", link, text)


def reset(site: str, user: User, secret: str, *, requested: bool) -> Letter:
    link = f"{site}/reset#{secret}"
    who, life = ("Somebody", REQUESTED_LIFE) if requested else ("An admin", MADE_LIFE)
    hours = round(life.total_seconds() / 3600)
    text = (
        f"{who} asked for a new password for {user.email} at Quor Sandbox.\n\nChoose one here:\n{link}\n\n"
        f"The link works once, within {hours} hour{'s' * (hours > 1)}. Until then, your password stays."
    )
    return Letter(user.email, "Choose a new password for Quor Sandbox", link, text)


async def post(mail: Mail, letters: Sequence[Letter]) -> list[Link]:
    """Where mail is set up. The links work whether or not they could be sent."""
    links = {each: Link(email=each.to, url=each.link) for each in letters}
    outage: str | None = None

    async def send(letter: Letter) -> None:
        nonlocal outage
        links[letter].problem = outage  # or each would wait for a dead server in its turn
        if outage is None:
            try:
                await mail.send(letter.to, letter.subject, letter.text)
                links[letter].emailed = True
            except Undelivered as error:
                links[letter].problem = str(error)
                outage = outage if error.final else str(error)

    if await mail.is_set_up():
        await for_each(letters, send, at_once=3)
    return list(links.values())
