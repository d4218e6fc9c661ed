"""Reads out what the kernel says of a container, for a host that cannot look: it may be a Mac.

It is no part of the guest. The engine starts it, on a stream of its own, before any command has run, and
nothing in the sandbox can write to it. A command can only silence it, on which the host ends the sandbox.

A request is a line. The answer to `read` or `deep` is lines of a name and its bytes in hex,
and then an empty line.
"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress

from .contained import shield
from .places import HOME, WORKSPACE

_OF_EACH = ("stat", "statm", "cmdline")
_CGROUP_FILES = {
    1: "cpuacct.usage memory.limit_in_bytes memory.usage_in_bytes memory.stat memory.oom_control",
    2: "cpu.stat memory.max memory.current memory.stat memory.events",
}


def main() -> None:
    """Its arguments are the folders that are held in memory."""
    shield()
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        with suppress(OSError):
            signal.signal(number, signal.SIG_IGN)
    files = {"meminfo": "/proc/meminfo", **_cgroup_files()}
    for request in sys.stdin:
        verb, *pids = request.split()
        if verb == "kill":
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGKILL)
            continue
        facts = {name: _read(path) for name, path in files.items()} | dict(_processes())
        facts["in_memory"] = b"%d" % sum(map(_in_memory, sys.argv[1:]))
        facts["writable"] = b"%d" % os.access(WORKSPACE, os.W_OK)
        facts["page"] = b"%d" % os.sysconf("SC_PAGE_SIZE")
        if verb == "deep":
            facts["deleted"] = b"%d" % _deleted_open_bytes()
        print("".join(f"{name} {content.hex()}\n" for name, content in facts.items()), flush=True)


def _cgroup_files() -> dict[str, str]:
    """Found once, since some engines leave the top folder open to all."""
    version = 2 if os.path.exists("/sys/fs/cgroup/cgroup.controllers") else 1
    names = f"{_CGROUP_FILES[version]} pids.max pids.current pids.events".split()
    paths = {
        name: f"/sys/fs/cgroup/{name.partition('.')[0] if version == 1 else '.'}/{name}" for name in names
    }
    return paths if all(map(os.path.exists, paths.values())) else {}


def _others() -> list[str]:
    return [name for name in os.listdir("/proc") if name.isdigit() and int(name) != os.getpid()]


def _processes() -> Iterator[tuple[str, bytes]]:
    for pid in _others():
        with suppress(FileNotFoundError, ProcessLookupError):
            yield from [(path, _read(f"/{path}")) for path in (f"proc/{pid}/{n}" for n in _OF_EACH)]


def _in_memory(folder: str) -> int:
    mount = os.statvfs(folder)  # which does not count what an empty file costs the kernel
    return (mount.f_blocks - mount.f_bfree) * mount.f_frsize + (mount.f_files - mount.f_ffree) * 1024


def _deleted_open_bytes() -> int:
    files = {}
    for pid in _others():
        with suppress(PermissionError, FileNotFoundError, ProcessLookupError):
            for descriptor in os.listdir(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    status = os.stat(path := f"/proc/{pid}/fd/{descriptor}")
                    if status.st_nlink == 0 and os.readlink(path).startswith((WORKSPACE, HOME)):
                        files[status.st_dev, status.st_ino] = status.st_blocks * 512
    return sum(files.values())


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read(4096)
