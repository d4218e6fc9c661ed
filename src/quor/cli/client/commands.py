"""Makes a command of a function that calls the API, and prints what it returns."""

import functools
import json
import sys
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, NamedTuple

import click

from quor.cli.client.api import connect, one_line
from quor.cli.client.logins import current_login
from quor.cli.questions import read_line
from quor.cli.signals import run_until_signalled
from quor.errors import QuorError

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


class Reply(NamedTuple):
    data: object
    """For --json."""
    lines: Iterable[str]


def connected(work: Callable[..., Awaitable[int]]) -> Callable[..., None]:
    """`work` is given an `Api` first, and returns the exit status."""

    @functools.wraps(work)
    def command(**arguments: Any) -> None:
        async def run() -> int:
            async with connect(current_login()) as api:
                return await work(api, **arguments)

        sys.exit(run_until_signalled(run()))

    return command


def replying(work: Callable[..., Awaitable[Reply]]) -> Callable[..., None]:
    """As `connected`, for a `work` that returns what to print. It adds --json."""

    @functools.wraps(work)
    async def printing(*api: object, as_json: bool, **arguments: Any) -> int:
        reply = await work(*api, **arguments)
        if as_json:
            click.echo(json.dumps(reply.data))
        else:
            for line in reply.lines:
                click.echo("\t".join(map(one_line, line.split("\t"))))
        return 0

    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(connected(printing))


def columns(rows: Iterable[Sequence[object]]) -> list[str]:
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


async def confirm(act: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise QuorError(f"This would {one_line(act)}, and there is no terminal to ask in. Add --yes.")
    if (await read_line(f"This will {one_line(act)}. Go on? [y/N] ") or "").lower() not in ("y", "yes"):
        raise QuorError("Nothing was deleted.")
