"""The test's deployment's database, whichever kind it is. Tests reach it only through these."""

from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import inspect, text

from quor.store import Database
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


def stored_bytes():
    """All that SQLite's files hold, slack space included, or all of PostgreSQL's rows."""
    if on_postgresql():
        return write(_all_rows)
    return b"".join(path.read_bytes() for path in place().parent.glob("quor.db*"))


def _all_rows(connection):
    tables = reflect_tables(connection, {*inspect(connection).get_table_names()} - {"knowledge_embeddings"})
    return b"".join(line for table in tables for line in dump_rows(connection, table))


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
