import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import quor.runtime  # noqa: F401 (declares every table)
from quor.events import EventLog
from quor.sessions import Sessions
from quor.store import Database, StoreError, metadata
from tests.databases import begin_at, opened, place, sql


async def test_the_migrations_build_exactly_the_declared_tables():
    with opened() as database:
        differences = await database.read(lambda c: compare_metadata(MigrationContext.configure(c), metadata))
    assert differences == []


def test_data_from_a_later_release_is_refused_and_left_alone():
    Database(place()).close()
    sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="later release"):
        Database(place())


def test_a_file_that_is_not_a_database_says_what_to_do(tmp_path):
    (tmp_path / "quor.db").write_text("not a database " * 100)
    with pytest.raises(StoreError, match="Restore it from a backup"):
        Database(tmp_path / "quor.db")


async def test_rows_from_the_first_schema_survive_every_migration():
    begin_at("0001")
    moment = "2026-01-01 00:00:00"
    sql(f"INSERT INTO sessions VALUES ('s', 'w', 'T', 'm', 'idle', NULL, '{moment}', '{moment}')")
    event = '{"type": "user_message", "session_id": "s", "seq": 1, "text": "Hello"}'
    sql("INSERT INTO events VALUES ('s', 1, 'user_message', :event, NULL)", event=event)
    with opened() as database:
        assert (await Sessions(database).get("s")).title == "T"
        assert [event.text for event in await EventLog(database).read("s")] == ["Hello"]
