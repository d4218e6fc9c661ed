import json
import os
from datetime import timedelta
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus

from quor.schedules.tables import schedules
from quor.store import now
from tests.cluster.fleet import session_on, through, tree
from tests.databases import write
from tests.previews.viewer import live, shared
from tests.serving import Session, eventually
from tests.shells import Shell, dial

ECHO_APP = Path(__file__).parents[1] / "previews/echo_app.py"


def test_any_server_answers_for_a_workspace_that_another_holds(fleet, quor):
    holder, other = fleet.start("a"), fleet.start("b")
    session = through(other, session_on(holder))
    api, path = other.api, session.path

    # Files, uploads and turns all land in the holder's tree, and the other server has none.
    large = os.urandom(5 << 20)
    assert session.attach("報告 #1.bin", large).status_code == 200
    assert session.get("files/attachments/報告 %231.bin").content == large
    assert session.turn("echo one > one.txt")["status"] == "completed"
    assert (tree(holder, session) / "workspace/one.txt").read_text() == "one\n"
    assert not tree(other, session).exists()
    assert session.detail()["sandbox"] == "running"
    fork = Session(api, api.ok("POST", f"{path}/fork")["id"])
    assert through(holder, fork).get("files/one.txt").text == "one\n"
    api.ok("POST", f"{path}/undo")
    assert session.get("files/one.txt").status_code == 404
    api.ok("POST", f"{path}/redo")

    # Only its owner is passed on, and only a server can claim to be one.
    assert other.user().get(f"{path}/files/one.txt").status_code == 404
    assert other.client().get(f"{path}/files/one.txt").status_code == 401
    forged = holder.api.get(f"{path}/files/one.txt", headers={"Quor-Peer": '{"peer": {}}'})
    assert (forged.status_code, "does not recognise" in forged.text) == (503, True)
    refused = quor("files", "list", session.id, env=fleet.environment("elsewhere"))
    assert "Another server holds this workspace" in refused.stderr

    # Text streams as it is written, whole for a late reader, and an interruption reaches the holder.
    long = "é🙂 " * 3000
    session.send(f"say: {long}end")
    for _ in range(2):
        shown = ""
        for item in session.stream():
            shown += item["text"] if item["type"] == "text_delta" else ""
            if shown.endswith("end"):
                break
        assert shown == f"{long}end"
    session.send("echo queued")
    session.interrupt()
    assert [session.until("turn_finished")["status"] for _ in range(2)] == ["interrupted", "completed"]
    api.ok("PATCH", path, json={"permission_mode": "ask"})
    session.send(fleet.witness.tell("approved"))
    api.ok(
        "POST", f"/approvals/{session.until('approval_requested')['approval_id']}", json={"decision": "once"}
    )
    assert (session.until("turn_finished")["status"], fleet.witness.heard) == ("completed", {"approved": 1})

    terminal = api.ok("POST", f"{path}/terminals", json={})["id"]
    with dial(api, f"{path}/terminals/{terminal}") as socket:
        Shell(socket).type("cat one.txt | tr a-z A-Z; sleep 777 &\n").until("ONE")
    with pytest.raises(InvalidStatus, match="404"):
        dial(api, f"{path}/terminals/missing")

    manifest = json.dumps({"start": "python app.py"})
    for name, content in (("app.py", ECHO_APP.read_bytes()), ("quor-app.json", manifest)):
        api.ok("POST", f"{path}/files", params={"folder": "outputs/echo"}, files={"file": (name, content)})
    share = api.ok("POST", f"{path}/shares", params={"path": "outputs/echo"}, json={"scope": "private"})
    for app in (live(other, session, "outputs/echo"), shared(other, api, share)):
        seen = app.post("/a%2Fb?q=%26", content=large).json()
        assert (seen["path"], seen["size"], "quor-peer" in seen["headers"]) == (
            "/a%2Fb?q=%26",
            5 << 20,
            False,
        )
        with app.socket("/live", subprotocols=["chat"]) as line:
            line.send("héllo")
            assert (line.recv(60), line.subprotocol) == ("héllo", "chat")

    # My Sandbox is all of them, on whichever server.
    directory = api.ok("POST", "/directories", json={"name": "notes"})
    assert holder.api.ok("GET", f"/directories/{directory['id']}")["availability"] == "available"
    assert holder.api.get(f"/directories/{directory['id']}/folder").status_code == 200
    eventually(lambda: [each.api.ok("GET", "/my-sandbox")["awake"] for each in (holder, other)] == [3, 3])
    places = {each["id"]: each for each in api.ok("GET", "/my-sandbox/activity")["places"]}
    assert places.keys() == {session.id, fork.id, directory["id"]}
    (sleep,) = (each for each in places[session.id]["processes"] if each["command"] == "sleep 777")
    api.ok("POST", "/my-sandbox/processes/stop", json=sleep)
    eventually(lambda: "sleep 777" not in holder.api.get("/my-sandbox/activity").text)
    assert api.ok("GET", "/my-sandbox/resources")["memory"]["used"] > 0
    assert api.ok("GET", "/my-sandbox/disk")["workspaces"] == 3
    assert api.ok("POST", "/my-sandbox/restart")["awake"] == 0
    assert holder.api.ok("GET", f"{path}/terminals") == []

    # What is deleted through one server goes from the other's disk.
    folder = tree(holder, session)
    api.ok("DELETE", path)
    assert not folder.exists()
    api.ok("DELETE", f"/shares/{share['id']}")
    holder.api.ok("DELETE", f"/directories/{directory['id']}")
    kept = [tree(holder, fork)]
    eventually(lambda: [*holder.home.glob("workspaces/*"), *other.home.glob("workspaces/*")] == kept)


def test_set_up_logins_and_schedules_hold_across_servers(fleet):
    first, second = fleet.start("a"), fleet.start("b")
    login = {"email": "nobody@example.com", "password": "not the password"}
    assert {first.client().post("/login", json=login).status_code for _ in range(10)} == {401}

    plans = [{"name": name, "prompt": fleet.witness.tell(name), "cron": "@yearly"} for name in "wxyz"]
    made = [first.api.ok("POST", "/schedules", json=plan)["id"] for plan in plans]
    write(
        lambda connection: connection.execute(
            schedules.update().values(next_run_at=now() - timedelta(seconds=1))
        )
    )

    def runs():
        return [[run["status"] for run in second.api.ok("GET", f"/schedules/{each}/runs")] for each in made]

    eventually(lambda: runs() == [["completed"]] * 4)
    assert fleet.witness.heard == dict.fromkeys("wxyz", 1)
    assert second.client().post("/login", json=login).status_code == 429

    # Nobody has a password yet, so the first server's code still sets the deployment up, on either.
    setup = {"email": "owner@example.com", "password": "a long enough password"}
    assert second.client().post("/setup", json=setup | {"code": "0000-0000-0000-0000"}).status_code == 403
    assert second.client().post("/setup", json=setup | {"code": first.code}).status_code == 200
