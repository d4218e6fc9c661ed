"""Links with which a user chooses a new password. Each works once; only a digest of its secret is kept."""

import secrets
from datetime import timedelta

from pydantic import SecretStr
from sqlalchemy import Connection, exists, func, select

from quor.accounts.tables import password_resets, sso_identities, users
from quor.accounts.tokens import digest_of
from quor.accounts.users import User, change_password, hash_password
from quor.errors import Conflict, NotFound
from quor.store import Database, now

MADE_LIFE, REQUESTED_LIFE = timedelta(hours=24), timedelta(hours=1)
_MOST_REQUESTED = 3  # alive at once, so that a stranger cannot flood a mailbox


class Resets:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def make(self, by: User, user: User) -> str:
        """The secret. Earlier links stop working; the password works until this one is used."""
        if not user.active:
            raise Conflict(f"{user.email} is deactivated. Reactivate them first.")

        def store(connection: Connection) -> str:
            connection.execute(password_resets.delete().filter_by(user_id=user.id))
            return _issue(connection, user.id, by.id, MADE_LIFE)

        return await self._database.write(store)

    async def request(self, email: str) -> tuple[User, str] | None:
        """For anybody who asks, so it leaves earlier links alone. None if nothing should be sent."""

        def store(connection: Connection) -> tuple[User, str] | None:
            connection.execute(password_resets.delete().where(password_resets.c.expires_at <= now()))
            # Whoever has only single sign-on must not get a way in that outlasts it.
            linked = exists().where(sso_identities.c.user_id == users.c.id)
            query = users.select().filter_by(email=email, active=True)
            row = connection.execute(query.where(users.c.password_hash.is_not(None) | ~linked)).first()
            if row is None:
                return None
            theirs = select(func.count()).select_from(password_resets).filter_by(user_id=row.id, made_by=None)
            if (connection.scalar(theirs) or 0) >= _MOST_REQUESTED:
                return None
            return User(**row._mapping), _issue(connection, row.id, None, REQUESTED_LIFE)

        return await self._database.write(store)

    async def behind(self, secret: str) -> User:
        return await self._database.read(lambda connection: _behind(connection, secret))

    async def use(self, secret: str, password: SecretStr) -> User:
        await self.behind(secret)  # before the costly hash
        digest = await hash_password(password)

        def change(connection: Connection) -> User:
            user = _behind(connection, secret)
            change_password(connection, user.id, digest)
            return user

        return await self._database.write(change)


def _issue(connection: Connection, user_id: str, made_by: str | None, life: timedelta) -> str:
    secret = secrets.token_urlsafe(32)
    row = {"user_id": user_id, "made_by": made_by, "expires_at": now() + life}
    connection.execute(password_resets.insert().values(**row, digest=digest_of(secret)))
    return secret


def _behind(connection: Connection, secret: str) -> User:
    valid = password_resets.c.digest == digest_of(secret), password_resets.c.expires_at > now()
    for row in connection.execute(users.select().join(password_resets).where(*valid, users.c.active)):
        return User(**row._mapping)
    raise NotFound("This link has been used, or has expired. Ask for another.")
