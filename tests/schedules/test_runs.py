"""Runs on a real server: what they are given, what they ask for, and what keeps them from running."""

import asyncio
import json
import signal
import threading
from datetime import datetime, timedelta

from quor.runtime import open_runtime
from quor.settings import load_settings
from quor.store import now
from tests.fakes.desk import DESK, Desk
from tests.fakes.model import call, http_error, say
from tests.schedules.planning import RARELY, Planned, told
from tests.serving import Server, eventually

COMMENT = call("use_app", app="desk", action="comment", arguments={"id": 7, "text": "On it"})
DELETE = call("use_app", app="desk", action="delete_ticket", arguments={"id": 7})


def last_result(model):
    return model.requests[-1]["messages"][-1]["content"]


def test_a_session_becomes_a_schedule_that_keeps_its_directory_and_republishes_its_app(server, model):
    api = server.start().user()
    session = api.session(directory_id=api.ok("POST", "/directories", json={"name": "Sales"})["id"])
    session.attach("week.txt", b"<p>one</p>")
    add = call("bash", command="cat attachments/week.txt >> outputs/board.html; cat outputs/board.html")
    model.respond = lambda request: say("Added.") if request["messages"][1:][1:] else add
    session.turn("Add the week to the board")
    share = api.ok("POST", f"{session.path}/shares?path=outputs/board.html", json={"scope": "organization"})

    draft = api.ok("GET", f"{session.path}/schedule-draft")
    assert (draft["prompt"], draft["share_id"]) == ("Add the week to the board", share["id"])
    source = {"session_id": session.id, "attachment_ids": [each["id"] for each in draft["attachments"]]}
    board = Planned(
        api,
        **draft | source | {"name": "Board", "skills": ["research"], "cron": "30 2 29 2 *"},
        timezone="Asia/Kolkata",
    )
    detail = board.detail()
    # SQLite keeps no offset, and the time that comes back from it is still 02:30 in Kolkata.
    assert datetime.fromisoformat(detail["next_run_at"]) == datetime.fromisoformat(detail["times"][0])
    assert (detail["times"][0][4:], [file["size"] for file in detail["files"]]) == (
        "-02-29T02:30:00+05:30",
        [10],
    )

    api.ok("POST", f"{board.path}/files", files={"file": ("week.txt", b"<p>two</p>")})
    run = board.ended(board.fire())
    assert (run["status"], run["detail"], run["outputs"]) == ("completed", "Added.", ["outputs/board.html"])
    assert board.session(run).get("files/outputs/board.html").text == "<p>one</p><p>two</p>"
    assert all(part in json.dumps(model.requests[-1]) for part in ("(Asia/Kolkata)", "/skills/research/"))
    (again,) = api.ok("GET", "/shares")
    assert (again["id"], again["scope"], again["digest"] != share["digest"]) == (
        share["id"],
        "organization",
        True,
    )
    assert told(api) == ["“Board” has run: Added.\n\nIt made: outputs/board.html"]
    assert [each["id"] for each in api.ok("GET", "/sessions")] == [session.id]
    assert run["session_id"] in [each["id"] for each in api.ok("GET", "/sessions?search=Board")]

    add = call("bash", command="rm outputs/board.html")
    broken = board.ended(api.ok("POST", f"{board.path}/runs"))
    assert (broken["status"], "was not republished" in broken["detail"]) == ("failed", True)
    assert api.ok("GET", "/shares")[0]["digest"] == again["digest"]
    api.ok("DELETE", board.path)
    assert (api.get(board.session(run).path).status_code, api.get(session.path).status_code) == (404, 200)


def test_a_run_says_what_it_needs_and_a_grant_holds_for_later_runs(web, server, model):
    async def add_desk():
        async with open_runtime(load_settings()) as runtime:
            await runtime.apps.registry.add(DESK)

    desk = Desk(web)
    web.pages["https://notes.test/"] = "stored"
    asyncio.run(add_desk())
    api = server.start().user()
    api.ok("PUT", "/apps/desk/connection", json={"token": "personal-token-0"})
    plan = {"name": "Triage", "prompt": "Triage", "cron": RARELY, "apps": ["desk"]}
    grave = api.post("/schedules", json=plan | {"grants": ["action desk: delete_ticket"]})
    assert (grave.status_code, "has to ask each time" in grave.text) == (400, True)
    triage = Planned(api, **plan, grants=["host NOTES.test"])

    def writes():
        return [each.split()[0] for each in desk.done if not each.startswith("GET")]

    note = call("bash", command="curl -sS https://notes.test/; curl -sS https://other.test/")
    model.script(call("use_app", app="desk", action="me"), COMMENT, DELETE, note, say("Held back."))
    run = triage.ended(triage.fire())
    assert (run["status"], writes(), "stored" in last_result(model)) == ("needs_approval", [], True)
    comment, delete, other = run["approvals"]
    assert ('"On it"' in comment["detail"], other["scope"]) == (True, "host other.test:443")
    assert any("needs your approval to finish: It asked to: Desk: Comment;" in each for each in told(api))

    model.script(COMMENT, DELETE, say("Done."))
    assert api.post(f"{triage.path}/grants", json={"approval_id": delete["id"]}).status_code == 400
    api.ok("POST", f"{triage.path}/grants", json={"approval_id": comment["id"]})
    api.ok("POST", f"/approvals/{delete['id']}", json={"decision": "once"})
    api.ok("POST", f"/approvals/{other['id']}", json={"decision": "reject"})
    assert triage.ended(run, besides=["needs_approval"])["status"] == "completed"
    assert (writes(), triage.detail()["grants"]) == (
        ["POST", "DELETE"],
        ["action desk: comment", "host notes.test:443"],
    )

    model.script(COMMENT, DELETE, say("One is held back."))
    second = triage.ended(triage.fire())
    assert ([each["title"] for each in second["approvals"]], writes()[2:]) == ([delete["title"]], ["POST"])

    desk.revoke()
    asked = len(model.requests)
    triage.set(next_run_at=now() + timedelta(hours=3), check_at=now())
    expired = "Your Desk connection has expired. Connect it on the Apps page."
    eventually(lambda: f"“Triage” cannot run as it is: {expired}" in told(api))
    assert triage.detail()["problem"] == expired
    third = triage.ended(triage.fire())
    assert (third["status"], third["detail"], len(model.requests)) == ("failed", expired, asked)
    assert (triage.runs()[1]["status"], api.ok("GET", "/approvals")) == ("unanswered", [])
    desk.valid.add("personal-token-1")
    api.ok("PUT", "/apps/desk/connection", json={"token": "personal-token-1"})
    assert triage.detail()["problem"] == ""


def test_runs_never_overlap_or_crowd_people_out_and_a_kill_repeats_none(server, model):
    release = threading.Event()

    def respond(request):
        if "scheduled run" in json.dumps(request["messages"]):
            release.wait(120)
        return say("Done.")

    model.respond = respond
    api = server.start(max_turns=2).user()
    slow, behind = Planned(api), Planned(api, name="Behind")
    first = slow.fire()
    eventually(lambda: model.requests)
    waiting = behind.fire()
    assert slow.fire()["detail"] == "The run before it had not finished."
    assert api.post(f"{slow.path}/runs").status_code == 409
    assert api.session().turn()["status"] == "completed"
    assert behind.runs()[0]["status"] == "waiting"

    down = [Planned(api, name=f"Down {n}", cron="0 0 1 1 *") for n in range(3)]
    server.stop(signal.SIGKILL)
    for each in down:
        each.set(next_run_at=now() - timedelta(days=5 * 365))
    release.set()
    with Server() as second:
        server.start(), second.start()
        for each, run in [(slow, first), (behind, waiting), *((e, eventually(e.runs)[0]) for e in down)]:
            assert each.ended(run)["status"] == "completed"
            (session := each.session(run)).until("turn_finished")
            assert (len(session.stored("user_message")), session.detail()["queue"]) == (1, [])
        for each in down:
            assert [run["cause"] for run in each.runs()] == ["catch_up"]
            assert datetime.fromisoformat(each.detail()["next_run_at"]) > now()


def test_failures_and_an_owners_leaving_pause_it_and_an_heir_gets_no_grants(
    server, model, quor, monkeypatch, tmp_path
):
    api, admin, heir = server.start().user(), server.user("admin"), server.user()
    monkeypatch.setenv("QUOR_URL", server.url)
    monkeypatch.setenv("QUOR_TOKEN", api.headers["Authorization"].removeprefix("Bearer "))

    def schedule(*arguments):
        return quor("schedule", *arguments, check=True).stdout

    model.respond = lambda request: http_error(400, "No such luck")
    report = Planned(api, grants=["host notes.test"])
    schedule("run", "report")
    report.ended(report.runs()[0])
    report.ended(report.fire())
    assert report.detail()["next_run_at"]
    report.ended(report.fire())
    assert (report.detail()["next_run_at"], "paused: It failed 3 times in a row." in "".join(told(api))) == (
        None,
        True,
    )
    assert schedule("history", "report").count(" failed ") == 3
    assert "-02-29 00:00 UTC" in schedule("resume", report.id[:6])
    (tmp_path / "a.csv").write_text("1")
    schedule("add", "Other", "@yearly", "Count", "--attach", "a.csv", "--timezone", "Asia/Tokyo")
    assert "-01-01 00:00 JST" in schedule("list")
    schedule("pause", "other")
    assert "paused" in schedule("list").splitlines()[0]
    schedule("delete", "other", "--yes")

    user, asked = f"/admin/users/{api.user.id}", len(model.requests)
    admin.ok("PUT", f"{user}/switch", json={"on": False})
    report.set(next_run_at=now())
    eventually(lambda: report.stored().next_run_at > now())
    admin.ok("PUT", f"{user}/switch", json={"on": True})
    assert (report.runs()[0]["status"], len(model.requests)) == ("skipped", asked)

    admin.ok("POST", f"{user}/deactivate")
    assert report.stored().next_run_at is None
    admin.ok("POST", f"{user}/hand-over", json={"to": heir.user.id})
    report.api = heir
    taken = report.detail()
    assert (taken["prompt"], taken["grants"], taken["next_run_at"], report.runs()) == ("Do it", [], None, [])
    assert "did not come with it: host notes.test:443" in told(heir)[-1]
    model.respond = lambda request: say("Done.")
    run = report.ended(heir.ok("POST", f"{report.path}/runs"))
    assert (run["status"], report.session(run).detail()["sender_id"]) == ("completed", heir.user.id)
    heir.ok("DELETE", report.path)
    eventually(lambda: not told(heir))  # each would quote it, and lead nowhere
