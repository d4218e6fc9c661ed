"""Contents, stored once under their SHA-256.

Each owner, such as a workspace, has its own set. Deleting the owner then deletes exactly its blobs, with no
counting of references, and nobody can learn from a quick write that somebody else holds the same file.

While a backup runs, nothing is deleted: a deletion leaves a note, and is carried out afterwards.
"""

import asyncio
import fcntl
import hashlib
import os
import re
import shutil
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Container, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from quor.folders import data_folder
from quor.store.schema import new_id

_CHUNK = 256 * 1024
_ABANDONED_SECONDS = 24 * 3600
_DIGEST = re.compile("[0-9a-f]{64}")
_NOTES = ".to-delete"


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

    def size(self, digest: str) -> int:
        return self.path(digest).stat().st_size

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
        if not self._folder.exists():
            return
        with deleting_blobs() as allowed:
            if allowed or not self._folder.is_relative_to(_root()):
                await asyncio.to_thread(_remove, self._folder)
            else:
                (notes := _root() / _NOTES).mkdir(exist_ok=True)
                (notes / new_id()).symlink_to(self._folder.relative_to(_root()))

    async def keep_only(self, digests: Container[str], before: datetime) -> None:
        """Inside `deleting_blobs`. What has been put since `before` stays too."""

        def collect() -> None:
            for path in self._folder.glob("*"):
                with suppress(FileNotFoundError):
                    if path.name not in digests and path.stat().st_mtime < before.timestamp():
                        aside = path.rename(self._folder / f"partial-{new_id()}")
                        if aside.stat().st_mtime < before.timestamp():
                            aside.unlink()
                        else:  # it was put again at that very moment
                            aside.rename(path)

        await asyncio.to_thread(collect)


async def sweep_blobs(parent: Path, owners: Container[str]) -> None:
    """Removes the sets beneath `parent` whose owner was never recorded, because a crash came first."""
    for folder in parent.glob("*"):
        with suppress(FileNotFoundError):
            if folder.name not in owners and time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                await Blobs(folder).delete_all()


def every_blob(parent: Path) -> Iterator[str]:
    """Each as SET/DIGEST, whoever owns the set."""
    for folder, subfolders, names in os.walk(parent, onerror=_raise_unless_absent):
        subfolders[:] = [each for each in subfolders if each != _NOTES]
        yield from (f"{os.path.relpath(folder, parent)}/{name}" for name in names if _DIGEST.fullmatch(name))


@asynccontextmanager
async def keeping_blobs() -> AsyncIterator[None]:
    """No blob is deleted, by any process, until the block ends. A second backup waits here."""
    _root().mkdir(exist_ok=True)
    await finish_deletions()
    lock = os.open(_root(), os.O_RDONLY)
    try:
        while not _try_lock(lock, fcntl.LOCK_EX):
            await asyncio.sleep(0.05)
        yield
    finally:
        os.close(lock)
        await finish_deletions()


@contextmanager
def deleting_blobs() -> Iterator[bool]:
    """False during a backup. Otherwise none begins until the block ends."""
    if not _root().is_dir():
        yield True
        return
    lock = os.open(_root(), os.O_RDONLY)
    try:
        yield _try_lock(lock, fcntl.LOCK_SH)
    finally:
        os.close(lock)


async def finish_deletions() -> None:
    """Those that were put off for a backup."""
    with deleting_blobs() as allowed:
        for note in _root().glob(f"{_NOTES}/*") if allowed else ():
            with suppress(FileNotFoundError):
                await asyncio.to_thread(_remove, _root() / note.readlink())
                note.unlink()


def _root() -> Path:
    return data_folder() / "blobs"


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _remove(folder: Path) -> None:
    while folder.exists():
        with suppress(FileNotFoundError):  # another process is removing it too
            shutil.rmtree(folder)


def _raise_unless_absent(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error
