"""Single sign-on. The provider sends the browser back to our page, which then calls `finish`."""

import re
import secrets
from typing import Annotated

from fastapi import Request, Response
from pydantic import AfterValidator, BaseModel, Field, SecretStr

from quor.accounts import Account, LinkSecret, User
from quor.accounts.sso import ATTEMPT_LIFE, LocalPath, Provider, Refused, Trial
from quor.errors import Forbidden
from quor.runtime import Runtime
from quor.server.logins import set_cookie, start_login
from quor.server.routing import Routes
from quor.server.state import Caller, Quor, site_address

public_router = Routes(prefix="/sso", tags=["entry"])
admin_router = Routes(prefix="/admin/sso", tags=["admin"])

CALLBACK = "/sso/callback"
_BROWSER_COOKIE = "quor_sign_in"


def _printable(secret: SecretStr) -> SecretStr:
    if not secret.get_secret_value().strip().isprintable():
        raise ValueError("it can hold only printable characters")
    return secret


class ProviderDraft(Provider):
    client_secret: Annotated[SecretStr, Field(max_length=2000), AfterValidator(_printable)] | None = None
    """Leave it out to keep the saved one. Empty is for a public client, which has none."""


class SignOnSetup(BaseModel):
    callback: str = Field(description="To register with the provider, as the redirect URI.")
    provider: Provider | None
    has_secret: bool


class SignOnStart(BaseModel):
    return_to: LocalPath = "/"


class Departure(BaseModel):
    url: str


class SignOnAnswer(BaseModel):
    state: LinkSecret
    code: Annotated[SecretStr, Field(max_length=8000), AfterValidator(_printable)]


class Arrival(BaseModel):
    user: Account
    return_to: str
    trial: Trial | None = Field(description="For an admin's test, which changes nobody's login.")


@public_router.post("/begin")
async def begin_sign_on(start: SignOnStart, quor: Quor, request: Request, response: Response) -> Departure:
    return await _begin(quor, request, response, start.return_to, None)


@public_router.post("/finish")
async def finish_sign_on(answer: SignOnAnswer, quor: Quor, request: Request, response: Response) -> Arrival:
    """With what the provider sent back, from the browser that began it."""
    browser, code = request.cookies.get(_BROWSER_COOKIE, ""), answer.code.get_secret_value()
    attempt = await quor.sign_on.take(browser, answer.state.get_secret_value())
    if attempt.tester_id:
        tester = await quor.members.get(attempt.tester_id)
        if not (tester.active and tester.role == "admin"):
            raise Forbidden("Only an admin can test single sign-on.")
        trial = await quor.sign_on.finish_test(attempt, code)
        if trial.yours:
            quor.gateway.note_change(tester.id, f"single sign-on of {tester.email}: linked by a test")
        return Arrival(user=tester, return_to=attempt.return_to, trial=trial)
    try:
        user, changes = await quor.sign_on.finish(attempt, code)
    except Refused as refusal:
        rule = f"single sign-on of {refusal.person.email or refusal.person.subject}: {refusal}"
        quor.gateway.changes.note(None, rule, "blocked")
        raise
    quor.gateway.note_change(user.id, f"single sign-on of {user.email}: {', '.join(['signed in', *changes])}")
    account = await start_login(quor, user, request, response)
    return Arrival(user=account, return_to=attempt.return_to, trial=None)


@admin_router.get("")
async def get_sign_on(quor: Quor, request: Request) -> SignOnSetup:
    return SignOnSetup(
        callback=site_address(quor, request) + CALLBACK,
        provider=await quor.sign_on.provider(),
        has_secret=await quor.sign_on.has_secret(),
    )


@admin_router.put("")
async def set_sign_on(draft: ProviderDraft, quor: Quor, caller: Caller, request: Request) -> SignOnSetup:
    """Making it the only way in logs out those who have never used it. API tokens go on working."""
    provider = Provider(**draft.model_dump())
    await quor.sign_on.configure(caller, provider, draft.client_secret)
    said = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in provider if value not in ("", []))
    quor.gateway.note_change(caller.id, f"single sign-on: {said}{', new secret' * bool(draft.client_secret)}")
    return await get_sign_on(quor, request)


@admin_router.delete("", status_code=204)
async def remove_sign_on(quor: Quor, caller: Caller) -> None:
    await quor.sign_on.remove()
    quor.gateway.note_change(caller.id, "single sign-on: removed")


@admin_router.post("/test")
async def test_sign_on(quor: Quor, caller: Caller, request: Request, response: Response) -> Departure:
    """Begins a sign-in whose `finish` only reports what it would do."""
    return await _begin(quor, request, response, "/settings/sso", caller)


async def _begin(
    quor: Runtime, request: Request, response: Response, return_to: str, tester: User | None
) -> Departure:
    held = request.cookies.get(_BROWSER_COOKIE, "")  # another tab may be signing in too
    browser = held if re.fullmatch(r"[0-9a-f]{64}", held) else secrets.token_hex(32)
    url = await quor.sign_on.begin(browser, site_address(quor, request) + CALLBACK, return_to, tester)
    set_cookie(request, response, _BROWSER_COOKIE, browser, ATTEMPT_LIFE)
    return Departure(url=url)
