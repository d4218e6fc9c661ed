"""The Pod's second container, which no command can see or signal.

It serves the server's connection in the guest's own protocol: it fills the read-only folders, measures the
sandbox, and carries the guest's bytes as one of its streams.
"""

import json
import os
import select
import shutil
import socket
import time

from quor.guest import files, wire
from quor.guest.link import Link, Stream
from quor.guest.tasks import Task, readable, run_forever, writable
from quor.sandbox.backends.kubernetes.inside.door import ADDRESS
from quor.sandbox.backends.kubernetes.inside.meter import Meter, Table
from quor.sandbox.limits import Limits

_DOOR_PATIENCE, _END_PATIENCE = 30, 5  # seconds


class Keeper:
    _guest: socket.socket
    _table: Table
    _meter: Meter

    async def open(self, stream: Stream, request: wire.Fields) -> bytes:
        """Lets the guest start. Nothing untrusted has run yet, so what the door hands over is genuine."""
        self._guest = socket.socket(socket.AF_UNIX)
        deadline = time.monotonic() + _DOOR_PATIENCE
        while self._guest.connect_ex(ADDRESS) and time.monotonic() < deadline:
            time.sleep(0.01)
        root, orders = socket.recv_fds(self._guest, 1, 2)[1]
        self._guest.setblocking(False)
        self._table = Table(root, socket.socket(fileno=orders))
        limits = Limits(**json.loads(request.text("limits")))
        self._meter = Meter(root, self._table, limits, request.all("tmpfs"), "stored" in request)
        return b""

    async def carry(self, stream: Stream, request: wire.Fields) -> bytes:
        """Until the guest has gone."""
        descriptor = self._guest.fileno()

        async def inward() -> None:
            while data := memoryview(await stream.receive()):
                while data:
                    await writable(descriptor)
                    try:
                        data = data[os.write(descriptor, data) :]
                    except ConnectionError:
                        return

        pump = Task(inward())
        try:
            while True:
                await readable(descriptor)
                if not (data := os.read(descriptor, await stream.room())):
                    return b""
                stream.put(data)
        finally:
            pump.cancel()

    async def sample(self, stream: Stream, request: wire.Fields) -> bytes:
        await stream.send(json.dumps(await self._meter.sample("thorough" in request)).encode())
        return b""

    async def kill(self, stream: Stream, request: wire.Fields) -> bytes:
        self._table.kill(request.text("pid"))
        return b""

    async def end(self, stream: Stream, request: wire.Fields) -> bytes:
        self._guest.shutdown(socket.SHUT_RDWR)
        deadline = time.monotonic() + _END_PATIENCE
        while self._table.has_commands() and time.monotonic() < deadline:
            time.sleep(0.005)
        return wire.pack(stored=await self._meter.volume.measure() if self._meter.volume else 0)


async def remove(stream: Stream, request: wire.Fields) -> bytes:
    path = request.text("path")
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)
    return b""


async def dial(stream: Stream, request: wire.Fields) -> bytes:
    """Three times, so that one lost packet does not pass for a policy."""
    host = request.text("host")
    for _ in range(3):
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as caller:
            caller.setblocking(False)
            caller.connect_ex((host, request.number("port")))
            select.select([], [caller], [], request.number("milliseconds") / 3000)
            try:
                caller.getpeername()
            except OSError:
                continue
            return wire.pack(reached=1)
    return wire.pack(reached=0)


def main() -> None:
    keeper = Keeper()
    link = Link(
        {
            "dial": dial,
            "write": files.write,
            "make": files.make,
            "remove": remove,
            "open": keeper.open,
            "carry": keeper.carry,
            "sample": keeper.sample,
            "kill": keeper.kill,
            "end": keeper.end,
        }
    )
    Task(link.serve())
    run_forever()
