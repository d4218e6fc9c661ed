"""A program on a pseudo-terminal inside a sandbox."""

from typing import NamedTuple

from quor.guest import wire
from quor.sandbox.connection import Stream
from quor.sandbox.errors import SandboxError

MAX_SIDE = 2000


class Size(NamedTuple):
    rows: int = 24
    columns: int = 80

    def fields(self) -> dict[str, int]:
        if not all(1 <= side <= MAX_SIDE for side in self):
            raise SandboxError(f"A terminal has from 1 to {MAX_SIDE} rows, and as many columns.")
        return self._asdict()


class Pty:
    """Made by `Sandbox.terminal`. What it shows is untrusted, escape sequences included."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._unreported = 0

    async def read(self) -> bytes:
        """The next output; empty once the program has ended. While nobody reads, the program waits."""
        while received := await self._stream.receive():
            self._unreported += len(received[1])
            if self._unreported >= wire.TERMINAL_WINDOW // 2:
                self._note(read=self._unreported)
                self._unreported = 0
            if received[1]:
                return received[1]
        return b""

    async def write(self, keys: bytes) -> None:
        await self._stream.send(keys)

    def resize(self, size: Size) -> None:
        self._note(**size.fields())

    def redraw(self) -> None:
        """Signals the program in the foreground as a resize would, on which it draws its screen again."""
        self._note(redraw=1)

    async def wait(self) -> int:
        """Drops the rest of the output, and returns the exit status."""
        while await self.read():
            pass
        return min((await self._stream.finish()).number("status"), 255)

    def _note(self, **fields: int) -> None:
        self._stream.note(wire.pack(**fields))
