"""`quor run`: one turn, in this process."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from quor.cli import complain, report_skipped
from quor.cli.diff import Line, describe_patch
from quor.cli.options import workspace_options
from quor.cli.questions import answer_approvals, answer_question
from quor.cli.signals import run_until_signalled
from quor.cli.transcript import JsonLines, Transcript, View
from quor.errors import NotFound, QuorError
from quor.events import EventLog, Record, TurnFinished
from quor.gateway import NetworkMode, Rule
from quor.installation import prepare_first_start
from quor.runtime import Runtime, open_runtime
from quor.sandbox import OUTPUTS, Export, Inputs, copy_out, prepare_destination
from quor.sessions import PermissionMode, Session, Turn
from quor.sessions.applying import describe_conflicts, patch_for
from quor.sessions.repositories import folder_of
from quor.settings import Settings, load_settings
from quor.workspaces import Directory, Workspace


@click.command("run")
@click.argument("goal")
@workspace_options
@click.option("--session", "session_id", metavar="ID", help="Continue this session, with its files.")
@click.option("--directory", metavar="NAME", help="Work in a directory of the first admin, or any by its id.")
@click.option("--skill", "skills", multiple=True, metavar="NAME", help="Have it follow this Skill.")
@click.option("--model", metavar="PROVIDER:NAME", help="For a new session; otherwise the default model.")
@click.option(
    "--permissions",
    type=click.Choice(["ask", "auto", "unattended"]),
    help="ask: before each command and write too. auto: only as the policy says. unattended: never wait.",
)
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
    directory: str | None,
    skills: tuple[str, ...],
    model: str | None,
    allow: tuple[str, ...],
    network: NetworkMode | None,
    permissions: PermissionMode | None,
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
    if directory and (repo or session_id):
        raise QuorError("--directory has files of its own, so it cannot go with --repo or --session.")
    rules = [Rule.parse(text) for text in allow]
    inputs = Inputs(attach, repo)
    job = _Job(goal, inputs, out, session_id, directory, skills, model, rules, network, permissions)
    settings = load_settings(**limits)
    if out:
        prepare_destination(out)
    prepare_first_start()
    sys.exit(run_until_signalled(_run(job, settings, JsonLines() if as_json else Transcript())))


@dataclass(frozen=True)
class _Job:
    goal: str
    inputs: Inputs
    out: Path | None
    session_id: str | None
    directory: str | None
    skills: tuple[str, ...]
    model: str | None
    allow: list[Rule]
    network: NetworkMode | None
    permissions: PermissionMode | None


async def _run(job: _Job, settings: Settings, view: View) -> int:
    terminal = view if isinstance(view, Transcript) and view.interactive else None
    async with open_runtime(settings) as runtime:
        runtime.gateway.registries()
        session = await _open_session(runtime, job, view)
        async with runtime.worker.hold(session.id) as turn:
            access = turn.access
            access.flagged, access.in_terminal, access.nobody_to_ask = job.allow, True, terminal is None
            access.on_refusal = view.status
            if job.inputs.any:
                await access.mark_private("it was given files")
            attachments = await job.inputs.copy_to(await turn.workspace.sandbox())
            try:
                async with _showing(runtime.log, session.id, view):
                    await turn.begin(job.goal, attachments, skills=job.skills)
                    ending = await _see_through(turn, session.id, terminal)
            finally:
                export = await _export(turn.workspace, job.out, session.id) if job.out else None
        next_step = await _show_changes(runtime, session.id, view) if folder_of(session) else []
    view.conclude(ending, export)
    if isinstance(view, Transcript):
        view.show_lines(next_step)
    if export:
        report_skipped(export.skipped)
    if ending.reason:
        complain(ending.reason)
    return 0 if ending.status == "completed" else 1


async def _open_session(runtime: Runtime, job: _Job, view: View) -> Session:
    """The model comes first, so that one which cannot be had leaves no empty session behind."""
    session = await runtime.sessions.get(job.session_id) if job.session_id else None
    if session and session.space_id:  # here there is no sender, so it would act as whoever sent the last turn
        raise QuorError(
            f'That session is in a shared space. Write as yourself: quor sessions send {session.id} "…"'
        )
    await runtime.my_sandboxes.start(session.owner_id if session else None)
    directory = await _find_directory(runtime, job.directory) if job.directory else None
    given = session or directory
    user = await runtime.users.behind(given.owner_id if given else None)
    if session:
        (await runtime.places.terms(session)).require_chosen(job.skills, ())
    await runtime.skills.pick(user, job.skills)
    spec = await runtime.catalogue.find(job.model or (given.model if given else None))
    if session and session.model not in (None, spec.id):
        raise QuorError(f"This session keeps its model, {session.model}. Leave out --model or --session.")
    await runtime.catalogue.open(spec, view.status)
    if session is None:
        folder = str(job.inputs.repository.resolve()) if job.inputs.repository else ""
        return await runtime.sessions.create(
            spec.id,
            user if directory else None,
            job.permissions or "auto",
            job.network,
            directory_id=directory.id if directory else None,
            repository=folder.encode(errors="replace").decode() or None,
        )
    if job.permissions or job.network:
        await runtime.sessions.set_modes(session.id, job.permissions, job.network)
    return session


async def _find_directory(runtime: Runtime, name: str) -> Directory:
    operator = await runtime.users.behind(None)
    own = await runtime.places.directories.of(operator.id) if operator else []
    named = [each for each in own if each.name.casefold() == name.casefold()]
    if len(named) > 1:
        raise QuorError(f"Several directories have that name. Give an id: {', '.join(e.id for e in named)}.")
    try:
        return named[0] if named else await runtime.places.directories.get(name)
    except NotFound:
        names = ", ".join(repr(each.name) for each in own[:20])
        way_out = f"Pick one of {names}" if own else "Create it in My Sandbox"
        raise NotFound(f"There is no working directory {name!r}. {way_out}.") from None


async def _show_changes(runtime: Runtime, session_id: str, view: View) -> list[Line]:
    """Returns what to end on."""
    if not isinstance(view, Transcript):
        return []
    session = await runtime.sessions.get(session_id)
    checkpoints = runtime.places.workspace(session).checkpoints
    try:
        patch = await patch_for(session, checkpoints)
        view.show_lines(await describe_patch(patch, checkpoints.blobs))
    except (QuorError, OSError) as error:  # the turn's own outcome stands
        return [(f"The changes could not be shown: {error}", "yellow")]
    if not (patch.edits or patch.conflicts):
        return [("There is nothing to apply to your folder.", "dim")]
    warning = [(describe_conflicts(patch), "yellow")] if patch.conflicts else []
    return [*warning, (f"Your folder is unchanged. To bring this in: quor apply {session_id}", "bold")]


async def _see_through(turn: Turn, session_id: str, terminal: Transcript | None) -> TurnFinished:
    """Answers what the turn asks, and turns a signal into an interruption, which keeps the work."""
    gateway = turn.access.gateway
    asking = terminal and asyncio.create_task(answer_approvals(gateway, session_id, terminal))
    try:
        while True:
            running = asyncio.create_task(turn.run())
            try:
                if ending := await asyncio.shield(running):
                    return ending
                for approval_id in turn.awaited:
                    approval = await gateway.approvals.get(approval_id)
                    await gateway.approvals.wait(approval, float("inf"), lambda: turn.interrupted)
                if not turn.awaited:
                    await turn.begin(await answer_question(terminal))
            except asyncio.CancelledError:
                turn.interrupt()
                if ending := await running:
                    return ending
    finally:
        if isinstance(asking, asyncio.Task):
            asking.cancel()
            await asyncio.wait([asking])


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
