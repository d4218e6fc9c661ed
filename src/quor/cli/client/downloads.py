"""Copies files from the API by the same code, and so the same rules, as from a sandbox."""

from collections.abc import AsyncGenerator
from pathlib import Path
from urllib.parse import quote

from quor.cli import complain, report_skipped
from quor.cli.client.api import Api
from quor.cli.client.commands import Reply
from quor.errors import NotFound, QuorError
from quor.sandbox import Entry
from quor.sandbox.transfer import Export, save_entries


def file_route(place: str, path: str) -> str:
    return f"{place}/files/{quote(path, safe='')}"  # with its slashes, a `..` would be resolved in the URL


async def chunks_from(api: Api, place: str, path: str) -> AsyncGenerator[bytes, None]:
    async with api.stream("GET", file_route(place, path)) as response:
        async for chunk in response.aiter_bytes():
            yield chunk


async def download(api: Api, place: str, path: str, out: Path, *, contents: bool = False) -> Reply:
    """A file or a folder goes into `out` under its own name; with `contents`, only what the folder holds."""
    try:
        tree = await api.get(f"{place}/tree", path=path)
    except NotFound:
        if not contents:
            raise
        tree = {"entries": [], "misnamed": [], "disk": 0}
    source = path if contents else path.rpartition("/")[0]
    entries = [
        Entry(each["path"].removeprefix(f"{source}/"), each["kind"], each["size"], each["mode"], 0)
        for each in tree["entries"]
        if each["path"] != source
    ]
    if any(part in ("", ".", "..") or "\0" in part for each in entries for part in each.path.split("/")):
        raise QuorError("The server listed a path that leads out of the folder, so nothing was copied.")
    export = await save_entries(
        entries,
        lambda inner: chunks_from(api, place, f"{source}/{inner}".removeprefix("/")),
        source or ".",
        out,
        tree["disk"],
    )
    _report(export, tree["misnamed"])
    written = list(map(str, export.written))
    return Reply({"written": written, "skipped": export.skipped + tree["misnamed"]}, written)


def _report(export: Export, misnamed: list[str]) -> None:
    report_skipped(export.skipped)
    if misnamed:
        complain(f"Names that are not UTF-8 are not copied out, such as {misnamed[0]!a}. Rename them first.")
