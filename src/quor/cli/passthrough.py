"""Runs one command in a throwaway sandbox, with this process's stdin, stdout and stderr passed through."""

import asyncio
import os
import select
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from quor.cli import complain, report_skipped
from quor.cli.signals import run_until_signalled
from quor.sandbox import (
    OUTPUTS,
    Egress,
    Inputs,
    Limit,
    Limits,
    Sandbox,
    Stream,
    copy_out,
    prepare_destination,
)

if TYPE_CHECKING:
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
    network: "NetworkMode",
) -> int:
    inputs = Inputs(attach, repo)
    if out:
        prepare_destination(out)
    return run_until_signalled(_execute(arguments, limits, inputs, out, allow, network))


async def _way_out(
    stack: AsyncExitStack, allow: tuple[str, ...], network: "NetworkMode", private: bool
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
    inputs: Inputs,
    out: Path | None,
    allow: tuple[str, ...],
    network: "NetworkMode",
) -> int:
    async with (
        AsyncExitStack() as stack,
        Sandbox(limits, egress=await _way_out(stack, allow, network, inputs.any)) as sandbox,
    ):
        await inputs.copy_to(sandbox)
        if out:
            await sandbox.files.make_folder(OUTPUTS)
        try:
            result = await sandbox.run(arguments, stdin=_stdin(), on_output=_pass_on)
            if result.limit:
                complain(f"{result.problem} Raise it with {_FLAGS[result.limit]}.")
        finally:
            if out and sandbox.running:
                report_skipped((await copy_out(sandbox, OUTPUTS, out)).skipped)
            elif out:
                complain(f"Nothing was copied to {out}, because the files ended with the sandbox.")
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
