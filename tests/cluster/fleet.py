"""Several real servers on one PostgreSQL and one bucket, a model that does as told, and a witness."""

import os
import signal
import threading
from collections import Counter
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from quor.store.vault import new_key
from tests.databases import sql
from tests.fakes.model import call, hang, say
from tests.serving import Server, Session, eventually


def obey(request):
    """Runs the lines of the user's last message, one a step. `say: TEXT` streams that, and never ends."""
    messages = request["messages"]
    asked = [
        at for at, each in enumerate(messages) if each["role"] == "user" and "[Quor]" not in each["content"]
    ]
    lines = messages[asked[-1]]["content"].partition("\n\n")[0].splitlines()
    step = sum(each["role"] == "assistant" for each in messages[asked[-1] :])
    if step >= len(lines):
        return say("Done.")
    return hang(lines[step][5:]) if lines[step].startswith("say: ") else call("bash", command=lines[step])


class Witness(ThreadingHTTPServer):
    """Counts what commands tell it, outside every workspace."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Hearing)
        self.heard = Counter()
        self.counting = threading.Lock()
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def tell(self, word):
        """A command."""
        return f"curl -sS http://{self.address}/{word}"


class _Hearing(BaseHTTPRequestHandler):
    def do_GET(self):
        with self.server.counting:
            self.server.heard[self.path[1:]] += 1
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class Fleet(ExitStack):
    """The database, the bucket and the model are the environment's."""

    def __init__(self, folder):
        super().__init__()
        self.witness = self.enter_context(Witness())
        self._folder = folder
        self._keys = new_key()
        self._admin = None

    def environment(self, home):
        """For a command."""
        return os.environ | {"QUOR_HOME": str(self._folder / home), "QUOR_SECRET_KEYS": self._keys}

    def start(self, home, **settings):
        """Its `api` is the fleet's one admin. Unless a lease is given, none runs out."""
        server = Server()
        self.callback(_close, server)
        server.home = self._folder / home
        server.start(home=server.home, secret_keys=self._keys, **{"lease_seconds": 600, **settings})
        if not self._admin:
            self._admin = server.user("admin")
            self._admin.ok("PUT", "/admin/policy", json={"private_services": [self.witness.address]})
        server.api = server.client(self._admin.headers["Authorization"].removeprefix("Bearer "))
        return server


def _close(server):
    if server.process and server.process.stdout.closed:  # the test has stopped it
        server.process = None
    server.__exit__()


def through(server, session):
    """The same session, and the events read so far, by way of another server."""
    same = Session(server.api, session.id)
    same.events = session.events
    return same


def session_on(server, **fields):
    """A new workspace is held by the server that first needs its files."""
    session = server.api.session(**fields)
    assert session.get("folder").status_code == 200
    return session


def names(server):
    return [name for (name,) in sql("SELECT id FROM servers WHERE url LIKE :url", url=f"{server.url}%")]


def tree(server, session):
    return server.home / "workspaces" / session.detail()["workspace_id"]


def freeze(server):
    server.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, server.process.pid, os.WSTOPPED | os.WNOWAIT)


def thaw(server):
    """Returns when it has joined under a new name."""
    server.process.send_signal(signal.SIGCONT)
    eventually(lambda: names(server))
