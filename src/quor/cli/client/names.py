"""Finds what the user means by the start of an id, or by a directory's name; and completes those."""

import asyncio
import re
from collections.abc import Callable
from typing import Any

import click
from click.shell_completion import CompletionItem

from quor.cli.client.api import Api, connect, one_line
from quor.cli.client.logins import current_login
from quor.errors import NotFound, QuorError

Found = dict[str, Any]
_PAGE = 500
_COMPLETION_SECONDS = 2


async def recent_sessions(api: Api, limit: int | None = None, **query: str | None) -> list[Found]:
    found: list[Found] = []
    while wanted := _PAGE if limit is None else min(_PAGE, limit - len(found)):
        found += (page := await api.get("/sessions", **query, offset=len(found), limit=wanted))
        if len(page) < wanted:
            break
    return found


async def find_session(api: Api, name: str) -> Found:
    missing = "Pick one from the list of sessions: quor sessions list"
    return only(await _sessions(api, name), "session", name, missing)


async def session_route(api: Api, name: str) -> str:
    return f"/sessions/{(await find_session(api, name))['id']}"


async def find_directory(api: Api, name: str) -> Found:
    directories = await api.get("/directories")
    found = _named(directories, name) or starting(directories, name)
    return only(found, "directory", name, "Pick one from: quor directories list")


async def space_id(api: Api, name: str | None) -> str | None:
    if name is None:
        return None
    spaces = await api.get("/spaces")
    found = [each for each in spaces if each["name"].casefold() == name.casefold()] or starting(spaces, name)
    names = ", ".join(repr(each["name"]) for each in spaces[:20])
    return str(only(found, "space", name, f"Pick one of {names}.")["id"])


async def place_route(api: Api, name: str) -> str:
    """Of a directory or a session. A directory's name comes before any id."""
    directories = await api.get("/directories")
    named = _named(directories, name)
    found = named or [*starting(directories, name), *await _sessions(api, name)]
    place = only(found, "session or directory", name, "See `quor sessions list` and `quor directories list`.")
    return f"/{'directories' if place in directories else 'sessions'}/{place['id']}"


def starting(things: list[Found], name: str) -> list[Found]:
    return [each for each in things if name and each["id"].startswith(name)]


def only(found: list[Found], kind: str, name: str, way_out: str) -> Found:
    if not found:
        raise NotFound(one_line(f"There is no {kind} {name or repr(name)}. {way_out}"))
    if found[1:]:
        ids = ", ".join(each["id"] for each in found[:5]) + ", …" * (len(found) > 5)
        raise QuorError(one_line(f"{name} fits more than one {kind}. Give more of its id: {ids}"))
    return found[0]


def _named(directories: list[Found], name: str) -> list[Found]:
    by_name = [each for each in directories if each["name"].casefold() == name.casefold()]
    return by_name or [each for each in directories if each["folder"] == name]


async def _sessions(api: Api, name: str) -> list[Found]:
    if not re.fullmatch(r"[0-9a-f]{16}", name):
        return starting(await recent_sessions(api), name)
    try:
        return [await api.get(f"/sessions/{name}")]
    except NotFound:
        return []


def _completing(*routes: str) -> Callable[[click.Context, click.Parameter, str], list[CompletionItem]]:
    async def fetch() -> list[Found]:
        if not (login := current_login()):
            return []  # opening this machine's deployment is too slow for a key press
        async with asyncio.timeout(_COMPLETION_SECONDS), connect(login) as api:
            return [each for route in routes for each in await api.get(route)]

    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
        try:
            found = asyncio.run(fetch())
        except (QuorError, TimeoutError):
            return []
        # A folder's name, unlike the directory's own, holds nothing that a shell would have to quote.
        words = {each.get("folder") or each["id"]: each.get("name", each.get("title")) for each in found}
        return [
            CompletionItem(word, help=one_line(about))
            for word, about in words.items()
            if word.startswith(typed) and re.fullmatch(r"[\w-]+", word)
        ]

    return complete


complete_directory = _completing("/directories")
complete_session = _completing("/sessions")
session_argument = click.argument("session", metavar="ID", shell_complete=complete_session)
directory_argument = click.argument("directory", shell_complete=complete_directory)
place_argument = click.argument("place", shell_complete=_completing("/directories", "/sessions"))
