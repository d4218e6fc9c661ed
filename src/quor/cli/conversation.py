"""The commands of `quor sessions` that read a conversation, or take it further."""

import asyncio
import json
import sys
from pathlib import Path

import click

from quor.cli.client.api import Api, one_line
from quor.cli.client.commands import Reply, connected, replying
from quor.cli.client.following import Following, history
from quor.cli.client.names import find_session, session_argument
from quor.cli.transcript import Transcript, plain
from quor.errors import QuorError
from quor.events import QuestionAnswered, Record, TurnFinished, UserMessage, standing, turns_in

_events_option = click.option("--json", "as_json", is_flag=True, help="Print events, one JSON object a line.")
_STOP_SECONDS = 30


@click.command("show")
@session_argument
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@connected
async def show(api: Api, session: str, as_json: bool) -> int:
    """The conversation, without turns that were undone."""
    route = f"/sessions/{(await find_session(api, session))['id']}"
    detail, events = await api.get(route), await history(api, route)
    if as_json:
        click.echo(
            json.dumps(detail | {"events": [each.model_dump(mode="json") for each in standing(events)]})
        )
        return 0
    click.secho(one_line(detail["title"] or "Untitled"), bold=True)
    click.secho(one_line(" · ".join(filter(None, map(detail.get, ("id", "status", "model"))))), dim=True)
    view = Transcript()
    for turn in turns_in(events):
        click.secho(f"\nTurn {turn.number} · {turn.start.at.astimezone():%Y-%m-%d %H:%M}", dim=True)
        for event in turn.events:
            if isinstance(event, UserMessage | QuestionAnswered):
                click.secho("\n".join(f"> {line}" for line in plain(event.text).split("\n")), bold=True)
            else:
                view.show(Record(event.seq, event.model_dump_json()))
            if isinstance(event, TurnFinished) and event.outputs:
                click.secho(one_line(f"Made {', '.join(event.outputs)}"), fg="green")
            if isinstance(event, TurnFinished) and event.reason:
                click.secho(one_line(event.reason), fg="yellow")
    for approval in detail["approvals"]:
        click.secho(one_line(f"Waiting for approval {approval['id']}: {approval['title']}"), fg="yellow")
    for message in detail["queue"]:
        click.secho(one_line(f"Queued: {message['text'][:200]}"), dim=True)
    return 0


@click.command("send")
@session_argument
@click.argument("message")
@click.option(
    "--attach",
    type=click.Path(path_type=Path, readable=False),
    multiple=True,
    help="Copy a file to attachments/. May repeat.",
)
@click.option("--skill", "skills", multiple=True, metavar="NAME", help="Have it follow this Skill.")
@_events_option
@connected
async def send(
    api: Api, session: str, message: str, attach: tuple[Path, ...], skills: tuple[str, ...], as_json: bool
) -> int:
    """Send a message (- reads it from stdin), and show its turn.

    Exits 0 when the turn completes. Ctrl-C stops it and keeps the work.
    """
    text = sys.stdin.read() if message == "-" else message
    if not text.strip():
        raise QuorError("The message is empty. Say what you want.")
    if wrong := next((path for path in attach if not path.is_file()), None):
        raise QuorError(f"{wrong} is not a file. Check the path; a folder goes with `quor files put`.")
    found = await find_session(api, session)
    route = f"/sessions/{found['id']}"
    for path in attach:
        with path.open("rb") as file:
            await api.call("POST", f"{route}/attachments", files={"file": (path.name, file)})
    after = len(await history(api, route))
    queued = await api.post(f"{route}/messages", text=text, skills=skills)
    if other := (await api.get(route))["waits_for"]:
        click.echo(one_line(f"Queued until session {other} ends its turn in this directory."), err=True)
    elif found["status"] != "idle" and not queued["answer"]:
        click.echo("Queued behind the turn that is under way.", err=True)
    return await Following(api, found["id"], after, queued, as_json).see_through()


@click.command("follow")
@session_argument
@_events_option
@connected
async def follow(api: Api, session: str, as_json: bool) -> int:
    """Show the turn under way, or else the last, and answer what it asks. Ctrl-C leaves it be."""
    found = await find_session(api, session)
    events = await history(api, f"/sessions/{found['id']}")
    turns = turns_in(events)
    if (await api.get(f"/sessions/{found['id']}"))["queue"] and (not turns or turns[-1].end):
        after = len(events)
    elif turns:
        after = turns[-1].start.seq - 1
    else:
        raise QuorError(f'The session has no turn yet. Start one: quor sessions send {found["id"]} "…"')
    return await Following(api, found["id"], after, None, as_json).see_through()


@click.command("interrupt")
@session_argument
@replying
async def interrupt(api: Api, session: str) -> Reply:
    """Stop the turn, and keep its work."""
    found = await find_session(api, session)
    if found["status"] == "idle":
        return Reply(found, ["No turn is under way."])
    api.take_on(found["id"], only_to_stop=True)
    route = f"/sessions/{found['id']}"
    found = await api.post(f"{route}/interrupt")
    deadline = asyncio.get_running_loop().time() + _STOP_SECONDS
    while found["stopping"] and asyncio.get_running_loop().time() < deadline:
        await asyncio.sleep(0.1)
        found = await api.get(route)
    return Reply(
        found, ["Asked to stop; it has yet to." if found["stopping"] else "Stopped. The work is kept."]
    )
