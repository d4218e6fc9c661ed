"""The real server in a process of its own, and a client for its API."""

import asyncio
import json
import os
import re
import signal
import ssl
import subprocess
import time
from contextlib import nullcontext

import httpx2

from quor.accounts import Tokens, Users
from quor.store import Database
from tests.databases import place
from tests.launching import start_quor

# For plain HTTP: left alone, each client would load the machine's certificates.
_PLAIN = {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def eventually(check, seconds=60):
    """Polls until `check` gives something true. The time is a guard against hanging, not a measurement."""
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


class Server:
    """Takes its settings from the environment as it is at each `start`."""

    def __init__(self):
        self.port = 0
        self.process = None
        self._clients = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        if self.process and not self.process.stdout.closed:  # `stop` closes it
            self.stop(signal.SIGKILL)

    def start(self, *, fresh=False, log=None, constants=None, small_disk=None, **settings):
        """A restart keeps the port. `settings` are QUOR_ variables, in lower case and without the prefix.
        `log` is a file for what it logs. `constants` replaces some of its modules', by their dotted names.
        `small_disk` moves QUOR_HOME to a disk of that many bytes."""
        settings |= {"test_constants": json.dumps(constants or {}), "test_small_disk": small_disk or ""}
        environment = os.environ | {f"QUOR_{name.upper()}": str(value) for name, value in settings.items()}
        environment.setdefault("OLLAMA_HOST", "127.0.0.1:0")  # so that a developer's own is not found
        with open(log, "a") if log else nullcontext() as stderr:
            streams = {"stdout": subprocess.PIPE, "stderr": stderr}
            self.process = start_quor("serve", "--port", self.port, fresh=fresh, env=environment, **streams)
        self.greeting = self.process.stdout.read1().decode()
        self.port = self.port or int(re.search(r"http://127.0.0.1:(\d+)", self.greeting)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.code = (re.findall(r"one-time code is (\S+)", self.greeting) or [None])[0]
        assert httpx2.get(f"{self.url}/api/health", timeout=60, **_PLAIN).status_code == 200
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.communicate()
        return self.process.returncode

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        limits = httpx2.Limits(
            max_connections=None, max_keepalive_connections=0
        )  # the server may be killed between two calls
        client = Client(base_url=f"{self.url}/api", headers=headers, timeout=120, limits=limits, **_PLAIN)
        self._clients.append(client)
        return client

    def user(self, role="member", password=None):
        """A client for a new user."""

        async def add():
            database = Database(place())
            try:
                user = await Users(database).add(
                    f"{os.urandom(4).hex()}@example.com", role, password=password
                )
                return user, (await Tokens(database).issue(user.id, "api"))[1]
            finally:
                database.close()

        user, token = asyncio.run(add())
        client = self.client(token)
        client.user = user
        return client


class Client(httpx2.Client):
    def ok(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.is_success, (response.status_code, response.text)
        return response.json() if response.content else None

    def session(self, **fields):
        return Session(self, self.ok("POST", "/sessions", json=fields)["id"])


class Session:
    def __init__(self, client, session_id):
        self.client = client
        self.id = session_id
        self.path = f"/sessions/{session_id}"
        self.events = []

    def detail(self):
        return self.client.ok("GET", self.path)

    def send(self, text="Do the job"):
        return self.client.ok("POST", f"{self.path}/messages", json={"text": text})

    def interrupt(self):
        self.client.ok("POST", f"{self.path}/interrupt")

    def attach(self, name, content):
        return self.client.post(f"{self.path}/attachments", files={"file": (name, content)})

    def get(self, route, **parameters):
        return self.client.get(f"{self.path}/{route}", params=parameters)

    def stream(self):
        """Events and deltas, from where the last stream stopped. Stored ones collect in `events`."""
        headers = {"Last-Event-ID": str(len(self.events))}
        with self.client.stream("GET", f"{self.path}/events", headers=headers) as response:
            assert response.status_code == 200
            for line in response.iter_lines():
                if line.startswith("data: "):
                    item = json.loads(line[6:])
                    if "seq" in item:
                        assert item["seq"] == len(self.events) + 1
                        self.events.append(item)
                    yield item

    def until(self, kind, containing=""):
        stream = self.stream()
        try:
            return next(
                item for item in stream if item["type"] == kind and containing in item.get("text", "")
            )
        finally:
            stream.close()

    def turn(self, text="Do the job"):
        self.send(text)
        return self.until("turn_finished")

    def stored(self, kind):
        return [event for event in self.events if event["type"] == kind]
