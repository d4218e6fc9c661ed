"""`quor run`: one turn, in this process."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

import click

from quor.cli import complain
from quor.cli.options import report_skipped, workspace_options
from quor.cli.signals import run_until_signalled
from quor.cli.transcript import JsonLines, Transcript, View
from quor.errors import QuorError
from quor.events import EventLog, Record, TurnFinished
from quor.runtime import open_runtime
from quor.sandbox import OUTPUTS, Export, Inputs, copy_out, prepare_destination
from quor.sessions import Turn
from quor.settings import Settings, load_settings
from quor.workspaces import Workspace


@click.command("run")
@click.argument("goal")
@workspace_options
@click.option("--session", "session_id", metavar="ID", help="Continue this session, with its files.")
@click.option("--model", metavar="PROVIDER:NAME", help="For a new session; otherwise the default model.")
@click.option("--max-steps", type=click.IntRange(1), metavar="N", help="Stop after this many replies.")
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="Stop after this many tokens.")
@click.option("--max-cost", type=float, metavar="DOLLARS", help="Stop after spending this much.")
@click.option("--json", "as_json", is_flag=True, help="Print events, one JSON object a line.")
def command(
    goal: str,
    attach: tuple[Path, ...],
    repo: Path | None,
    out: Path | None,
    session_id: str | None,
    model: str | None,
    as_json: bool,
    **limits: float | None,
) -> None:
    """Work on GOAL in a sandbox, and hand back the result.

    Exits 0 when the turn completes. Ctrl-C stops it and keeps the work.
    """
    if not goal.strip():
        raise QuorError(
            'The goal is empty. Say what you want, as in: quor run "Chart this" --attach data.csv'
        )
    if repo and session_id:
        raise QuorError("--repo starts a new workspace, so it cannot go with --session. Use --attach.")
    inputs, settings = Inputs(attach, repo), load_settings(**limits)
    if out:
        prepare_destination(out)
    view = JsonLines() if as_json else Transcript()
    sys.exit(run_until_signalled(_run(goal, inputs, out, session_id, model, settings, view)))


async def _run(
    goal: str,
    inputs: Inputs,
    out: Path | None,
    session_id: str | None,
    wanted: str | None,
    settings: Settings,
    view: View,
) -> int:
    async with open_runtime(settings) as runtime:
        session = await runtime.sessions.get(session_id) if session_id else None
        spec = await runtime.catalogue.find(wanted or (session.model if session else None))
        if session and session.model not in (None, spec.id):
            raise QuorError(f"This session keeps its model, {session.model}. Leave out --model or --session.")
        await runtime.catalogue.open(spec, view.status)
        session = session or await runtime.sessions.create(spec.id)
        async with runtime.worker.hold(session.id) as turn:
            attachments = await inputs.copy_to(await turn.workspace.sandbox())
            try:
                async with _showing(runtime.log, session.id, view):
                    await turn.begin(goal, attachments)
                    ending = await _see_through(turn, view)
            finally:
                export = await _export(turn.workspace, out, session.id) if out else None
    view.conclude(ending, export)
    if export:
        report_skipped(export.skipped)
    if ending.reason:
        complain(ending.reason)
    return 0 if ending.status == "completed" else 1


async def _see_through(turn: Turn, view: View) -> TurnFinished:
    """Answers the turn's questions, and turns a signal into an interruption, which keeps the work."""
    while True:
        running = asyncio.create_task(turn.run())
        try:
            if ending := await asyncio.shield(running):
                return ending
            await turn.begin(await view.ask())
        except asyncio.CancelledError:
            turn.interrupt()
            if ending := await running:
                return ending


async def _export(workspace: Workspace, out: Path, session_id: str) -> Export:
    sandbox = await workspace.sandbox()
    try:
        return await copy_out(sandbox, OUTPUTS, out)
    except QuorError as error:
        raise QuorError(f"{error} The files are kept: quor sessions export {session_id} --out DIR") from None


@asynccontextmanager
async def _showing(log: EventLog, session_id: str, view: View) -> AsyncIterator[None]:
    """Shows what is logged from now until the block ends."""
    shown = await log.last_seq(session_id)
    last: int | None = None

    async def follow() -> None:
        nonlocal shown
        async with aclosing(log.follow(session_id, shown)) as batches:
            async for batch in batches:
                for item in batch:
                    view.show(item)
                    shown = item.seq if isinstance(item, Record) else shown
                if last is not None and shown >= last:
                    return

    with view:
        following = asyncio.create_task(follow())
        try:
            yield
        finally:
            last = await log.last_seq(session_id)
            if shown >= last:
                following.cancel()
            await asyncio.wait([following])
