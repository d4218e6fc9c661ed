"""A database that servers on several machines share."""

import time
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import Any, cast

import psycopg
from sqlalchemy import Connection, create_engine, func, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from quor.store.driver import Kind, Listener, StoreError, T, Work
from quor.store.postgresql.address import Address
from quor.store.postgresql.dialect import adapt
from quor.store.postgresql.listening import listening
from quor.store.postgresql.locking import begin_write
from quor.store.upgrading import known_revisions, migrate, revision_of

_OUTAGE_SECONDS = 10
"""For this long, work waits for a server that has gone, so that a restart fails only what was under way."""
_SETTINGS = {
    "default_transaction_read_only": "on",  # nothing is written without the lock
    "timezone": "UTC",
    "jit": "off",  # compiling takes longer than any of our queries
    "tcp_keepalives_idle": "5",
    "tcp_keepalives_interval": "2",
    "tcp_keepalives_count": "5",
}
_BEGIN_ALONE = "BEGIN READ WRITE; SET LOCAL idle_in_transaction_session_timeout = '5s'"
_FIT = """SELECT current_setting('server_version_num')::int >= 140000
AND current_setting('server_encoding') = 'UTF8' AND to_regcollation('"und-x-icu"') IS NOT NULL"""


class PostgreSQL:
    shared = True

    def __init__(self, url: str) -> None:
        self._address = Address(url)
        self._patient_until: float | None = 0.0  # None while it answers. A first failure is told at once.
        self._engine = create_engine(
            "postgresql+quor://",
            creator=self._connect,
            pool_size=10,  # one for each of `Database`'s threads
            pool_use_lifo=True,
            hide_parameters=True,
            use_native_hstore=False,
        )

    def migrate(self, revision: str | None) -> None:
        known = known_revisions()
        wanted = revision or known[0]

        def behind(connection: Connection) -> bool:
            if (current := revision_of(connection)) and current not in known:
                raise StoreError(f"{self._address.name} was written by a later release. Upgrade Quor.")
            return current != wanted

        def upgrade(connection: Connection) -> None:
            if not connection.exec_driver_sql(_FIT).scalar():
                raise StoreError(
                    f"{self._address.name} must be version 14 or later, built with ICU, and the database's "
                    "encoding UTF8. Use `createdb --encoding UTF8 --template template0` on such a server."
                )
            if behind(connection):  # or another server has just done it
                migrate(connection, wanted)

        if self.transact("read", behind):
            self.transact("long write", upgrade)

    def transact(self, kind: Kind, work: Work[T], lane: str | None = None) -> T:
        """Work that has begun is never done again, unless it is a query."""
        with self._explained():
            while True:
                begun, line = False, None
                try:
                    with self._engine.begin() as connection:
                        line = connection.connection.driver_connection
                        if kind == "read":
                            connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ")
                        elif kind == "lone write":
                            connection.exec_driver_sql(_BEGIN_ALONE)
                        elif kind != "query":
                            begin_write(connection, lane, long=kind == "long write")
                        begun = kind != "query"
                        result = work(connection)
                    self._patient_until = None
                    return result
                except DBAPIError:
                    if begun or (line and not line.closed) or not self._worth_another_try():
                        raise

    def publish(self, connection: Connection, channel: str, message: str) -> None:
        connection.execute(select(func.pg_notify(channel, message)))

    def listening(self, channel: str, listener: Listener) -> AbstractAsyncContextManager[None]:
        return listening(self._address, channel, listener)

    def scrub(self) -> bool:
        return True  # its log and dead rows are for the server to clear

    def compact(self) -> None:
        self.transact("query", lambda connection: connection.exec_driver_sql("VACUUM (FULL, ANALYZE)"))

    def close(self) -> None:
        self._engine.dispose()

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(**self._address.options)
        connection.execute("; ".join(f"SET {name} = '{value}'" for name, value in _SETTINGS.items()))
        adapt(connection)
        return connection

    def _worth_another_try(self) -> bool:
        until = self._patient_until
        if until is None:  # perhaps only the pool's connections are dead, and they have now been dropped
            self._patient_until = time.monotonic() + _OUTAGE_SECONDS
            return True
        if patient := time.monotonic() < until:
            time.sleep(0.2)
        return patient

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise self._address.explain(cast(psycopg.Error, error.orig)) from error
