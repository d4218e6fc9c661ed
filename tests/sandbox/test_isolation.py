"""What is particular to bubblewrap. Every denied action has an allowed twin, and a stated reason."""

import asyncio
import os
import select
import signal
import socket
import subprocess
import sys
from errno import EACCES, EAFNOSUPPORT, ECONNREFUSED, ENOENT, ENOSYS, ENXIO, EOPNOTSUPP, EPERM, EROFS
from pathlib import Path

import pytest

import quor
from quor.sandbox import Sandbox, StartError
from quor.sandbox.backends import cgroups, syscalls
from tests.processes import descendants
from tests.sandbox.probing import attempt

TERMINAL = "fcntl.ioctl(os.openpty()[1], termios.{}, bytes(8))"
RESERVE = "file = os.open('a', os.O_CREAT | os.O_RDWR); "
TWINS = {
    "system": ("open('a', 'w')", "open('/usr/a', 'w')", EROFS),
    "root folder": ("open('/tmp/a', 'w')", "open('/a', 'w')", EROFS),
    "toolkit": ("open('/home/quor/.venv/a', 'w')", "open('/opt/toolkit/a', 'w')", EROFS),
    "guest's code": ("os.listdir('/opt/guest')", "open('/opt/guest/a', 'w')", EROFS),
    "guest's memory": ("open('/proc/self/mem', 'r+b')", "open('/proc/1/mem', 'r+b')", EACCES),
    "guest's thread": ("open('/proc/thread-self/mem')", "open('/proc/1/task/1/mem')", EACCES),
    "guest's stream": ("open('/proc/self/fd/1', 'w')", "open('/proc/1/fd/1', 'w')", ENXIO),
    "settings": ("open('/etc/passwd')", "open('/etc/shadow')", ENOENT),
    "our code": ("os.stat('/opt/toolkit')", f"os.stat({quor.__file__!r})", ENOENT),
    "home": ("os.stat('/home/quor')", f"os.stat({str(Path.home())!r})", ENOENT),
    "devices": ("os.mkfifo('a')", "os.mknod('b', 0o20600, os.makedev(1, 3))", EPERM),
    "namespaces": ("os.fork() or os._exit(0)", "c('unshare', 0x10000000)", EPERM),
    "tracing": ("c('getpid')", "c('ptrace', 0, 0, 0, 0)", EPERM),
    "io_uring": ("c('epoll_create1', 0)", "c('syscall', 425, 1, bytes(120))", ENOSYS),
    "sockets": ("socket.socket(socket.AF_UNIX)", "socket.socket(socket.AF_VSOCK)", EAFNOSUPPORT),
    "caller's terminal": ("os.openpty()", "open('/dev/tty')", ENXIO),
    "typing": (TERMINAL.format("TIOCGWINSZ"), TERMINAL.format("TIOCSTI"), EPERM),
    "reserving disk": (
        RESERVE + "os.posix_fallocate(file, 0, 4096)",
        RESERVE + "c('fallocate', file, 1, 0, 4096)",
        EOPNOTSUPP,
    ),
}


def groups_of(pid):
    place = cgroups._find_place()
    return (
        {group for parent in place[1].values() for group in parent.glob(f"quor-{pid}-*")} if place else set()
    )


@pytest.mark.parametrize("name", TWINS)
async def test_allowed_and_denied(sandbox, name):
    allowed, denied, reason = TWINS[name]
    assert await attempt(sandbox, allowed) == 0
    assert await attempt(sandbox, denied) == reason


async def test_kernel_settings_cannot_be_opened_for_writing(sandbox):
    assert await attempt(sandbox, "os.open('/proc/sys/kernel/core_pattern', os.O_RDONLY)") == 0
    assert await attempt(sandbox, "os.open('/proc/sys/kernel/core_pattern', os.O_WRONLY)") in (EROFS, EACCES)


@pytest.mark.parametrize(
    ("family", "address"),
    [(socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, f"\0quor-{os.getpid()}")],
    ids=["tcp", "abstract"],
)
async def test_a_server_on_the_host_is_out_of_reach(sandbox, family, address):
    with socket.create_server(address, family=family) as server:
        dial = f"socket.socket({family}).connect({server.getsockname()!r})"
        listen = f"own = socket.create_server({server.getsockname()!r}, family={family})"
        assert await attempt(sandbox, f"{listen}; {dial}") == 0
        assert await attempt(sandbox, dial) == ECONNREFUSED
    assert (await sandbox.run("tail -n +3 /proc/net/dev | grep -c ' lo:'; wc -l < /proc/net/route")).text in (
        "1\n0\n",
        "1\n1\n",
    )


async def test_nothing_inside_has_privileges(sandbox):
    await sandbox.run("sleep 99 &")
    own = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()  # a thread may have others
    inside = descendants(int(own[-1]))[-2:]
    assert Path(f"/proc/{inside[0]}/cmdline").read_text().endswith("main()\0")
    for pid in inside:
        status = dict(line.split(":\t", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        assert "0" not in status["Uid"].split() + status["Gid"].split()
        assert {int(status[name], 16) for name in ("CapPrm", "CapEff", "CapBnd", "CapAmb")} == {0}
        assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
        assert os.getsid(pid) != os.getsid(0)
        for kind in ("pid", "net", "ipc", "uts", "mnt", "cgroup"):
            assert os.readlink(f"/proc/{pid}/ns/{kind}") != os.readlink(f"/proc/self/ns/{kind}")


async def test_the_workspace_and_the_home_belong_to_its_user(place):
    async with Sandbox(storage=place) as sandbox:
        assert (await sandbox.run("stat -c '%U %G %a' . ~ ~/.venv")).text == "quor quor 755\n" * 3


async def test_no_variable_or_descriptor_is_inherited(monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    async with Sandbox() as sandbox:
        seen = (await sandbox.run("cat /proc/[0-9]*/environ", env={"GIVEN": "freely"})).text
        assert "GIVEN=freely" in seen
        assert "hunter2" not in seen
        assert (await sandbox.run("ls /proc/$$/fd; true")).text.split() == ["0", "1", "2"]


async def test_data_beneath_a_shown_folder_is_hidden(sandbox, monkeypatch):
    assert (await sandbox.run("ls /usr/share/doc")).text
    monkeypatch.setenv("QUOR_HOME", "/usr/share/doc")
    async with Sandbox() as other:
        assert (await other.run("ls /usr/share/doc && echo empty")).text == "empty\n"


async def test_without_bubblewrap_nothing_runs(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(StartError, match="bubblewrap is not installed"):
        await Sandbox().start()


async def test_a_python_built_for_old_kernels_starts_and_kills_a_sandbox(monkeypatch):
    for name in ("os.memfd_create", "os.pidfd_open", "signal.pidfd_send_signal"):
        monkeypatch.delattr(name, raising=False)
    async with Sandbox() as sandbox:
        assert (await sandbox.run("echo started")).text == "started\n"
    with open(notice := syscalls.pidfd_open((child := subprocess.Popen(["sleep", "60"])).pid)):
        syscalls.pidfd_send_signal(notice, signal.SIGKILL)
        assert child.wait() == -signal.SIGKILL
        with pytest.raises(ProcessLookupError):
            syscalls.pidfd_send_signal(notice, signal.SIGKILL)


@pytest.mark.sqlite  # a connection to PostgreSQL would count among its descriptors
async def test_nothing_is_left_behind_even_by_a_cancelled_start(place):
    def traces():
        others = {pid for service in services for pid in descendants(service)}  # PostgreSQL's come and go
        return set(os.listdir("/proc/self/fd")), {*descendants(os.getpid())} - others, groups_of(os.getpid())

    services = descendants(os.getpid())
    before = traces()
    async with Sandbox(storage=place) as sandbox:
        await sandbox.run("setsid sleep 99 &")
        assert traces() != before
    for pause in (0, 0.001, 0.003, 0.01):
        sandbox = Sandbox(storage=place)
        start = asyncio.create_task(sandbox.start())
        await asyncio.sleep(pause)
        start.cancel()
        await asyncio.wait([start])
        await sandbox.stop()
    assert traces() == before


@pytest.mark.parametrize("stopped", [False, True])
def test_it_dies_with_its_parent(stopped):
    command = [sys.executable, "-m", "quor", "exec", "--", "sh", "-c", "echo; exec sleep 99"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        *_, guest, _ = processes = descendants(parent.pid)
        notices = list(map(syscalls.pidfd_open, processes))
        if stopped:
            os.kill(guest, signal.SIGSTOP)
        parent.kill()
    for notice in notices:
        assert select.select([notice], [], [], 30)[0]
        os.close(notice)
    subprocess.run([sys.executable, "-m", "quor", "exec", "--", "true"], input=b"", check=True)
    assert not groups_of(parent.pid)
