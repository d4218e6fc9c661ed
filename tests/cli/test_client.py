"""The commands that call the API: the same stories on this machine, and against a server."""

import fcntl
import json
import os
import pty
import select
import signal
import socket
import struct
import subprocess
import sys
import termios
from contextlib import contextmanager, nullcontext

import httpx2
import pytest
from pydantic import SecretStr

from quor.cli.client.api import Api
from quor.cli.client.downloads import download
from quor.errors import QuorError
from tests.fakes.model import call, say
from tests.launching import start_quor

MAKE = r"""echo one > notes.txt; cd outputs; echo x > 'at 10:30.sh'; chmod +x at*
ln -s /etc/passwd link; mkdir -p .git/hooks; touch .git/hooks/h $'\xff'"""


@pytest.fixture(autouse=True)
def login_file(tmp_path, monkeypatch, quor_home):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("QUOR_URL")
    return tmp_path / "config/quor/login.json"


@pytest.fixture
def ok(quor):
    def run(*arguments, **options):
        done = quor(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if arguments[-1] == "--json" else done.stdout

    return run


@pytest.fixture
def refused(quor):
    def run(*arguments, **options):
        done = quor(*arguments, **options)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        return done.stderr

    return run


@pytest.fixture(params=["local", "server"])
def where(request, model, server, ok, monkeypatch, tmp_path):
    if request.param == "server":
        email = server.start().user(password=SecretStr("a long password")).user.email
        monkeypatch.setenv("QUOR_HOME", str(tmp_path / "unused"))
        assert email in ok("login", server.url, "--email", email, stdin="a long password\n")
    yield request.param
    assert not (tmp_path / "unused").exists()


class Screen:
    def __init__(self, ours, theirs, process):
        self.ours, self.theirs, self.process, self.seen = ours, theirs, process, ""

    def expect(self, text, then=""):
        while text not in self.seen:
            running = self.process.poll() is None
            if select.select([self.ours], [], [], 0.1)[0]:
                self.seen += os.read(self.ours, 65536).decode(errors="replace")
            else:
                assert running, self.seen
        self.seen = self.seen.partition(text)[2]
        os.write(self.ours, then.encode())


@contextmanager
def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    with start_quor(*arguments, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            yield Screen(ours, theirs, process)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@contextmanager
def in_background(*arguments):
    with start_quor(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_work_in_a_directory_is_reviewed_undone_forked_and_fetched(where, ok, refused, quor, model, tmp_path):
    assert ok("directories", "create", "Q3 \x1b[2Jreport", "--skills", "none", "--json")["skills"] == []
    assert "Q3 report" in ok("directories", "list")
    session = ok("sessions", "new", "--directory", "q3-2jreport").strip()
    ok("directories", "rename", "q3-2jreport", "Sales")
    (tmp_path / "data/raw").mkdir(parents=True)
    (tmp_path / "data/raw/a #1?.csv").write_bytes(b"\xff,1\n")
    assert ok("files", "put", "sales", "data") == "data/raw/a #1?.csv\n"

    model.script(call("bash", command=MAKE), call("ask_user", question="Which?"), say("Made\u2028it.\x1b[2J"))
    said = ok("sessions", "send", session[:6], "Make notes")
    assert ("it." in said, "\x1b" in said, "No answer" in str(model.requests[-1])) == (True, False, True)
    assert "+++ b/notes.txt\n@@ -0,0 +1 @@\n+one\n" in ok("sessions", "diff", session, "--turn", 1)
    exported = quor("sessions", "export", session, "--out", "out")
    assert (exported.stdout, os.listdir(tmp_path / "out")) == ("out/at 10:30.sh\n", ["at 10:30.sh"])
    assert os.access(tmp_path / "out/at 10:30.sh", os.X_OK)
    assert all(words in exported.stderr for words in ("'link'", "'.git'", "not UTF-8"))
    fork = ok("sessions", "fork", session).strip()

    (tmp_path / "notes.txt").write_text("mine\n")
    ok("files", "put", "sales", "notes.txt", "--replace")
    assert "notes.txt. Add --keep or --overwrite." in refused("sessions", "undo", session)
    assert "and kept:\n  notes.txt" in ok("sessions", "undo", session, "--keep")
    assert ok("sessions", "redo", session, "--json")["type"] == "undo_reverted"
    assert "> Make notes" in ok("sessions", "show", session)
    ok("files", "get", "sales", "data/", "--out", "back")
    assert (tmp_path / "back/data/raw/a #1?.csv").read_bytes() == b"\xff,1\n"
    ok("files", "get", fork, "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "one\n"

    if where == "server":  # the rest has no part that is only local, and a remote command is quicker
        assert "Made" in ok("sessions", "follow", session)
        assert "images" in ok("directories", "configure", "sales", "--skills", "images")
        ok("files", "mkdir", "sales", "data/new")
        assert ok("files", "cat", "sales", "data/raw/a #1?.csv", stdin=b"") == b"\xff,1\n"
        ok("files", "remove", "sales", "data/raw", "--yes")
        assert ok("files", "list", "sales", "data").split()[2:] == ["folder", "data/new/"]
        assert "add --replace" in refused("files", "put", "sales", "notes.txt")
        assert "no such file" in refused("files", "get", "sales", "../etc")
        assert ok("sessions", "rename", session, "Notes", "--json")["title"] == "Notes"
        assert "(Notes)" in ok("sessions", "delete", session, "--yes")
        ok("sessions", "new", "--directory", "sales")
    assert "--yes" in refused("directories", "delete", "sales")
    assert "1 session" in ok("directories", "delete", "sales", "--yes")
    assert [each["id"] for each in ok("sessions", "list", "--json")] == [fork]


def test_approvals_a_question_and_a_shell_on_a_real_terminal(where, ok, model):
    session = ok("sessions", "new", "--permissions", "ask").strip()
    model.script(call("bash", command="echo kept > f"), call("ask_user", question="Colour?"), say("Fine."))
    with on_terminal("sessions", "send", session, "Go") as screen:
        screen.expect("[r]eject? ", "o\n")
        screen.expect("Colour?")
        screen.expect("> ", "Teal\n")
        screen.expect("tokens in")
        assert (screen.process.wait(), "Teal" in str(model.requests[-1])) == (0, True)

    model.script(call("bash", command="rm f"), call("bash", command="echo begun; sleep 500"))
    with in_background("sessions", "send", session, "Tidy") as sending:
        ok("approvals", "reject", sending.stderr.readline().split()[-1][:8], "--reason", "I need it")
        approval = sending.stderr.readline().split()[-1]
        assert ("sleep 500" in ok("approvals", "list"), "I need it" in str(model.requests[-1])) == (
            True,
            True,
        )
        assert ok("approvals", "allow", approval, "--for-session", "--json")["decision"] == "session"
        sending.send_signal(signal.SIGINT)
        assert (sending.wait(), "work so far is kept" in sending.stderr.read()) == (130, True)

    with on_terminal("shell", session) as screen:
        cooked = termios.tcgetattr(screen.theirs)
        screen.expect("$ ", "cat f; sh -c 'echo $((6 * 7)); exec sleep 500'\n")
        screen.expect("kept")
        screen.expect("42", "\x03")
        assert termios.tcgetattr(screen.theirs) != cooked
        fcntl.ioctl(screen.ours, termios.TIOCSWINSZ, struct.pack("4H", 31, 97, 0, 0))
        screen.process.send_signal(signal.SIGWINCH)
        screen.expect("$ ", "until stty size | grep -q 97; do :; done; stty size; seq 60000\n")
        screen.expect("31 97")
        screen.expect("59999", "exit 7\n" * (where == "local"))
        if where == "server":
            screen.process.terminate()
        screen.expect("\x1b[?25h")
        assert screen.process.wait() == (7 if where == "local" else 143)
        assert termios.tcgetattr(screen.theirs) == cooked


def test_a_local_command_sees_every_session_and_runs_only_its_own(ok, server, model):
    early = ok("directories", "create", "Early", "--json")["id"]
    member = server.start().user()
    assert [each["id"] for each in server.user("admin").ok("GET", "/directories")] == [early]
    theirs = member.session(permission_mode="ask")
    model.script(call("bash", command="true"), say("Beside the server."))
    theirs.send()
    approval = theirs.until("approval_requested")["approval_id"]
    assert server.user().ok("GET", "/approvals") == []
    mine = ok("sessions", "new").strip()
    assert "Beside the server." in ok("sessions", "send", mine, "Hello")

    server.stop()
    server.process = None
    ok("approvals", "allow", approval)
    model.script(say("Only mine."))
    assert "Only mine." in ok("sessions", "send", mine, "Again")
    assert theirs.id in next(line for line in ok("sessions", "list").split("\n") if "running" in line)
    assert ok("sessions", "interrupt", theirs.id, "--json")["status"] == "idle"


def test_a_login_is_private_goes_to_its_own_server_and_ends(ok, refused, server, model, login_file):
    api = server.start().user(password=SecretStr("a long password"))
    session, email = api.session(), api.user.email
    assert "refused the token" in refused("login", server.url, stdin="quor_wrong\n")
    assert not login_file.exists()
    ok("login", f"{server.url}/sessions/", "--email", email, stdin="a long password\n")
    assert (login_file.stat().st_mode & 0o777, len(api.ok("GET", "/tokens"))) == (0o600, 2)

    script = (
        "import atexit, sys, quor.cli; atexit.register(lambda: print('quor.runtime' in sys.modules));"
        "sys.argv[0] = 'quor'; quor.cli.main()"
    )
    tab = {"_QUOR_COMPLETE": "bash_complete", "COMP_WORDS": "quor sessions show ", "COMP_CWORD": "3"}
    completed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | tab, text=True)
    assert completed.split() == [f"plain,{session.id}", "False"]
    assert "_QUOR_COMPLETE=fish_complete" in ok("completion", "fish")

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        elsewhere = os.environ | {"QUOR_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        assert "QUOR_TOKEN is not" in refused("whoami", env=elsewhere)
        assert "did not answer" in refused("whoami", env=elsewhere | {"QUOR_TOKEN": "quor_x"})
    assert ok("whoami", "--json")["user"]["email"] == email
    ok("logout")
    assert (login_file.exists(), len(api.ok("GET", "/tokens"))) == (False, 1)

    ok("login", server.url, stdin=api.headers["Authorization"].split()[1])
    api.ok("DELETE", f"/tokens/{api.ok('GET', '/tokens')[0]['id']}")
    assert f"Run: quor login {server.url}" in refused("sessions", "list")


@pytest.mark.parametrize(
    ("path", "refusal"), [("../f", "leads out"), ("link/f", "in the way"), ("a/f", None)]
)
async def test_whatever_a_server_lists_is_written_only_beneath_the_folder(tmp_path, path, refusal):
    tree = {
        "entries": [{"path": path, "kind": "file", "size": 1, "mode": 0o644}],
        "misnamed": [],
        "disk": 999,
    }
    (out := tmp_path / "out").mkdir()
    (out / "link").symlink_to(tmp_path)
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, json=tree))
    async with httpx2.AsyncClient(base_url="http://quor.test", transport=transport) as http:
        with pytest.raises(QuorError, match=refusal) if refusal else nullcontext():
            await download(Api(http, None, print), "/sessions/s", "", out)
    assert ((tmp_path / "f").exists(), (out / "a/f").exists()) == (False, not refusal)
