"""Turns Ctrl-C and SIGTERM into a cancellation, so that a command can put its work away first."""

import asyncio
import signal
from collections.abc import Coroutine


def run_until_signalled(work: Coroutine[None, None, int]) -> int:
    """Returns the exit status: the work's own, or 128 plus the signal. A second signal does not wait."""
    received: list[int] = []

    async def supervise() -> int:
        loop = asyncio.get_running_loop()
        task = asyncio.create_task(work)

        def cancel(number: int) -> None:
            received.append(number)
            signal.signal(number, signal.SIG_DFL)
            task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, cancel, number)
        try:
            status = await task
        except asyncio.CancelledError:
            if not received:
                raise
        return 128 + received[0] if received else status

    return asyncio.run(supervise())
