"""Keeps a server from staying as large as it was at its busiest.

Python looks for old cycles only after millions of new objects, and glibc keeps what has been freed.
"""

import asyncio
import ctypes
import gc
import sys

from quor.tasks import repeat
from quor.telemetry import metrics

_SECONDS = 20


async def give_back_memory() -> None:
    """Runs until it is cancelled."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # macOS and musl have none

    async def give_back() -> None:
        gc.collect()  # quick, since what the start made is frozen
        metrics.BLOCKS.set(sys.getallocatedblocks())
        if trim:
            await asyncio.to_thread(trim, 0)

    await repeat("Giving memory back", give_back, _SECONDS)
