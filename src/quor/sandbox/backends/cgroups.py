"""A control group for one sandbox, always beneath the one that this process runs in."""

from __future__ import annotations

import functools
import os
from contextlib import suppress
from pathlib import Path

from quor.sandbox.allotment import Allotment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quor.sandbox.limits import Limit

_ROOT = Path("/sys/fs/cgroup")
_PERIOD, _LEAST_QUOTA = 100_000, 1000  # microseconds
_OURS = 2  # processes that are not the user's: the guest, and bubblewrap or a container's meter


class Readings:
    """What the files of a control group say."""

    def __init__(self, version: int) -> None:
        self.version = version
        self._counts: dict[Limit, int] = {"memory": 0, "processes": 0}

    def cpu_time(self) -> float:
        if self.version == 1:
            return int(self._read("cpuacct.usage")) / 1e9
        return self._counter("cpu.stat", "usage_usec") / 1e6

    def memory(self) -> int:
        """Leaves out cached files, which the kernel gives back on demand."""
        total = int(self._read("memory.usage_in_bytes" if self.version == 1 else "memory.current"))
        return max(0, total - self._counter("memory.stat", "inactive_file", "active_file"))

    def processes(self) -> int:
        return max(0, int(self._read("pids.current")) - _OURS)

    def limits_reached(self) -> list[Limit]:
        before = self._counts
        self._counts = {
            "memory": self._counter(
                "memory.oom_control" if self.version == 1 else "memory.events", "oom_kill"
            ),
            "processes": self._counter("pids.events", "max"),
        }
        return [limit for limit, count in self._counts.items() if count > before[limit]]

    def _read(self, name: str) -> bytes:
        raise NotImplementedError

    def _counter(self, name: str, *keys: str) -> int:
        words = self._read(name).decode().split()
        return sum(int(words[words.index(key) + 1]) for key in keys)


class Cgroup(Readings):
    """`parents` gives the folder to create it in for each controller; in version 2 they are all one."""

    def __init__(self, version: int, parents: dict[str, Path], limits: Allotment) -> None:
        super().__init__(version)
        name = f"quor-{os.getpid()}-{os.urandom(4).hex()}"
        self._folders = {controller: parent / name for controller, parent in parents.items()}
        try:
            for folder in set(self._folders.values()):
                folder.mkdir()
            self._apply(limits)
        except OSError:
            self.remove()
            raise

    def entrances(self) -> list[str]:
        """The files to which a process writes 0 to join."""
        # Moving one thread spares the kernel a lock that takes some 20 ms to get. Version 2 cannot do that.
        name = "tasks" if self.version == 1 else "cgroup.procs"
        return [f"{folder}/{name}" for folder in set(self._folders.values())]

    def slow_to(self, cores: float | None) -> None:
        name, lifted = ("cpu.cfs_quota_us", b"-1") if self.version == 1 else ("cpu.max", b"max")
        try:
            self._file(name).write_bytes(b"%d" % max(cores * _PERIOD, _LEAST_QUOTA) if cores else lifted)
        except OSError:  # version 1 refuses more than the parent group has, which then holds it to less
            self._file(name).write_bytes(lifted)

    def remove(self) -> None:
        for folder in set(self._folders.values()):
            with suppress(OSError):  # whatever is left goes in a later process's sweep
                folder.rmdir()

    def _apply(self, limits: Allotment) -> None:
        self._write("pids.max", limits.processes + _OURS)
        self._write("memory.limit_in_bytes" if self.version == 1 else "memory.max", limits.memory)
        swap, value = (
            ("memory.memsw.limit_in_bytes", limits.memory) if self.version == 1 else ("memory.swap.max", 0)
        )
        if self._file(swap).exists():
            self._write(swap, value)
        if limits.cores:
            self._write("cpu.cfs_quota_us" if self.version == 1 else "cpu.max", int(limits.cores * _PERIOD))

    def _file(self, name: str) -> Path:
        return self._folders[name.partition(".")[0]] / name

    def _write(self, name: str, value: int) -> None:
        self._file(name).write_bytes(b"%d" % value)

    def _read(self, name: str) -> bytes:
        return self._file(name).read_bytes()


def create(limits: Allotment) -> Cgroup | None:
    """None where this process may not create control groups."""
    place = _find_place()
    return Cgroup(*place, limits) if place else None


@functools.cache
def _find_place() -> tuple[int, dict[str, Path]] | None:
    own = {}
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        for controller in controllers.split(","):
            own[controller] = _ROOT / controller / path.lstrip("/")
    needed = ("memory", "pids", "cpu", "cpuacct")
    if all(controller in own and os.access(own[controller], os.W_OK) for controller in needed):
        version, parents = 1, {controller: own[controller].resolve() for controller in needed}
    elif "" in own and _delegate(own[""]):
        version, parents = 2, dict.fromkeys(needed, own[""])
    else:
        return None
    for parent in set(parents.values()):
        _sweep(parent)
    return version, parents


def _delegate(own: Path) -> bool:
    """Version 2 limits children only of a group with no processes, so it must be ours, and we step down."""
    try:
        offered = (own / "cgroup.controllers").read_text().split()
        members = (own / "cgroup.procs").read_text().split()
        if not {"memory", "pids", "cpu"} <= set(offered) or not all(map(_is_ours, members)):
            return False
        (own / "host").mkdir(exist_ok=True)
        for pid in members:
            with suppress(ProcessLookupError):
                (own / "host/cgroup.procs").write_text(pid)
        (own / "cgroup.subtree_control").write_text("+memory +pids +cpu")
    except OSError:
        return False
    return True


def _is_ours(pid: str) -> bool:
    """A server that has just started has children, such as pip, by the time of its first sandbox."""
    with suppress(FileNotFoundError, ProcessLookupError):
        while pid not in ("0", str(os.getpid())):
            pid = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1].decode()
    return pid != "0"


def _sweep(parent: Path) -> None:
    """Removes the groups of our processes that were killed. The kernel refuses for one that is in use."""
    for name in os.listdir(parent):
        match name.split("-"):
            case ["quor", pid, _] if not os.path.exists(f"/proc/{pid}"):
                with suppress(OSError):
                    os.rmdir(parent / name)
