"""`quor files`: the files of a session or a working directory."""

import codecs
import os
import posixpath
import sys
from collections.abc import Iterator
from contextlib import aclosing
from datetime import UTC, datetime
from pathlib import Path

import click

from quor.cli import complain
from quor.cli.client.api import Api
from quor.cli.client.commands import Reply, columns, confirm, connected, replying, yes_option
from quor.cli.client.downloads import chunks_from, download, file_route
from quor.cli.client.names import place_argument, place_route
from quor.cli.transcript import plain
from quor.errors import Conflict
from quor.sandbox import format_size
from quor.sandbox.transfer import check_source


def _tidy(context: click.Context, parameter: click.Parameter, path: str) -> str:
    """As the API spells it: no `./` and no last `/`, and nothing for the root."""
    return "" if (path := posixpath.normpath(path)) == "." else path


@click.group("files")
def command() -> None:
    """List, fetch and send files. PLACE is a directory's name, or a session's id."""


@command.command("list")
@place_argument
@click.argument("folder", default="", callback=_tidy)
@replying
async def list_files(api: Api, place: str, folder: str) -> Reply:
    """What a folder holds; by default the workspace's root."""
    entries = await api.entries(f"{await place_route(api, place)}/folder", path=folder)
    rows = (
        (
            f"{datetime.fromtimestamp(min(each['modified'], 1e11), UTC).astimezone():%Y-%m-%d %H:%M}",
            format_size(each["size"]) if each["kind"] == "file" else each["kind"],
            each["path"] + "/" * (each["kind"] == "folder"),
        )
        for each in entries
    )
    return Reply(entries, columns(rows))


@command.command("get")
@place_argument
@click.argument("path", callback=_tidy)
@click.option("--out", type=click.Path(path_type=Path), default=".", metavar="DIR", help="Otherwise here.")
@replying
async def get(api: Api, place: str, path: str, out: Path) -> Reply:
    """Copy a file or a folder to this machine, over any of the same name."""
    return await download(api, await place_route(api, place), path, out)


@command.command("cat")
@place_argument
@click.argument("path", callback=_tidy)
@connected
async def cat(api: Api, place: str, path: str) -> int:
    """Print a file: exactly to a pipe, and without control characters to a terminal."""
    async with aclosing(chunks_from(api, await place_route(api, place), path)) as chunks:
        if sys.stdout.isatty():
            text = codecs.getincrementaldecoder("utf-8")("replace")
            async for chunk in chunks:
                click.echo(plain(text.decode(chunk)), nl=False)
        else:
            async for chunk in chunks:
                click.echo(chunk, nl=False)
    return 0


@command.command("put")
@place_argument
@click.argument("sources", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--to", default="", callback=_tidy, metavar="FOLDER", help="Otherwise the workspace's root.")
@click.option("--replace", is_flag=True, help="Write over files that are there already.")
@replying
async def put(api: Api, place: str, sources: tuple[Path, ...], to: str, replace: bool) -> Reply:
    """Send files or folders. Links inside a folder stay behind."""
    for source in sources:
        check_source(source)
    route, written = await place_route(api, place), []
    for path, name in (each for source in sources for each in _files_in(source)):
        folder, _, name = posixpath.join(to, name).rpartition("/")
        try:
            with path.open("rb") as file:
                options = {"params": {"folder": folder, "replace": replace}, "files": {"file": (name, file)}}
                written += await api.call("POST", f"{route}/files", **options)
        except Conflict as error:
            sent = f" The {len(written):,} before it were sent." * bool(written)
            raise Conflict(str(error).replace("replace it.", "add --replace.") + sent) from None
    return Reply(written, written)


def _files_in(source: Path) -> Iterator[tuple[Path, str]]:
    def fail(error: OSError) -> None:
        raise error

    name = Path(os.path.abspath(source)).name
    if source.is_file():
        yield source, name
        return
    for folder, folders, files in os.walk(source, onerror=fail):
        for path in (Path(folder, each) for each in sorted(folders + files)):
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                complain(f"Links and devices are not sent: {str(path)!a}.")
            elif path.is_file():
                yield path, f"{name}/{path.relative_to(source)}"


@command.command("mkdir")
@place_argument
@click.argument("path", callback=_tidy)
@replying
async def mkdir(api: Api, place: str, path: str) -> Reply:
    """Make a folder, and any above it."""
    await api.call("POST", f"{await place_route(api, place)}/folder", params={"path": path})
    return Reply({"made": path}, [])


@command.command("remove")
@place_argument
@click.argument("path", callback=_tidy)
@yes_option
@replying
async def remove(api: Api, place: str, path: str, yes: bool) -> Reply:
    """Delete a file, or a folder with all that it holds."""
    route = await place_route(api, place)
    await confirm(f"delete {path} from {place}", yes)
    await api.call("DELETE", file_route(route, path))
    return Reply({"deleted": path}, [])
