"""Turns Ctrl-C and SIGTERM into a cancellation, so that a command can put its work away first."""

import asyncio
import signal
from collections.abc import Coroutine


def run_until_signalled(work: Coroutine[None, None, int]) -> int:
    """Returns the exit status: the work's own, or 128 plus the signal. A second signal does not wait."""
    received: list[int] = []
    # `Runner.run` and `add_signal_handler` would each load `inspect`, a tenth of a short `quor exec`.
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        task = loop.create_task(work)

        def cancel(number: int, _: object) -> None:
            received.append(number)
            signal.signal(number, signal.SIG_DFL)
            loop.call_soon_threadsafe(task.cancel)

        before = {number: signal.signal(number, cancel) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            status = loop.run_until_complete(task)
        except asyncio.CancelledError:
            if not received:
                raise
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
    return 128 + received[0] if received else status
