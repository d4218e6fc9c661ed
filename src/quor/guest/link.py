"""The guest's end of the byte stream: runs one task for each stream that the host opens."""

from __future__ import annotations

import os

from . import wire
from .tasks import Gate, Pause, Task, readable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable

    Operation = Callable[["Stream", wire.Fields], Awaitable[bytes]]


def _transmit(data: bytes) -> None:
    # This may block: the host reads all the time, because the windows bound what it has to hold.
    view = memoryview(data)
    try:
        while view:
            view = view[os.write(1, view) :]
    except OSError:
        os._exit(0)


class Stream:
    def __init__(self, multiplexer: wire.Multiplexer, number: int) -> None:
        self.number = number
        self._multiplexer = multiplexer
        self._received: list[bytes] = []
        self._notes: list[bytes] = []
        self._ended = False
        self._changed = Gate()

    async def receive(self) -> bytes:
        """The next bytes from the host; empty at their end."""
        while not self._received:
            if self._ended:
                return b""
            await self._changed
        payload = self._received.pop(0)
        _transmit(self._multiplexer.consumed(self.number, payload))
        return payload

    async def note(self) -> wire.Fields:
        """The next note from the host, even one that arrived before the operation began."""
        while not self._notes:
            await self._changed
        return wire.Fields(self._notes.pop(0))

    async def room(self) -> int:
        """Waits until the host will take bytes, and says how many `put` may send."""
        while not (room := self._multiplexer.room(self.number)):
            await self._changed
        return room

    def put(self, data: bytes, kind: int = wire.DATA) -> None:
        _transmit(self._multiplexer.send(self.number, data, kind))

    def end(self) -> None:
        _transmit(wire.frame(wire.END, self.number))

    async def send(self, data: bytes, kind: int = wire.DATA) -> None:
        while data:
            room = await self.room()
            self.put(data[:room], kind)
            data = data[room:]
            await Pause()

    def deliver(self, kind: int, payload: bytes) -> None:
        if kind == wire.DATA:
            self._received.append(payload)
        elif kind == wire.END:
            self._ended = True
        elif kind == wire.NOTE:
            self._notes.append(payload)
        self._changed.open()


class Link:
    def __init__(self, operations: dict[str, Operation]) -> None:
        self._operations = operations
        self._multiplexer = wire.Multiplexer(wire.GUEST)
        self._streams: dict[int, Stream] = {}
        self._tasks: dict[int, Task] = {}

    async def serve(self) -> None:
        buffer = memoryview(bytearray(wire.MAX_PAYLOAD))  # a new one for each read would fragment the heap
        while True:
            await readable(0)
            try:
                data = buffer[: os.readv(0, [buffer])]
            except ConnectionError:
                data = buffer[:0]
            if not data:
                os._exit(0)  # the kernel ends every other process in the sandbox with its first one
            for kind, number, payload in self._multiplexer.receive(data):
                if kind == wire.OPEN:
                    request = wire.Fields(payload)
                    self._begin(number, self._operations[request.text("op")], request)
                elif number in self._streams:
                    if kind == wire.CLOSE:
                        del self._streams[number]
                        self._tasks.pop(number).cancel()
                    else:
                        self._streams[number].deliver(kind, payload)

    def open(self, operation: Operation, request: bytes) -> None:
        """Opens a stream to the host, with `operation` at our end of it."""
        number, opening = self._multiplexer.open(request)
        _transmit(opening)
        self._begin(number, operation, wire.Fields(request))

    def _begin(self, number: int, operation: Operation, request: wire.Fields) -> None:
        self._streams[number] = stream = Stream(self._multiplexer, number)
        self._tasks[number] = Task(self._perform(stream, operation, request))

    async def _perform(self, stream: Stream, operation: Operation, request: wire.Fields) -> None:
        await Pause()  # a CLOSE in the same batch cancels the operation before it has begun
        try:
            outcome = await operation(stream, request)
        except OSError as error:
            outcome = wire.pack(errno=error.errno or 0)
        del self._streams[stream.number], self._tasks[stream.number]
        _transmit(self._multiplexer.close(stream.number, outcome))
