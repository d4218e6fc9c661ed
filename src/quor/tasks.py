"""Runs several jobs at once. None outlives the call, and a failure is raised as itself, not in a group."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

_T = TypeVar("_T")


async def until_all(*jobs: Coroutine[None, None, None]) -> None:
    """The first that fails cancels the others."""
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def until_first(*jobs: Coroutine[None, None, None]) -> None:
    """Runs them until one ends, and raises what that one raised."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    done.pop().result()


async def until_set(event: asyncio.Event, seconds: float) -> None:
    """Or until that long has passed."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


@asynccontextmanager
async def running(work: Coroutine[None, None, None]) -> AsyncIterator[None]:
    """Beside the block, at whose end it is cancelled."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def for_each(items: Iterable[_T], act: Callable[[_T], Awaitable[None]], at_once: int = 8) -> None:
    """A few at a time, so that both ends of a stream are kept busy."""
    pending = iter(items)

    async def drain() -> None:
        for item in pending:
            await act(item)

    await until_all(*(drain() for _ in range(at_once)))
