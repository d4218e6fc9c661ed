"""Login cookies and API tokens. Only a digest of each is kept."""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import BaseModel, Field, SecretStr
from sqlalchemy import ColumnElement, Connection, func, or_, select

from quor.accounts.switches import sandbox_on
from quor.accounts.tables import tokens, users
from quor.accounts.users import DEACTIVATED, Account, User, WrongPassword
from quor.errors import Forbidden, NotFound, TooLarge
from quor.store import Database, new_id, now

LOGIN_LIFE = timedelta(days=30)
_MOST_API_TOKENS = 200

LinkSecret = Annotated[SecretStr, Field(max_length=200)]

_ACCOUNTS = select(users, sandbox_on().label("sandbox_on")).join(tokens).where(users.c.active)


class Token(BaseModel):
    id: str
    name: str
    created_at: datetime


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def issue(
        self,
        user_id: str,
        kind: Literal["login", "api"],
        name: str = "",
        *,
        password_digest: str | None = None,
    ) -> tuple[Token, str]:
        """Returns the secret too, which cannot be had again. A login by password gives the digest
        that it matched, or it would outlast a change of password in between."""
        token, secret = Token(id=new_id(), name=name, created_at=now()), f"quor_{secrets.token_urlsafe(32)}"
        expiry = now() + LOGIN_LIFE if kind == "login" else None
        row = {**token.model_dump(), "user_id": user_id, "kind": kind, "digest": digest_of(secret)}
        held = select(func.count()).where(tokens.c.user_id == user_id, tokens.c.kind == "api")

        def insert(connection: Connection) -> None:
            user = connection.execute(users.select().filter_by(id=user_id, active=True)).first()
            if not user:
                raise Forbidden(DEACTIVATED)
            if password_digest not in (None, user.password_hash):
                raise WrongPassword("The password has just been changed. Log in with the new one.")
            if kind == "login":
                connection.execute(users.update().filter_by(id=user_id).values(last_login_at=now()))
            elif connection.execute(held).scalar_one() >= _MOST_API_TOKENS:
                raise TooLarge(f"You can have {_MOST_API_TOKENS} API tokens. Revoke one first.")
            connection.execute(
                tokens.delete().where(tokens.c.user_id == user_id, tokens.c.expires_at < now())
            )
            connection.execute(tokens.insert().values(**row, expires_at=expiry))

        await self._database.write(insert)
        return token, secret

    async def account(self, secret: str) -> Account | None:
        """Whether or not Sandbox is on for them."""
        return await self._account(tokens.c.digest == digest_of(secret))

    async def holder(self, secret: str) -> User | None:
        """None too where Sandbox is off for them."""
        return _if_on(await self.account(secret))

    async def id_of(self, secret: str) -> str:
        """For what should end when the token does."""
        return str(
            await self._database.value(select(tokens.c.id).where(tokens.c.digest == digest_of(secret)))
        )

    async def holder_of(self, token_id: str) -> User | None:
        return _if_on(await self._account(tokens.c.id == token_id))

    async def api_tokens(self, user_id: str) -> list[Token]:
        query = tokens.select().where(tokens.c.user_id == user_id, tokens.c.kind == "api")
        return [Token(**row) for row in await self._database.rows(query.order_by(tokens.c.created_at))]

    async def revoke(self, user_id: str, token_id: str) -> None:
        if not await self._database.execute(
            tokens.delete().where(tokens.c.user_id == user_id, tokens.c.id == token_id)
        ):
            raise NotFound("There is no such token.")

    async def log_out(self, secret: str) -> None:
        await self._database.execute(
            tokens.delete().where(tokens.c.digest == digest_of(secret), tokens.c.kind == "login")
        )

    async def _account(self, which: ColumnElement[bool]) -> Account | None:
        valid = or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > now())
        query = _ACCOUNTS.where(which, valid)
        return next((Account(**row) for row in await self._database.rows(query)), None)


def _if_on(account: Account | None) -> Account | None:
    return account if account and account.sandbox_on else None


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
