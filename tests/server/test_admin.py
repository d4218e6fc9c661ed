"""What an admin governs, seen from the side of the members whom it affects."""

import re
import shutil

import pytest

from tests.databases import sql
from tests.fakes.hubspot import HubSpot
from tests.fakes.model import ScriptedModel, call, say
from tests.server.test_access import routes
from tests.serving import Server, eventually


def changes(admin, **wanted):
    """The oldest first."""
    return admin.ok("GET", "/admin/audit", params={"kind": "admin", "limit": 1000, **wanted})[::-1]


def said(admin):
    return [entry["rule"] for entry in changes(admin) if entry["outcome"] == "noted"]


def skill(name):
    return {"text": f"---\nname: {name}\ndescription: For {name} jobs.\n---\nDo it well.\n"}


def test_every_changing_admin_route_is_audited_and_no_secret_is(server, api):
    admin, secret = server.user("admin"), "canary-0123456789"
    ids = {
        "user_id": api.user.id,
        "group_id": admin.ok("POST", "/admin/groups", json={"name": "Sales"})["id"],
        "source_id": api.ok("POST", "/knowledge/sources", json={"kind": "uploads", "name": "Notes"})["id"],
        "app_id": "github",
    }
    body = dict.fromkeys(("password", "secret", "api_key", "text"), secret) | {"name": "Team", "paused": True}
    walked = [(method, path) for method, path in routes(server) if "/admin/" in path and method != "GET"]
    succeeded = 0
    for method, path in sorted(walked, key=lambda route: route[0] == "DELETE"):
        before = len(changes(admin))
        url = re.sub(r"\{(\w+)\}", lambda match: ids.get(match[1], "x"), path.removeprefix("/api"))
        response = admin.request(method, url, json=body)
        entries = [
            each
            for each in changes(admin)[before:]
            if (each["method"], f"/api{each['path']}") == (method, path)
        ]
        assert entries, (method, path)
        outcome = "noted" if response.is_success else "failed"
        assert (entries[-1]["user_id"], entries[-1]["outcome"]) == (admin.user.id, outcome), (method, path)
        succeeded += response.is_success
    assert succeeded >= 10
    export = admin.get("/admin/audit/export").text
    assert secret not in export
    assert not [key for key in ids.values() if key != "github" and key in " ".join(said(admin))]
    assert f"Knowledge source Notes (of {api.user.email}): paused" in said(admin)
    assert any("new password" in each["rule"] for each in changes(admin, destination=api.user.email.upper()))


def test_a_model_is_priced_given_a_new_key_and_turned_off(server, api):
    admin, route = server.user("admin"), "/admin/models/compatible:org/house"
    with ScriptedModel() as house:
        spec = {"provider": "compatible", "name": "org/house", "base_url": house.url, "api_key": "old-key"}
        model = admin.ok("POST", "/admin/models", json=spec)["id"]
        session = api.session(model=model)

        def turn():
            house.script(say("Done.", usage=(1_000_000, 400_000, 100_000)))
            return session.turn()["spend"]["cost"], house.headers[-1]["authorization"]

        assert turn() == (None, "Bearer old-key")
        house.script(say("Hello."))
        assert admin.ok("POST", "/admin/models/test-saved", json={"id": model, "api_key": "new-key"})["text"]
        assert house.headers[-1]["authorization"] == "Bearer new-key"
        admin.ok(
            "PATCH", route, json={"api_key": "new-key", "price": {"input": 2, "cached": 0.5, "output": 10}}
        )
        assert turn() == (pytest.approx(1.2 + 0.2 + 1), "Bearer new-key")

        admin.ok("PATCH", route, json={"enabled": False})
        assert [each["name"] for each in api.ok("GET", "/models")] == ["scripted"]
        assert "turned off org/house" in session.turn()["reason"]
        assert api.post("/sessions", json={"model": model}).is_client_error
        admin.ok("PATCH", route, json={"enabled": True, "price": None})
        assert turn()[0] is None
    for change in ({"enabled": False}, {"api_key": "key"}):  # it is the environment's
        assert admin.patch("/admin/models/compatible:scripted", json=change).status_code == 409
    assert said(admin)[:4] == [
        "save model: provider compatible, name org/house, new base url, new api key",
        f"test saved model: id {model}, new api key",
        f"model {model}: new key",
        f"model {model}: priced at $2 in, $0.5 cached and $10 out for a million tokens",
    ]


def test_turning_off_the_default_model_passes_it_on(server):
    admin = server.start().user("admin")
    with ScriptedModel() as house:
        for name in ("first", "second"):
            admin.ok(
                "POST", "/admin/models", json={"provider": "compatible", "name": name, "base_url": house.url}
            )
        admin.ok("PATCH", "/admin/models/compatible:first", json={"enabled": False})
        house.script(say("Done."))
        assert (admin.session().turn()["status"], house.requests[-1]["model"]) == ("completed", "second")
        admin.ok("PATCH", "/admin/models/compatible:second", json={"enabled": False})
        refusal = admin.post(f"{admin.session().path}/messages", json={"text": "Hello"})
        assert "Every model is turned off" in refusal.text


def test_instructions_and_skills_reach_members_as_the_admin_decides(server, api, model):
    admin, peer = server.user("admin"), server.user()
    group = admin.ok("POST", "/admin/groups", json={"name": "Sales", "members": [api.user.id]})["id"]
    pitch, diary = (
        api.ok("POST", "/skills/from-text", json=skill(name))["id"] for name in ("pitch", "diary")
    )
    assert api.patch(f"/skills/{pitch}", json={"scope": "organization"}).status_code == 403
    api.ok("PATCH", f"/skills/{pitch}", json={"scope": "group", "group_id": group})
    (shared,) = admin.ok("GET", "/admin/skills/shared", params={"search": "SALES"})["entries"]
    assert (shared["name"], shared["owner"]) == ("pitch", api.user.email)
    assert admin.ok("GET", f"/admin/skills/shared/{pitch}") == skill("pitch")
    assert admin.get(f"/admin/skills/shared/{diary}").status_code == 404
    assert admin.patch(f"/admin/skills/shared/{diary}", json={"scope": "organization"}).status_code == 404
    admin.ok("PATCH", f"/admin/skills/shared/{pitch}", json={"scope": "organization"})
    admin.ok("PUT", f"/skills/{pitch}/files/copy", json={"text": "By an admin"})
    admin.ok("PUT", "/admin/instructions", json={"text": "Give amounts in euros."})

    session = peer.session()
    model.script(call("delegate", title="Sums", prompt="Add up"), say("Three."), say("Done."))
    session.turn()
    first, subagent, last = (each["messages"][0]["content"] for each in model.requests)
    assert first == last
    for prompt in (first, subagent):
        assert prompt.index("Give amounts in euros.") < prompt.index("Today is")
        assert ("- pitch:" in prompt, "- research:" in prompt) == (True, True)

    admin.ok("PATCH", f"/admin/skills/shared/{pitch}", json={"scope": "private"})
    admin.ok("PATCH", "/admin/skills/built-in/built-in-research", json={"enabled": False})
    admin.ok("PUT", "/admin/instructions", json={"text": ""})
    model.script(call("bash", command="ls /skills"), say("Done."))
    session.turn()
    seen = model.requests[-1]["messages"][0]["content"] + session.stored("tool_result")[-1]["text"]
    assert re.findall(r"(?m)in euros|^(?:- )?(?:pitch|research|spreadsheets)\b", seen) == [
        "- spreadsheets",
        "spreadsheets",
    ]
    assert api.ok("GET", f"/skills/{pitch}")["scope"] == "private"
    assert f"write skill file pitch (of {api.user.email}), copy: new text" in said(admin)
    assert f"Skill pitch (of {api.user.email}): withdrawn" in said(admin)


def test_upload_limits_hold_at_once_on_every_server(server, model):
    admin, file = server.start(library_size="2K").user("admin"), {"file": ("a.txt", b"a" * 1500)}
    with Server() as other:
        member = other.start(library_size="2K").user()
        source = member.ok("POST", "/knowledge/sources", json={"kind": "uploads"})["id"]
        places = (f"{member.session().path}/attachments", "/library", f"/knowledge/sources/{source}/files")

        def outcomes():
            return [member.post(place, files=file).status_code for place in places]

        chosen = dict.fromkeys(("attachment_size", "library_size", "knowledge_size"), 1024)
        assert admin.ok("PUT", "/admin/upload-limits", json=chosen)["defaults"]["library_size"] == 2048
        assert (outcomes(), member.ok("GET", "/attachment-limits")["size"]) == ([413] * 3, 1024)
        admin.ok("PUT", "/admin/upload-limits", json={})
        assert (outcomes(), member.ok("GET", "/library")["limits"]["size"]) == ([200] * 3, 2048)
    assert "upload limits: the largest attachment changed from the default to 1 KB" in said(admin)


def test_a_private_source_is_paused_and_removed_but_never_read(server, model):
    admin = server.start(embedding_model="none").user("admin")
    member = server.user()
    path = f"/knowledge/sources/{member.ok('POST', '/knowledge/sources', json={'kind': 'uploads'})['id']}"
    assert "together with the scope" in member.patch(path, json={"group_ids": []}).text
    file = {"file": ("salaries.txt", b"The zebra earns most.")}
    member.ok("POST", f"{path}/files", files=file)

    def found(client):
        return len(client.ok("GET", "/knowledge/search?query=zebra")["hits"])

    eventually(lambda: found(member))
    admin.ok("PATCH", f"/admin{path}", json={"paused": True})
    listing = admin.get("/admin/knowledge/sources", params={"search": member.user.email})
    (source,) = listing.json()["entries"]
    facts = {
        "owner": member.user.email,
        "scope": "private",
        "state": "paused",
        "documents": 1,
        "uploaded": 21,
    }
    assert facts.items() <= source.items()
    assert ("salaries" in listing.text, found(admin), admin.get(path).status_code) == (False, 0, 404)
    assert (
        member.post(f"{path}/sync").status_code,
        member.post(f"{path}/files", files=file).status_code,
    ) == (409, 409)
    admin.ok("PATCH", f"/admin{path}", json={"paused": False})
    member.ok("POST", f"{path}/files", files={"file": ("more.txt", b"Another zebra.")})
    eventually(lambda: found(member) == 2)
    admin.ok("DELETE", f"/admin{path}")
    assert (found(member), member.ok("GET", "/knowledge/sources")) == (0, [])


def test_a_deactivated_members_sources_are_not_synced(server, model):
    admin = server.start(embedding_model="none").user("admin")
    member = server.user()
    theirs, ours = (
        each.ok("POST", "/knowledge/sources", json={"kind": "uploads"}) for each in (member, admin)
    )

    def waiting():
        return [id for (id,) in sql("SELECT id FROM knowledge_sources WHERE wanted OR phase != 'idle'")]

    def after_a_sync_of_ours():
        admin.ok("POST", f"/knowledge/sources/{ours['id']}/sync")
        eventually(lambda: ours["id"] not in waiting())
        return waiting()

    eventually(lambda: not waiting())
    admin.ok("POST", f"/admin/users/{member.user.id}/deactivate")
    sql("UPDATE knowledge_sources SET wanted = true WHERE id = :id", id=theirs["id"])
    assert after_a_sync_of_ours() == after_a_sync_of_ours() == [theirs["id"]]
    admin.ok("POST", f"/admin/users/{member.user.id}/reactivate")
    eventually(lambda: not after_a_sync_of_ours())


def test_a_members_sandbox_is_stopped_and_their_directory_restored(server, api, model, quor_home):
    admin, member = server.user("admin"), f"/admin/users/{api.user.id}"
    directory = api.ok("POST", "/directories", json={"name": "Reports"})["id"]
    session = api.session(directory_id=directory)
    model.script(
        call("bash", command="echo kept > a.txt"), say("Done."), call("bash", command="echo on; sleep 500")
    )
    session.turn()
    session.send()
    session.until("tool_call")

    def listed(**wanted):
        found = admin.ok("GET", "/admin/sandboxes/search", params=wanted)
        return [(each["user_id"], each["awake"], each["directories"]) for each in found["entries"]], found[
            "total"
        ]

    assert listed(search=api.user.email.upper()) == ([(api.user.id, 1, 1)], 1)
    assert listed(limit=1)[0] + listed(offset=1)[0] == listed()[0]
    admin.ok("POST", f"{member}/sandbox/stop")
    assert session.until("turn_finished")["status"] == "interrupted"
    assert listed(status="stopped") == ([(api.user.id, 0, 1)], 1)
    shutil.rmtree(quor_home / "workspaces" / directory)
    assert admin.ok("GET", f"{member}/directories")[0]["availability"] == "deleted"
    assert "Start it first" in admin.post(f"/admin/directories/{directory}/restore").text
    admin.ok("POST", f"{member}/sandbox/start")
    admin.ok("POST", f"/admin/directories/{directory}/restore")
    assert api.get(f"/directories/{directory}/files/a.txt").text == "kept\n"
    assert said(admin)[-1] == f"working directory Reports (of {api.user.email}): restored"


def test_an_admin_sees_who_has_connected_an_app_and_disconnects_them(web, server, api):
    admin, hubspot = server.user("admin"), HubSpot().serve(web)
    admin.ok("PATCH", "/admin/apps/hubspot", json={"enabled": True})
    api.ok("PUT", "/apps/hubspot/connection", json={"token": hubspot.token})
    listing = admin.get("/admin/apps/hubspot/connections")
    assert [each["email"] for each in listing.json()["entries"]] == [api.user.email]
    assert hubspot.token not in listing.text
    admin.ok("DELETE", f"/admin/apps/hubspot/connections/{api.user.id}")
    assert admin.ok("GET", "/admin/apps/hubspot/connections")["total"] == 0
    assert said(admin)[-1] == f"App hubspot: disconnected {api.user.email}"
