import signal

import pytest

from tests.fakes.model import call, say
from tests.server.test_turns import delegating, lead_and_subagents
from tests.serving import eventually

POST = "curl -sS https://notes.test/add?n={0} -H 'X-Note: hi' -d 'sales are {0}'"


@pytest.fixture
def start(server, model, web):
    web.pages["*"] = "stored"

    def start(private=True, permission_mode="auto", **settings):
        session = server.start(**settings).user("admin").session(permission_mode=permission_mode)
        if private:
            session.attach("sales.csv", b"42")
        return session

    return start


def answer(session, asked, decision, **more):
    return session.client.post(f"/approvals/{asked['approval_id']}", json={"decision": decision, **more})


def results(session):
    return [event["text"] for event in session.stored("tool_result")]


def test_once_shows_the_exact_request_and_holds_for_nothing_else(start, model, web):
    session = start()
    model.script(*(call("bash", command=POST.format(42)) for _ in range(2)), say("Done."))
    session.send()
    asked = session.until("approval_requested")
    assert asked["title"] == "Send 12 B to notes.test"
    assert all(
        part in asked["detail"]
        for part in ("POST https://notes.test/add?n=42", "X-Note: hi", "\nsales are 42")
    )
    detail = session.detail()
    assert (web.tunnels, detail["attention"], detail["approvals"][0]["id"]) == (
        [],
        "approval",
        asked["approval_id"],
    )
    assert answer(session, asked, "once").is_success
    assert answer(session, asked, "session").status_code == 409
    answer(session, session.until("approval_requested"), "reject", reason="Once was enough")
    session.until("turn_finished")
    assert [visit.body for visit in web.visits] == [b"sales are 42"]
    assert (results(session)[0], "Their reason: Once was enough" in results(session)[1]) == ("stored", True)


def test_for_the_session_covers_that_host_alone_and_the_web_covers_all(start, model, web):
    session = start()
    hosts = ["a.test", "a.test", "b.test", "c.test"]
    model.script(call("bash", command="; ".join(f"curl -sS https://{host}/" for host in hosts)), say("Done."))
    session.send()
    answer(session, session.until("approval_requested"), "session")
    second = session.until("approval_requested")
    assert ("b.test" in second["title"], len(web.visits)) == (True, 2)
    answer(session, second, "web")
    session.until("turn_finished")
    assert (results(session), len(session.stored("approval_requested"))) == (["stored" * 4], 2)
    rules = [entry["rule"] for entry in session.get("activity", kind="approval", outcome="allowed").json()]
    assert "with the whole public web" in rules[0]


def test_an_admin_can_forbid_consent_to_the_whole_web(start, model, web):
    session = start()
    model.script(call("bash", command="curl -sS https://a.test/"))
    session.send()
    asked = session.until("approval_requested")
    session.client.ok("PUT", "/admin/policy", json={"web_consent": False})
    assert (answer(session, asked, "web").status_code, web.visits) == (400, [])


def test_a_connection_waits_a_bounded_time_and_the_same_request_passes_after_approval(start, model, web):
    session = start(approval_seconds=0.2)
    model.script(call("bash", command=POST.format(1)), say("I need your approval."))
    assert session.turn()["blocked"] == ["notes.test:443"]
    assert "send exactly the same request again" in results(session)[0]
    answer(session, session.stored("approval_requested")[0], "once")
    model.script(call("bash", command=POST.format(2)), call("bash", command=POST.format(1)), say("Sent."))
    session.turn("Approved")
    assert web.urls == ["https://notes.test/add?n=1"]


def test_a_background_process_can_ask_between_turns(start, model, web):
    session = start()
    wait = "until [ -e attachments/go ]; do sleep 0.05; done; curl https://a.test/"
    model.script(call("bash", command=wait, background=True), say("Started."))
    session.turn()
    session.attach("go", b"")
    (approval,) = eventually(lambda: session.detail()["approvals"])
    answer(session, {"approval_id": approval["id"]}, "once")
    assert eventually(lambda: web.urls) == ["https://a.test/"]


def test_an_unattended_session_never_waits_and_reports_what_was_denied(start, model, web):
    session = start(permission_mode="unattended")
    session.client.ok("PUT", "/admin/policy", json={"allow": ["granted.test"]})
    model.script(call("bash", command="curl -sS https://granted.test/ https://other.test/"), say("Done."))
    assert session.turn()["blocked"] == ["other.test:443"]
    assert (web.urls, session.stored("approval_requested")) == (["https://granted.test/"], [])
    assert "An admin can put it on the allow list" in results(session)[0]


def test_in_ask_mode_a_command_waits_through_a_kill_and_runs_once(start, server, model):
    session = start(private=False, permission_mode="ask")
    model.script(
        call("bash", command="echo x >> log"), call("read_file", path="log"), say("Done."), say("Next.")
    )
    session.send()
    asked = session.until("approval_requested")
    assert (asked["title"], asked["detail"]) == ("Run a command", "echo x >> log")
    session.send("A follow-up, which is no answer")
    server.stop(signal.SIGKILL)
    server.start()
    eventually(lambda: session.detail()["status"] == "blocked")
    assert session.get("files/log").status_code == 404
    answer(session, asked, "once")
    session.until("assistant_message", "Next.")
    assert (results(session)[1], len(session.stored("approval_requested"))) == ("x\n", 1)


def test_in_ask_mode_a_grant_is_for_one_tool_and_a_rejection_reaches_the_model(start, model):
    session = start(private=False, permission_mode="ask")
    writes = [call("write_file", path=name, content="text\u202e") for name in "ab"]
    model.script(say("", *writes, call("bash", command="rm a")), say("Done."))
    session.send()
    first = session.until("approval_requested")
    assert first["detail"] == r"text\u202e"
    answer(session, first, "session")
    answer(session, session.until("approval_requested"), "reject", reason="Keep it")
    session.until("turn_finished")
    assert [event["status"] for event in session.stored("tool_result")] == ["ok", "ok", "error"]
    assert (
        "Keep it" in model.requests[-1]["messages"][-1]["content"],
        session.get("files/a").status_code,
    ) == (True, 200)


def test_a_subagent_asks_too_and_an_interruption_withdraws_the_question(start, model):
    session = start(private=False, permission_mode="ask")
    model.respond = lead_and_subagents(
        [delegating("a", "b")], lambda name, _: call("bash", command=f"touch {name}")
    )
    session.send()
    asked = [session.until("approval_requested") for _ in "ab"]
    assert all(each["agent_id"] for each in asked)
    session.interrupt()
    assert session.until("turn_finished")["status"] == "interrupted"
    assert (session.detail()["approvals"], answer(session, asked[0], "once").status_code) == ([], 409)
    assert len(session.stored("tool_call")) == len(session.stored("tool_result")) == 4


def test_leaving_ask_mode_lets_the_waiting_command_run(start, model):
    session = start(private=False, permission_mode="ask")
    model.script(call("bash", command="echo ran"), say("Done."))
    session.send()
    eventually(lambda: session.detail()["status"] == "blocked")
    session.client.ok("PATCH", session.path, json={"permission_mode": "auto"})
    session.until("turn_finished")
    assert (results(session), session.detail()["approvals"]) == (["ran"], [])
