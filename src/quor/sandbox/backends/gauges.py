"""Measures a sandbox and holds it to its limits, for the backends that can read its /proc."""

from quor.sandbox.backends.cgroups import Readings
from quor.sandbox.backends.disk import DiskMeter
from quor.sandbox.backends.processes import ProcessTable
from quor.sandbox.backends.storage import Storage
from quor.sandbox.limits import Limit, Limits, Load, RunningProcess, Usage


class Gauges:
    """Part of an `Instance`. The rest sets `_table` and `_disk` before the first sample."""

    _table: ProcessTable
    _disk: DiskMeter

    def __init__(self, storage: Storage | None, limits: Limits, readings: Readings | None) -> None:
        self._storage = storage
        self._limits = limits
        self._readings = readings
        self._reached: list[Limit] = []
        self._stopped = False
        self._last: Usage | None = None
        self._still = False
        self.enforcement = f"cgroup v{readings.version}" if readings else "rlimits and a watchdog"
        self.rlimits = {"file_size": limits.disk} if storage else {}

    async def restock(self) -> None:
        """They are bind mounts."""

    async def sample(self, thorough: bool) -> Usage:
        if group := self._readings:
            # A group counts every microsecond. While that stands still nothing has run, so nothing has grown.
            cpu_time, last = group.cpu_time(), None if thorough else self._last
            if last and last.cpu_time == cpu_time and self._disk.has_seen(cpu_time):
                self._still = True
                return last
            self._still, memory, count = False, group.memory(), group.processes()
        else:
            cpu_time, memory, count = self._police()
        disk = await self._disk.measure(cpu_time, thorough)
        if self._disk.outgrown(disk):
            self._reached.append("disk")
            if not self._stopped and (self._storage or disk > self._limits.disk):
                self._table.kill_commands()  # a single full tmpfs refuses more by itself
        self._last = Usage(cpu_time, memory, count, disk)
        return self._last

    def load(self, exact: bool) -> Load:
        if self._readings:
            return Load(self._readings.cpu_time(), self._readings.memory())
        if not (processes := self._table.read()):
            raise ProcessLookupError
        sizes = (self._table.own_memory(e.pid, e.resident) if exact else e.resident for e in processes)
        return Load(sum(each.cpu_time for each in processes), sum(sizes) + self._disk.in_memory)

    def processes(self, exact: bool) -> list[RunningProcess]:
        return self._table.describe(exact)

    def kill(self, pid: int) -> None:
        self._table.kill(str(pid))

    def limits_reached(self) -> list[Limit]:
        reached, self._reached = self._reached, []
        still, self._still = self._still, False
        return reached + (self._readings.limits_reached() if self._readings and not still else [])

    def _police(self) -> tuple[float, int, int]:
        """Does the work of a control group, a little late."""
        processes = self._table.read()
        if not processes:
            raise ProcessLookupError
        memory = sum(process.resident for process in processes) + self._disk.in_memory
        if memory > self._limits.memory:
            sizes = {
                process.pid: self._table.own_memory(process.pid, process.resident) for process in processes
            }
            memory = sum(sizes.values()) + self._disk.in_memory
            if memory > self._limits.memory:
                self._reached.append("memory")
                self._table.kill_largest(sizes)
        count = sum(process.threads for process in processes) - 1
        # The rlimit refuses silently, and the process that was refused may have gone by now.
        if count >= max(self._limits.processes - 1, 2):
            self._reached.append("processes")
        return sum(process.cpu_time for process in processes), memory, count
