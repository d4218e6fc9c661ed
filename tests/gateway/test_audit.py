import asyncio
import csv
import io
import threading

from quor.gateway.audit import Audit, AuditEntry, AuditFilter
from quor.store import open_store
from tests.fakes.model import call, say


def test_activity_shows_what_was_reached_and_blocked_and_admins_filter_and_export(server, model, web):
    admin = server.start().user("admin")
    member = server.user()
    admin.ok("PUT", "/admin/policy", json={"deny": ["-1.test", "news.test/secret"]})
    web.pages["*"] = "x" * 1000
    session = member.session()
    urls = "https://news.test/a?q=private https://news.test/secret http://-1.test/"
    model.script(
        call("bash", command=f"curl -s {urls}"), call("bash", command="sleep 9", timeout=0.1), say("Done.")
    )
    session.turn()
    activity = session.get("activity").json()[::-1]
    assert [(each["outcome"], each["destination"], each["path"], each["rule"]) for each in activity[:3]] == [
        ("allowed", "news.test:443", "/a", "public web"),
        ("blocked", "news.test:443", "/secret", "deny list: news.test/secret"),
        ("blocked", "-1.test:80", "/", "deny list: -1.test"),
    ]
    assert (activity[0]["received"], activity[0]["user_id"]) == (1000, member.user.id)
    assert (activity[3]["kind"], activity[3]["rule"]) == ("limit", "bash reached the time limit")

    def found(**wanted):
        return admin.ok("GET", "/admin/audit", params=wanted)

    assert [each["path"] for each in found(outcome="blocked", destination="NEWS")] == ["/secret"]
    assert [found(destination=text) for text in ("n_ws", "n%s", "n\\ews")] == [[], [], []]
    (change,) = found(kind="admin")
    assert (change["user_id"], change["rule"]) == (
        admin.user.id,
        "policy: deny: added -1.test; news.test/secret",
    )
    first = found(limit=2)
    assert first + found(before=first[-1]["id"]) == found()
    assert found(since="2999-01-01T00:00:00Z") == []
    member.ok("DELETE", session.path)
    export = admin.get("/admin/audit/export", params={"user_id": member.user.id}).text
    rows = list(csv.DictReader(io.StringIO(export)))
    assert (len(rows), rows[1]["destination"], rows[1]["user"]) == (4, "'-1.test:80", member.user.email)
    assert "private" not in export


def test_a_session_can_narrow_its_network_and_never_widen_it(server, model, web):
    admin = server.start().user("admin")
    web.pages["*"] = "reached"
    session = admin.session(network_mode="open")

    def reaches():
        model.script(call("bash", command="curl -sS http://news.test/"), say("Done."))
        session.turn()
        return session.detail()["network"], session.stored("tool_result")[-1]["text"] == "reached"

    assert reaches() == ("guarded", True)
    admin.ok("PATCH", session.path, json={"network_mode": "off"})
    assert reaches() == ("off", False)
    assert "The network is off" in model.requests[-1]["messages"][0]["content"]
    admin.ok("PATCH", session.path, json={"network_mode": "open"})
    admin.ok("PUT", "/admin/policy", json={"mode": "packages"})
    assert reaches() == ("packages", False)
    bad = admin.put("/admin/policy", json={"allow": ["fine.test", "not a rule"]})
    assert (bad.status_code, bad.json()["detail"].startswith("allow.1: 'not a rule' is not a rule")) == (
        422,
        True,
    )


def test_an_admin_shares_a_folder_and_hides_a_program(server, model, tmp_path, quor_home):
    admin = server.start().user("admin")
    (folder := tmp_path / "handbook").mkdir(mode=0o755)
    (folder / "rules.txt").write_text("Be kind.")

    def attempt():
        session = admin.session()
        commands = [
            "cat /mnt/handbook/rules.txt",
            "touch /mnt/handbook/new",
            "/bin/tac --version",
            "rev <<< ab",
        ]
        model.script(*(call("bash", command=command) for command in commands), say("Done."))
        session.turn()
        return session.detail()["private"], [event["text"] for event in session.stored("tool_result")]

    private, (read, _, hidden, _) = attempt()
    assert (private, "No such file" in read, "coreutils" in hidden) == (False, True, True)
    policy = {"folders": [{"name": "handbook", "path": str(folder)}], "hidden_programs": ["tac"]}
    admin.ok("PUT", "/admin/policy", json=policy)
    private, (read, write, hidden, other) = attempt()
    assert (private, read, other) == (True, "Be kind.", "ba")
    assert ("Read-only file system" in write, "Permission denied" in hidden) == (True, True)
    for path in (quor_home, quor_home / "workspaces", "/", "/proc", tmp_path / "missing"):
        assert (
            admin.put("/admin/policy", json={"folders": [{"name": "x", "path": str(path)}]}).status_code
            == 400
        )


def test_a_credential_is_never_shown_again_and_outlasts_a_new_key(server, model, web, quor, quor_home):
    admin, secret = server.start().user("admin"), "tok-canary-0123456789"
    added = admin.ok(
        "POST", "/admin/credentials", json={"name": "CRM", "rule": "get API.crm.test/v1/", "secret": secret}
    )
    old_key = (quor_home / "secret.keys").read_bytes().split()[0]
    assert [quor("admin", "rotate-key").returncode for _ in range(2)] == [0, 0]
    assert old_key not in (quor_home / "secret.keys").read_bytes()
    model.script(call("bash", command="curl -s https://api.crm.test/v1/deals"), say("Done."))
    admin.session().turn()
    assert (added["rule"], web.visits[0].headers["authorization"]) == (
        "GET api.crm.test/v1",
        f"Bearer {secret}",
    )
    assert secret not in admin.get("/admin/credentials").text + admin.get("/admin/audit").text
    admin.ok("DELETE", f"/admin/credentials/{added['id']}")
    assert admin.ok("GET", "/admin/credentials") == []


async def test_entries_outlast_a_reader_who_hangs_up_while_they_wait_to_be_written():
    async with open_store() as (database, _):
        audit, released = Audit(database), threading.Event()
        busy = asyncio.create_task(database.write(lambda _: released.wait()))
        entry = audit.record(AuditEntry(kind="network", outcome="allowed", user_id=None, rule="public web"))
        reading = asyncio.create_task(audit.find(AuditFilter()))
        await asyncio.sleep(0.01)
        reading.cancel()
        await asyncio.wait([reading])
        released.set()
        await busy
        await audit.close()
        assert await audit.find(AuditFilter()) == [entry]
