"""Measures the sandbox from the container beside it, through its /proc and its cgroup's files."""

import errno
import os
import socket
import time
from contextlib import suppress
from pathlib import Path

from quor.guest.tasks import readable
from quor.sandbox.backends.disk import DiskMeter
from quor.sandbox.backends.kubernetes.inside.walking import UNKNOWABLE, weigh
from quor.sandbox.backends.processes import ProcessTable
from quor.sandbox.limits import Limit, Limits

_KILL_PATIENCE = 30  # seconds
_EXACT_EVERY = 2
_LONGEST_COMMAND = 1000


class Table(ProcessTable):
    """Only the guest can kill, so this asks it to, and then looks whether it did."""

    def __init__(self, root: int, orders: socket.socket) -> None:
        super().__init__(root)
        self._orders = orders
        self._doomed: dict[tuple[int, int], float] = {}

    def kill(self, pid: str) -> None:
        self._order(pid, {each.pid: each.started for each in self.describe(False) if str(each.pid) == pid})

    def kill_commands(self) -> None:
        self._order("-1", {each.pid: each.started for each in self.describe(False)})

    def has_commands(self) -> bool:
        return any(each.stoppable for each in self.describe(False))

    def is_disobeyed(self) -> bool:
        living = {(each.pid, each.started) for each in self.describe(False) if each.stoppable}
        self._doomed = {key: at for key, at in self._doomed.items() if key in living}
        return any(time.monotonic() - at > _KILL_PATIENCE for at in self._doomed.values())

    def counter(self, name: str, key: bytes = b"") -> int:
        """From the container's cgroup; 0 where that has no such file."""
        words = [b"", *self._read(f"sys/fs/cgroup/{name}").split(), b"0"]
        return int(words[words.index(key) + 1]) if key in words else 0

    def _order(self, order: str, victims: dict[int, int]) -> None:
        self._doomed = dict.fromkeys(victims.items(), time.monotonic()) | self._doomed
        with suppress(OSError):
            self._orders.send(order.encode(), socket.MSG_DONTWAIT)


class Volume:
    folder = Path("/volume")
    new = False

    def __init__(self, limit: int) -> None:
        self._limit = limit

    async def measure(self) -> int:
        """In a child, so that the guest's bytes keep moving."""
        ours, theirs = os.pipe()
        if not (pid := os.fork()):
            try:
                os.write(
                    theirs, b"%d" % sum(weigh(f"{self.folder}/{each}") for each in ("workspace", "home"))
                )
            finally:
                os._exit(0)
        os.close(theirs)
        try:
            await readable(ours)
            said = os.read(ours, 100)
        finally:
            os.close(ours)
        os.waitpid(pid, 0)
        if not said:
            raise OSError(errno.EIO, "the volume could not be measured")
        total = int(said)
        return total if total < UNKNOWABLE else total % UNKNOWABLE + self._limit

    def free_space(self) -> int:
        status = os.statvfs(self.folder)
        return status.f_bavail * status.f_frsize


class Meter:
    def __init__(self, root: int, table: Table, limits: Limits, tmpfs: list[str], stored: bool) -> None:
        self._table = table
        self._limits = limits
        self.volume = Volume(limits.disk) if stored else None
        self._disk = DiskMeter(root, tmpfs, self.volume, table, limits.disk)
        self._kills = 0
        self._sizes: dict[int, int] = {}
        self._sized_at = 0.0

    async def sample(self, thorough: bool) -> dict[str, object]:
        """One at a time. Also kills what is over a limit."""
        table, limits = self._table, self._limits
        reached: list[Limit] = []
        cpu_time = max(
            sum(each.cpu_time for each in table.read()),
            table.counter("cpu.stat", b"usage_usec") / 1e6,
            table.counter("cpuacct/cpuacct.usage") / 1e9,
        )
        disk = await self._disk.measure(cpu_time, thorough)
        if self._disk.outgrown(disk):
            reached.append("disk")
            if self.volume or disk > limits.disk:
                table.kill_commands()
        count = sum(each.threads for each in table.read()) - 1
        if count >= max(limits.processes - 1, 2):
            reached.append("processes")
        if count > limits.processes:  # not every runtime honours the rlimit
            table.kill_commands()
        if not (found := table.describe(False)) or table.is_disobeyed():
            raise OSError(errno.ESRCH if not found else errno.EPERM, "the guest is dead, or does not kill")
        near = sum(each.memory for each in found) + self._disk.in_memory > limits.memory
        if near or thorough or time.monotonic() - self._sized_at > _EXACT_EVERY:
            self._sizes = {each.pid: table.own_memory(str(each.pid), each.memory) for each in found}
            self._sized_at = time.monotonic()
        if near and sum(self._sizes.values()) + self._disk.in_memory > limits.memory:
            reached.append("memory")
            table.kill_largest({str(pid): size for pid, size in self._sizes.items()})
        before = self._kills
        self._kills = sum(
            table.counter(name, b"oom_kill") for name in ("memory.events", "memory/memory.oom_control")
        )
        return {
            "cpu_time": cpu_time,
            "count": count,
            "disk": disk,
            "in_memory": self._disk.in_memory,
            "reached": reached + ["memory"] * (self._kills > before),
            "processes": [each._replace(command=each.command[:_LONGEST_COMMAND]) for each in found],
            "sizes": [self._sizes.get(each.pid, each.memory) for each in found],
        }
