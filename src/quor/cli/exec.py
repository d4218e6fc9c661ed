"""`quor exec`: the sandbox library on the command line."""

from typing import Any

import click

from quor.cli.launching import exit_with
from quor.cli.options import Size, workspace_options
from quor.sandbox.limits import Limits, format_size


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
def command(timeout: float, **options: Any) -> None:
    """Run one command in a throwaway sandbox.

    Exits with the command's status: 124 if it ran out of time, and 125 if the sandbox could not start.
    """
    exit_with(time=timeout, **options)
