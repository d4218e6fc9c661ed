"""Health, first set-up, and logging in with a password. These need no login."""

from typing import Literal

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel, Field, SecretStr

from quor.accounts import Account, Email, Password
from quor.server.logins import address_of, start_login
from quor.server.routing import Routes
from quor.server.state import Quor, ServerState, setup_claim

router = Routes(tags=["entry"])


class Health(BaseModel):
    status: Literal["ok"]
    needs_setup: bool


class WaysIn(BaseModel):
    password: bool
    reset_by_email: bool
    single_sign_on: str | None = Field(description="The provider's name, which may be empty. Null when off.")


class Setup(BaseModel):
    code: SecretStr = Field(max_length=100)
    email: Email
    name: str = Field(default="", max_length=100)
    password: Password


class Login(BaseModel):
    email: Email
    password: SecretStr = Field(max_length=1024)


@router.get("/health")
async def health(quor: Quor) -> Health:
    return Health(status="ok", needs_setup=await quor.users.needs_setup())


@router.get("/login")
async def ways_in(quor: Quor) -> WaysIn:
    provider = await quor.sign_on.provider()
    password = not provider or provider.mode != "only"
    return WaysIn(
        password=password,
        reset_by_email=password and await quor.mail.is_set_up(),
        single_sign_on=provider.name if provider and provider.mode != "off" else None,
    )


@router.post("/setup")
async def set_up(setup: Setup, state: ServerState, request: Request, response: Response) -> Account:
    """Creates the first admin and logs them in. The server prints the code when it starts."""
    with state.throttle.attempt("", address_of(request)):
        given = setup.code.get_secret_value().strip().lower()
        if not await state.runtime.servers.is_claimed(setup_claim(given)):
            raise HTTPException(403, "That is not the code. Copy it from the terminal in which Quor started.")
    user = await state.runtime.users.set_up(setup.email, setup.name, setup.password)
    return await start_login(state.runtime, user, request, response)


@router.post("/login")
async def log_in(login: Login, state: ServerState, request: Request, response: Response) -> Account:
    await state.runtime.sign_on.require_passwords()
    with state.throttle.attempt(login.email, address_of(request)):
        user, digest = await state.runtime.users.verify(login.email, login.password)
    return await start_login(state.runtime, user, request, response, digest)
