"""Users, their roles and their passwords."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Annotated, Any, Literal

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import AfterValidator, BaseModel, Field, SecretStr
from sqlalchemy import ColumnElement, Connection, exists, select

from quor.accounts.switches import sandbox_on
from quor.accounts.tables import invitations, password_resets, sso_identities, tokens, users
from quor.errors import Conflict, Forbidden, NotFound, QuorError
from quor.store import Database, new_id, now

Role = Literal["member", "admin"]


def _as_email(text: str) -> str:
    email = text.strip().lower()
    if not (re.fullmatch(r"[^@\s]+@[^@\s]+", email) and email.isprintable()):
        raise ValueError("that is not an email address")
    return email


def _as_password(password: SecretStr) -> SecretStr:
    if not 8 <= len(password) <= 1024:
        raise ValueError("use between 8 and 1,024 characters")
    return password


Email = Annotated[str, Field(max_length=254), AfterValidator(_as_email)]
Password = Annotated[SecretStr, AfterValidator(_as_password), Field(description="At least 8 characters.")]

DEACTIVATED = "This account has been deactivated. Ask an admin to reactivate it."
_RESERVED = "operator@localhost"  # stands in for the first admin, until there is one
_HASHER = PasswordHasher()
_HASHING = ThreadPoolExecutor(2, "password")  # each hash takes 64 MB, so a burst of logins must queue


class WrongPassword(QuorError):
    pass


class User(BaseModel):
    id: str
    email: str
    name: str
    role: Role
    operator: bool
    """The first admin, who also sees the sessions that were started from the server's own terminal."""
    created_at: datetime
    active: bool = True


class Account(User):
    sandbox_on: bool


class MachineUser(Account):
    """Whoever runs a command on the server's machine: the operator, who there sees every session.

    Its id is empty while the deployment has no operator.
    """

    sandbox_on: bool = True  # they can read the database anyway; a turn is still refused where it is off


class Users:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, email: str, role: Role, *, name: str = "", password: SecretStr | None = None) -> User:
        digest = await hash_password(password) if password else None

        def insert(connection: Connection) -> User:
            if _any(connection, users.c.email == email):
                raise Conflict(f"{email} already has an account.")
            return insert_user(connection, email, name, role, digest)

        return await self._database.write(insert)

    async def needs_setup(self) -> bool:
        """True until some admin can log in, with a password or by single sign-on."""
        return await self._database.read(lacks_an_admin)

    async def set_up(self, email: str, name: str, password: SecretStr) -> User:
        """Makes the first admin who can log in; an account with that address becomes it."""
        digest = await hash_password(password)

        def create(connection: Connection) -> None:
            if not lacks_an_admin(connection):
                raise Conflict("Quor is already set up. Log in instead.")
            operator = not _any(connection, users.c.operator & (users.c.email != email))
            change = users.update().where(users.c.email == email)
            if not connection.execute(
                change.values(role="admin", active=True, password_hash=digest, operator=operator)
            ).rowcount:
                insert_user(connection, email, name, "admin", digest)

        await self._database.write(create)
        return await self.with_email(email)

    async def all(self) -> list[User]:
        return [User(**row) for row in await self._database.rows(users.select().order_by(users.c.email))]

    async def behind(self, owner_id: str | None) -> User | None:
        """Whose Skills and files a session has. For one from the server's terminal, the operator's."""
        query = users.select().where(users.c.id == owner_id if owner_id else users.c.operator)
        return next((User(**row) for row in await self._database.rows(query)), None)

    async def at_the_machine(self) -> MachineUser:
        if operator := await self.behind(None):
            return MachineUser(**operator.model_dump())
        return MachineUser(id="", email=_RESERVED, name="", role="admin", operator=True, created_at=now())

    async def reserve_operator(self) -> User:
        """An owner for what needs one before there is an admin. It has no password, and the first admin
        takes the account over."""

        def reserve(connection: Connection) -> User:
            row = connection.execute(users.select().where(users.c.operator)).first()
            return User(**row._mapping) if row else insert_user(connection, _RESERVED, "", "admin", None)

        return await self._database.write(reserve)

    async def account(self, user: User) -> Account:
        on = await self._database.value(select(sandbox_on()).select_from(users).filter_by(id=user.id))
        return Account.model_validate(user.model_dump() | {"sandbox_on": bool(on)})

    async def with_email(self, email: str) -> User:
        for row in await self._database.rows(users.select().where(users.c.email == email)):
            return User(**row)
        raise NotFound(f"Nobody has the address {email}. Add them with `quor admin add-user`.")

    async def verify(self, email: str, password: SecretStr) -> tuple[User, str]:
        """With the digest that the password matched, for `Tokens.issue`."""
        rows = await self._database.rows(users.select().where(users.c.email == email))
        digest = rows[0]["password_hash"] if rows else None
        if digest is None:
            await hash_password(password)  # takes as long, so the time does not tell who has an account
        elif await asyncio.wrap_future(_HASHING.submit(_matches, digest, password)):
            if not rows[0]["active"]:
                raise Forbidden(DEACTIVATED)
            return User(**rows[0]), digest
        raise WrongPassword("The email address or the password is wrong.")

    async def set_password(self, user_id: str, password: SecretStr) -> None:
        """Logs the user out of every browser. API tokens go on working."""
        digest = await hash_password(password)
        await self._database.write(lambda connection: change_password(connection, user_id, digest))

    async def set_role(self, user_id: str, role: Role) -> None:
        def change(connection: Connection) -> None:
            update_user(connection, user_id, role=role)
            if role != "admin":
                after_losing_rank(connection, user_id)

        await self._database.write(change)


def change_password(connection: Connection, user_id: str, digest: str) -> None:
    update_user(connection, user_id, password_hash=digest)
    connection.execute(tokens.delete().filter_by(user_id=user_id, kind="login"))
    connection.execute(password_resets.delete().filter_by(user_id=user_id))


def after_losing_rank(connection: Connection, user_id: str) -> None:
    """The links that they made as an admin would be a way back in, so those end too."""
    admins = select(users.c.id).filter_by(role="admin", active=True)
    if not (eldest := connection.scalar(admins.order_by(users.c.created_at).limit(1))):
        raise Conflict("There must be an active admin. Make somebody else one first.")
    if connection.scalar(select(users.c.operator).filter_by(id=user_id)):
        update_user(connection, user_id, operator=False)  # as whom commands on the server's machine act
        update_user(connection, eldest, operator=True)
    connection.execute(invitations.delete().filter_by(invited_by=user_id))
    connection.execute(password_resets.delete().filter_by(made_by=user_id))


def _any(connection: Connection, condition: ColumnElement[bool]) -> bool:
    return bool(connection.scalar(select(exists().where(condition))))


def lacks_an_admin(connection: Connection) -> bool:
    """One who can log in."""
    has_a_way_in = users.c.password_hash.is_not(None) | users.c.id.in_(select(sso_identities.c.user_id))
    return not _any(connection, (users.c.role == "admin") & has_a_way_in)


def insert_user(connection: Connection, email: str, name: str, role: Role, digest: str | None) -> User:
    connection.execute(invitations.delete().filter_by(email=email))
    operator = role == "admin" and not _any(connection, users.c.operator)
    name = name.strip() or email.partition("@")[0]
    user = User(id=new_id(), email=email, name=name, role=role, operator=operator, created_at=now())
    reserved = (users.c.email == _RESERVED) & users.c.operator & users.c.password_hash.is_(None)
    if role == "admin" and (reserved_id := connection.scalar(select(users.c.id).where(reserved))):
        user = user.model_copy(update={"id": reserved_id, "operator": True})
        update_user(connection, reserved_id, **user.model_dump(), password_hash=digest)
    else:
        connection.execute(users.insert().values(**user.model_dump(), password_hash=digest))
    return user


def update_user(connection: Connection, user_id: str, **values: Any) -> None:
    if not connection.execute(users.update().where(users.c.id == user_id).values(values)).rowcount:
        raise NotFound("There is no such user.")


async def hash_password(password: SecretStr) -> str:
    return await asyncio.wrap_future(_HASHING.submit(_HASHER.hash, password.get_secret_value()))


def _matches(digest: str, password: SecretStr) -> bool:
    try:
        return _HASHER.verify(digest, password.get_secret_value())
    except VerificationError:
        return False
