import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

import quor.runtime  # noqa: F401 (declares every table)
from quor.events import EventLog
from quor.sessions import Sessions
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


async def test_rows_from_the_first_schema_survive_every_migration(tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/quor.db")
    config = Config()
    config.set_main_option("script_location", "quor.store:migrations")
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        moment = "2026-01-01 00:00:00"
        connection.exec_driver_sql(
            f"INSERT INTO sessions VALUES ('s', 'w', 'T', 'm', 'idle', NULL, '{moment}', '{moment}')"
        )
        event = '{"type": "user_message", "session_id": "s", "seq": 1, "text": "Hello"}'
        connection.exec_driver_sql("INSERT INTO events VALUES ('s', 1, 'user_message', ?, NULL)", (event,))
    engine.dispose()
    with closing(Database(tmp_path / "quor.db")) as database:
        assert (await Sessions(database).get("s")).title == "T"
        assert [event.text for event in await EventLog(database).read("s")] == ["Hello"]
