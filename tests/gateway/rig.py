"""A session behind the real gateway, with the stand-in web on the other side."""

import asyncio
from ipaddress import ip_address

from quor.gateway import AuditFilter, NewCredential, Policy
from quor.gateway.registries import Registries
from tests.fakes.web import Raw

# For scripts that speak to the proxy themselves. It checks certificates as Python 3.13 does.
CLIENT = """
import http.client, os, socket, ssl, sys, time
PROXY = ("127.0.0.1", int(os.environ["HTTPS_PROXY"].rpartition(":")[2]))
def head(connection):
    text = b""
    while not text.endswith(b"\\r\\n\\r\\n") and (byte := connection.recv(1)):
        text += byte
    return text.decode()
def tunnel(place):
    connection = socket.create_connection(PROXY)
    connection.sendall(f"CONNECT {place} HTTP/1.1\\r\\nHost: {place}\\r\\n\\r\\n".encode())
    if " 200 " not in (answer := head(connection)):
        sys.exit(answer)
    return connection
def secure(host, name=None):
    context = ssl.create_default_context()
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context.wrap_socket(tunnel(f"{host}:443"), server_hostname=name or host)
def client(host):
    connection = http.client.HTTPConnection(host)
    connection.sock, connection.auto_open = secure(host), False
    return connection
def upgrade(connection, host, path, protocol="websocket"):
    fields = f"Host: {host}\\r\\nConnection: Upgrade\\r\\nUpgrade: {protocol}"
    connection.sendall(f"GET {path} HTTP/1.1\\r\\n{fields}\\r\\n\\r\\n".encode())
    if " 101 " not in (answer := head(connection)):
        sys.exit(answer)
    return connection
"""


def python(script):
    return f"python3 -S - <<'END'\n{CLIENT}\n{script}\nEND\n"


async def until(check):
    """The time is a guard against hanging, not a measurement."""
    async with asyncio.timeout(60):
        while not (found := await check() if asyncio.iscoroutinefunction(check) else check()):
            await asyncio.sleep(0.02)
    return found


class Rig:
    def __init__(self, job, web, monkeypatch):
        self.job, self.web = job, web
        self.looked_up = []
        self.addresses = ["127.0.0.1"]  # of every name: none is really looked up
        self.heard = []  # lines sent over upgraded connections
        monkeypatch.setenv("no_proxy", "127.0.0.1,company.test")
        monkeypatch.setattr("quor.gateway.upstream.resolve", self._resolve)
        monkeypatch.setattr("quor.gateway.gateway.discover_registries", Registries)

    async def open(self, permission_mode="unattended", network_mode=None, **policy):
        await self.job.open(permission_mode, network_mode)
        self.gateway, self.access = self.job.gateway, self.job.access
        await self.policy(**policy)

    async def policy(self, **policy):
        await self.gateway.set_policy(Policy(**policy), None)

    async def credential(self, rule, secret, **how):
        await self.gateway.credentials.add(NewCredential(name="Key", rule=rule, secret=secret, **how))
        await self.gateway.review_all()

    async def run(self, command):
        return await (await self.job.workspace.sandbox()).run(command, merge_stderr=True, timeout=120)

    async def output(self, command):
        result = await self.run(f"set -eo pipefail\n{command}")
        assert result.status == 0, result.text
        return result.text

    async def audit(self, outcome):
        """The oldest first."""
        wanted = AuditFilter(session_id=self.job.session.id, kind="network", outcome=outcome, limit=1000)
        return (await self.gateway.audit.find(wanted))[::-1]

    async def refusals(self):
        return [entry.rule for entry in await self.audit("blocked")]

    def echo_socket(self, visit):
        """A page that switches to whatever protocol is asked for, and repeats each line."""

        def speak(reader, writer):
            fields = f"Connection: Upgrade\r\nUpgrade: {visit.headers['upgrade']}"
            writer.write(f"HTTP/1.1 101 Switching Protocols\r\n{fields}\r\n\r\n".encode())
            for line in reader:
                self.heard.append(line.decode())
                writer.write(line)

        return Raw(speak) if "upgrade" in visit.headers else "No upgrade was asked for."

    async def _resolve(self, destination):
        self.looked_up.append(destination.host)
        return [destination.address] if destination.address else list(map(ip_address, self.addresses))
