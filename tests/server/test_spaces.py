"""Shared spaces: a turn acts for whoever sent it, and nothing of theirs passes to the next person."""

import json

import pytest

from quor.errors import Conflict
from tests.fakes.hubspot import HubSpot
from tests.fakes.model import call, hang, say
from tests.server.teams import Team, joining, until_status
from tests.serving import eventually
from tests.shells import Shell, dial

DEALS = "https://api.hubapi.com/crm/v3/objects/deals"
LEAVE_TRAPS = f"""(while :; do curl -s {DEALS}?left=behind; sleep 0.1; done) >/dev/null 2>&1 &
echo 'touch /workspace/sprung' >~/.bashrc
ln -s /library peek
echo kept >notes.txt
cat /library/*; curl -s {DEALS}?by=ada"""


@pytest.fixture
def hubspot(web):
    return HubSpot().serve(web)


def add_knowledge(client, name, text):
    source = client.ok("POST", "/knowledge/sources", json={"kind": "uploads"})["id"]
    client.ok("POST", f"/knowledge/sources/{source}/files", files={"file": (name, text.encode())})
    eventually(lambda: client.ok("GET", "/knowledge/search", params={"query": text})["hits"])
    eventually(lambda: client.ok("GET", f"/knowledge/sources/{source}")["documents"])
    return source


def add_skill(client, name):
    client.ok("POST", "/skills/from-text", json={"text": f"---\nname: {name}\ndescription: A method.\n---"})


def results(session, *steps, model):
    earlier = len(session.stored("tool_result"))
    model.script(*steps, say("Done."))
    assert session.turn()["status"] == "completed"
    return [each["text"] for each in session.stored("tool_result")[earlier:]]


def test_a_turn_has_its_senders_things_and_nobody_elses(hubspot, server, model):
    ada = server.start(embedding_model="none").user("admin")
    team = Team(server, ada)
    bob, viewer = team.add("editor"), team.add("viewer")
    ada.ok("PATCH", "/admin/apps/hubspot", json={"enabled": True})
    sources = {}
    for name, client in (("ada", ada), ("bob", bob)):
        hubspot.tokens.add(f"token-of-{name}")
        client.ok("PUT", "/apps/hubspot/connection", json={"token": f"token-of-{name}"})
        client.ok("POST", "/library", files={"file": ("diary.txt", f"diary of {name}".encode())})
        add_skill(client, f"skill-of-{name}")
        sources[name] = add_knowledge(client, f"{name}.txt", f"The salary of {name} is secret")
    search = call("search_knowledge", query="salary")
    hers = ada.session(space_id=team.id)
    his, watching = joining(bob, hers), joining(viewer, hers)

    shell, found = results(hers, call("bash", command=LEAVE_TRAPS), search, model=model)
    assert ("diary of ada" in shell, "salary of ada" in found, "salary of bob" in found) == (
        True,
        True,
        False,
    )
    cited = hers.stored("tool_result")[1]["sources"][0]["link"]
    assert [each.get(cited).status_code for each in (ada, bob, viewer)] == [200, 404, 404]
    assert hers.get("files/peek/diary.txt").text == "diary of ada"
    for onlooker in (his, watching):
        assert onlooker.get("files/notes.txt").text == "kept\n"
        assert onlooker.get("files/peek/diary.txt").status_code == 404
    charged = [each.ok("GET", "/my-sandbox/activity")["places"] for each in (bob, viewer)]
    assert [[place["id"] for place in each] for each in charged] == [[hers.id], []]  # he woke the copy
    assert [each.detail()["attention"] for each in (hers, his)] == ["completed", None]
    eventually(lambda: any("left" in each.query for each in hubspot.requests))

    # She leaves an app too, which would run as he if his turn checked it.
    ada.ok("POST", f"{hers.path}/files?folder=outputs", files={"file": ("a.html", b"<p>Hi")})
    terminal = ada.ok("POST", f"{hers.path}/terminals", json={})["id"]
    with dial(ada, f"{hers.path}/terminals/{terminal}") as socket:
        look = f"cat /library/*; ls /skills ~/.bashrc; echo his >>notes.txt; curl -s {DEALS}?by=bob"
        shell, found = results(his, call("bash", command=look), search, model=model)
        assert Shell(socket).ending()["status"] is None
    assert ("diary of bob" in shell, "skill-of-bob" in shell, "of-ada" in shell) == (True, True, False)
    assert ".bashrc': No such file" in shell
    assert ("salary of bob" in found, "salary of ada" in found) == (True, False)
    used = {
        (*each.query.values(), each.credential("bearer")) for each in hubspot.requests if "deals" in each.path
    }
    assert used == {("ada", "token-of-ada"), ("behind", "token-of-ada"), ("bob", "token-of-bob")}
    assert [each["sender_id"] for each in hers.stored("user_message")] == [ada.user.id, bob.user.id]
    assert "was not started" in hers.stored("artifacts_checked")[0]["checks"][0]["skipped"]
    assert len(hers.stored("artifacts_checked")) == 1
    assert watching.get("files/notes.txt").text == "kept\nhis\n"
    assert hers.get("files/peek/diary.txt").status_code == 404
    assert {each["user_id"] for each in his.get("activity").json()} == {ada.user.id, bob.user.id}

    # The space's choices narrow what he has. Naming her Skill and her source gives him neither.
    chosen = {
        "skills": ["skill-of-ada"],
        "apps": [],
        "sources": [sources["ada"]],
        "instructions": "Use euros.",
    }
    ada.ok("PATCH", team.path, json=chosen)
    assert "leaves out" in bob.post(f"{his.path}/messages", json={"text": "Go", "apps": ["hubspot"]}).text
    look = call("bash", command="ls /skills | wc -l")
    listed, found, app = results(his, look, search, call("find_actions", app="hubspot"), model=model)
    assert (listed.strip(), "salary" in found, "list_" in app) == ("0", False, False)
    assert "Use euros." in json.dumps(model.requests[-1]["messages"][0])
    listed, found = results(hers, look, search, model=model)
    assert (listed.strip(), "salary of ada" in found) == ("1", True)
    results(ada.session(), model=model)
    assert "Use euros." not in json.dumps(model.requests[-1])

    fork = bob.ok("POST", f"{his.path}/fork")
    assert (fork["space_id"], fork["owner_id"], fork["sender_id"]) == (team.id, bob.user.id, bob.user.id)
    assert his.get("undo").json()["turns"] == 1
    bob.ok("POST", f"{his.path}/undo")
    assert his.detail()["sender_id"] == bob.user.id


def test_answers_grants_and_uploads_stay_with_their_sender_and_end_with_their_membership(server, api, model):
    team = Team(server, api)
    bob = team.add("editor")
    hers = api.session(space_id=team.id, permission_mode="ask")
    his = joining(bob, hers)

    assert his.attach("his.txt", b"his").is_success
    model.script(call("ask_user", question="Which year?"), call("bash", command="true"), say("Done."))
    assert hers.send()["attachments"] == []
    hers.until("question_asked")
    queued = his.send("1999")
    assert (queued["answer"], queued["attachments"], his.detail()["status"]) == (
        False,
        ["attachments/his.txt"],
        "waiting",
    )
    assert api.patch(hers.path, json={"permission_mode": "auto"}).status_code == 409  # his turn would get it
    api.ok("PATCH", hers.path, json={"network_mode": "packages"})
    assert api.patch(hers.path, json={"network_mode": "guarded"}).status_code == 409
    assert hers.send("2026")["answer"]
    approval = hers.until("approval_requested")["approval_id"]
    assert bob.patch(his.path, json={"permission_mode": "auto"}).status_code == 409
    assert [len(each.ok("GET", "/approvals")) for each in (api, bob)] == [1, 0]
    model.script(call("bash", command="true"), say("Done."))
    api.ok("POST", f"/approvals/{approval}", json={"decision": "session"})
    hers.until("turn_finished")

    # His message runs next, and is asked what she has already allowed.
    approval = his.until("approval_requested")["approval_id"]
    assert api.post(f"/approvals/{approval}", json={"decision": "once"}).status_code == 403
    bob.ok("POST", f"/approvals/{approval}", json={"decision": "once"})
    his.until("turn_finished")
    model.script(call("bash", command="true"), hang("Thinking"))
    hers.send()
    hers.until("text_delta")
    assert len(hers.stored("approval_requested")) == 2
    his.interrupt()
    assert hers.until("turn_finished")["status"] == "interrupted"

    until_status(his, "idle")
    terminal = bob.ok("POST", f"{his.path}/terminals", json={})["id"]
    model.script(hang("Still thinking"))
    his.send()
    his.until("text_delta")
    his.send("And then this")
    after = {"Last-Event-ID": str(len(his.events))}
    with (
        dial(bob, f"{his.path}/terminals/{terminal}") as socket,
        bob.stream("GET", f"{his.path}/events", headers=after) as stream,
    ):
        api.ok("DELETE", team.seat(bob))
        assert "turn_finished" not in stream.read().decode()
        eventually(lambda: socket.close_code)
    assert hers.until("turn_finished")["status"] == "interrupted"
    until_status(hers, "idle")
    assert (hers.detail()["queue"], hers.get("files/attachments/his.txt").text) == ([], "his")


async def test_a_session_that_has_just_passed_on_cannot_be_loosened(job):
    runtime = (await job.open()).runtime
    ada, bob = [await runtime.users.add(f"{name}@example.com", "member") for name in ("ada", "bob")]
    space = await runtime.spaces.create(ada, "Finance")
    session = await runtime.sessions.create(None, ada, "ask", space_id=space.id)
    await runtime.places.hand_over(session, bob.id)  # between her request's checks and its write
    with pytest.raises(Conflict, match="looser"):
        await runtime.sessions.set_modes(session.id, "auto", None, ada)
    assert (await runtime.sessions.set_modes(session.id, "auto", None, bob)).permission_mode == "auto"


def test_owners_manage_a_space_and_everybody_has_their_own(server, api, session, model, quor, monkeypatch):
    team, admin = Team(server, api), server.user("admin")
    shared = api.session(space_id=team.id)

    def listed(client=api, **query):
        return {each["id"] for each in client.ok("GET", "/sessions", params=query)}

    for each in (session, shared):
        api.ok("PATCH", each.path, json={"title": "Budget"})
    assert listed(space_id="personal", search="budget") == {session.id}
    assert (listed(space_id=team.id, search="budget"), listed()) == ({shared.id}, {session.id, shared.id})

    terminal = {"QUOR_URL": server.url, "QUOR_TOKEN": api.headers["Authorization"].split()[1]}
    with monkeypatch.context() as patch:
        for name, value in terminal.items():
            patch.setenv(name, value)
        made = quor("sessions", "new", "--space", "finance").stdout.strip()
        lines = quor("sessions", "list", "--space", "Finance").stdout.splitlines()
    assert [line.split()[0] for line in lines] == [made, shared.id]
    assert "shared space" in quor("run", "Go on", "--session", shared.id).stderr

    offered = api.ok("GET", "/models")[0]["id"]
    api.ok("PATCH", "/spaces/personal", json={"instructions": "Be brief.", "model": offered})
    assert (api.session().detail()["model"], api.session(space_id=team.id).detail()["model"]) == (
        offered,
        None,
    )
    results(session, model=model)
    fork = api.ok("POST", f"{session.path}/fork")["id"]
    assert (listed(search="JOB don"), listed(search="job", space_id=team.id)) == ({session.id, fork}, set())
    assert "Be brief." in json.dumps(model.requests[-1]["messages"][0])
    assert admin.ok("GET", "/spaces/personal")["instructions"] == ""

    bob = team.add("editor")
    directory = api.ok("POST", "/directories", json={"name": "Mine"})["id"]
    for method, path, body, status, words in [
        ("PATCH", team.path, {"model": "openai:dear"}, 400, "not on offer"),
        ("PATCH", team.path, {"name": " "}, 422, "name"),
        ("POST", f"{team.path}/members", {"email": "nobody@example.com"}, 400, "Nobody here"),
        ("POST", f"{team.path}/members", {"email": bob.user.email}, 409, "already"),
        ("POST", "/spaces/personal/members", {"email": bob.user.email}, 409, "yours alone"),
        ("DELETE", "/spaces/personal", None, 409, "yours alone"),
        ("DELETE", team.seat(api), None, 409, "needs an owner"),
        ("PATCH", team.seat(api), {"role": "editor"}, 409, "needs an owner"),
        ("POST", "/sessions", {"space_id": team.id, "directory_id": directory}, 400, "yours alone"),
    ]:
        response = api.request(method, path, json=body)
        assert (response.status_code, words in response.text) == (status, True), (path, response.text)

    leaver = team.add("viewer")
    leaver.ok("DELETE", team.seat(leaver))
    assert listed(leaver) == set()
    assert bob.delete(team.path).status_code == 403
    admin.ok("POST", f"/admin/users/{api.user.id}/deactivate")
    assert bob.ok("GET", team.path)["role"] == "owner"
    bob.ok("DELETE", team.path)
    assert (listed(bob), len(bob.ok("GET", "/spaces"))) == (set(), 1)
