"""`quor shell`: this terminal, joined to one inside a sandbox."""

import asyncio
import json
import os
import signal
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
from httpx2.websockets import AsyncWebSocketSession, HTTPXWSException, WebSocketUpgradeError
from wsproto.events import BytesMessage, TextMessage
from wsproto.utilities import LocalProtocolError

from quor.cli import complain
from quor.cli.client.api import Api, one_line
from quor.cli.client.commands import connected
from quor.cli.client.names import place_argument, place_route
from quor.errors import QuorError
from quor.sandbox.terminal import MAX_SIDE
from quor.tasks import until_first

_LEAVE = b"\x1d"  # Ctrl-]
_LARGEST_FRAME = 16 << 20
_CLOSING_SECONDS = 3
_CLOSED = (HTTPXWSException, LocalProtocolError)
# What a program that was cut off may have left on: the other screen, mouse and focus reports, bracketed
# paste, application keys, a hidden cursor and colours.
_RESET = b"\x1b[?1047l\x1b[?1000;1002;1003;1004;1006l\x1b[?2004l\x1b[?1l\x1b>\x1b[?25h\x1b[0m"


@click.command("shell")
@place_argument
@connected
async def command(api: Api, place: str) -> int:
    """Open a shell in a working directory or a session.

    It exits with the shell's status. Ctrl-] leaves at once, and ends the shell.
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise QuorError("A shell needs a terminal. For a script, use `quor files` or `quor exec`.")
    terminals = f"{await place_route(api, place)}/terminals"
    route = f"{terminals}/{(await api.post(terminals, **_size()))['id']}"
    try:
        with api.reaching():
            async with api.http.websocket(
                f"{route}/socket", max_message_size_bytes=_LARGEST_FRAME, keepalive_ping_timeout_seconds=90
            ) as socket:
                relay = _Relay(socket)
                await relay.run()
    except WebSocketUpgradeError as error:
        raise QuorError(
            f"The shell's connection got status {error.response.status_code}. "
            "A proxy in front of the server must pass WebSockets on."
        ) from None
    finally:
        with suppress(QuorError, TimeoutError):  # or shells that nobody sees would use up the workspace's few
            async with asyncio.timeout(_CLOSING_SECONDS):
                await api.call("DELETE", route)
    if relay.status is None:
        complain(one_line(relay.reason))
        return 1
    return relay.status


class _Relay:
    def __init__(self, socket: AsyncWebSocketSession) -> None:
        self.status: int | None = None
        self.reason = "The connection to the shell was lost. Check the server, and open another."
        self._socket = socket

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        typed, resized, hung_up = asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def hang_up() -> None:
            await hung_up.wait()

        loop.add_signal_handler(signal.SIGWINCH, resized.set)
        loop.add_signal_handler(signal.SIGHUP, hung_up.set)
        try:
            with _raw():
                await until_first(self._show(), self._type(typed), self._resize(resized), hang_up())
        except HTTPXWSException as error:
            self.reason = getattr(error, "reason", "") or self.reason
        except OSError:
            self.reason = "This terminal has closed."
        finally:
            loop.remove_signal_handler(signal.SIGWINCH)

    async def _show(self) -> None:
        while True:
            match await self._socket.receive():
                case BytesMessage(data=data):
                    sys.stdout.buffer.write(data)
                    sys.stdout.buffer.flush()
                    with suppress(*_CLOSED):  # the frames that came before the close are still to be read
                        await self._socket.send_json({"type": "ack", "bytes": len(data)})
                case TextMessage(data=text) if (said := json.loads(text))["type"] == "exit":
                    self.status, self.reason = said["status"], said["reason"]
                    return

    async def _type(self, typed: asyncio.Event) -> None:
        loop = asyncio.get_running_loop()
        while True:
            loop.add_reader(sys.stdin, typed.set)
            try:
                await typed.wait()
            finally:
                loop.remove_reader(sys.stdin)
            typed.clear()
            keys = os.read(sys.stdin.fileno(), 32 * 1024)
            if not keys or _LEAVE in keys:
                self.status = 0
                return
            with suppress(*_CLOSED):  # `_show` says why
                await self._socket.send_bytes(keys)

    async def _resize(self, resized: asyncio.Event) -> None:
        while True:
            with suppress(*_CLOSED):
                await self._socket.send_json({"type": "resize", **_size()})
            await resized.wait()
            resized.clear()


def _size() -> dict[str, int]:
    columns, rows = os.get_terminal_size(sys.stdout.fileno())
    return {"rows": min(rows or 24, MAX_SIDE), "columns": min(columns or 80, MAX_SIDE)}


@contextmanager
def _raw() -> Iterator[None]:
    before = termios.tcgetattr(sys.stdin)
    tty.setraw(sys.stdin, termios.TCSANOW)
    try:
        yield
    finally:
        with suppress(OSError, termios.error):  # the terminal may have gone
            os.write(sys.stdout.fileno(), _RESET)
            # Unread input is dropped: it was meant for the sandbox, and must not reach the user's own shell.
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
