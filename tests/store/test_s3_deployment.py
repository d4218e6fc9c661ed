"""A real server whose blobs are on a real S3 server, and that keeps nothing else of worth on its own disk."""

import hashlib
import shutil

from quor.store.vault import new_key
from tests.buckets import SECRET, Bucket
from tests.fakes.model import call, say
from tests.fakes.relay import refusal
from tests.previews.viewer import shared
from tests.schedules.planning import RARELY
from tests.serving import Session, eventually

SKILL = "---\nname: kit\ndescription: A kit.\n---\nUse the kit."
SHELVES = call("bash", command="cat /library/logo.txt; tail -1 /skills/kit/SKILL.md")


def result(session):
    return session.stored("tool_result")[-1]["text"]


def test_everything_is_shared_outlasts_an_outage_moves_by_backup_and_goes_when_deleted(
    server, model, bucket, relay, quor, quor_home, tmp_path, monkeypatch
):
    monkeypatch.setenv("QUOR_SECRET_KEYS", new_key())
    admin = server.start(embedding_model="none", max_repairs=0).user("admin")
    session = (api := server.user()).session()
    api.ok("POST", "/library", files={"file": ("logo.txt", b"A logo. ")})
    api.ok("POST", "/skills/from-text", json={"text": SKILL})
    source = f"/knowledge/sources/{api.ok('POST', '/knowledge/sources', json={'kind': 'uploads'})['id']}"
    api.ok("POST", f"{source}/files", files={"file": ("leave.txt", b"Sabbaticals last a year.")})
    schedule = api.ok("POST", "/schedules", json={"name": "Report", "prompt": "Do it", "cron": RARELY})
    api.ok("POST", f"/schedules/{schedule['id']}/files", files={"file": ("week.txt", b"Week one")})
    make = "head -c 6M /dev/urandom > noise; for n in $(seq 50); do echo $n > n$n; done; touch empty"
    model.script(call("bash", command=make), SHELVES, say("Made."))
    model.script(call("bash", command="echo changed > n1; rm noise"), say("Changed."))
    session.turn()
    assert result(session).startswith("A logo. Use the kit.")
    noise = session.get("files/noise").content
    session.turn()
    api.ok("POST", f"{session.path}/undo")
    assert (session.get("files/n1").text, session.get("files/noise").content) == ("1\n", noise)
    api.ok("POST", f"{session.path}/files?folder=outputs", files={"file": ("a.html", b"<p>Hello")})
    share = api.ok("POST", f"{session.path}/shares?path=outputs/a.html", json={"scope": "private"})

    relay.requests.clear()
    fork = Session(api, api.ok("POST", f"{session.path}/fork", json={})["id"])
    puts = [headers for method, target, headers in relay.requests if method == "PUT"]
    assert sum("x-amz-copy-source" in headers for headers in puts) > 50
    assert not any(hashlib.sha256(noise).hexdigest() in t for m, t, _ in relay.requests if m == "GET")

    # The bucket goes away in the middle of a turn.
    wait = call("bash", command="echo later > later; echo begun; until [ -e go ]; do sleep 0.05; done")
    model.script(wait, say("Done."))
    session.send()
    session.until("output_delta", "begun")
    relay.instead = b""
    api.ok("POST", f"{session.path}/files", files={"file": ("go", b"")})
    assert session.until("turn_finished")["status"] == "completed"
    relay.instead = refusal(f"<Code>Odd</Code>{SECRET}")
    for refused in (api.get("/library/files/logo.txt"), api.post("/library", files={"file": ("b", b"b")})):
        assert (refused.status_code, "it answered Odd" in refused.text) == (503, True)
    problems = {each["name"]: each["problem"] for each in admin.ok("GET", "/admin/readiness")}
    assert ("it answered Odd" in problems["blobs"], api.get("/ready").status_code) == (True, 503)
    relay.instead = None
    relay.requests.clear()
    server.stop()
    assert not any(hashlib.sha256(b"2\n").hexdigest() in target for _, target, _ in relay.requests)

    def move_to(name):
        monkeypatch.setenv("QUOR_HOME", str(home := tmp_path / name))
        return home

    # Another server, with the same database and bucket and nothing else.
    (second := move_to("second")).mkdir()
    for file in quor_home.glob("quor.db*"):
        shutil.copy(file, second)
    server.start(embedding_model="none")
    assert (session.get("files/later").text, fork.get("files/noise").content) == ("later\n", noise)
    server.stop()
    assert not [*quor_home.glob("blobs"), *second.glob("blobs"), *second.glob("secret.keys")]

    # By backup to a laptop's folder, and from there to a new prefix.
    quor("admin", "backup", "from-bucket", check=True)
    monkeypatch.delenv("QUOR_DATABASE_URL", raising=False)
    move_to("refused")
    assert "is not empty" in quor("admin", "restore", "from-bucket").stderr
    monkeypatch.delenv("QUOR_BLOBS_URL")
    move_to("laptop")
    quor("admin", "restore", "from-bucket", check=True)
    quor("admin", "backup", "from-folder", check=True)
    monkeypatch.setenv("QUOR_BLOBS_URL", (moved := Bucket(bucket.endpoint)).env["QUOR_BLOBS_URL"])
    third = move_to("third")
    (tmp_path / "cut").write_bytes((tmp_path / "from-folder").read_bytes()[:-100])
    assert ("ends early" in quor("admin", "restore", "cut").stderr, moved.objects()) == (True, set())
    moved.request("PUT", f"{moved.prefix}/store.id", content=b"restoring")  # as one that was killed leaves it
    moved.request("PUT", f"{moved.prefix}/w/{'0' * 64}")
    quor("admin", "restore", "from-folder", check=True)
    assert moved.objects() == bucket.objects()

    server.start(embedding_model="none")
    model.script(SHELVES, say("Read."))
    fork.until("turn_finished")
    fork.send()
    fork.until("assistant_message", "Read.")
    assert result(fork).startswith("A logo. Use the kit.")
    assert "Hello" in shared(server, api, share).get("/").text
    assert api.ok("GET", "/knowledge/search?query=sabbatical")["hits"][0]["path"] == "leave.txt"
    assert any(third.glob("scratch/*/copies/*"))

    admin.ok("POST", f"/admin/users/{api.user.id}/deactivate")
    admin.ok("DELETE", f"/admin/users/{api.user.id}")
    eventually(lambda: moved.objects() == {"store.id"})
    assert not any(third.glob("scratch/*/copies/*"))
