import json
import shutil
import signal
import subprocess

from tests.fakes.model import call, hang, say
from tests.launching import start_quor
from tests.server.test_turns import delegating, lead_and_subagents
from tests.serving import Session, eventually


def kill_and_restart(server):
    server.stop(signal.SIGKILL)
    server.start()


def test_after_a_kill_the_turn_carries_on_and_runs_nothing_twice(server, session, model):
    calls = [
        call("bash", command="echo done >> log"),
        call("bash", command="sleep 0.5; echo cut >> log; echo begun; sleep 500"),
        call("write_file", path="not-started", content="ran\n"),
    ]
    model.script(
        say("", *calls), call("bash", command="cat log not-started; pgrep sleep || true"), say("Done.")
    )
    model.script(say("The follow-up."))
    session.send()
    session.send("A follow-up")
    session.until("tool_result")
    session.until("output_delta", "begun")
    kill_and_restart(server)
    assert session.until("turn_finished")["status"] == "completed"
    results = session.stored("tool_result")
    assert [event["status"] for event in results] == ["ok", "interrupted", "ok", "ok"]
    assert results[-1]["text"] == "done\ncut\nran"
    assert session.until("assistant_message")["text"] == "The follow-up."


def test_a_kill_while_the_model_writes_doubles_no_text(server, session, model):
    model.script(hang("Half a"), say("A whole reply."))
    session.send()
    session.until("text_delta")
    kill_and_restart(server)
    session.until("turn_finished")
    assert [event["text"] for event in session.stored("assistant_message")] == ["A whole reply."]


def test_a_subagent_carries_on_from_its_own_events(server, session, model):
    steps = [call("bash", command="echo x >> log"), hang("Thinking"), say("Reported.")]
    model.respond = lead_and_subagents([delegating("a"), say("Done.")], lambda *_: steps.pop(0))
    session.send()
    session.until("text_delta", "Thinking")
    kill_and_restart(server)
    assert session.until("turn_finished")["status"] == "completed"
    assert (len(session.stored("subagent_started")), session.get("files/log").text) == (1, "x\n")
    assert session.stored("tool_result")[-1]["text"] == "Reported."


def test_a_question_outlasts_a_kill(server, session, model):
    model.script(call("ask_user", question="Which?"), say("That one."))
    session.send()
    session.until("question_asked")
    kill_and_restart(server)
    assert session.detail()["status"] == "waiting"
    assert session.turn("The first")["status"] == "completed"


def test_sigterm_lets_a_command_finish_and_the_turn_goes_on_at_the_next_start(server, session, model):
    model.script(call("bash", command="echo begun; sleep 2; echo ended"), say("Done."))
    session.send()
    session.until("output_delta", "begun")
    assert (server.stop(), len(model.requests)) == (0, 1)
    server.start()
    assert session.until("turn_finished")["status"] == "completed"
    assert session.stored("tool_result")[0]["text"] == "begun\nended"


def test_a_lost_workspace_comes_back_from_its_last_checkpoint(session, model, quor_home):
    session.attach("in.txt", b"input")
    model.script(call("bash", command="echo made > outputs/a; echo gone > b"), say("One."))
    model.script(call("bash", command="rm b"), say("Two."))
    session.turn()
    session.turn()
    shutil.rmtree(quor_home / "workspaces")
    listed = [entry["path"] for entry in session.get("folder").json()["entries"]]
    assert listed == ["attachments", "outputs"]
    assert (session.get("files/outputs/a").text, session.get("files/attachments/in.txt").text) == (
        "made\n",
        "input",
    )


def test_the_page_follows_and_interrupts_a_turn_that_runs_in_a_terminal(server, model):
    admin = server.start().user("admin")
    model.script(call("bash", command="sleep 500"), say("Taken over."))
    with start_quor("run", "Work", "--json", stdout=subprocess.PIPE) as run:
        session = Session(admin, json.loads(run.stdout.readline())["session_id"])
        session.until("tool_call")
        session.send("From the page")
        session.interrupt()
        assert session.until("turn_finished")["status"] == "interrupted"
        run.communicate()
    assert (run.returncode, session.until("assistant_message")["text"]) == (1, "Taken over.")
    eventually(lambda: session.detail()["status"] == "idle")
