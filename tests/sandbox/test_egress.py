"""The streams that carry connections out of a sandbox and into it, with no gateway behind them."""

import asyncio

import pytest

from quor.sandbox import Egress, Sandbox, SandboxError
from tests.sandbox.probing import read_all, shout

DIAL = """
import os, socket
dial = lambda: socket.create_connection(os.environ["HTTP_PROXY"].removeprefix("http://").split(":"))
"""


async def test_connections_past_the_limit_wait_their_turn():
    script = """
sockets = [dial() for _ in range(600)]
for s in sockets:
    s.sendall(b'a'); s.shutdown(1)
print(sum(s.recv(1) == b'A' for s in sockets))
"""
    async with Sandbox(egress=Egress(shout)) as sandbox:
        assert (await sandbox.run(["python3", "-c", DIAL + script])).text == "600\n"


async def test_a_program_that_does_not_read_holds_up_nothing_else_and_stopping_ends_its_handler():
    began, ended = asyncio.Event(), asyncio.Event()

    async def flood(stream, sandbox):
        began.set()
        try:
            while True:
                await stream.send(bytes(1 << 20))
        finally:
            ended.set()

    async with Sandbox(egress=Egress(flood)) as sandbox:
        await sandbox.run("sleep 999 </dev/tcp/127.0.0.1/${HTTP_PROXY##*:} &")
        await began.wait()
        assert (await sandbox.run("echo alive")).text == "alive\n"
        assert not ended.is_set()
    assert ended.is_set()


async def test_only_a_sandbox_with_egress_is_told_of_a_proxy(sandbox):
    command = "echo $HTTPS_PROXY $WORD; cat /run/quor/note 2>/dev/null"
    assert (await sandbox.run(command)).text == "\n"
    async with Sandbox(egress=Egress(shout, {"WORD": "one"}, {"note": b"two"})) as other:
        proxy, *rest = (await other.run(command)).text.split()
    assert (proxy.rpartition(":")[0], rest) == ("http://127.0.0.1", ["one", "two"])


@pytest.mark.parametrize(("address", "family"), [("127.0.0.1", "AF_INET"), ("::1", "AF_INET6")])
async def test_the_host_reaches_a_server_inside(sandbox, address, family):
    with pytest.raises(SandboxError, match="Nothing listens on port 8000"):
        async with sandbox.connect(8000):
            pass
    script = f"""
import os, socket
server = socket.create_server(("{address}", 8000), family=socket.{family})
if not os.fork():
    s = server.accept()[0]
    s.sendall(s.makefile("rb").read().upper())
"""
    started = await sandbox.run(["python3", "-c", script])
    if started.status and address == "::1":
        pytest.skip("this machine has no IPv6")
    async with sandbox.connect(8000) as stream:
        await stream.send(b"a" * 5_000_000)
        stream.end()
        assert await read_all(stream) == b"A" * 5_000_000
