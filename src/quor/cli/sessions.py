"""`quor sessions`: finding earlier work, and fetching its files."""

import asyncio
from pathlib import Path

import click

from quor.cli import report_skipped
from quor.cli.transcript import plain
from quor.runtime import open_runtime
from quor.sandbox import OUTPUTS, copy_out
from quor.settings import load_settings


@click.group("sessions")
def command() -> None:
    """List sessions, and fetch their files."""


@command.command("list")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, metavar="N")
def list_sessions(limit: int) -> None:
    """The latest sessions, newest first."""

    async def show() -> None:
        async with open_runtime(load_settings()) as runtime:
            for session in await runtime.sessions.recent(limit):
                when = session.updated_at.astimezone()
                click.echo(
                    f"{session.id}  {when:%Y-%m-%d %H:%M}  {session.status:<7}  {plain(session.title)}"
                )

    asyncio.run(show())


@command.command("export")
@click.argument("session_id", metavar="ID")
@click.option("--out", type=click.Path(path_type=Path), required=True, metavar="DIR", help="Where they go.")
def export(session_id: str, out: Path) -> None:
    """Copy the contents of a session's outputs/ to a folder."""

    async def copy() -> None:
        async with open_runtime(load_settings()) as runtime:
            session = await runtime.sessions.get(session_id)
            exported = await copy_out(await runtime.places.workspace(session).sandbox(), OUTPUTS, out)
        for path in exported.written:
            click.echo(plain(str(path)))
        report_skipped(exported.skipped)

    asyncio.run(copy())
