"""`quor exec`: the sandbox library on the command line."""

import asyncio
import os
import select
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

import click

from quor.cli import complain
from quor.cli.options import Size, report_skipped, workspace_options
from quor.cli.signals import run_until_signalled
from quor.errors import QuorError
from quor.sandbox import OUTPUTS, Inputs, Limit, Limits, Sandbox, copy_out, format_size, prepare_destination

TIMED_OUT, NOT_STARTED = 124, 125

_FLAGS: dict[Limit, str] = {
    "time": "--timeout",
    "cpu": "--cpu-time",
    "memory": "--memory",
    "processes": "--processes",
    "disk": "--disk",
    "output": "--output",
}
_T = TypeVar("_T")


@click.command("exec", context_settings={"allow_interspersed_args": False, "show_default": True})
@click.argument("arguments", metavar="-- CMD...", nargs=-1, required=True)
@workspace_options
@click.option("--timeout", type=float, default=Limits.time, metavar="SECONDS", help="Time on the clock.")
@click.option("--cpu-time", type=float, default=Limits.cpu_time, metavar="SECONDS", help="Time on a core.")
@click.option("--cores", type=float, metavar="N", help="Slow it to this many cores (needs cgroups).")
@click.option("--memory", type=Size(), default=format_size(Limits.memory), help="Files count towards it.")
@click.option("--processes", type=int, default=Limits.processes, metavar="N", help="Threads count too.")
@click.option("--disk", type=Size(), default=format_size(Limits.disk), help="For all files together.")
@click.option("--output", type=Size(), default=format_size(Limits.output), help="How much it may print.")
def command(
    arguments: tuple[str, ...],
    attach: tuple[Path, ...],
    repo: Path | None,
    out: Path | None,
    timeout: float,
    cpu_time: float,
    cores: float | None,
    memory: int,
    processes: int,
    disk: int,
    output: int,
) -> None:
    """Run one command in a throwaway sandbox.

    Exits with the command's status: 124 if it ran out of time, and 125 if the sandbox could not start.
    """
    try:
        limits = Limits(
            time=timeout,
            cpu_time=cpu_time,
            cores=cores,
            memory=memory,
            processes=processes,
            disk=disk,
            output=output,
        )
        inputs = Inputs(attach, repo)
        if out:
            prepare_destination(out)
        # Nothing is buffered, and taking the interpreter apart would add a tenth to a short command.
        os._exit(run_until_signalled(_execute(arguments, limits, inputs, out)))
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except QuorError as error:
        complain(error)
        sys.exit(NOT_STARTED)


async def _execute(arguments: tuple[str, ...], limits: Limits, inputs: Inputs, out: Path | None) -> int:
    async with Sandbox(limits) as sandbox:
        await inputs.copy_to(sandbox)
        if out:
            await sandbox.files.make_folder(OUTPUTS)
        try:
            result = await sandbox.run(arguments, stdin=_stdin(), on_output=_pass_on)
            if result.limit:
                complain(f"{result.problem} Raise it with {_FLAGS[result.limit]}.")
        finally:
            if out and sandbox.running:
                report_skipped(await copy_out(sandbox, OUTPUTS, out))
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
