"""The host's end of a container's meter. Its reports are parsed as the host's own /proc and cgroups are."""

import asyncio
import os
import socket
import subprocess
from collections.abc import Awaitable, Callable

from quor.sandbox.backends.cgroups import Readings
from quor.sandbox.backends.disk import DiskMeter, Tree
from quor.sandbox.backends.processes import ProcessTable
from quor.sandbox.errors import SandboxError

_START = "import sys; sys.path.insert(0, '/opt/guest'); from guest.meter import main; main()"
COMMAND = ("/opt/guest/meter", "-I", "-S", "-c", _START)  # Python, by a name that `pkill python` spares
_LONGEST_REPORT = 32 << 20
_GLANCES, _GLANCE = 60, 0.5  # counted, not timed: the whole machine may have slept in between


class Meter:
    def __init__(self, command: list[str]) -> None:
        self.facts: dict[str, bytes] = {}
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.PIPE,
                cwd="/",
                start_new_session=True,
            )
        self._asking = asyncio.Lock()
        self._answer: asyncio.Task[bytes] | None = None
        self._writer: asyncio.StreamWriter | None = None

    async def connect(self) -> None:
        self._reader, self._writer = await asyncio.open_connection(sock=self._socket, limit=_LONGEST_REPORT)

    async def read(self, *, deep: bool = False, alarm: Callable[[], bool] = bool) -> None:
        """Raises `SandboxError` if it has ended, or stays silent for long or until the `alarm` is true."""
        async with self._asking:
            if self._answer:  # to a caller who was cancelled
                await self._hear(alarm)
            self.tell("deep" if deep else "read")
            self._answer = asyncio.create_task(self._next_report())
            lines = (line.partition(" ") for line in (await self._hear(alarm)).decode("latin-1").splitlines())
            try:
                facts = {name: bytes.fromhex(content) for name, _, content in lines}
            except ValueError:
                facts = {}
            if "proc/1/stat" not in facts:
                raise SandboxError("its meter has ended")
            self.facts = facts

    def number(self, name: str) -> int:
        return int(self.facts[name])

    def tell(self, request: str) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.write(f"{request}\n".encode())

    def close(self) -> None:
        if self._writer:
            self._writer.transport.abort()
        else:
            self._socket.close()

    async def _next_report(self) -> bytes:
        try:
            return await self._reader.readuntil(b"\n\n")
        except (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            return b""

    async def _hear(self, alarm: Callable[[], bool]) -> bytes:
        assert self._answer
        for _ in range(_GLANCES):
            if (await asyncio.wait([self._answer], timeout=_GLANCE))[0]:
                report, self._answer = self._answer.result(), None
                return report
            if alarm():
                break
        self.close()
        raise SandboxError("its meter is silent")


class MeteredGroup(Readings):
    def __init__(self, meter: Meter) -> None:
        super().__init__(2 if "memory.max" in meter.facts else 1)
        self._meter = meter

    def holds(self, memory: int, processes: int) -> bool:
        """An engine that may not make control groups only warns, and runs without."""
        names = ("memory.max" if self.version == 2 else "memory.limit_in_bytes", "pids.max")
        values = (self._meter.facts.get(name, b"").strip() for name in names)
        return all(
            v.isdigit() and int(v) <= most for v, most in zip(values, (memory, processes), strict=True)
        )

    def _read(self, name: str) -> bytes:
        return self._meter.facts[name]


class MeteredTable(ProcessTable):
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._page = meter.number("page")
        self._owned: tuple[object, dict[str, int]] = (None, {})

    def own_memory(self, pid: str, resident: int) -> int:
        if self._owned[0] is not self._meter.facts:
            pages = {each: self._read(f"proc/{each}/statm").split() for each in self._list("proc")}
            sizes = {each: (int(n[1]) - int(n[2])) * self._page for each, n in pages.items() if len(n) > 2}
            # gVisor calls no page shared. But its total is the sandbox's alone, so the parts are cut to fit.
            total = int(self._read("meminfo").partition(b"AnonPages:")[2].split()[0]) * 1024
            share = min(1, total / max(1, sum(sizes.values())))
            self._owned = (self._meter.facts, {each: int(size * share) for each, size in sizes.items()})
        return self._owned[1].get(pid, resident)

    def kill(self, pid: str) -> None:
        self._meter.tell(f"kill {int(pid)}")

    def kill_commands(self) -> None:
        self.kill("-1")  # all but the first process and the caller, even those born since the last report

    def _list(self, path: str) -> list[str]:
        return [
            os.path.dirname(name)[len(path) + 1 :] for name in self._meter.facts if name.endswith("/stat")
        ]

    def _read(self, path: str) -> bytes:
        return self._meter.facts.get(path, b"")


class MeteredDisk(DiskMeter):
    def __init__(
        self,
        meter: Meter,
        table: ProcessTable,
        tree: Tree | None,
        limit: int,
        read: Callable[[bool], Awaitable[None]],
    ) -> None:
        super().__init__(-1, [], tree, table, limit)
        self._meter = meter
        self._read = read

    def _in_memory(self) -> int:
        return self._meter.number("in_memory")

    async def _deleted(self, storage: Tree) -> int:
        await self._read(True)
        return self._meter.number("deleted")
