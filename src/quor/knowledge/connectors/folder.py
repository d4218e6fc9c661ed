"""A folder on the server's machine. No link in it is followed, and nothing in it is parsed here."""

import asyncio
import functools
import os
import stat
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field, field_validator

from quor.errors import QuorError
from quor.folders import data_folder
from quor.knowledge.connectors.means import Means, is_litter, trouble
from quor.knowledge.extraction import is_document
from quor.knowledge.items import Item, Listing

_MACHINES_OWN = ("/proc", "/sys", "/dev", "/etc")


class Options(BaseModel):
    path: str = Field(
        min_length=1, max_length=4000, title="Folder", description="Its full path on the server."
    )

    @field_validator("path")
    @classmethod
    def _check(cls, text: str) -> str:
        path = Path(os.path.realpath(text))
        if not (os.path.isabs(text) and os.path.isdir(path)):
            raise ValueError(f"{text} is not a folder on the server. Check the path")
        if path == path.parent or any(
            map(path.is_relative_to, (os.path.realpath(data_folder()), *_MACHINES_OWN))
        ):
            raise ValueError(f"{text} holds Quor's or the machine's own secrets. Choose another")
        return str(path)


async def items(means: Means, options: Options) -> Listing:
    root, own_data = Path(options.path), data_folder().resolve()
    waiting = [Path()]
    while waiting:
        folder = waiting.pop()
        try:
            entries = await asyncio.to_thread(_entries, root, folder)
        except OSError as error:
            if folder.parts and isinstance(error, FileNotFoundError):
                continue
            if not (folder.parts and isinstance(error, PermissionError)):
                raise QuorError(f"{root / folder} could not be listed: {error.strerror}.") from None
            yield trouble(f"{folder}/", f"{folder}/", "Quor may not open this folder. Check its permissions.")
            continue
        for name, status in entries:
            path = folder / name
            if stat.S_ISDIR(status.st_mode) and root / path != own_data:
                waiting.append(path)
            elif stat.S_ISREG(status.st_mode) and is_document(path.suffix.lower()):
                yield Item(
                    key=str(path),
                    path=str(path),
                    suffix=path.suffix,
                    version=f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}",
                    content=functools.partial(_content, root, path),
                    modified=datetime.fromtimestamp(status.st_mtime, UTC),
                )


@contextmanager
def _opened(root: Path, path: Path) -> Iterator[int]:
    """A part at a time, since whoever can write there could swap one for a link after it was listed."""
    with ExitStack() as stack:
        descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        stack.callback(os.close, descriptor)
        for part in path.parts:
            descriptor = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
            stack.callback(os.close, descriptor)
        yield descriptor


def _entries(root: Path, folder: Path) -> list[tuple[str, os.stat_result]]:
    found = []
    with _opened(root, folder) as descriptor:
        for name in sorted(os.listdir(descriptor)):
            with suppress(FileNotFoundError):
                if not is_litter(name):
                    found.append((name, os.lstat(name, dir_fd=descriptor)))
    return found


async def _content(root: Path, path: Path) -> AsyncIterator[bytes]:
    with _opened(root, path) as descriptor:
        while chunk := await asyncio.to_thread(os.read, descriptor, 1 << 20):
            yield chunk
