"""The default backend: Linux namespaces through bubblewrap, with no daemon, as root or not."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from quor.guest.places import HOME, WORKSPACE
from quor.sandbox.backends import cgroups, diagnosis, layout, seccomp
from quor.sandbox.backends.disk import DiskMeter
from quor.sandbox.backends.identity import is_host_root, new_user_id
from quor.sandbox.backends.instance import Instance
from quor.sandbox.backends.processes import ProcessTable
from quor.sandbox.backends.storage import Storage, open_storage
from quor.sandbox.errors import StartError
from quor.sandbox.limits import Limit, Limits, Usage
from quor.sandbox.toolkit import Toolkit, ensure_toolkit, toolkit_is_built

_USER_INSIDE = 1000  # what an ordinary user's id looks like inside
_EXIT_PATIENCE = 5  # seconds for a guest that never answered to notice that its stream has ended
_JOIN_CGROUPS = 'while [ "$1" != -- ]; do echo 0 > "$1" || exit; shift; done; shift; exec "$@"'
# Under root, bubblewrap gives up the right to signal the guest's user, so its death would not reach the
# guest. As the first process of a namespace of its own, it takes everything beneath with it.
_TETHER = ["setpriv", "--pdeathsig=KILL", "unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]


async def launch(limits: Limits, storage: Path | None) -> Instance:
    if sys.platform != "linux":
        raise StartError("Sandboxes need Linux. On Windows use WSL2, and on macOS a Linux virtual machine.")
    program = shutil.which("bwrap")
    if not program:
        raise StartError(diagnosis.MISSING)
    try:
        if not toolkit_is_built():
            await asyncio.to_thread(_try_namespaces, program)  # before a download that would be in vain
        toolkit = await ensure_toolkit()
        return _Bubblewrap(program, toolkit, await open_storage(storage) if storage else None, limits)
    except OSError as error:
        raise StartError(f"The sandbox could not start: {error}. Free some disk or mend that path.") from None


def _try_namespaces(program: str) -> None:
    options, _ = _privileges(_USER_INSIDE, None)
    command = [program, *options, "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        raise StartError(diagnosis.explain(_one_line(done.stderr)))


def _one_line(complaint: bytes) -> str:
    return " ".join(complaint.decode(errors="replace").split())


def _privileges(user: int, storage: Storage | None) -> tuple[list[str], list[str]]:
    """bubblewrap's options, and the command that goes before the guest's."""
    options = ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup"]
    options += ["--cap-drop", "ALL"]
    if not is_host_root():
        return [*options, "--unshare-user", "--disable-userns", "--uid", str(user), "--gid", str(user)], []
    # In a user namespace made by root, the sandbox's user would be host root, and could write to
    # /proc/sys. So root mounts without one, and then becomes a user who owns nothing else.
    for capability in ("CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP", "CAP_CHOWN"):
        options += ["--cap-add", capability]
    drop = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--no-new-privs"]
    drop += ["--inh-caps=-all", "--bounding-set=-all"]
    if storage:
        return options, drop
    return options, ["/bin/sh", "-c", f'chown +{user}:+{user} {WORKSPACE} {HOME} && exec "$@"', "sh", *drop]


class _Bubblewrap:
    def __init__(self, program: str, toolkit: Toolkit, storage: Storage | None, limits: Limits) -> None:
        self._storage = storage
        self._limits = limits
        self._reached: list[Limit] = []
        self._root: int | None = None
        self._complaint = ""
        self._cgroup = cgroups.create(limits)
        self.enforcement = f"cgroup v{self._cgroup.version}" if self._cgroup else "rlimits and a watchdog"
        self.rlimits = {} if self._cgroup else {"processes": limits.processes + 1}
        if storage:
            self.rlimits["file_size"] = limits.disk
        try:
            self._spawn(program, toolkit)
        except BaseException:
            if self._cgroup:
                self._cgroup.remove()
            raise

    def _spawn(self, program: str, toolkit: Toolkit) -> None:
        storage = self._storage
        user = (storage.user if storage else new_user_id()) if is_host_root() else _USER_INSIDE
        options, drop = _privileges(user, storage)
        with ExitStack() as closing, ExitStack() as on_failure:
            passed: list[int] = []

            def pass_on(content: bytes) -> str:
                passed.append(descriptor := os.memfd_create("quor"))
                closing.callback(os.close, descriptor)
                os.pwrite(descriptor, content, 0)
                return str(descriptor)

            options += ["--new-session", "--die-with-parent", "--as-pid-1", "--hostname", "sandbox"]
            options += ["--seccomp", pass_on(seccomp.program())]
            options += layout.mounts(toolkit, storage, self._limits.disk)
            for path, content in layout.made_up_files(user).items():
                options += ["--perms", "0644", "--file", pass_on(content.encode()), path]
            options += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]
            # The commands' PATH comes later, from the guest: it begins with folders that they can write.
            for name, value in {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", **toolkit.environment}.items():
                options += ["--setenv", name, value]
            self._info = os.memfd_create("quor")
            on_failure.callback(os.close, self._info)
            command = [program, *options, "--info-fd", str(self._info), "--", *drop, *toolkit.guest_command]
            if self._cgroup:
                command = ["/bin/sh", "-c", _JOIN_CGROUPS, "sh", *self._cgroup.entrances(), "--", *command]
            if is_host_root():
                command = [*_TETHER, *command]
            self.stream, theirs = socket.socketpair()
            closing.enter_context(theirs)
            on_failure.enter_context(self.stream)
            # Not from a worker thread: the death signal comes when the parent *thread* ends.
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.PIPE,
                pass_fds=[*passed, self._info],
                env={},
                cwd="/",
                start_new_session=True,
            )
            on_failure.pop_all()

    def attach(self) -> None:
        guest = json.loads(os.pread(self._info, 4096, 0))["child-pid"]
        proc = f"/proc/{self._process.pid}/root/proc"  # the one in which bubblewrap's numbers hold
        root = os.open(f"{proc if is_host_root() else '/proc'}/{guest}/root", os.O_PATH)
        self._table = ProcessTable(root)
        tmpfs = layout.tmpfs_folders(self._storage)
        self._disk = DiskMeter(root, tmpfs, self._storage, self._table, self._limits.disk)
        self._root = root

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

    def _police(self) -> tuple[float, int, int]:
        """Does the work of a control group, a little late."""
        processes = self._table.read()
        if not processes:
            raise ProcessLookupError
        memory = sum(process.resident for process in processes) + self._disk.in_memory
        if memory > self._limits.memory:
            sizes = {process.pid: self._table.own_memory(process) for process in processes}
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
            self._complaint = _one_line(errors.read(2000) or b"")
        if self._cgroup:
            self._cgroup.remove()

    def explain_failure(self, error: Exception) -> StartError:
        return StartError(diagnosis.explain(self._complaint or str(error)))
