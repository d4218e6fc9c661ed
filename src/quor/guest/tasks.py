"""Just enough of an event loop for `async def`.

asyncio would triple a sandbox's start time, and threads would count against its process limit, which
is the very moment when the guest has to stay able to act.
"""

from __future__ import annotations

import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Coroutine, Generator

_runnable: list[Task] = []
_watched: dict[Gate, tuple[int, int]] = {}


class Gate:
    """Tasks wait here until it is next opened."""

    def __init__(self) -> None:
        self._waiting: list[Task] = []

    def __await__(self) -> Generator[list[Task], None, None]:
        yield self._waiting

    def open(self) -> None:
        _runnable.extend(self._waiting)
        self._waiting.clear()


class Task:
    def __init__(self, coroutine: Coroutine[list[Task], None, None]) -> None:
        self._coroutine = coroutine
        self._over = False
        self.step()

    def step(self) -> None:
        if not self._over:
            try:
                self._coroutine.send(None).append(self)
            except StopIteration:
                self._over = True

    def cancel(self) -> None:
        """Runs the task's `finally` blocks, which therefore must not await."""
        self._over = True
        self._coroutine.close()


class Pause:
    """Awaited to let the other tasks run."""

    def __await__(self) -> Generator[list[Task], None, None]:
        yield _runnable


async def readable(descriptor: int) -> None:
    await _ready(descriptor, select.POLLIN)


async def writable(descriptor: int) -> None:
    await _ready(descriptor, select.POLLOUT)


async def _ready(descriptor: int, event: int) -> None:
    gate = Gate()
    _watched[gate] = (descriptor, event)
    try:
        await gate
    finally:
        del _watched[gate]


def run_forever() -> None:
    while True:
        wanted: dict[int, int] = {}
        for descriptor, event in _watched.values():
            wanted[descriptor] = wanted.get(descriptor, 0) | event
        poll = select.poll()
        for descriptor, events in wanted.items():
            poll.register(descriptor, events)
        happened = dict(poll.poll(0 if _runnable else None))
        for gate, (descriptor, event) in _watched.items():
            if happened.get(descriptor, 0) & (event | select.POLLERR | select.POLLHUP):
                gate.open()
        batch = _runnable.copy()
        _runnable.clear()
        for task in batch:
            task.step()
