import shutil

from tests.fakes.model import call, say
from tests.serving import eventually


def test_sessions_in_a_directory_share_its_files_and_settings_and_take_turns(server, model, quor_home):
    api, admin = server.start().user(), server.user("admin")
    wanted = {"name": "Q2 plans", "skills": ["research"], "setup_script": "echo ran >> set-up.log"}
    made, twin = (api.ok("POST", "/directories", json=wanted) for _ in range(2))
    assert (made["location"], twin["folder"], made["availability"]) == (
        "/home/quor/q2-plans",
        "q2-plans-2",
        "available",
    )
    place = f"/directories/{made['id']}"
    assert api.post("/directories", json={"name": "x", "model": "openai:absent"}).status_code == 400
    renamed = api.ok("PATCH", place, json={"name": "Plans"})
    assert (renamed["name"], renamed["location"], renamed["skills"]) == (
        "Plans",
        made["location"],
        ["research"],
    )

    api.ok("POST", f"{place}/folder?path=in")
    upload = {"params": {"folder": "in"}, "files": {"file": ("a#b.txt", b"Mine")}}
    assert [api.post(f"{place}/files", **upload).status_code for _ in range(2)] == [200, 409]
    first, second = (api.session(directory_id=made["id"]) for _ in range(2))
    model.script(call("bash", command="ls /skills > seen"), call("ask_user", question="Go on?"))
    first.send()
    first.until("question_asked")
    second.client.ok("DELETE", f"{second.path}/messages/{second.send()['id']}")
    assert second.detail()["status"] == "idle"
    stopped = api.session(directory_id=made["id"])
    stopped.send("Never mind")
    stopped.interrupt()
    assert stopped.until("turn_finished")["status"] == "interrupted"
    assert [each.detail()["status"] for each in (stopped, first)] == ["idle", "waiting"]
    assert stopped.stored("user_message")[0]["text"] == "Never mind"
    assert stopped.get("changes", turn=1).json()["entries"] == []
    second.send()
    assert (second.detail()["status"], second.detail()["waits_for"]) == ("queued", first.id)
    assert first.client.post(f"{first.path}/undo").status_code == 409
    model.script(say("Done."), call("bash", command="cat seen in/* set-up.log"), say("Read."))
    first.turn("Yes")
    second.until("turn_finished")
    assert second.stored("tool_result")[0]["text"] == "research\nMineran"
    assert second.detail()["private"]

    assert [each["path"] for each in first.get("changes", turn=1).json()["entries"]] == ["seen"]
    api.ok("DELETE", f"{place}/files/in")
    assert api.ok("POST", f"{first.path}/undo")["files"] == 1
    api.ok("DELETE", first.path)
    assert [each["path"] for each in api.ok("GET", f"{place}/folder")["entries"]] == ["outputs", "set-up.log"]

    second.attach("late.txt", b"Late")
    shutil.rmtree(quor_home / "workspaces" / made["id"])
    assert (api.ok("GET", place)["availability"], api.get(f"{place}/folder").status_code) == ("deleted", 409)
    assert "folder was deleted" in second.turn()["reason"]
    admin.ok("POST", f"/admin{place}/restore")
    assert api.get(f"{place}/files/set-up.log").text == "ran\n"
    assert [each["message_id"] for each in second.detail()["attachments"]] == [None]  # for the next try
    api.ok("DELETE", place)
    eventually(lambda: api.ok("GET", "/sessions") == [])
    assert [path.name for path in (quor_home / "workspaces").iterdir()] == [twin["id"]]
