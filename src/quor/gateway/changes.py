"""Changes in the audit log: who changed what, with names where a route knows only ids."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, Table, select

from quor.accounts.tables import users
from quor.gateway.audit import Audit, AuditEntry, Outcome
from quor.store import Database, metadata

_LONGEST = 2000


class Named(NamedTuple):
    """Something that a request is about, as it was before the request."""

    name: str
    owner: str = ""
    """An email address."""
    owner_id: str | None = None
    owned: bool = False
    """It is of a kind that has an owner, though the server's terminal leaves none."""
    for_everyone: bool = False


@dataclass
class Occasion:
    """The request in which changes are being made."""

    user_id: str
    method: str
    route: str
    about: Mapping[str, Named]
    """By id."""
    noted: bool = False
    over: bool = False
    """A task that the request started inherits this, and may outlive it."""


_occasion: ContextVar[Occasion | None] = ContextVar("occasion", default=None)


class Changes:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database = database
        self._audit = audit

    def note(self, user_id: str | None, what: str, outcome: Outcome = "noted") -> None:
        entry = AuditEntry(kind="admin", outcome=outcome, user_id=user_id, rule="")
        if (occasion := _occasion.get()) and not occasion.over:
            occasion.noted = True
            entry.method, entry.path = occasion.method, occasion.route
            whom = (each.owner or each.name for each in occasion.about.values())
            entry.destination = " ".join(whom).lower()[:300]
            for key, each in occasion.about.items():
                theirs = each.owner and each.owner_id != user_id
                what = what.replace(key, f"{each.name} (of {each.owner})" if theirs else each.name)
        entry.rule = what[:_LONGEST].encode(errors="replace").decode().replace("\0", "")
        self._audit.record(entry)

    @contextmanager
    def during(self, occasion: Occasion) -> Iterator[None]:
        _occasion.set(occasion)
        try:
            yield
        finally:
            occasion.over = True

    async def name(self, ids: Mapping[str, str]) -> dict[str, Named]:
        """Looks up `skill_id` among the skills, and so on. What has no name, as a session, is left out."""
        wanted = [(table, key) for field, key in ids.items() if (table := _table_for(field)) is not None]

        def read(connection: Connection) -> dict[str, Named]:
            found = {}
            for table, key in wanted:
                for row in connection.execute(table.select().where(table.c.id == key)).mappings().all():
                    owner_id = row.get("owner_id")
                    owner = owner_id and connection.scalar(select(users.c.email).filter_by(id=owner_id))
                    name = row.get("email") or row.get("name") or row.get("title") or key
                    everyone = row.get("scope") == "organization"
                    found[key] = Named(name, owner or "", owner_id, "owner_id" in row, everyone)
            return found

        return await self._database.read(read) if wanted else {}


def _table_for(field: str) -> Table | None:
    if not field.endswith("_id") or field == "app_id":  # an App's id is a name already
        return None
    noun = field.removesuffix("_id")
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    for name, table in metadata.tables.items():
        named = name == "shares" or "email" in table.c or "name" in table.c  # a session's title is private
        if name.rpartition("_")[2] == plural and "id" in table.c and named:
            return table
    return None
