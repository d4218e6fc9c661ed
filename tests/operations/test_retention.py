from datetime import timedelta

import pytest

from quor.errors import Conflict, NotFound
from quor.gateway import AuditFilter
from quor.organization import RetentionPolicy
from quor.store import now
from tests.fakes.model import call, say
from tests.operations.searching import MARKER, holding
from tests.serving import eventually


def test_what_is_deleted_is_in_no_file(server, model, quor, quor_home):
    api = server.start(embedding_model="none", sandbox_idle=1).user("admin")
    api.ok("POST", "/library", files={"file": (f"{MARKER}.txt", MARKER.encode())})
    skill = api.ok("POST", "/skills/from-text", json={"text": f"---\ndescription: {MARKER}\n---\n{MARKER}"})
    ids = [api.ok("POST", "/knowledge/sources", json={"kind": "uploads"})["id"] for _ in range(2)]
    source, other = (f"/knowledge/sources/{each}" for each in ids)
    for each, text in ((source, f"{MARKER} is a plan. " * 900), (other, "Something else stays.")):
        api.ok("POST", f"{each}/files", files={"file": ("a.txt", text.encode())})
        eventually(lambda each=each: api.ok("GET", each)["documents"])
    session, bystander = api.session(), api.session()
    model.script(call("bash", command=f"echo {MARKER} | tee a ~/b"), say(MARKER * 2000), say("Hello."))
    session.turn(f"About {MARKER}"), bystander.turn()
    assert holding(quor_home) >= {"blobs", "workspaces"}
    assert holding(quor_home) & {"quor.db", "quor.db-wal", "postgresql"}
    for path in (session.path, f"/library/files/{MARKER}.txt", f"/skills/{skill['id']}", source):
        api.ok("DELETE", path)
    eventually(lambda: not holding(quor_home))
    assert "Deleted 0 sessions" in quor("admin", "tidy", "--compact", check=True).stdout
    assert len(api.ok("GET", "/knowledge/search?query=stays")["hits"]) == 1


async def test_things_go_when_their_time_is_up_and_not_before(job, quor_home):
    await job.use("bash", command=f"echo {MARKER} > a; echo kept > b")
    await job.use("bash", command="echo second > a")
    runtime, session, retention = job.runtime, job.session, job.runtime.retention
    files = await job.files()
    for text in (b"zz-first-edit", b"Last edit"):
        await files.write("c", text)
        await job.workspace.save_edits()
    await (await job.workspace.sandbox()).run("rm c")
    await job.workspace.save_edits()
    job.gateway.note_change(None, "something")
    await job.gateway.audit.flush()

    def days(count):
        return now() + timedelta(count)

    await retention.sweep(now())
    assert "blobs" in holding(quor_home, "zz-first-edit")
    assert not any((await retention.sweep(days(999))).model_dump().values())
    assert not holding(quor_home, "zz-first-edit")
    assert [each.path for each in (await runtime.undoing.plan(session, None)).files] == ["a"]

    await retention.set_policy(RetentionPolicy(sessions=90, checkpoints=7, audit=30))
    assert not any((await retention.sweep(days(6))).model_dump().values())
    assert (await retention.sweep(days(8))).model_dump() == {"sessions": 0, "checkpoints": 4, "audit": 0}
    assert "blobs" not in holding(quor_home)
    with pytest.raises(Conflict, match="turn 2 were deleted for their age"):
        await runtime.undoing.undo(session, None, None)
    timeline = await runtime.undoing.timeline(session)
    for before in (True, False):
        with pytest.raises(Conflict, match="turn 1 were deleted for their age"):
            await runtime.forks.fork(session, timeline, 1, model=None, before=before)
    async with job.workspace.becoming({}, latest := await job.workspace.checkpoints.latest()):
        pass  # writes every file again, from what is left of the blobs
    assert ({"a", "b"} <= latest.keys(), await files.read("a"), await files.read("b")) == (
        True,
        b"second\n",
        b"kept\n",
    )

    await job.gateway.audit.flush()
    assert (await retention.sweep(days(31))).audit
    (entry,) = await job.gateway.audit.find(AuditFilter())
    assert entry.rule.startswith("retention deleted: sessions 0")
    assert (await retention.sweep(days(91))).sessions == 1
    with pytest.raises(NotFound):
        await runtime.sessions.get(session.id)
    assert not [*quor_home.glob("workspaces/*"), *quor_home.glob("blobs/*/*")]
