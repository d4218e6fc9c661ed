"""The test's deployment's database, whichever kind it is. Tests reach it only through these."""

import json
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import inspect, text

from quor.store import Database, metadata
from quor.store.database import connect
from quor.store.opening import database_place
from quor.store.rows import dump_rows, reflect_tables


def on_postgresql():
    return not isinstance(database_place(), Path)


def place():
    if not on_postgresql():
        database_place().parent.mkdir(exist_ok=True)
    return database_place()


@contextmanager
def opened(revision=None):
    with closing(Database(place(), revision)) as database:
        yield database


def write(work):
    """`work(connection)` as one write, whatever revision the tables are at, with or without an event loop."""
    with closing(connect(place())) as driver:
        return driver.transact("long write", work)


def sql(statement, **values):
    """Returns its rows, if it gives any. Values are named, as in `:id`."""

    def run(connection):
        result = connection.execute(text(statement), values)
        return [tuple(row) for row in result] if result.returns_rows else None

    return write(run)


def begin_at(revision):
    """Makes the tables as an earlier release had them."""
    if on_postgresql():
        sql(f"DROP TABLE {', '.join(write(lambda connection: inspect(connection).get_table_names()))}")
    Database(place(), revision).close()


def all_rows():
    """Each declared table's, as a backup has them."""

    import quor.runtime  # noqa: F401 (declares every table)

    def dump(connection):
        tables = reflect_tables(connection, metadata.tables)
        return {each.name: [*map(json.loads, sorted(dump_rows(connection, each)))] for each in tables}

    return write(dump)


def stored_bytes():
    """All that SQLite's files hold, slack space included, or all the values in PostgreSQL."""
    if on_postgresql():
        return write(_all_values)
    return b"".join(path.read_bytes() for path in place().parent.glob("quor.db*"))


def _all_values(connection):
    names = inspect(connection).get_table_names()
    rows = (row for name in names for row in connection.exec_driver_sql(f'TABLE "{name}"'))
    return b" ".join(each if isinstance(each, bytes) else str(each).encode() for row in rows for each in row)


@contextmanager
def new_postgresql(monkeypatch, *, migrated=True):
    """Makes a new database on a real server the deployment's."""
    from tests.postgresql import shared_server  # only runs that use it need the driver

    url = shared_server().create(migrated=migrated)
    monkeypatch.setenv("QUOR_DATABASE_URL", url)
    try:
        yield url
    finally:
        shared_server().drop(url)
