from quor.accounts import Users
from quor.gateway.approvals import grants_of
from quor.gateway.tables import audit
from quor.sessions import Queue, Sessions
from tests.databases import begin_at, opened, sql

THEN = "'2026-01-01 00:00:00'"
BEFORE_SPACES = (
    "users (id, email, name, role, operator, created_at) "
    f"VALUES ('u', 'a@b.test', 'A', 'member', false, {THEN})",
    "sessions (id, owner_id, workspace_id, title, status, created_at, updated_at) "
    f"VALUES ('s', 'u', 'w', 'T', 'queued', {THEN}, {THEN})",
    """events VALUES ('s', 1, 'user_message', '{"type": "user_message", "text": "Grüße, ÉLODIE"}', NULL)""",
    f"queued_messages (id, session_id, text, answer, created_at) VALUES ('m', 's', 'Next', false, {THEN})",
    "approvals (id, session_id, title, why, detail, choices, scope, fingerprint, decision, reason, used, "
    f"created_at) VALUES ('a', 's', '', '', '', '[]', 'tool bash', '', 'session', '', false, {THEN})",
)


async def test_a_session_from_before_spaces_is_in_its_owners_personal_one_with_its_queue_and_grants():
    begin_at("0008")
    for row in BEFORE_SPACES:
        sql(f"INSERT INTO {row}")
    with opened() as database:
        owner = await Users(database).with_email("a@b.test")
        assert [
            each.id for each in await Sessions(database).recent(9, owner, search="élod", space_id="personal")
        ] == ["s"]
        assert [each.sender_id for each in await Queue(database).waiting("s")] == ["u"]
        assert await database.read(lambda connection: grants_of(connection, "s", "u")) == {"tool bash"}


async def test_older_audit_entries_get_their_app_and_action_from_their_wording():
    begin_at("0017")
    rules = ("app desk: comment, approved once", "app desk: MCP", "shared outputs/a: space", "open web")
    for number, rule in enumerate(rules):
        kind = "privacy" if "shared" in rule else "network"
        values = f"'{number}', '{kind}', 'allowed', '', '', '', '{rule}', {THEN}, '', '', 0, 0"
        sql(f"INSERT INTO audit VALUES ({values})")
    with opened() as database:
        rows = await database.rows(audit.select().order_by(audit.c.id))
    found = [(row["app_id"], row["action"]) for row in rows]
    assert found == [("desk", "comment"), ("desk", ""), ("", "share"), ("", "")]
