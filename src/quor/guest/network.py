"""Connections in both directions. The guest moves bytes and understands none of them."""

from __future__ import annotations

import _socket as socket  # `socket` would import `enum`
import errno
import os

from . import wire
from .places import PROXY_PORT
from .tasks import Gate, Task, readable, writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .link import Link, Stream

# More wait in the listener's backlog. Each may need a stream from the host too, and commands need some.
_MOST_CONNECTIONS = wire.MAX_STREAMS - 32


def listen(link: Link) -> None:
    """Hands each connection to the proxy port to the host, as a stream."""
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
    listener.bind(("127.0.0.1", PROXY_PORT))
    listener.listen(1024)
    Task(_accept(link, listener))


async def _accept(link: Link, listener: socket.socket) -> None:
    open_now = 0
    freed = Gate()

    def hand_over(connection: socket.socket) -> None:
        async def relay(stream: Stream, request: wire.Fields) -> bytes:
            nonlocal open_now
            open_now += 1
            try:
                await _splice(stream, connection)
            finally:
                open_now -= 1
                freed.open()
            return b""

        link.open(relay, wire.pack(op="egress"))

    while True:
        while open_now >= _MOST_CONNECTIONS:
            await freed
        await readable(listener.fileno())
        try:
            descriptor = listener._accept()[0]  # type: ignore[attr-defined]
        except OSError:
            continue  # the caller gave up first
        hand_over(socket.socket(fileno=descriptor))


async def connect(stream: Stream, request: wire.Fields) -> bytes:
    """Leads to a port on the sandbox's own loopback. An empty frame says that it is connected."""
    for family, address in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
        connection = socket.socket(family, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        try:
            connection.connect_ex((address, request.number("port")))
            await writable(connection.fileno())
            if _is_connected(connection):
                stream.put(b"")
                await _splice(stream, connection)
                return b""
        finally:
            connection.close()
    raise OSError(errno.ECONNREFUSED, "nothing listens there")


def _is_connected(connection: socket.socket) -> bool:
    try:
        return bool(connection.getpeername())
    except OSError:
        return False


async def _splice(stream: Stream, connection: socket.socket) -> None:
    """Until both directions have ended, or the program inside no longer reads."""
    descriptor = connection.fileno()
    connection.setblocking(False)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    sending = True
    sent = Gate()

    async def outward() -> None:
        nonlocal sending
        try:
            while True:
                await readable(descriptor)
                if not (data := os.read(descriptor, await stream.room())):
                    break
                stream.put(data)
        except OSError:
            pass
        stream.end()
        sending = False
        sent.open()

    pump = Task(outward())
    try:
        while data := memoryview(await stream.receive()):
            while data:
                try:
                    data = data[os.write(descriptor, data) :]
                except BlockingIOError:
                    await writable(descriptor)
        connection.shutdown(socket.SHUT_WR)
        while sending:
            await sent
    finally:
        pump.cancel()
        connection.close()
