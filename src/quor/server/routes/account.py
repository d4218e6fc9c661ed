"""The caller's own account: password and API tokens."""

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel, Field, SecretStr

from quor.accounts import Account, Password, Token, WrongPassword
from quor.server.logins import address_of, start_login
from quor.server.routing import Routes
from quor.server.state import COOKIE, Caller, Quor, Secret, ServerState

router = Routes(tags=["account"])


class PasswordChange(BaseModel):
    current: SecretStr = Field(max_length=1024)
    new: Password


class NewToken(BaseModel):
    name: str = Field(max_length=100, pattern=r"\S")


class IssuedToken(Token):
    secret: str = Field(description="Shown this once.")


@router.get("/me")
async def me(caller: Caller, quor: Quor) -> Account:
    return await quor.users.account(caller)


@router.post("/logout", status_code=204)
async def log_out(quor: Quor, secret: Secret, response: Response) -> None:
    await quor.tokens.log_out(secret)
    response.delete_cookie(COOKIE)


@router.post("/me/password", status_code=204)
async def change_password(
    change: PasswordChange, caller: Caller, state: ServerState, request: Request, response: Response
) -> None:
    """Logs out every other browser."""
    await state.runtime.sign_on.require_passwords()
    try:
        with state.throttle.attempt(caller.email, address_of(request)):
            await state.runtime.users.verify(caller.email, change.current)
    except WrongPassword:
        raise HTTPException(403, "The current password is wrong.") from None
    await state.runtime.users.set_password(caller.id, change.new)
    await start_login(state.runtime, caller, request, response)


@router.get("/tokens")
async def list_tokens(quor: Quor, caller: Caller) -> list[Token]:
    return await quor.tokens.api_tokens(caller.id)


@router.post("/tokens")
async def create_token(new: NewToken, quor: Quor, caller: Caller) -> IssuedToken:
    token, secret = await quor.tokens.issue(caller.id, "api", new.name)
    return IssuedToken(**token.model_dump(), secret=secret)


@router.delete("/tokens/{token_id}", status_code=204)
async def revoke_token(token_id: str, quor: Quor, caller: Caller) -> None:
    await quor.tokens.revoke(caller.id, token_id)
