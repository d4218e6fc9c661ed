"""How a browser gets into an app's origin, where our login cookie does not reach.

The page asks for a ticket, which works once and for a minute. The app's origin trades it for a pass, kept
in a cookie. A pass says only who is asking: whether they may is decided afresh on each request.
"""

import hashlib
import secrets
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Boolean, Column, Connection, ForeignKey, String, Table

from quor.accounts.tokens import digest_of
from quor.store import Database, Moment, metadata, now

TICKET_LIFE, PASS_LIFE = timedelta(minutes=1), timedelta(hours=24)

passes = Table(
    "preview_passes",
    metadata,
    Column("digest", String, primary_key=True),
    Column("ticket", Boolean, nullable=False),
    Column("token_id", String, ForeignKey("tokens.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("label", String, nullable=False),
    Column("session_id", String),
    Column("name", String, nullable=False),
    Column("embedder", String, nullable=False),
    Column("expires_at", Moment, nullable=False, index=True),
)


class Site(NamedTuple):
    session_id: str | None
    """None for a shared app."""
    name: str
    """The app's path in the session, or the share's id."""

    @property
    def label(self) -> str:
        """The first part of its host's name."""
        return f"app-{hashlib.sha256(repr(tuple(self)).encode()).hexdigest()[:24]}"


class Pass(NamedTuple):
    site: Site
    token_id: str
    """The login that asked for it, and with which it ends."""
    embedder: str
    """The origin of our page, which alone may frame the app."""


class Passes:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def ticket(self, wanted: Pass) -> str:
        secret = secrets.token_urlsafe(32)
        row = {**wanted.site._asdict(), "label": wanted.site.label, "expires_at": now() + TICKET_LIFE}
        row |= {"token_id": wanted.token_id, "embedder": wanted.embedder}

        def insert(connection: Connection) -> None:
            connection.execute(passes.delete().where(passes.c.expires_at < now()))
            connection.execute(passes.insert().values(digest=digest_of(secret), ticket=True, **row))

        await self._database.write(insert)
        return secret

    async def redeem(self, label: str, ticket: str) -> str | None:
        """The pass's secret."""
        secret = secrets.token_urlsafe(32)
        unused = passes.update().filter_by(digest=digest_of(ticket), label=label, ticket=True)
        change = unused.where(passes.c.expires_at > now()).values(
            digest=digest_of(secret), ticket=False, expires_at=now() + PASS_LIFE
        )
        return secret if await self._database.execute(change) else None

    async def find(self, label: str, secret: str) -> Pass | None:
        query = passes.select().filter_by(digest=digest_of(secret), label=label, ticket=False)
        for row in await self._database.rows(query.where(passes.c.expires_at > now())):
            return Pass(Site(row["session_id"], row["name"]), row["token_id"], row["embedder"])
        return None
