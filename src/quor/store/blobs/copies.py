"""This process's local copies of blobs that are in a bucket, for whatever needs a file."""

import asyncio
import itertools
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Set
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from quor.store.blobs.interface import MissingBlob
from quor.store.schema import new_id


@dataclass
class _Copy:
    name: str
    size: int | None = None
    """None until it has arrived."""
    users: int = 0
    arriving: asyncio.Lock = field(default_factory=asyncio.Lock)


class Copies:
    def __init__(self, folder: Path, room: int) -> None:
        """`room` is for those that nothing uses: no block has them open, and no sandbox has a link."""
        self._folder = folder
        self._room = room
        self._copies: dict[Path, _Copy] = {}  # the longest unused first

    def path(self, name: str, digest: str) -> Path:
        return self._folder / f"{name.replace('/', '+')}+{digest}"

    @asynccontextmanager
    async def of(
        self, name: str, digest: str, stream: Callable[[], AsyncGenerator[bytes, None]]
    ) -> AsyncIterator[Path]:
        path = self.path(name, digest)
        copy = self._copies[path] = self._copies.pop(path, _Copy(name))
        copy.users += 1
        try:
            async with copy.arriving:
                if copy.size is None or not path.exists():
                    await self._fetch(path, copy, stream())
            yield path
        finally:
            copy.users -= 1

    def forget(self, names: Set[str]) -> None:
        """Those of these sets, and of the sets beneath them. "" is above all."""
        for path, copy in list(self._copies.items()) if names else ():
            if not names.isdisjoint(["", *itertools.accumulate(copy.name.split("/"), "{}/{}".format)]):
                self._drop(path)

    def trim(self) -> None:
        if sum(copy.size or 0 for copy in self._copies.values()) <= self._room:
            return
        room = self._room
        for path, copy in reversed(list(self._copies.items())):
            if not copy.users and not _is_linked(path) and (room := room - (copy.size or 0)) < 0:
                self._drop(path)

    async def _fetch(self, path: Path, copy: _Copy, chunks: AsyncGenerator[bytes, None]) -> None:
        self._folder.mkdir(exist_ok=True)
        partial = self._folder / f"partial-{new_id()}"
        try:
            with partial.open("wb") as file:
                async with aclosing(chunks):
                    async for chunk in chunks:
                        file.write(chunk)
            if self._copies.get(path) is not copy:
                raise MissingBlob("The file was deleted while it was being read.")
            copy.size = partial.replace(path).stat().st_size
        finally:
            partial.unlink(missing_ok=True)

    def _drop(self, path: Path) -> None:
        del self._copies[path]
        path.unlink(missing_ok=True)


def _is_linked(path: Path) -> bool:
    return path.exists() and path.stat().st_nlink > 1
