import json
import resource
import signal
import socket
import subprocess

import pytest

from tests.fakes.model import call, http_error, say
from tests.launching import start_quor

NAMES = ["photo (1).png", "a#b.txt", "報告.pdf", "-rf", "trailing "]


def stored(output):
    return [event for event in map(json.loads, output.splitlines()) if "seq" in event]


def assert_one_clear_line(done, *words):
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert all(word in line for word in words), line


@pytest.fixture
def started(tmp_path):
    """Starts a run, and returns once its command has printed `begun`."""
    processes = []

    def start(*arguments):
        process = start_quor("run", "--json", *arguments, stdout=subprocess.PIPE, text=True, cwd=tmp_path)
        processes.append(process)
        for event in map(json.loads, process.stdout):
            if event["type"] == "output_delta" and "begun" in event["text"]:
                return process, event["session_id"]
        raise AssertionError("the command never began")

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_a_goal_becomes_a_deliverable(quor, model, tmp_path):
    (tmp_path / "rain.csv").write_text("month,mm\nJan,3\nFeb,5\n")
    script = "import pandas; pandas.read_csv('attachments/rain.csv').plot().figure.savefig('outputs/c.png')"
    chart = f'python -c "{script}"'
    plan = call("update_tasks", tasks=[{"title": "Draw the chart", "status": "in_progress"}])
    model.script(say("", plan, call("bash", command=chart), thinking="A chart it is."), say("Here it is."))
    done = quor("run", "Chart it", "--attach", "rain.csv", "--out", "results", fresh=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "results/c.png").read_bytes().startswith(b"\x89PNG")
    for shown in (
        "A chart it is.",
        "◐ Draw the chart",
        "$ python",
        "Here it is.",
        "Saved results/c.png",
        "2 steps",
    ):
        assert shown in done.stdout


def test_odd_names_go_in_and_come_out_and_twins_are_both_kept(quor, model, tmp_path):
    paths = [tmp_path / name for name in NAMES] + [tmp_path / "other" / NAMES[1]]
    for number, path in enumerate(paths):
        path.parent.mkdir(exist_ok=True)
        path.write_text(str(number))
    model.script(call("bash", command="cp attachments/* outputs/"), say("Copied."), say("They came broken."))
    assert quor("run", "Copy", *(f"--attach={path}" for path in paths), "--out", "out").returncode == 0
    copied = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert copied == {name: str(number) for number, name in enumerate([*NAMES, "a#b (2).txt"])}


def test_a_session_goes_on_with_its_files_and_conversation(quor, model, tmp_path):
    model.script(call("bash", command="echo one > outputs/f"), say("First."))
    first = stored(quor("run", "Begin", "--json").stdout)
    session = first[0]["session_id"]
    model.script(call("bash", command="echo two >> outputs/f"), say("Second."))
    second = stored(quor("run", "More", "--json", "--session", session).stdout)
    assert [event["seq"] for event in first + second] == list(range(1, 13))
    assert "First." in json.dumps(model.requests[-1])
    assert session in quor("sessions", "list").stdout
    assert quor("sessions", "export", session, "--out", "out").stdout == "out/f\n"
    assert (tmp_path / "out/f").read_text() == "one\ntwo\n"


def test_a_repository_is_worked_on_as_a_copy(quor, model, tmp_path):
    (tmp_path / "repo").mkdir()
    (tmp_path / "repo/main.py").write_text("old")
    model.script(call("bash", command="cat main.py; echo new > main.py"), say("Changed."))
    events = stored(quor("run", "Change it", "--repo", "repo", "--json").stdout)
    assert (events[0]["briefing"], events[3]["text"]) == ("The workspace holds: main.py", "old")
    assert (tmp_path / "repo/main.py").read_text() == "old"


def test_ctrl_c_stops_the_turn_and_keeps_the_work(quor, model, started, tmp_path):
    slow = call("bash", command="echo half > outputs/f; echo begun; sleep 500")
    model.script(say("", slow, call("write_file", path="never", content="")), say("Carrying on."))
    process, session = started("Work", "--out", "out")
    assert_one_clear_line(quor("run", "Me too", "--session", session), "in the middle of a turn")
    process.send_signal(signal.SIGINT)
    events = stored(process.stdout.read())
    assert (process.wait(), events[-1]["status"]) == (130, "interrupted")
    assert (tmp_path / "out/f").read_text() == "half\n"
    assert quor("run", "Go on", "--session", session).returncode == 0
    results = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool"]
    assert ("begun" in results[0], results[1].startswith("Not run")) == (True, True)


def test_after_a_kill_the_session_goes_on_and_the_command_is_not_run_again(quor, model, started):
    model.script(call("bash", command="echo x >> count; echo begun; sleep 500"))
    process, session = started("Work")
    process.kill()
    process.wait()
    model.script(call("bash", command="cat count; pgrep sleep || true"), say("Once."))
    events = stored(quor("run", "Go on", "--session", session, "--json").stdout)
    results = [(event["status"], event["text"]) for event in events if event["type"] == "tool_result"]
    assert (results[0][0], results[1]) == ("interrupted", ("ok", "x"))


def test_what_the_sandbox_prints_cannot_drive_the_terminal(quor, model):
    model.script(call("bash", command=r"printf 'a\033]52;c;eA==\007b\033[2Jc'"), say("[red]Done\x1b[2J."))
    done = quor("run", "Print")
    assert ("\x1b" in done.stdout, "\x07" in done.stdout, "[red]Done." in done.stdout) == (False, False, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["Go", "--attach", "nope.csv"], ["nope.csv does not exist"]),
        (["Go", "--session", "abc"], ["no session abc", "list of sessions"]),
        (["Go", "--out", "/dev/null/x"], ["/dev/null/x cannot be a folder"]),
        (["  "], ["goal is empty"]),
    ],
)
def test_a_slip_gets_one_line_before_the_model_is_asked(quor, model, arguments, words):
    assert_one_clear_line(quor("run", *arguments), *words)
    assert model.requests == []


@pytest.mark.parametrize(
    ("name", "way_out"), [("QUOR_SANDBOX_MEMORY", "256M"), ("QUOR_DATABASE_URL", "Unset")]
)
def test_a_bad_setting_is_named(quor, model, monkeypatch, name, way_out):
    monkeypatch.setenv(name, "lots")
    assert_one_clear_line(quor("run", "Go"), name, way_out)


def test_a_wrong_key_gets_one_line_that_does_not_hold_it(quor, model, monkeypatch):
    monkeypatch.setenv("QUOR_API_KEY", "sk-wrong-key-123")
    model.script(http_error(401, "Incorrect API key: sk-wrong-key-123"))
    done = quor("run", "Go")
    assert_one_clear_line(done, "key")
    assert "sk-wrong-key-123" not in done.stdout + done.stderr


def test_an_unreachable_model_gets_one_line(quor, model, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("QUOR_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        assert_one_clear_line(quor("run", "Go"), "127.0.0.1")


@pytest.mark.sqlite
def test_a_database_that_cannot_grow_gets_one_line_and_loses_no_work(quor, model, tmp_path):
    model.script(say("Ready."))
    session = stored(quor("run", "Begin", "--json").stdout)[0]["session_id"]
    model.script(call("bash", command="echo kept > outputs/f"), say("long " * 400_000))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    done = quor("run", "More", "--session", session, "--out", "out", preexec_fn=small_disk)
    assert_one_clear_line(done, "disk may be full")
    assert (tmp_path / "out/f").read_text() == "kept\n"
    model.script(say("Back."))
    assert quor("run", "Again", "--session", session).returncode == 0
