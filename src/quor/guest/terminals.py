"""Runs a program on a pseudo-terminal of its own."""

from __future__ import annotations

import fcntl
import os
import sys

from . import wire
from .commands import UNATTENDED, Command
from .places import WORKSPACE
from .tasks import Gate, Task, readable, writable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal

    from .link import Stream
else:
    import _signal as signal  # `signal` would import `enum`

_SET_SIZE = 0x5414  # TIOCSWINSZ
_LAST_READS = 32  # more than the kernel holds; a background process could otherwise go on for ever


async def terminal(stream: Stream, request: wire.Fields) -> bytes:
    """Ends when the program does. Closed by the host, it hangs up, and only `nohup` survives that."""
    os.chdir(os.path.join(WORKSPACE, request.text("cwd")))
    # The program's end stays open here too, or ours would read as broken whenever nobody holds it.
    ours, theirs = os.openpty()
    pumps: list[Task] = []
    try:
        os.set_blocking(ours, False)
        screen = _Screen(stream, ours)
        screen.resize(request)
        command = Command(stream.number)
        # A new session's leader that opens a terminal by its name gets it as its controlling terminal.
        actions: list[tuple[object, ...]] = [(os.POSIX_SPAWN_OPEN, 0, os.ttyname(theirs), os.O_RDWR, 0)]
        actions += [(os.POSIX_SPAWN_DUP2, 0, 1), (os.POSIX_SPAWN_DUP2, 0, 2)]
        command.start(request, actions, without=UNATTENDED)
        stream.put(b"")
        pumps += [Task(screen.feed()), Task(screen.forward()), Task(screen.obey())]
        while command.status is None:
            await command.exited
        for pump in pumps:
            pump.cancel()
        for _ in range(_LAST_READS):
            await stream.send(screen.read(wire.TERMINAL_WINDOW))
        return wire.pack(status=command.status)
    finally:
        for pump in pumps:
            pump.cancel()
        os.close(theirs)
        os.close(ours)


class _Screen:
    def __init__(self, stream: Stream, descriptor: int) -> None:
        self._stream = stream
        self._descriptor = descriptor
        self._allowed = wire.TERMINAL_WINDOW
        self._granted = Gate()

    def read(self, size: int) -> bytes:
        try:
            return os.read(self._descriptor, size)
        except OSError:
            return b""

    def resize(self, size: wire.Fields) -> None:
        numbers = (size.number("rows"), size.number("columns"), 0, 0)
        fcntl.ioctl(self._descriptor, _SET_SIZE, b"".join(n.to_bytes(2, sys.byteorder) for n in numbers))

    async def feed(self) -> None:
        while data := memoryview(await self._stream.receive()):
            while data:
                try:
                    data = data[os.write(self._descriptor, data) :]
                except BlockingIOError:
                    await writable(self._descriptor)
                except OSError:
                    return

    async def forward(self) -> None:
        while True:
            while self._allowed <= 0:
                await self._granted
            await readable(self._descriptor)
            if data := self.read(min(self._allowed, await self._stream.room())):
                self._allowed -= len(data)
                self._stream.put(data)

    async def obey(self) -> None:
        while True:
            note = await self._stream.note()
            if "read" in note:
                self._allowed += note.number("read")
                self._granted.open()
            try:
                if "rows" in note:
                    self.resize(note)
                if "redraw" in note and (group := os.tcgetpgrp(self._descriptor)) > 1:
                    os.killpg(group, signal.SIGWINCH)
            except OSError:
                pass  # the program has just ended
