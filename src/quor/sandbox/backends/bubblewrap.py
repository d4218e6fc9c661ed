"""The default backend: Linux namespaces through bubblewrap, with no daemon, as root or not."""

import asyncio
import os
import signal
import socket
import subprocess
from pathlib import Path

from quor.guest.places import HOME, WORKSPACE
from quor.sandbox.backends import diagnosis, layout, spawning
from quor.sandbox.backends.disk import DiskMeter
from quor.sandbox.backends.identity import is_host_root
from quor.sandbox.backends.instance import Instance
from quor.sandbox.backends.processes import ProcessTable
from quor.sandbox.backends.storage import HostFolders, Storage, open_storage
from quor.sandbox.errors import StartError
from quor.sandbox.limits import Limit, Limits, Load, RunningProcess, Usage
from quor.sandbox.outfit import View
from quor.sandbox.toolkit import ensure_toolkit, locate_toolkit

_EXIT_PATIENCE = 5  # seconds for a guest that never answered to notice that its stream has ended


class Bubblewrap(HostFolders):
    async def launch(self, limits: Limits, storage: Path | None, view: View | None) -> Instance:
        program = spawning.find_program()
        try:
            toolkit = locate_toolkit()
            if not toolkit.built:
                await asyncio.to_thread(
                    spawning.try_namespaces, program
                )  # before a download that would be in vain
                await asyncio.to_thread(ensure_toolkit)
            opened = await open_storage(storage) if storage else None
            return _Bubblewrap(spawning.spawn(program, toolkit, opened, limits, view), opened, limits)
        except OSError as error:
            raise StartError(
                f"The sandbox could not start: {error}. Free some disk or mend that path."
            ) from None


BACKEND = Bubblewrap()


class _Bubblewrap:
    def __init__(self, spawned: spawning.Spawned, storage: Storage | None, limits: Limits) -> None:
        self.stream = socket.socket(fileno=spawned.stream)
        self._process = spawned.process
        self._info = spawned.info
        self._user = spawned.user
        self._storage = storage
        self._limits = limits
        self._reached: list[Limit] = []
        self._root: int | None = None
        self._complaint = ""
        self._cgroup = spawned.cgroup
        self.enforcement = f"cgroup v{self._cgroup.version}" if self._cgroup else "rlimits and a watchdog"
        self.can_be_slowed = self._cgroup is not None
        self.rlimits = {} if self._cgroup else {"processes": limits.processes + 1}
        if storage:
            self.rlimits["file_size"] = limits.disk

    def attach(self) -> None:
        # It is JSON, whose module takes longer to import than all that is left of a start.
        guest = int(os.pread(self._info, 4096, 0).partition(b'"child-pid":')[2].split()[0].rstrip(b","))
        proc = f"/proc/{self._process.pid}/root/proc"  # the one in which bubblewrap's numbers hold
        root = os.open(f"{proc if is_host_root() else '/proc'}/{guest}/root", os.O_PATH)
        self._table = ProcessTable(root)
        tmpfs = layout.tmpfs_folders(self._storage)
        self._disk = DiskMeter(root, tmpfs, self._storage, self._table, self._limits.disk)
        self._root = root
        if is_host_root() and not self._storage:  # bubblewrap mounted them as root, and no command has run
            for folder in (WORKSPACE, HOME):
                os.chmod(folder.lstrip("/"), 0o755, dir_fd=root)
                os.chown(folder.lstrip("/"), self._user, self._user, dir_fd=root)

    async def restock(self) -> None:
        """They are bind mounts."""

    async def sample(self, thorough: bool) -> Usage:
        if self._cgroup:
            cpu_time, memory, count = self._cgroup.cpu_time(), self._cgroup.memory(), self._cgroup.processes()
        else:
            cpu_time, memory, count = self._police()
        disk = await self._disk.measure(cpu_time, thorough)
        if self._disk.outgrown(disk):
            self._reached.append("disk")
            if self._root is not None and (self._storage or disk > self._limits.disk):
                self._table.kill_commands()  # a single full tmpfs refuses more by itself
        return Usage(cpu_time, memory, count, disk)

    def load(self, exact: bool) -> Load:
        if self._cgroup:
            return Load(self._cgroup.cpu_time(), self._cgroup.memory())
        if not (processes := self._table.read()):
            raise ProcessLookupError
        sizes = (self._table.own_memory(e.pid, e.resident) if exact else e.resident for e in processes)
        return Load(sum(each.cpu_time for each in processes), sum(sizes) + self._disk.in_memory)

    def processes(self, exact: bool) -> list[RunningProcess]:
        return self._table.describe(exact)

    def kill(self, pid: int) -> None:
        self._table.kill(str(pid))

    def slow_to(self, cores: float | None) -> None:
        if self._cgroup:
            self._cgroup.slow_to(cores)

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

    def limits_reached(self) -> list[Limit]:
        reached, self._reached = self._reached, []
        return reached + (self._cgroup.limits_reached() if self._cgroup else [])

    async def stop(self) -> None:
        self.stream.close()
        exit_notice = os.pidfd_open(self._process.pid)
        if self._root is not None:
            self._table.kill_guest()  # bubblewrap then ends after the last process inside, not before
            self._disk.close()
            os.close(self._root)
            self._root = None
        loop = asyncio.get_running_loop()
        exited = asyncio.Event()
        loop.add_reader(exit_notice, exited.set)
        # Killed at once, a bubblewrap that is still setting up would leave its child waiting for ever.
        last_resort = loop.call_later(_EXIT_PATIENCE, os.killpg, self._process.pid, signal.SIGKILL)
        try:
            await exited.wait()
        finally:
            last_resort.cancel()
            loop.remove_reader(exit_notice)
            os.close(exit_notice)
            self._clear_away()

    def _clear_away(self) -> None:
        try:
            self._process.wait(_EXIT_PATIENCE)  # it has ended already, unless `stop` was cancelled
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        os.close(self._info)
        assert self._process.stderr
        with self._process.stderr as errors:
            os.set_blocking(errors.fileno(), False)
            self._complaint = spawning.one_line(errors.read(2000) or b"")
        if self._cgroup:
            self._cgroup.remove()

    def explain_failure(self, error: Exception) -> StartError:
        return StartError(diagnosis.explain(self._complaint or str(error)))
