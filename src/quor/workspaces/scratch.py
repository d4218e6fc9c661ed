"""This process's own folder beside the blobs, for what need not outlast it."""

import asyncio
import fcntl
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from quor.sandbox import Egress, Limits, Sandbox, View, delete_storage
from quor.store import new_id


class Scratch:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @asynccontextmanager
    async def sandbox(
        self, disk: int, egress: Egress | None = None, view: View | None = None
    ) -> AsyncIterator[Sandbox]:
        """A throwaway one whose files are on disk, so that they do not count as memory."""
        storage = self.folder / new_id()
        try:
            async with Sandbox(Limits(disk=disk), storage=storage, egress=egress, view=view) as sandbox:
                yield sandbox
        finally:
            await asyncio.shield(delete_storage(storage))


@asynccontextmanager
async def open_scratch(parent: Path) -> AsyncIterator[Scratch]:
    """Also removes the folders of processes that were killed: each is locked while its owner lives."""
    folder, lock = await asyncio.to_thread(_claim, parent)
    try:
        yield Scratch(folder)
    finally:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        os.close(lock)


def _claim(parent: Path) -> tuple[Path, int]:
    parent.mkdir(exist_ok=True)
    whole = os.open(parent, os.O_RDONLY)
    try:
        fcntl.flock(whole, fcntl.LOCK_EX)  # or a folder that is not yet locked would pass for a dead one's
        for other in parent.iterdir():
            with suppress(OSError):
                os.close(_lock(other))
                shutil.rmtree(other)
        (folder := parent / new_id()).mkdir()
        return folder, _lock(folder)
    finally:
        os.close(whole)


def _lock(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor
