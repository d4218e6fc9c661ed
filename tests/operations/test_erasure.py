import quor.runtime  # noqa: F401 (declares every table)
from quor.store import metadata
from tests.databases import all_rows
from tests.fakes.model import call, say
from tests.operations.searching import MARKER, holding
from tests.serving import Session, eventually

ERASED = {
    *(
        "sessions.owner_id",
        "directories.owner_id",
        "shares.owner_id",
        "schedules.owner_id",
        "skills.owner_id",
    ),
    *("knowledge_sources.owner_id", "library_entries.owner_id", "my_sandboxes.user_id"),
    *("queued_messages.sender_id", "password_resets.made_by", "placements.user_id"),
}
KEPT = {
    *("audit.user_id", "usage_days.user_id", "usage_months.user_id"),
    *("sessions.sender_id", "attachments.sender_id", "approvals.sender_id"),  # in a space that lives on
}


def test_erasure_has_decided_about_every_reference_to_a_user():
    """For a new one, cascade, or handle it in operations/erasure.py and in the story below."""
    undecided = set()
    for column in (column for table in metadata.tables.values() for column in table.c):
        keys = [key for key in column.foreign_keys if key.column.table.name == "users"]
        named = column.name.endswith(("user_id", "owner_id", "sender_id", "author_id", "_by"))
        if (keys or named) and not any(key.ondelete for key in keys):
            undecided.add(str(column))
    assert undecided == ERASED | KEPT


def test_an_erased_user_leaves_only_what_others_share(server, model, quor, quor_home):
    admin, leaver = server.start(embedding_model="none").user("admin"), server.user()
    account, own = f"/admin/users/{leaver.user.id}", leaver.session()
    model.script(call("bash", command=f"echo {MARKER} > outputs/a.html"), say("Made."))
    own.turn(MARKER)
    leaver.ok("POST", f"{own.path}/shares?path=outputs/a.html", json={"scope": "organization"})
    file = {"file": ("a.txt", MARKER.encode())}
    leaver.ok("POST", "/library", files=file)
    leaver.ok("POST", "/skills/from-text", json={"text": f"---\ndescription: {MARKER}\n---"})
    for kind, fields in [
        ("knowledge/sources", {"kind": "uploads"}),
        ("directories", {"name": "Mine"}),
        ("schedules", {"name": "Mine", "prompt": MARKER, "cron": "0 0 1 1 *", "timezone": "UTC"}),
    ]:
        leaver.ok("POST", f"/{kind}/{leaver.ok('POST', f'/{kind}', json=fields)['id']}/files", files=file)
    lone, team = (leaver.ok("POST", "/spaces", json={"name": name})["id"] for name in ("Lone", "Team"))
    for space in (lone, "personal"):
        leaver.ok("PATCH", f"/spaces/{space}", json={"instructions": MARKER})
    leaver.ok("POST", f"/spaces/{team}/members", json={"email": admin.user.email, "role": "editor"})
    leaver.session(space_id=lone).attach(*file["file"])
    shared = leaver.session(space_id=team)
    model.script(say("For the team."))
    shared.turn()

    assert "Deactivate them first" in quor("admin", "erase-user", leaver.user.email, "--yes").stderr
    assert holding(quor_home)
    admin.ok("POST", f"{account}/deactivate")
    admin.ok("DELETE", account)
    assert admin.delete(account).status_code == 404
    eventually(lambda: not holding(quor_home))
    naming = {
        f"{table}.{column}"
        for table, rows in all_rows().items()
        for row in rows
        for column, value in row.items()
        if value == leaver.user.id
    }
    assert "audit.user_id" in naming
    assert naming <= KEPT
    model.script(say("Still here."))
    inherited = Session(admin, shared.id)
    inherited.until("turn_finished")
    assert inherited.turn()["status"] == "completed"
