import shutil
import signal

import pytest

from quor.cluster import Claimed, LeaseLost, join
from quor.sessions.tables import sessions
from quor.store import open_store
from tests.cluster.fleet import freeze, names, obey, session_on, thaw, through, tree
from tests.databases import new_postgresql, sql
from tests.serving import eventually

WAIT = "echo waiting; until [ -e go ]; do sleep 0.05; done"


def results(session):
    return [each["status"] for each in session.stored("tool_result")]


def test_a_server_that_starts_leaves_the_others_sandboxes_alone_and_one_that_dies_is_followed(fleet, quor):
    first = fleet.start("a")
    session = session_on(first)
    session.send(f"echo kept > ~/note; {WAIT}")
    session.until("output_delta", "waiting")
    twin, apart = fleet.start("a", drain_seconds=600), fleet.start("b")
    through(twin, session).client.ok("POST", f"{session.path}/files", files={"file": ("go", b"")})
    assert (session.until("turn_finished")["status"], results(session)) == ("completed", ["ok"])

    (fleet_copy := first.home.with_name("copy")).mkdir()
    shutil.copy(first.home / "home-id", fleet_copy)
    assert "QUOR_HOME is a copy" in quor("serve", "--port", 0, env=fleet.environment("copy")).stderr

    # In one home, the lock file tells of a death long before the lease would, and the tree is kept whole.
    session.send("echo waiting; sleep 500\ncat ~/note")
    session.until("output_delta", "waiting")
    first.stop(signal.SIGKILL)
    session = through(apart, session)
    assert (session.until("turn_finished")["status"], results(session)[1:]) == (
        "completed",
        ["interrupted", "ok"],
    )
    assert ("kept" in session.stored("tool_result")[-1]["text"], session.stored("workspace_moved")) == (
        True,
        [],
    )

    # Free workspaces spread, and a server that is told to stop lets its command end and hands the turn on.
    pair = [apart.api.session() for _ in range(2)]
    for each in pair:
        each.send(f"{WAIT}; echo late > late.txt\ncat late.txt")
        each.until("output_delta", "waiting")
    (leaving,) = (each for each in pair if tree(twin, each).exists())
    twin.process.send_signal(signal.SIGTERM)
    eventually(lambda: "is not answering" in leaving.get("folder").text)
    (tree(twin, leaving) / "workspace/go").touch()
    assert (leaving.until("turn_finished")["status"], results(leaving)) == ("completed", ["ok", "ok"])
    assert twin.stop(0) == 0


def test_a_killed_server_is_followed_from_the_last_command_and_a_frozen_one_does_nothing_more(fleet, model):
    steady = fleet.start("steady")
    killed, frozen = fleet.start("killed"), fleet.start("frozen", lease_seconds=8)
    witness, pair = fleet.witness, {"k": session_on(killed), "f": session_on(frozen)}
    doomed = through(steady, session_on(frozen))
    for name, session in pair.items():
        cut = f"echo lost > lost.txt; {witness.tell(name + '2')}; {WAIT}"
        session.send(
            f"echo saved > saved.txt; {witness.tell(name + '1')}\n"
            f"{cut}; touch woke; {witness.tell('after-the-lease')}\n"
            f"ls *.txt; {witness.tell(name + '3')}"
        )
        session.until("output_delta", "waiting")
        pair[name] = through(steady, session)
    stale, doomed_tree, old_name = tree(frozen, pair["f"]), tree(frozen, doomed), names(frozen)
    killed.stop(signal.SIGKILL)
    freeze(frozen)
    answer = pair["k"].get("files/saved.txt")
    assert (answer.status_code, "not answering" in answer.text, answer.headers["retry-after"]) == (
        503,
        True,
        "2",
    )
    assert pair["k"].detail()["status"] == "running"
    sql("UPDATE servers SET renewed_at = renewed_at - lease WHERE id = :id", id=names(killed)[0])
    answer = pair["f"].get("files/saved.txt")  # it accepts the connection, and never answers
    assert answer.status_code == 503 or answer.text == "saved\n"
    for session in pair.values():
        assert (session.until("turn_finished")["status"], results(session)) == (
            "completed",
            ["ok", "interrupted", "ok"],
        )
        assert session.stored("tool_result")[-1]["text"].split() == ["saved.txt"]
        assert len(session.stored("workspace_moved")) == 1
    told = [each["messages"] for each in model.requests if "moved to another server" in str(each)]
    assert [message["role"] for message in told[0][-3:]] == ["assistant", "tool", "user"]

    # Its sandbox was never frozen, and now has a request waiting at its gateway.
    (stale / "workspace/go").touch()
    eventually((stale / "workspace/woke").exists)
    steady.api.ok("DELETE", doomed.path)
    before = len(model.requests), sql("SELECT count(*) FROM events"), sql("SELECT count(*) FROM checkpoints")
    thaw(frozen)
    eventually(lambda: not (stale.exists() or doomed_tree.exists()))
    assert names(frozen) != old_name
    assert before == (
        len(model.requests),
        sql("SELECT count(*) FROM events"),
        sql("SELECT count(*) FROM checkpoints"),
    )
    assert witness.heard == dict.fromkeys(["k1", "k2", "k3", "f1", "f2", "f3"], 1)

    # The killed one comes back to a tree that is out of date, and is handed that workspace at once.
    session = pair["k"]
    session.turn("echo newer > saved.txt")
    steady.stop()
    frozen.stop()
    session = through(fleet.start("killed"), session)
    assert (session.get("files/saved.txt").text, session.get("files/lost.txt").status_code) == (
        "newer\n",
        404,
    )


def test_a_turn_outlasts_a_write_that_the_database_cut_off(monkeypatch, model, server):
    with new_postgresql(monkeypatch):
        sql("CREATE SEQUENCE tries")
        sql(
            "CREATE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF nextval('tries') = 1 THEN "
            "PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); END IF; RETURN NEW; END $$"
        )
        sql("CREATE TRIGGER t BEFORE INSERT ON events FOR EACH ROW WHEN (NEW.seq = 4) EXECUTE FUNCTION cut()")
        model.respond = obey
        session = server.start().user().session()
        assert (session.turn("echo once >> log")["status"], results(session)) == (
            "completed",
            ["interrupted"],
        )
        assert session.get("files/log").text == "once\n"


async def test_a_process_that_was_taken_for_dead_can_write_nothing_and_its_claims_are_free(
    monkeypatch, quor_home
):
    with new_postgresql(monkeypatch):
        async with (
            open_store() as (ours, _),
            open_store() as (theirs, _),
            join(ours, quor_home, None, 600) as us,
            join(theirs, quor_home, None, 600) as them,
            us.claim("sync"),
        ):
            with pytest.raises(Claimed):
                await them.claim("sync", wait=False).__aenter__()
            assert await ours.execute(sessions.delete()) == 0
            sql("DELETE FROM servers WHERE id = :id", id=us.name)
            with pytest.raises(LeaseLost):
                await ours.execute(sessions.delete())
            async with them.claim("sync", wait=False):
                assert await them.alive() == {them.name}
