"""The `quor` command. Each subcommand's module loads on demand, so that `quor exec` starts quickly."""

import gc
import importlib
import sys

import click

from quor.errors import QuorError

_COMMANDS = ("serve", "run", "sessions", "exec", "doctor", "admin")


class _Quor(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"quor.cli.{cmd_name}").command
        return command


@click.group("quor", cls=_Quor, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="quor-sandbox")
def quor() -> None:
    """An AI coworker that turns a goal into finished work, inside a sandbox."""


def complain(message: object) -> None:
    click.echo(f"quor: {message}", err=True)


def main() -> None:
    gc.set_threshold(50_000)  # the default collects hundreds of times during the imports, and frees nothing
    try:
        quor()
    except QuorError as error:
        complain(error)
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename or 'A file could not be used'}: {error.strerror}.")
        sys.exit(1)
