import os
import pty

import pytest

from tests.fakes.model import call, say
from tests.launching import start_quor


def test_exec_has_no_network_until_a_destination_is_allowed(quor, web):
    web.pages["*"] = "reached"
    private, public = f"{web.origin}/", "https://news.test/"
    denied = quor("exec", "--", "curl", "-sSf", private, public)
    assert (denied.stdout, web.visits, "`--allow news.test:443` allows it" in denied.stderr) == ("", [], True)
    allowed = quor("exec", f"--allow=127.0.0.1:{web.port}", "--", "curl", "-sSf", private, public)
    assert (allowed.stdout, web.urls) == ("reached", [private])
    assert quor("exec", "--network", "guarded", "--", "curl", "-sSf", public).stdout == "reached"
    bad = quor("exec", "--allow", "a b", "--", "true")
    assert (bad.returncode, "is not a rule" in bad.stderr) == (125, True)


def test_with_no_terminal_a_run_denies_and_names_the_flag(quor, model, web, tmp_path):
    (tmp_path / "sales.csv").write_text("42")
    model.script(call("bash", command="curl -sS https://a.test/ https://b.test/"), say("Done."))
    done = quor("run", "Send", "--attach", "sales.csv", "--allow", "a.test")
    assert (done.returncode, web.urls, "`--allow b.test:443` allows it" in done.stderr) == (
        0,
        ["https://a.test/"],
        True,
    )
    model.script(call("bash", command="echo ran"), call("ask_user", question="Which?"), say("Done."))
    assert "`--permissions auto` allows it" in quor("run", "Go", "--permissions", "ask").stdout
    assert "No answer is coming" in model.requests[-1]["messages"][-1]["content"]


@pytest.fixture
def terminal(tmp_path):
    ours, theirs = pty.openpty()

    class Terminal:
        def start(self, *arguments):
            environment = os.environ | {"TERM": "xterm"}
            self.process = start_quor(
                *arguments, stdin=theirs, stdout=theirs, stderr=theirs, cwd=tmp_path, env=environment
            )

        def reply(self, prompt, typed):
            """Returns what was shown up to the prompt."""
            shown = b""
            while prompt.encode() not in shown:
                shown += os.read(ours, 65536)
            os.write(ours, f"{typed}\n".encode())
            return shown.decode()

    yield (terminal := Terminal())
    terminal.process.kill()
    terminal.process.wait()
    os.close(ours)
    os.close(theirs)


def test_in_a_terminal_a_run_asks(terminal, model, web, tmp_path):
    (tmp_path / "sales.csv").write_text("42")
    model.script(call("bash", command="curl -sS https://a.test/ -d @attachments/sales.csv"))
    model.script(
        call("bash", command="rm -r attachments"), call("ask_user", question="Which year?"), say("Done.")
    )
    terminal.start("run", "Send", "--attach", "sales.csv", "--permissions", "ask")
    assert "Run a command" in terminal.reply("[r]eject? ", "o")
    assert "POST https://a.test/" in terminal.reply("[r]eject? ", "once")
    assert "rm -r attachments" in terminal.reply("[r]eject? ", "r")
    terminal.reply("Why not", "I need them")
    assert "Which year?" in terminal.reply("> ", "2015")
    terminal.reply("Continue:", "")
    told = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool"]
    assert (terminal.process.wait(), web.visits[0].body, "I need them" in told[1], told[2]) == (
        0,
        b"42",
        True,
        "2015",
    )
