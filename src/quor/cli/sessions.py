"""`quor sessions`: making, finding and deleting sessions, and fetching their files."""

from datetime import datetime
from pathlib import Path

import click

from quor.cli import conversation, turns
from quor.cli.client.api import Api
from quor.cli.client.commands import Reply, confirm, replying, yes_option
from quor.cli.client.downloads import download
from quor.cli.client.names import (
    complete_directory,
    find_directory,
    find_session,
    recent_sessions,
    session_argument,
    session_route,
    space_id,
)
from quor.sandbox import OUTPUTS

_directory_option = click.option(
    "--directory", metavar="NAME", shell_complete=complete_directory, help="In this working directory."
)


@click.group(
    "sessions",
    commands=[
        *(conversation.show, conversation.send, conversation.follow, conversation.interrupt),
        *(turns.diff, turns.undo, turns.redo, turns.fork),
    ],
)
def command() -> None:
    """Start, continue, review and undo sessions. The start of an id will do."""


@command.command("list")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, metavar="N")
@click.option("--search", metavar="WORDS", help="With these in the title or a message.")
@click.option("--space", metavar="NAME", help="In this space alone.")
@_directory_option
@replying
async def list_sessions(
    api: Api, limit: int, search: str | None, space: str | None, directory: str | None
) -> Reply:
    """The latest sessions, newest first."""
    if search and directory:
        raise click.UsageError("--search looks through all sessions, so it cannot go with --directory.")
    if space and directory:
        raise click.UsageError("A working directory is in your personal space, so leave out --space.")
    where = {"directory_id": await _id_of(api, directory), "space_id": await space_id(api, space)}
    found = await recent_sessions(api, limit, search=search, **where)
    times = (datetime.fromisoformat(each["updated_at"]).astimezone() for each in found)
    lines = (
        f"{each['id']}  {when:%Y-%m-%d %H:%M}  {each['status']:<7}  {each['title']}"
        for each, when in zip(found, times, strict=True)
    )
    return Reply(found, lines)


@command.command("new")
@click.option("--space", metavar="NAME", help="In this shared space, whose members will all see it.")
@_directory_option
@click.option(
    "--model", metavar="PROVIDER:NAME", help="Otherwise the directory's, the space's or the default."
)
@click.option("--permissions", type=click.Choice(["ask", "auto", "unattended"]), help="As for `quor run`.")
@click.option(
    "--network",
    type=click.Choice(["off", "packages", "guarded", "open"]),
    help="No wider than the organization's mode.",
)
@replying
async def new(
    api: Api,
    space: str | None,
    directory: str | None,
    model: str | None,
    permissions: str | None,
    network: str | None,
) -> Reply:
    """Make a session, and print its id."""
    modes = {"permission_mode": permissions, "network_mode": network}
    where = {"directory_id": await _id_of(api, directory), "space_id": await space_id(api, space)}
    made = await api.post("/sessions", model=model, **where, **modes)
    return Reply(made, [made["id"]])


@command.command("rename")
@session_argument
@click.argument("title")
@replying
async def rename(api: Api, session: str, title: str) -> Reply:
    """Give a session another title."""
    route = await session_route(api, session)
    await api.call("PATCH", route, json={"title": title})
    return Reply(await api.get(route), [])


@command.command("delete")
@session_argument
@yes_option
@replying
async def delete(api: Api, session: str, yes: bool) -> Reply:
    """Delete the conversation and, outside a working directory, its files."""
    found = await find_session(api, session)
    what = f"session {found['id']} ({found['title'] or 'untitled'})"
    await confirm(f"delete {what}{'' if found['directory_id'] else ' and its files'}", yes)
    await api.call("DELETE", f"/sessions/{found['id']}")
    return Reply({"deleted": found["id"]}, [f"Deleted {what}."])


@command.command("export")
@session_argument
@click.option("--out", type=click.Path(path_type=Path), required=True, metavar="DIR", help="Where they go.")
@replying
async def export(api: Api, session: str, out: Path) -> Reply:
    """Copy the contents of a session's outputs/ to a folder."""
    return await download(api, await session_route(api, session), OUTPUTS, out, contents=True)


async def _id_of(api: Api, directory: str | None) -> str | None:
    return None if directory is None else (await find_directory(api, directory))["id"]
