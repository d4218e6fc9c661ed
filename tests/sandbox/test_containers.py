"""What is particular to containers, on a real podman."""

import asyncio
import os
import signal
import subprocess
import sys
from errno import EACCES, EAFNOSUPPORT, ENOSYS, EOPNOTSUPP, EPERM, EROFS
from pathlib import Path

import pytest

from quor.doctor import backend as findings
from quor.sandbox import Limits, Sandbox, SandboxStopped, StartError, View, backend_name
from quor.sandbox.backends import container
from tests.sandbox.probing import attempt, until

MB = 1 << 20
METER = "for at in /proc/[0-9]*; do [ $(<$at/comm) != meter ] || echo ${at#/proc/}; done"
TERMINAL = "fcntl.ioctl(os.openpty()[1], termios.{}, bytes(8))"
FILE = "os.open('a', os.O_CREAT | os.O_RDWR)"
TWINS = {
    "namespaces": ("os.fork() or os._exit(0)", "c('unshare', 0x10000000)", EPERM),
    "tracing": ("c('getpid')", "c('ptrace', 0, 0, 0, 0)", EPERM),
    "io_uring": ("c('epoll_create1', 0)", "c('syscall', 425, 1, bytes(120))", ENOSYS),
    "sockets": ("socket.socket(socket.AF_UNIX)", "socket.socket(socket.AF_VSOCK)", EAFNOSUPPORT),
    "typing": (TERMINAL.format("TIOCGWINSZ"), TERMINAL.format("TIOCSTI"), EPERM),
    "reserving disk": (f"os.posix_fallocate({FILE}, 0, 9)", f"c('fallocate', {FILE}, 1, 0, 9)", EOPNOTSUPP),
    "guest's stream": ("os.readlink('/proc/self/fd/1')", "open('/proc/1/fd/1', 'w')", EACCES),
    "shared folder": ("open('/mnt/shared/note')", "open('/mnt/shared/new', 'w')", EROFS),
    "hidden program": ("os.execv('/bin/true', ['true'])", "os.execv('/bin/yes', ['yes', '--help'])", EACCES),
}


def containers(podman):
    return set(subprocess.check_output([podman, "ps", "--all", "--format={{.Names}}"], text=True).split())


async def test_its_walls_hold_and_its_meter_can_be_silenced_but_not_deceived(on_podman, storage, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/note").touch()
    view = View((("shared", tmp_path / "shared"), ("gone", tmp_path / "gone")), hidden_programs=("yes",))
    async with Sandbox(Limits(disk=8 * MB, processes=40), storage=storage, view=view) as sandbox:
        for name, (allowed, denied, reason) in TWINS.items():
            assert (await attempt(sandbox, allowed), await attempt(sandbox, denied)) == (0, reason), name

        if sandbox.can_be_slowed:
            sandbox.slow_to(0.5)
            files = "/sys/fs/cgroup/{cpu.max,cpu/cpu.cfs_quota_us,pids.max,pids/pids.max}"
            slowed = f"until grep -qs ^50000 {files}; do sleep 0.1; done; cat {files}"
            assert (await sandbox.run(slowed)).text.split()[-1] == "42"

        hide = "exec 3>a 4>b; rm a b; head -c 5M /dev/zero >&3; head -c 5M /dev/zero >&4; sleep 30"
        assert (await sandbox.run(hide)).limit == "disk"

        meter = int((await sandbox.run(METER)).text)
        for path in ("mem", "fd/0", "fd/1"):
            assert await attempt(sandbox, f"open('/proc/{meter}/{path}', 'r+b')") == EACCES
        assert (await sandbox.run(f"kill {meter}; echo spared")).text == "spared\n"
        with pytest.raises(SandboxStopped, match="could not be measured"):
            await sandbox.run(f"kill -9 {meter}; sleep 99")


async def test_orphans_are_collected_and_a_living_process_keeps_its_sandboxes(on_podman, podman, monkeypatch):
    def start():
        command = [sys.executable, "-m", "quor", "exec", "--", "sh", "-c", "echo; read word; echo $word"]
        before = containers(podman)
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdout.readline() == b"\n"
        return process, containers(podman) - before

    until(lambda: not containers(podman))
    (living, its_own), (doomed, orphan) = start(), start()
    with living, doomed:
        # As when a whole service is killed: nothing of it is left to remove its container.
        children = Path(f"/proc/{doomed.pid}/task/{doomed.pid}/children").read_text().split()
        doomed.send_signal(signal.SIGSTOP)
        for child in children:
            os.killpg(int(child), signal.SIGKILL)
        doomed.kill()
        doomed.wait()
        assert containers(podman) == its_own | orphan

        monkeypatch.setattr(container.BACKEND, "_next_sweep", 0)
        async with Sandbox():
            assert len(containers(podman) - its_own - orphan) == 1
        assert containers(podman) == its_own
        assert living.communicate(b"untouched\n")[0] == b"untouched\n"

    for pause in (0.01, 0.2):
        starting = asyncio.create_task((sandbox := Sandbox()).start())
        await asyncio.sleep(pause)
        starting.cancel()
        await asyncio.wait([starting])
        await sandbox.stop()
    assert not containers(podman)
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).glob("quor/containers/*/*"))


async def test_it_is_chosen_where_bubblewrap_cannot_run_and_nothing_runs_without_it(
    on_podman, monkeypatch, tmp_path
):
    def stand_in(name, complaint):
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{complaint}' >&2; exit 1")
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    monkeypatch.delenv("QUOR_BACKEND")
    assert backend_name() == "bubblewrap"
    stand_in("bwrap", "bwrap: No permissions to create new namespace")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    async with Sandbox() as sandbox:
        assert (await sandbox.run("test -e /run/.containerenv")).status == 0
    assert "podman starts one" in findings.started().detail
    assert "namespaces" in findings.started().fix

    monkeypatch.setenv("QUOR_CONTAINER_ENGINE", stand_in("docker", "Cannot connect to the Docker daemon"))
    with pytest.raises(StartError, match=r"Start Docker\. .*bubblewrap cannot run: .*namespaces"):
        await Sandbox().start()
    monkeypatch.delenv("QUOR_CONTAINER_ENGINE")
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    assert backend_name() == "bubblewrap"
    with monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        with pytest.raises(StartError, match="neither podman nor docker is installed"):
            await Sandbox().start()
    monkeypatch.setenv("QUOR_BACKEND", "host")
    with pytest.raises(StartError, match="Set it to auto, bubblewrap, container or kubernetes"):
        await Sandbox().start()
