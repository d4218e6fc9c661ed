"""A forgotten password. These need no login."""

import logging

from fastapi import BackgroundTasks, Request, Response
from pydantic import BaseModel

from quor.accounts import Account, Email, LinkSecret, Password
from quor.errors import Conflict
from quor.runtime import Runtime
from quor.server import letters
from quor.server.logins import start_login
from quor.server.routing import Routes
from quor.server.state import Quor

logger = logging.getLogger(__name__)

router = Routes(prefix="/password-reset", tags=["entry"])


class AccountAddress(BaseModel):
    email: Email


class ResetKey(BaseModel):
    secret: LinkSecret


class Reset(ResetKey):
    password: Password


@router.post("/request", status_code=204)
async def request_reset(asked: AccountAddress, quor: Quor, request: Request, later: BackgroundTasks) -> None:
    """Emails a link if the address has an account. Neither the answer nor its time tells whether it has."""
    await quor.sign_on.require_passwords()
    if not await quor.mail.is_set_up():
        raise Conflict("This server sends no email. Ask an admin for a link.")
    later.add_task(_send, quor, asked.email, _own_address(quor, request))


@router.post("/open")
async def open_reset(key: ResetKey, quor: Quor) -> AccountAddress:
    """It is not used up by this."""
    return AccountAddress(email=(await quor.resets.behind(key.secret.get_secret_value())).email)


@router.post("/finish")
async def finish_reset(reset: Reset, quor: Quor, request: Request, response: Response) -> Account:
    """Logs this browser in, and every other one out."""
    await quor.sign_on.require_passwords()
    user = await quor.resets.use(reset.secret.get_secret_value(), reset.password)
    quor.gateway.note_change(user.id, f"user {user.email}: new password chosen by link")
    return await start_login(quor, user, request, response)


def _own_address(quor: Runtime, request: Request) -> str:
    """Never from a header: a stranger chooses those, and would have the link lead to them."""
    host, port = request.scope["server"]
    listening = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    return str(quor.settings.public_url or listening).rstrip("/")


async def _send(quor: Runtime, email: str, site: str) -> None:
    if found := await quor.resets.request(email):
        user, secret = found
        quor.gateway.note_change(user.id, f"user {user.email}: link for a new password requested")
        (link,) = await letters.post(quor.mail, [letters.reset(site, user, secret, requested=True)])
        if link.problem:
            logger.warning("A link for a new password was not sent. %s", link.problem)
