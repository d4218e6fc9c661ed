"""Contents, stored once under their SHA-256.

Each owner, such as a workspace, has its own set. Deleting the owner then deletes exactly its blobs, with no
counting of references, and nobody can learn from a quick write that somebody else holds the same file.
"""

import asyncio
import hashlib
import os
import shutil
import time
from collections.abc import AsyncGenerator, AsyncIterable, Container, Iterable
from contextlib import suppress
from pathlib import Path

from quor.store.schema import new_id

_CHUNK = 256 * 1024
_ABANDONED_SECONDS = 24 * 3600


class Blobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def put(self, chunks: AsyncIterable[bytes]) -> str:
        """Returns the digest. A blob is whole or absent, never partly there."""
        # Plain strings and few calls: a checkpoint may put tens of thousands of small files.
        if not os.path.isdir(self._folder):
            os.makedirs(self._folder, exist_ok=True)
        partial = f"{self._folder}/partial-{new_id()}"
        digest = hashlib.sha256()
        try:
            with open(partial, "wb") as file:
                async for chunk in chunks:
                    digest.update(chunk)
                    file.write(chunk)
            os.replace(partial, f"{self._folder}/{digest.hexdigest()}")
        except BaseException:
            Path(partial).unlink(missing_ok=True)
            raise
        return digest.hexdigest()

    def path(self, digest: str) -> Path:
        return self._folder / digest

    async def stream(self, digest: str) -> AsyncGenerator[bytes, None]:
        with self.path(digest).open("rb", buffering=0) as file:
            while chunk := file.read(_CHUNK):
                yield chunk

    async def adopt(self, other: "Blobs", digests: Iterable[str]) -> None:
        """Takes no more room, and outlasts the other's deletion."""

        def link() -> None:
            self._folder.mkdir(parents=True, exist_ok=True)
            for digest in digests:
                os.link(other.path(digest), self.path(digest))

        await asyncio.to_thread(link)

    async def delete_all(self) -> None:
        if self._folder.exists():
            await asyncio.to_thread(shutil.rmtree, self._folder)


async def sweep_blobs(parent: Path, owners: Container[str]) -> None:
    """Removes the sets beneath `parent` whose owner was never recorded, because a crash came first."""
    for folder in parent.glob("*"):
        with suppress(FileNotFoundError):
            if folder.name not in owners and time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                await Blobs(folder).delete_all()
