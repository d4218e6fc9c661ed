from contextlib import closing

from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from quor.accounts import Users
from quor.gateway.approvals import grants_of
from quor.sessions import Queue, Sessions
from quor.store import Database

THEN = "'2026-01-01 00:00:00'"
BEFORE_SPACES = (
    f"users (id, email, name, role, operator, created_at) VALUES ('u', 'a@b.test', 'A', 'member', 0, {THEN})",
    "sessions (id, owner_id, workspace_id, title, status, created_at, updated_at) "
    f"VALUES ('s', 'u', 'w', 'T', 'queued', {THEN}, {THEN})",
    """events VALUES ('s', 1, 'user_message', '{"type": "user_message", "text": "Grüße, ÉLODIE"}', NULL)""",
    f"queued_messages (id, session_id, text, answer, created_at) VALUES ('m', 's', 'Next', 0, {THEN})",
    "approvals (id, session_id, title, why, detail, choices, scope, fingerprint, decision, reason, used, "
    f"created_at) VALUES ('a', 's', '', '', '', '[]', 'tool bash', '', 'session', '', 0, {THEN})",
)


async def test_a_session_from_before_spaces_is_in_its_owners_personal_one_with_its_queue_and_grants(tmp_path):
    engine, config = create_engine(f"sqlite:///{tmp_path}/quor.db"), Config()
    config.set_main_option("script_location", "quor.store:migrations")
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0008")
        for row in BEFORE_SPACES:
            connection.exec_driver_sql(f"INSERT INTO {row}")
    engine.dispose()
    with closing(Database(tmp_path / "quor.db")) as database:
        owner = await Users(database).with_email("a@b.test")
        assert [
            each.id for each in await Sessions(database).recent(9, owner, search="élod", space_id="personal")
        ] == ["s"]
        assert [each.sender_id for each in await Queue(database).waiting("s")] == ["u"]
        assert await database.read(lambda connection: grants_of(connection, "s", "u")) == {"tool bash"}
