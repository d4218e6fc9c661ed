"""Copies the server's folders to a Pod's read-only ones, and later only what has changed."""

import asyncio
import os
import stat
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from quor.guest.places import LIBRARY, SKILLS
from quor.guest.wire import MAX_PAYLOAD
from quor.sandbox.backends.kubernetes.line import Line
from quor.sandbox.files import Files
from quor.sandbox.limits import Limits
from quor.sandbox.outfit import View
from quor.tasks import for_each


class _Item(NamedTuple):
    source: Path
    mode: int
    version: tuple[int, ...]


class Shelves:
    def __init__(self, line: Line, view: View) -> None:
        self._line = line
        self._files = Files(line, Limits())
        self._changing = {
            inside: path for inside, path in ((SKILLS, view.skills), (LIBRARY, view.library)) if path
        }
        self._shared = {f"/mnt/{name}": path for name, path in view.folders}
        self._sent: dict[str, _Item] = {}
        self._sending = asyncio.Lock()

    async def fill(self) -> None:
        shared = await asyncio.to_thread(_survey, self._shared)
        for name in self._shared:
            await self._files.make_folder(name)
        await for_each(shared.items(), self._send)
        await self.restock()

    async def restock(self) -> None:
        async with self._sending:
            wanted = await asyncio.to_thread(_survey, self._changing)
            for path in sorted(self._sent, reverse=True):
                if path not in wanted or stat.S_IFMT(wanted[path].mode ^ self._sent[path].mode):
                    await self._line.ask(op="remove", path=path)
                    del self._sent[path]
            changed = {path: item for path, item in wanted.items() if self._sent.get(path) != item}
            self._sent |= {path: item._replace(version=()) for path, item in changed.items()}  # if cut short
            await for_each(changed.items(), self._send)
            self._sent = wanted

    async def _send(self, pair: tuple[str, _Item]) -> None:
        path, item = pair
        with suppress(FileNotFoundError, PermissionError):  # deleted since, or not ours to read
            if stat.S_ISDIR(item.mode):
                await self._files.make_folder(path)
            elif stat.S_ISLNK(item.mode):
                await self._line.ask(op="remove", path=path)
                await self._files.make_link(path, os.readlink(item.source))
            elif stat.S_ISREG(item.mode):
                await self._files.write(path, _read(item.source), mode=0o755 if item.mode & 0o100 else 0o644)


async def _read(path: Path) -> AsyncIterator[bytes]:
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW), "rb") as file:
        while chunk := await asyncio.to_thread(file.read, MAX_PAYLOAD):
            yield chunk


def _survey(folders: dict[str, Path]) -> dict[str, _Item]:
    found = {}
    for inside, folder in folders.items():
        for parent, subfolders, names in os.walk(folder):
            for path in (Path(parent, name) for name in (*subfolders, *names)):
                with suppress(FileNotFoundError):
                    seen = path.lstat()
                    version = (
                        (0,) if stat.S_ISDIR(seen.st_mode) else (seen.st_ino, seen.st_size, seen.st_mtime_ns)
                    )
                    found[f"{inside}/{path.relative_to(folder)}"] = _Item(path, seen.st_mode, version)
    return found
