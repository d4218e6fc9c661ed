"""`quor exec`: the sandbox library on the command line. Its imports are most of its time."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from quor.cli import complain
from quor.cli.options import Size, workspace_options
from quor.errors import QuorError
from quor.sandbox.backends.spawning import head_start
from quor.sandbox.limits import Limits, format_size

if TYPE_CHECKING:
    from quor.gateway import NetworkMode

NOT_STARTED = 125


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
    allow: tuple[str, ...],
    network: "NetworkMode | None",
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
        if not (
            attach or repo or out or allow or network
        ):  # a mistyped path is reported before anything starts
            head_start(limits)
        from quor.cli.passthrough import execute

        # Nothing is buffered, and taking the interpreter apart would add a tenth to a short command.
        os._exit(execute(arguments, limits, attach, repo, out, allow, network or "off"))
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except QuorError as error:
        complain(error)
        sys.exit(NOT_STARTED)
