import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import quor.runtime  # noqa: F401 (declares every table)
from quor.store import Database, StoreError, metadata


async def test_the_migrations_build_exactly_the_declared_tables(tmp_path):
    with closing(Database(tmp_path / "quor.db")) as database:
        differences = await database.read(lambda c: compare_metadata(MigrationContext.configure(c), metadata))
    assert differences == []


def test_data_from_a_later_release_is_refused_and_left_alone(tmp_path):
    Database(tmp_path / "quor.db").close()
    with closing(sqlite3.connect(tmp_path / "quor.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="later release"):
        Database(tmp_path / "quor.db")


def test_a_file_that_is_not_a_database_says_what_to_do(tmp_path):
    (tmp_path / "quor.db").write_text("not a database " * 100)
    with pytest.raises(StoreError, match="Restore it from a backup"):
        Database(tmp_path / "quor.db")
