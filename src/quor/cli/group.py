"""The group of commands. Each one's module loads on demand."""

import gc
import importlib

import click

_COMMANDS = (
    *("serve", "run", "apply", "sessions", "directories", "files", "shell", "approvals", "skills"),
    *("knowledge", "schedule", "exec", "login", "logout", "whoami", "completion"),
    *("setup", "doctor", "eval", "admin"),
)


class _Quor(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        gc.disable()  # what imports make stays for good, so the collector need never walk through it
        command: click.Command = importlib.import_module(f"quor.cli.{cmd_name}").command
        gc.freeze()
        gc.enable()
        return command


@click.group("quor", cls=_Quor, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="quor-sandbox")
def quor() -> None:
    """An AI coworker that turns a goal into finished work, inside a sandbox."""
