import json
import threading

from tests.databases import sql
from tests.fakes.model import call, dropped_halfway, hang, say
from tests.serving import Session, eventually

HOLD = "echo begun; until [ -e attachments/go ]; do sleep 0.02; done; echo ended"


def test_a_reader_who_reconnects_in_the_middle_gets_everything_once(session, model):
    model.script(say("Working.", call("bash", command=HOLD)), say("Done."))
    session.send()
    session.until("output_delta", "begun")
    assert session.until("output_delta")["text"] == "begun\n"
    assert (session.detail()["status"], session.detail()["sandbox"]) == ("running", "running")
    session.attach("go", b"")
    assert session.until("turn_finished")["status"] == "completed"
    late = Session(session.client, session.id)
    late.until("turn_finished")
    assert late.events == session.events
    assert session.stored("tool_result")[0]["text"] == "begun\nended"
    assert all("payload" not in event and event["session_id"] == session.id for event in session.events)


def test_text_streams_and_a_retry_voids_what_came_before(session, model):
    model.script(dropped_halfway("First try"), hang("Second try"))
    session.send()
    text = ""
    for item in session.stream():
        text = "" if item["type"] == "status" else text + item["text"] * (item["type"] == "text_delta")
        if text.endswith("Second try"):
            break
    assert text == "Second try"


def test_follow_ups_wait_and_can_be_changed_until_they_start(session, api, model):
    model.script(call("bash", command=HOLD), say("One."), say("Two."))
    first = session.send("First")
    session.until("output_delta")
    second, third = session.send("Second"), session.send("Third")
    api.ok("PATCH", f"{session.path}/messages/{second['id']}", json={"text": "Second, edited"})
    api.ok("DELETE", f"{session.path}/messages/{third['id']}")
    assert [message["text"] for message in session.detail()["queue"]] == ["Second, edited"]
    late = api.patch(f"{session.path}/messages/{first['id']}", json={"text": "Too late"})
    assert (late.status_code, "has started" in late.text) == (404, True)
    session.attach("go", b"")
    session.until("assistant_message", "Two.")
    assert [event["text"] for event in session.stored("user_message")] == ["First", "Second, edited"]


def test_an_interruption_between_parallel_calls_gives_each_a_result(session, model):
    calls = [
        call("bash", command="echo kept > f"),
        call("bash", command="echo begun; sleep 500"),
        call("read_file", path="f"),
    ]
    model.script(say("", *calls), call("bash", command="cat f; pgrep sleep || true"), say("Fine."))
    session.send()
    session.until("tool_result")
    session.until("output_delta", "begun")
    session.interrupt()
    assert session.until("turn_finished")["status"] == "interrupted"
    assert [event["status"] for event in session.stored("tool_result")] == [
        "ok",
        "interrupted",
        "interrupted",
    ]
    assert session.turn("Go on")["status"] == "completed"
    assert session.stored("tool_result")[-1]["text"] == "kept"
    assert sum(message["role"] == "tool" for message in model.requests[1]["messages"]) == 3


def test_an_interruption_with_no_turn_does_not_stop_the_next(session, model):
    session.interrupt()
    model.script(say("Done."))
    assert session.turn()["status"] == "completed"


def test_a_question_waits_and_the_next_message_answers_it(session, model):
    model.script(call("ask_user", question="Which year?", options=["2014", "2015"]), say("2015 it is."))
    session.send()
    assert session.until("question_asked")["options"] == ["2014", "2015"]
    assert (session.detail()["status"], session.detail()["attention"]) == ("waiting", "question")
    assert session.turn("2015")["status"] == "completed"
    assert (len(session.stored("user_message")), model.requests[-1]["messages"][-1]["content"]) == (1, "2015")


def test_a_follow_up_queued_before_a_question_is_not_taken_for_its_answer(session, model):
    model.script(call("bash", command=HOLD), call("ask_user", question="Which?"), say("Afterwards."))
    session.send()
    session.until("output_delta")
    session.send("Later, make it blue")
    session.attach("go", b"")
    session.until("question_asked")
    session.interrupt()
    assert session.until("turn_finished")["status"] == "interrupted"
    session.until("turn_finished")
    assert (session.stored("question_answered"), len(session.stored("user_message"))) == ([], 2)


def test_an_unattended_session_is_not_offered_questions(api, model):
    model.script(say("Done."))
    api.session(permission_mode="unattended").turn()
    names = [tool["function"]["name"] for tool in model.requests[0]["tools"]]
    assert ("delegate" in names, "ask_user" in names) == (True, False)


def lead_and_subagents(lead, subagent):
    """Answers the lead from a list, and each subagent by its prompt and how many replies it has given."""
    lead = iter(lead)

    def respond(request):
        messages = request["messages"]
        if "You are a subagent" not in messages[0]["content"]:
            return next(lead)
        return subagent(messages[1]["content"], sum(each["role"] == "assistant" for each in messages))

    return respond


def delegating(*prompts):
    return say("", *(call("delegate", title=f"Part {prompt}", prompt=prompt) for prompt in prompts))


def test_subagents_work_in_parallel_in_one_workspace_and_report_back(session, model):
    together = threading.Barrier(2, timeout=60)

    def subagent(prompt, step):
        together.wait()
        return say(f"Wrote {prompt}.") if step else call("write_file", path=prompt, content=prompt)

    lead = [delegating("a", "b"), call("bash", command="cat a b"), say("Done.")]
    model.respond = lead_and_subagents(lead, subagent)
    assert session.turn("A secret plan")["spend"]["steps"] == 7
    results = [event for event in session.stored("tool_result") if event["agent_id"] is None]
    assert sorted(event["text"] for event in results) == ["Wrote a.", "Wrote b.", "ab"]
    started = session.stored("subagent_started")
    assert {event["agent_id"] for event in started} == {event["call_id"] for event in results[:2]}
    asked = json.dumps(model.requests[1])
    assert ("A secret plan" in asked, '"delegate"' in asked) == (False, False)


def test_subagents_stop_with_the_turn(session, model):
    model.respond = lead_and_subagents(
        [delegating("a", "b"), say("Fine.")], lambda *_: call("bash", command="echo begun; sleep 500")
    )
    session.send()
    session.until("output_delta", "begun")
    session.interrupt()
    session.until("turn_finished")
    assert len(session.stored("tool_call")) == len(session.stored("tool_result"))
    assert session.turn("Go on")["status"] == "completed"


def test_subagents_spend_the_turns_budget_and_a_limit_leaves_a_summary(server, model):
    plan = call(
        "update_tasks", tasks=[{"title": "Read", "status": "done"}, {"title": "Write", "status": "pending"}]
    )
    model.respond = lead_and_subagents(
        [plan, delegating("a")], lambda _, n: call("bash", command=f"echo {n}")
    )
    session = server.start(max_steps=5).user().session()
    ending = session.turn()
    assert (ending["limit"], ending["spend"]["steps"], session.detail()["attention"]) == ("steps", 5, "limit")
    assert "**Done**\n- Read\n\n**Still to do**\n- Write" in ending["summary"]


def test_past_capacity_turns_wait_in_a_line_that_users_can_see(server, model):
    api = server.start(max_turns=1).user()
    model.script(call("bash", command=HOLD), say("One."), say("Three."))
    first, second, third = api.session(), api.session(), api.session()
    first.send()
    first.until("output_delta")
    second.send("Second")
    third.send()
    assert [each.detail()["place_in_line"] for each in (first, second, third)] == [None, 1, 2]
    sql("update sessions set holder = 'a worker' where id = :id", id=second.id)  # as while it is restored
    assert [each.detail()["place_in_line"] for each in (second, third)] == [None, 1]
    second.interrupt()
    assert second.until("turn_finished")["status"] == "interrupted"
    assert second.stored("user_message")[0]["text"] == "Second"
    first.attach("go", b"")
    assert third.until("assistant_message")["text"] == "Three."


def test_a_turn_ends_when_its_user_loses_access_while_its_sandbox_sleeps(server, model):
    admin, member = server.start(sandbox_idle=0.5).user("admin"), server.user()
    model.script(call("ask_user", question="Which?"))
    (session := member.session()).send()
    session.until("question_asked")
    eventually(lambda: session.detail()["sandbox"] == "stopped")
    admin.ok("PUT", f"/admin/users/{member.user.id}/switch", json={"on": False})
    eventually(lambda: sql("select 1 from sessions where status = 'idle'"))
    admin.ok("PUT", f"/admin/users/{member.user.id}/switch", json={"on": True})
    assert session.until("turn_finished")["status"] == "interrupted"


def test_a_session_that_cannot_be_taken_up_holds_no_place_in_the_line(server, model):
    api = server.start(max_turns=1).user()
    model.script(say("One."), say("Two."))
    (broken := api.session()).turn()
    sql("update events set data = 'garbled' where seq = 1")
    broken.send()
    assert api.session().turn()["status"] == "completed"
    api.ok("DELETE", broken.path)
    assert len(sql("select id from sessions")) == 1


def test_an_idle_sandbox_stops_but_a_working_one_does_not(server, model):
    session = server.start(sandbox_idle=0.2).user().session()
    model.script(call("bash", command="sleep 1.5; echo kept > f"), say("Done."))
    session.turn()
    assert session.stored("tool_result")[0]["status"] == "ok"
    eventually(lambda: session.detail()["sandbox"] == "stopped")
    assert session.get("files/f").text == "kept\n"
