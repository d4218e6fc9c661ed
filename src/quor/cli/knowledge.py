"""`quor knowledge`: adding, syncing and searching the company's documents."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

import click

from quor.accounts import User
from quor.cli import complain
from quor.cli.transcript import plain
from quor.errors import Conflict, NotFound
from quor.knowledge import Kind, Knowledge, KnowledgeSource, Scope
from quor.runtime import open_runtime
from quor.settings import load_settings

_user = click.option("--user", "email", metavar="EMAIL", help="Act as this user.")
_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
_PROBLEMS_SHOWN = 50


@click.group("knowledge")
def command() -> None:
    """Manage and search company knowledge. Without --user, what you add is for everyone."""


@command.command("add")
@click.argument("place", metavar="DIR")
@click.option("--name", default="", help="What the source is called.")
@_user
def add(place: str, name: str, email: str | None) -> None:
    """Index a folder, and return when it is searchable. Given again, it is synced.

    In place of DIR, give a website's address, or a git repository's that ends in .git."""

    async def index(knowledge: Knowledge, user: User | None) -> None:
        kind: Kind = "folder" if "://" not in place else "git" if place.endswith(".git") else "website"
        options = {"path": str(Path(place).absolute())} if kind == "folder" else {"url": place}
        owner = user if email else None
        scope: Scope = "private" if owner else "organization"
        source = await knowledge.add(owner, kind, options, name=name.strip()[:100], scope=scope, reuse=True)
        if not await _sync(knowledge, owner, source):
            sys.exit(1)

    _with_knowledge(email, index)


@command.command("search")
@click.argument("query")
@click.option("--limit", type=click.IntRange(1, 1000), default=10, help="The most documents to show.")
@_json
@_user
def search(query: str, limit: int, as_json: bool, email: str | None) -> None:
    """The best passage of each document that fits QUERY, best first."""

    async def show(knowledge: Knowledge, user: User | None) -> None:
        answer = await knowledge.search(user, query, limit)
        if answer.note:
            complain(answer.note)
        if as_json:
            click.echo(json.dumps([hit.model_dump(mode="json") for hit in answer.hits], indent=2))
        elif not answer.hits:
            complain("Nothing was found. `quor knowledge list` shows what was searched.")
        for hit in answer.hits if not as_json else ():
            where = ", ".join(filter(None, (hit.source, hit.place)))
            click.echo(plain(f"{hit.path} ({where})\n    {' '.join(hit.text.split())[:200]}"))

    _with_knowledge(email, show)


@command.command("list")
@_json
@_user
def list_sources(as_json: bool, email: str | None) -> None:
    """The sources, and how their last sync went."""

    async def show(knowledge: Knowledge, user: User | None) -> None:
        sources = await knowledge.sources(user)
        if as_json:
            click.echo(json.dumps([source.model_dump(mode="json") for source in sources], indent=2))
        for each in sources if not as_json else ():
            state = each.state if each.state != "idle" else "failed" if each.failed else "synced"
            line = f"{each.id}  {each.name:<24} {each.kind:<12} {each.scope:<12} {state:<9} {_counts(each)}"
            click.echo(plain(f"{line}  {each.problem}".rstrip()))

    _with_knowledge(email, show)


@command.command("sync")
@click.argument("source", required=False)
@_user
def sync(source: str | None, email: str | None) -> None:
    """Sync SOURCE, by name, id or folder; or all of them."""

    async def run(knowledge: Knowledge, user: User | None) -> None:
        chosen = [await _named(knowledge, user, source)] if source else await knowledge.sources(user)
        wanted = [await knowledge.request_sync(user, each.id) for each in chosen if source or each.removable]
        if not all([await _sync(knowledge, user, each) for each in wanted]):
            sys.exit(1)

    _with_knowledge(email, run)


@command.command("remove")
@click.argument("source")
@_user
def remove(source: str, email: str | None) -> None:
    """Take SOURCE out of the index. A folder's own files are left alone."""

    async def delete(knowledge: Knowledge, user: User | None) -> None:
        await knowledge.delete(user, (await _named(knowledge, user, source)).id)

    _with_knowledge(email, delete)


async def _sync(knowledge: Knowledge, user: User | None, source: KnowledgeSource) -> bool:
    def show(line: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{line}", err=True, nl=False)

    def progress(phase: str, done: int, total: int | None) -> None:
        show(f"Embedded {done:,} of {total:,} passages" if total else f"Read {done:,} files")

    await knowledge.syncs.run(source.id, progress)
    show("")
    source = await knowledge.source(user, source.id)
    for each in (await knowledge.documents(user, source.id, problems=True, limit=_PROBLEMS_SHOWN)).documents:
        complain(plain(f"Skipped {each.path}: {each.problem}"))
    if source.failed:
        complain(plain(f"{source.name} could not be synced. {source.problem}".strip()))
        return False
    if knowledge.embedder.problem:
        complain(f"Search is by full text only. {knowledge.embedder.problem}")
    click.echo(plain(f"{source.name}: {_counts(source)}"))
    return True


def _counts(source: KnowledgeSource) -> str:
    skipped = f", {source.problems:,} skipped" if source.problems else ""
    return f"{source.documents:,} document{'s' * (source.documents != 1)}{skipped}"


async def _named(knowledge: Knowledge, user: User | None, name: str) -> KnowledgeSource:
    found = [
        each
        for each in await knowledge.sources(user)
        if name in (each.id, each.name) or each.options.get("path") == str(Path(name).resolve())
    ]
    if not found:
        raise NotFound(f"There is no source named {name}. See `quor knowledge list`.")
    if found[1:]:
        raise Conflict(f"Several sources are named {name}. Give an id from `quor knowledge list`.")
    return found[0]


def _with_knowledge(email: str | None, act: Callable[[Knowledge, User | None], Awaitable[None]]) -> None:
    """With no address, it sees what a session from this terminal would."""

    async def run() -> None:
        async with open_runtime(load_settings()) as runtime:
            users = runtime.users
            user = await (users.with_email(email.strip().lower()) if email else users.behind(None))
            await act(runtime.knowledge, user)

    asyncio.run(run())
