"""Where the server is, and what to say when it fails. No message holds the URL, with its password."""

import os
import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from quor.errors import QuorError, TooLarge
from quor.store.driver import Outage, StoreError

# A connection that has been cut is noticed in about 15 s. The URL's own parameters come first.
_DEFAULTS = {
    "connect_timeout": 10,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 5,
    "tcp_user_timeout": 15_000,
    "target_session_attrs": "read-write",
}
_LOST = "Check that it is running, and that QUOR_DATABASE_URL is right. Quor connects again by itself."
_ADVICE = {  # by SQLSTATE, or its class
    "25006": "It is read-only. Point QUOR_DATABASE_URL at the primary.",
    "25P03": "This server paused in the middle of a change, so that was undone. Try again.",
    "42501": "Make QUOR_DATABASE_URL's user the owner of the database.",
    "42P07": "It holds another program's tables. Give Quor a database of its own.",
    "53100": "Free some disk; what was saved before is intact.",
    "55P03": "Another program has held it for too long. Look in pg_stat_activity, and try again.",
    "08": _LOST,
    "57": _LOST,
}
_REFUSALS = {  # a failure to connect has no SQLSTATE
    "password": "Check the user and the password in QUOR_DATABASE_URL.",
    "does not exist": "Create it, or correct QUOR_DATABASE_URL.",
    "too many": "Raise max_connections: each server needs a dozen.",
}


class Address:
    def __init__(self, url: str) -> None:
        given = _parse(url)
        self.client = f"quor {os.urandom(4).hex()}"
        """What PostgreSQL calls all the connections of this one `Database`."""
        self.options: dict[str, Any] = {
            **_DEFAULTS,
            **given,
            "application_name": self.client,
            "client_encoding": "utf8",
            "autocommit": True,  # transactions are begun by hand, in the same round trip as their lock
        }
        host = ":".join(str(given[part]) for part in ("host", "port") if part in given) or "this machine"
        self.name = f"PostgreSQL ({given.get('dbname', 'the default database')} on {host})"

    def explain(self, error: psycopg.Error) -> QuorError:
        code = error.sqlstate or ""
        if code == "54000":
            return TooLarge("A name, path or address is too long for PostgreSQL. Keep it under 2,000 bytes.")
        if code.startswith("22"):  # its message would quote the value
            return QuorError(f"PostgreSQL cannot hold one of the values ({type(error).__name__}). Change it.")
        cause = error.diag.message_primary or str(error).partition("\n")[0]
        cause = " ".join(re.sub(r"^.*(failed|FATAL):", "", cause).split()).rstrip(".")
        if code:
            advice = _ADVICE.get(code) or _ADVICE.get(code[:2], "Its log may say more.")
        else:
            advice = next((advice for sign, advice in _REFUSALS.items() if sign in cause), _LOST)
        kind = Outage if advice == _LOST or code in ("25P03", "55P03") else StoreError
        return kind(f"{self.name} could not be used ({cause}). {advice}")


def _parse(url: str) -> dict[str, Any]:
    url, known = re.subn(r"^postgres(ql)?(\+\w+)?://", "postgresql://", url.strip())
    try:
        given = conninfo_to_dict(url) if known else None
    except (psycopg.Error, UnicodeError):
        given = None
    # An @ or / in a password leaves a piece of it in one of the other parts, which errors do name.
    if given is None or not (
        re.fullmatch(r"[\d,]*", str(given.get("port", "")))
        and not any("@" in str(given.get(part, "")) for part in ("host", "dbname"))
    ):
        raise StoreError(
            "QUOR_DATABASE_URL cannot be read. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any "
            "@ / % or space in the password percent-encoded. Unset it to use SQLite."
        )
    return given
