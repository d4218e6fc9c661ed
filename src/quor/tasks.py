"""Runs several jobs at once. None outlives the call, and a failure is raised as itself, not in a group."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from quor.errors import QuorError

logger = logging.getLogger(__name__)

_PAUSE_AFTER_FAILURE = 1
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
        await cancel_all(tasks)
    done.pop().result()


async def until_set(event: asyncio.Event, seconds: float) -> None:
    """Or until that long has passed."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


async def to_the_end(job: Coroutine[None, None, _T]) -> _T:
    """It goes on if the caller is cancelled. A failure that is no bug then goes untold, as nobody waits."""

    def report(task: asyncio.Task[_T]) -> None:
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, QuorError):
            logger.error("A job that nobody waited for has failed: %s", error, exc_info=error)

    task = asyncio.create_task(job)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        task.add_done_callback(report)
        raise
    return task.result()


async def cancel_all(tasks: Iterable[asyncio.Task[None]]) -> None:
    """And waits until they have ended."""
    for task in (tasks := list(tasks)):
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def running(*jobs: Coroutine[None, None, None]) -> AsyncIterator[None]:
    """Beside the block, at whose end they are cancelled. Nobody awaits them, so a failure is logged."""

    def report(task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            logger.error("A background job has stopped: %s", error, exc_info=error)

    tasks = [asyncio.create_task(job) for job in jobs]
    for task in tasks:
        task.add_done_callback(report)
    try:
        yield
    finally:
        await cancel_all(tasks)


async def repeat(
    what: str, step: Callable[[], Awaitable[object]], seconds: float, woken: asyncio.Event | None = None
) -> None:
    """After each pause of `seconds`, or as soon as it is `woken`, until it is cancelled.

    No failure ends it, since what it looks after would then be neglected until a restart. One that
    keeps happening is logged once.
    """
    woken, problem = woken or asyncio.Event(), None
    while True:
        await until_set(woken, seconds)
        woken.clear()
        try:
            await step()
        except Exception as error:
            if str(error) != problem:
                logger.error("%s failed: %s", what, error, exc_info=not isinstance(error, QuorError))
            problem = str(error)
            await asyncio.sleep(_PAUSE_AFTER_FAILURE)
        else:
            if problem is not None:
                logger.warning("%s works again.", what)
            problem = None


async def for_each(items: Iterable[_T], act: Callable[[_T], Awaitable[None]], at_once: int = 8) -> None:
    """A few at a time, so that both ends of a stream are kept busy."""
    pending = iter(items)

    async def drain() -> None:
        for item in pending:
            await act(item)

    await until_all(*(drain() for _ in range(at_once)))
