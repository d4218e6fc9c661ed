"""Invitations. Each has one link, which works once; only a digest of its secret is kept."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from pydantic import BaseModel, SecretStr
from sqlalchemy import ColumnElement, Connection, literal, select

from quor.accounts.tables import group_members, groups, invitations, users
from quor.accounts.tokens import digest_of
from quor.accounts.users import Role, User, hash_password, insert_user
from quor.errors import Conflict, NotFound
from quor.store import Database, new_id, now

INVITATION_LIFE = timedelta(days=7)


class Invitation(BaseModel):
    id: str
    email: str
    role: Role
    groups: list[str]
    inviter: str
    expires_at: datetime


class Issued(NamedTuple):
    invitation: Invitation
    secret: str


_INVITATIONS = select(invitations, users.c.name.label("inviter")).join(users)


class Invitations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, search: str, offset: int, limit: int) -> list[Invitation]:
        """The latest first, with those that have expired, which can be sent again."""
        query = _INVITATIONS.where(invitations.c.email.icontains(search.strip(), autoescape=True))
        query = query.order_by(invitations.c.expires_at.desc(), invitations.c.email)
        return [Invitation(**row) for row in await self._database.rows(query.offset(offset).limit(limit))]

    async def invite(self, by: User, emails: Sequence[str], role: Role, group_ids: list[str]) -> list[Issued]:
        """All or none. An earlier invitation to the same address is replaced."""

        def store(connection: Connection) -> list[Issued]:
            if taken := connection.scalars(select(users.c.email).where(users.c.email.in_(emails))).all():
                verb = "has an account" if len(taken) == 1 else "have accounts"
                raise Conflict(f"{', '.join(taken)} already {verb}, so nobody was invited.")
            known = connection.scalars(select(groups.c.id).where(groups.c.id.in_(group_ids))).all()
            if set(group_ids) - set(known):
                raise NotFound("One of those groups no longer exists. Choose them again.")
            return [_issue(connection, by, new_id(), each, role, known) for each in dict.fromkeys(emails)]

        return await self._database.write(store)

    async def renew(self, by: User, invitation_id: str) -> Issued:
        """With a new link, in place of the old one."""

        def store(connection: Connection) -> Issued:
            old = _one(connection, invitations.c.id == invitation_id)
            return _issue(connection, by, old.id, old.email, old.role, old.groups)

        return await self._database.write(store)

    async def revoke(self, invitation_id: str) -> Invitation:
        def remove(connection: Connection) -> Invitation:
            invitation = _one(connection, invitations.c.id == invitation_id)
            connection.execute(invitations.delete().filter_by(id=invitation_id))
            return invitation

        return await self._database.write(remove)

    async def behind(self, secret: str) -> Invitation:
        return await self._database.read(lambda connection: _one(connection, *_opened_by(secret)))

    async def accept(self, secret: str, name: str, password: SecretStr) -> User:
        await self.behind(secret)  # before the costly hash
        digest = await hash_password(password)
        return await self._database.write(
            lambda connection: join(connection, _one(connection, *_opened_by(secret)), name, digest)
        )


def invitation_to(connection: Connection, email: str) -> Invitation | None:
    query = _INVITATIONS.where(invitations.c.email == email, invitations.c.expires_at > now())
    return next((Invitation(**row) for row in connection.execute(query).mappings()), None)


def join(connection: Connection, invitation: Invitation, name: str, password_hash: str | None) -> User:
    """Makes the account, which uses the invitation up."""
    user = insert_user(connection, invitation.email, name, invitation.role, password_hash)
    remaining = select(groups.c.id, literal(user.id)).where(groups.c.id.in_(invitation.groups))
    connection.execute(group_members.insert().from_select(["group_id", "user_id"], remaining))
    return user


def _opened_by(secret: str) -> tuple[ColumnElement[bool], ...]:
    return invitations.c.digest == digest_of(secret), invitations.c.expires_at > now()


def _one(connection: Connection, *conditions: ColumnElement[bool]) -> Invitation:
    for row in connection.execute(_INVITATIONS.where(*conditions)).mappings():
        return Invitation(**row)
    raise NotFound("This invitation has been used, has expired or was withdrawn. An admin can make another.")


def _issue(
    connection: Connection, by: User, invitation_id: str, email: str, role: Role, group_ids: Sequence[str]
) -> Issued:
    secret = secrets.token_urlsafe(32)
    row: dict[str, Any] = {"id": invitation_id, "email": email, "role": role, "groups": list(group_ids)}
    row["expires_at"] = now() + INVITATION_LIFE
    connection.execute(invitations.delete().filter_by(email=email))
    connection.execute(invitations.insert().values(**row, digest=digest_of(secret), invited_by=by.id))
    return Issued(Invitation(**row, inviter=by.name), secret)
