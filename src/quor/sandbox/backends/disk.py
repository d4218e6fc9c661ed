"""Measures a sandbox's disk, and notices when it outgrows its limit."""

import asyncio
import os
import time
from pathlib import Path
from typing import Protocol

from quor.sandbox.backends.processes import ProcessTable
from quor.sandbox.limits import MB

_REST = 20  # times as long as the last walk took
_SHORTEST_REST, _LONGEST_REST, _QUICK_WALK = 0.5, 10, 0.1  # seconds
_INODE_SIZE = 1024  # a tmpfs does not count what an empty file costs the kernel


class Tree(Protocol):
    @property
    def folder(self) -> Path: ...

    @property
    def new(self) -> bool: ...

    async def measure(self) -> int: ...

    def free_space(self) -> int: ...


class DiskMeter:
    """The kernel counts what is in a tmpfs. Storage has to be walked, so that is done only when the
    file system's free space has fallen by enough to matter, or work has gone on since an old figure.
    """

    def __init__(
        self, root: int, tmpfs: list[str], storage: Tree | None, table: ProcessTable, limit: int
    ) -> None:
        self._tmpfs = [os.open(path.lstrip("/"), os.O_PATH, dir_fd=root) for path in tmpfs]
        self._storage = storage
        self._table = table
        self._limit = limit
        self._lock = asyncio.Lock()
        self._stored = 0
        self._most_free = storage.free_space() if storage else 0
        self._walked_at = time.monotonic() if storage and storage.new else None
        self._cpu_time_at_walk = 0.0
        self._walk_took = 0.0
        self._lowest_excess: int | None = None
        self.in_memory = 0

    async def measure(self, cpu_time: float, thorough: bool) -> int:
        self.in_memory = self._in_memory()
        if self._storage:
            async with self._lock:
                await self._refresh(self._storage, cpu_time, thorough)
        return self.in_memory + self._stored

    def has_seen(self, cpu_time: float) -> bool:
        """Whether its figure covers all that was done in that much processor time."""
        return not self._storage or cpu_time <= self._cpu_time_at_walk

    def outgrown(self, used: int) -> bool:
        """True on passing the limit and on growing beyond it, but not while files are being cleared away."""
        if used < self._limit:
            self._lowest_excess = None
            return False
        grew = self._lowest_excess is None or used > self._lowest_excess + MB
        self._lowest_excess = used if grew else min(used, self._lowest_excess or used)
        return grew

    def close(self) -> None:
        for descriptor in self._tmpfs:
            os.close(descriptor)

    def _in_memory(self) -> int:
        return sum(
            (mount.f_blocks - mount.f_bfree) * mount.f_frsize + (mount.f_files - mount.f_ffree) * _INODE_SIZE
            for mount in map(os.statvfs, self._tmpfs)
        )

    async def _deleted(self, storage: Tree) -> int:
        return self._table.deleted_open_bytes(storage.folder.stat().st_dev)

    async def _refresh(self, storage: Tree, cpu_time: float, thorough: bool) -> None:
        free = storage.free_space()
        self._most_free = max(self._most_free, free)
        headroom = self._limit - self._stored - self.in_memory
        worked = cpu_time > self._cpu_time_at_walk
        began = time.monotonic()
        rest = min(max(self._walk_took * _REST, _SHORTEST_REST), _LONGEST_REST)
        if not (
            self._walked_at is None
            or (thorough and self._walk_took < _QUICK_WALK)
            or self._most_free - free >= max(headroom, MB)
            or (worked and (headroom <= 0 or began - self._walked_at > rest))
        ):
            return
        hidden = await self._deleted(storage)
        self._stored = await storage.measure() + hidden
        if self._walked_at is None and self._stored >= self._limit:
            self._lowest_excess = self._stored  # it began over the limit, and must be able to clear up
        self._most_free, self._walked_at, self._cpu_time_at_walk = free, time.monotonic(), cpu_time
        self._walk_took = self._walked_at - began
