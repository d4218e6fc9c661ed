"""The options that `quor exec` and `quor run` share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from quor.sandbox.limits import parse_size

_Command = TypeVar("_Command", bound=Callable[..., None])


class Size(click.ParamType[int]):
    name = "size"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return parse_size(str(value))
        except ValueError as error:
            self.fail(str(error), param, ctx)


def workspace_options(command: _Command) -> _Command:
    path = click.Path(path_type=Path, readable=False)
    for option in (
        click.option(
            "--network",
            type=click.Choice(["off", "packages", "guarded", "open"]),
            help="No wider than the organization's mode. Otherwise off for exec, and that mode for run.",
        ),
        click.option(
            "--allow",
            multiple=True,
            metavar="HOST[:PORT]",
            help="Allow one destination, even a private one. May repeat.",
        ),
        click.option("--out", type=path, metavar="DIR", help="Receives the contents of outputs/."),
        click.option(
            "--repo", type=path, metavar="DIR", help="Start from a copy of DIR, less what git ignores."
        ),
        click.option(
            "--attach", type=path, multiple=True, help="Copy a file or folder to attachments/. May repeat."
        ),
    ):
        command = option(command)
    return command
