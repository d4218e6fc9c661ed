"""Blobs as files. A backup holds deletions off with a lock, which the kernel frees if it is killed."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Container, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path

from quor.store.blobs.interface import CHUNK, DIGEST, MARK, Listed
from quor.store.schema import new_id

_NOTES = ".to-delete"


class FolderStore:
    """A name may also be an absolute path, for a set that is no part of the deployment's data."""

    remote = False
    at_once = 8

    def __init__(self, root: Path) -> None:
        self.place = str(root)
        self._root = root

    async def put(self, name: str, chunks: AsyncIterable[bytes], held: Container[str], flush: bool) -> str:
        # Plain strings and few calls: a checkpoint may put tens of thousands of small files.
        folder = os.path.join(self.place, name)
        if new := not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        partial = f"{folder}/partial-{new_id()}"
        digest = hashlib.sha256()
        try:
            with open(partial, "wb") as file:
                async for chunk in chunks:
                    digest.update(chunk)
                    file.write(chunk)
            if flush:
                await asyncio.to_thread(_flush, [partial])
            old = f"{folder}/{digest.hexdigest()}"
            if digest.hexdigest() in held and _size(old) == _size(partial):
                os.unlink(partial)  # the older one is the likelier to outlast a power cut
            else:
                os.replace(partial, old)
        except BaseException:
            Path(partial).unlink(missing_ok=True)
            raise
        if flush:  # its name too, and those of the folders that were made for it
            above = [each for each in Path(folder).parents if new and each.is_relative_to(self._root)]
            await asyncio.to_thread(_flush, [folder, *above])
        return digest.hexdigest()

    async def stream(self, name: str, digest: str) -> AsyncGenerator[bytes, None]:
        with self.path(name, digest).open("rb", buffering=0) as file:
            while chunk := file.read(CHUNK):
                yield chunk

    def path(self, name: str, digest: str) -> Path:
        return self._root / name / digest

    def local(self, name: str, digest: str) -> AbstractAsyncContextManager[Path]:
        return nullcontext(self.path(name, digest))

    async def copy(self, source: str, name: str, digests: Iterable[str]) -> None:
        def link() -> None:
            (self._root / name).mkdir(parents=True, exist_ok=True)
            for digest in digests:
                os.link(self.path(source, digest), self.path(name, digest))

        await asyncio.to_thread(link)

    async def delete(self, name: str) -> None:
        if not (folder := self._root / name).exists():
            return
        async with self.deleting(name) as allowed:
            if allowed or not folder.is_relative_to(self._root):
                await asyncio.to_thread(_remove, folder)
            else:
                (notes := self._root / _NOTES).mkdir(exist_ok=True)
                (notes / new_id()).symlink_to(folder.relative_to(self._root))

    @asynccontextmanager
    async def deleting(self, name: str) -> AsyncIterator[bool]:
        if not self._root.is_dir():
            yield True
            return
        lock = os.open(self._root, os.O_RDONLY)
        try:
            yield _try_lock(lock, fcntl.LOCK_SH)
        finally:
            os.close(lock)

    async def keep_only(self, name: str, digests: Container[str], before: datetime) -> None:
        def collect() -> None:
            for path in (self._root / name).glob("*"):
                with suppress(FileNotFoundError):
                    if path.name not in digests and path.stat().st_mtime < before.timestamp():
                        aside = path.rename(path.with_name(f"partial-{new_id()}"))
                        if aside.stat().st_mtime < before.timestamp():
                            aside.unlink()
                        else:  # it was put again at that very moment
                            aside.rename(path)

        await asyncio.to_thread(collect)

    async def abandoned(self, name: str, owners: Container[str], before: datetime) -> list[str]:
        found = []
        for folder in (self._root / name).glob("*/"):
            with suppress(FileNotFoundError):
                if folder.name not in owners and folder.stat().st_mtime < before.timestamp():
                    found.append(folder.name)
        return found

    async def every_blob(self) -> AsyncIterator[Listed]:
        for folder, subfolders, names in os.walk(self._root, onerror=_raise_unless_absent):
            subfolders[:] = [each for each in subfolders if each != _NOTES]
            name = os.path.relpath(folder, self._root)
            for digest in filter(DIGEST.fullmatch, names):
                yield Listed(name, digest, os.path.getsize(f"{folder}/{digest}"))

    @asynccontextmanager
    async def keeping(self) -> AsyncIterator[None]:
        """A second backup waits here."""
        self._root.mkdir(exist_ok=True)
        await self.tidy()
        lock = os.open(self._root, os.O_RDONLY)
        try:
            while not _try_lock(lock, fcntl.LOCK_EX):
                await asyncio.sleep(0.05)
            yield
        finally:
            os.close(lock)
            await self.tidy()

    async def tidy(self) -> None:
        async with self.deleting("") as allowed:
            for note in self._root.glob(f"{_NOTES}/*") if allowed else ():
                with suppress(FileNotFoundError):
                    await asyncio.to_thread(_remove, self._root / note.readlink())
                    note.unlink()

    async def check(self) -> None:
        self._root.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=self._root).close()

    async def mark(self) -> str | None:
        with suppress(FileNotFoundError):
            return (self._root / MARK).read_text(errors="replace").strip()
        return None

    async def set_mark(self, mark: str) -> None:
        self._root.mkdir(exist_ok=True)
        with open(partial := self._root / f"partial-{new_id()}", "w") as file:
            file.write(mark)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self._root / MARK)


def _flush(paths: Iterable[str | Path]) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _size(path: str) -> int | None:
    with suppress(FileNotFoundError):
        return os.path.getsize(path)
    return None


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
