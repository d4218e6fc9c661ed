"""A folder that a sandbox can read and the server fills. Its files are links to blobs, and take no room."""

import asyncio
import logging
import os
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from quor.store.blobs import BlobError, Blobs, MissingBlob
from quor.tasks import for_each

logger = logging.getLogger(__name__)


class Shelved(NamedTuple):
    blob: Path
    executable: bool = False
    fetch: Callable[[], AbstractAsyncContextManager[Path]] | None = None
    """Brings it to that path, for one that is kept elsewhere."""

    @classmethod
    def of(cls, blobs: Blobs, digest: str, executable: bool = False) -> "Shelved":
        fetch = partial(blobs.local, digest) if blobs.store.remote else None
        return cls(blobs.path(digest), executable, fetch)


Contents = Mapping[str, Shelved | None]
"""By path. None is a folder."""


async def stock(shelf: Path, contents: Contents) -> bool:
    """Fetches what is not on this machine, and fills it. False if an outage kept some files out."""
    whole = True

    async def fetch(each: Shelved) -> None:
        nonlocal whole
        try:
            if each.fetch and (whole or each.blob.exists()):
                await copies.enter_async_context(each.fetch())
        except MissingBlob:
            pass
        except BlobError as error:
            if whole:
                logger.warning("A sandbox goes without some of its %s: %s", shelf.name, error)
            whole = False

    async with AsyncExitStack() as copies:
        await for_each(filter(None, contents.values()), fetch, 16)
        await asyncio.to_thread(fill, shelf, contents)
    return whole


def fill(shelf: Path, contents: Contents) -> None:
    """Changes only what differs, since a running sandbox may be reading the rest."""
    files = {path: each for path, each in contents.items() if each}
    folders = {str(up) for path in contents for up in Path(path).parents} | (contents.keys() - files.keys())
    shelf.mkdir(parents=True, exist_ok=True)
    shelf.chmod(0o755)
    for parent, subfolders, names in os.walk(shelf, topdown=False):
        for path in (Path(parent, name) for name in names):
            wanted = files.get(name := str(path.relative_to(shelf)))
            if wanted and wanted.blob.exists() and path.samefile(wanted.blob):
                del files[name]
            else:
                path.unlink()
        for path in (Path(parent, name) for name in subfolders):
            if str(path.relative_to(shelf)) not in folders:
                path.rmdir()
    for name in sorted(folders):
        (shelf / name).mkdir(exist_ok=True)
        (shelf / name).chmod(0o755)
    for name, each in files.items():
        # Deleted since it was listed, or named as a folder is: neither may keep a sandbox from starting.
        with suppress(FileNotFoundError, FileExistsError):
            os.link(each.blob, shelf / name)
            (shelf / name).chmod(0o755 if each.executable else 0o644)
