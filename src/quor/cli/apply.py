"""`quor apply`: brings the work of `quor run --repo` into the original folder, after review."""

import asyncio
import sys
from pathlib import Path

import click

from quor.cli.diff import describe_patch
from quor.cli.signals import run_until_signalled
from quor.cli.transcript import Transcript
from quor.errors import Conflict, QuorError
from quor.runtime import open_runtime
from quor.sessions.applying import Patch, apply, describe_conflicts, patch_for
from quor.settings import load_settings


@click.command("apply")
@click.argument("session_id", metavar="[SESSION]", required=False)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--check", is_flag=True, help="Only report. Exits 1 if there is a conflict.")
@click.option("--full", is_flag=True, help="Show the whole diff, however long.")
def command(session_id: str | None, yes: bool, check: bool, full: bool) -> None:
    """Review a session's changes to a copied folder, and bring them in.

    With no SESSION, the latest that started from the current folder. All of it is applied, or none.
    """
    session_id, patch = asyncio.run(_review(session_id, full))
    if patch.conflicts:
        raise Conflict(describe_conflicts(patch))
    if not patch.edits:
        click.echo("There is nothing to apply.")
    elif check:
        click.echo("It can be applied. Nothing was changed.")
    elif not yes and not sys.stdin.isatty():
        raise QuorError("Nothing was applied: there is no terminal to ask in. Add --yes.")
    elif yes or click.confirm("Apply these changes?"):
        sys.exit(run_until_signalled(_apply(session_id, patch)))
    else:
        raise QuorError("Nothing was applied. The session keeps its work.")


async def _review(session_id: str | None, full: bool) -> tuple[str, Patch]:
    async with open_runtime(load_settings()) as runtime:
        sessions = runtime.sessions
        session = await (sessions.get(session_id) if session_id else sessions.latest_from(Path.cwd()))
        checkpoints = runtime.places.workspace(session).checkpoints
        patch = await patch_for(session, checkpoints)
        described = await describe_patch(patch, checkpoints.blobs, full=full)
    heading = (f"Session {session.id}: {session.title}", "dim")
    Transcript().show_lines([heading, *described])
    return session.id, patch


async def _apply(session_id: str, reviewed: Patch) -> int:
    async with open_runtime(load_settings()) as runtime:
        session = await runtime.sessions.get(session_id)
        checkpoints = runtime.places.workspace(session).checkpoints
        patch = await patch_for(session, checkpoints)
        if not patch.conflicts and patch.edits != reviewed.edits:
            raise Conflict("Nothing was applied: files changed during your review. Run quor apply again.")
        await apply(patch, checkpoints)
    click.echo(f"Applied {len(patch.edits):,} file{'s' * (len(patch.edits) != 1)}.")
    return 0
