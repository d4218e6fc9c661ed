"""The last step of a restore into PostgreSQL. The rows come from a SQLite file in which they have been
checked and migrated, and go in as one transaction, so a restore that fails leaves the database empty."""

from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Table, func, select

from quor.errors import Conflict
from quor.knowledge import fulltext, pgvector
from quor.store import metadata
from quor.store.database import connect
from quor.store.rows import batches, dump_rows, load_rows, reflect_tables

_FILLED_BY_MIGRATIONS = {"organization"}


def require_unused(connection: Connection) -> None:
    for table in metadata.tables.values():
        if table.name not in _FILLED_BY_MIGRATIONS and connection.scalar(select(table.select().exists())):
            raise Conflict(
                "QUOR_DATABASE_URL's database has been used already. Restore into a new one, before any "
                "server starts on it."
            )


def transfer(file: Path, target: Connection) -> None:
    def copy(source: Connection) -> None:
        for table in reflect_tables(source, metadata.tables):
            for lines in batches(dump_rows(source, table)):
                load_rows(target, tables[table.name], lines)

    require_unused(target)
    tables = {table.name: table for table in reflect_tables(target, metadata.tables)}
    for name in _FILLED_BY_MIGRATIONS:
        target.execute(tables[name].delete())
    with closing(connect(file)) as driver:
        driver.transact("read", copy)
    for table in tables.values():
        _continue_numbering(target, table)
        target.exec_driver_sql(f'ANALYZE "{table.name}"')  # or queries are planned as if it were empty
    fulltext.rebuild(target)
    while pgvector.copy_new(target):
        pass


def _continue_numbering(connection: Connection, table: Table) -> None:
    if (column := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        connection.execute(select(func.setval(sequence, func.max(column))))  # a null changes nothing
