"""Runs one command in a throwaway sandbox, with this process's stdin, stdout and stderr passed through."""

from __future__ import annotations

import asyncio
import os
import select
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from quor.cli import complain
from quor.cli.signals import run_until_signalled
from quor.sandbox.connection import Stream
from quor.sandbox.limits import Limit, Limits
from quor.sandbox.outfit import Egress
from quor.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from quor.cli.handover import Handover
    from quor.gateway import NetworkMode

TIMED_OUT = 124

_FLAGS: dict[Limit, str] = {
    "time": "--timeout",
    "cpu": "--cpu-time",
    "memory": "--memory",
    "processes": "--processes",
    "disk": "--disk",
    "output": "--output",
}
_T = TypeVar("_T")


def execute(
    arguments: tuple[str, ...],
    limits: Limits,
    attach: tuple[Path, ...],
    repo: Path | None,
    out: Path | None,
    allow: tuple[str, ...],
    network: NetworkMode,
) -> int:
    handover = None
    if attach or repo or out:
        from quor.cli.handover import Handover

        handover = Handover(attach, repo, out)
    return run_until_signalled(_execute(arguments, limits, handover, allow, network))


async def _way_out(
    stack: AsyncExitStack, allow: tuple[str, ...], network: NetworkMode, private: bool
) -> Egress:
    """With the network off, the gateway loads only if the command tries it, to refuse and record that."""
    opening = asyncio.Lock()
    opened: list[Egress] = []

    async def open_once() -> Egress:
        from quor.cli.throwaway import open_access

        async with opening:
            if not opened:
                access = await stack.enter_async_context(open_access(allow, network, private=private))
                opened.append(await access.gateway.egress(access, packages=network != "off"))
        return opened[0]

    async def serve(stream: Stream, sandbox: Sandbox) -> None:
        await (await open_once()).serve(stream, sandbox)

    return await open_once() if allow or network != "off" else Egress(serve)


async def _execute(
    arguments: tuple[str, ...],
    limits: Limits,
    handover: Handover | None,
    allow: tuple[str, ...],
    network: NetworkMode,
) -> int:
    private = handover is not None and handover.inputs.any
    async with (
        AsyncExitStack() as stack,
        Sandbox(limits, egress=await _way_out(stack, allow, network, private)) as sandbox,
        handover.around_command(sandbox) if handover else nullcontext(),
    ):
        result = await sandbox.run(arguments, stdin=_stdin(), on_output=_pass_on)
        if result.limit:
            complain(f"{result.problem} Raise it with {_FLAGS[result.limit]}.")
        return TIMED_OUT if result.limit == "time" else result.status


async def _stdin() -> AsyncIterator[bytes]:
    def read() -> bytes:
        select.select([0], [], [])  # the caller may have left it non-blocking, as Node does
        return os.read(0, 256 * 1024)

    while sys.stdin and (chunk := await _aside(read)):
        yield chunk


async def _pass_on(channel: str, data: bytes) -> None:
    def write() -> None:
        descriptor = 1 if channel == "stdout" else 2
        view = memoryview(data)
        while view:
            select.select([], [descriptor], [])
            view = view[os.write(descriptor, view) :]

    await _aside(write)


async def _aside(blocking: Callable[[], _T]) -> _T:
    """`asyncio.to_thread`, except that a terminal or a pipe that never answers cannot hold up the exit."""
    future: Future[_T] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(blocking())
        except OSError as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(future)
