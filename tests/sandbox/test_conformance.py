"""What every backend must do, through the public API alone. `backend`, in conftest.py, lists them.

A sandbox can take seconds to start, so each test is a long story. They need bash, coreutils and python3,
and do without `ls`, which fails under the gVisor of Debian 12.
"""

import asyncio
import os
import socket
import subprocess
import sys
import time
from errno import EACCES, ECONNREFUSED, EINVAL, ENOENT, EPERM, EROFS
from pathlib import Path

import pytest

import quor
from quor.sandbox import Egress, FileError, Limits, Sandbox, SandboxError, SandboxStopped, Size, View
from quor.sandbox import backend as chosen_backend
from tests.sandbox.probing import attempt, read_all, shout, until

pytestmark = pytest.mark.usefixtures("backend")

MB = 1 << 20
SLEEPERS = "cat /proc/[0-9]*/comm 2>/dev/null | grep -c ^sleep"
NO_SLEEPERS = f"while {SLEEPERS}; do :; done; true"
SCATTER = "setsid sleep 99 & (env -i sleep 99 &); trap '' TERM; echo ready; sleep 99"
HOLD = "python3 -c 'import time; held = b\"x\" * ({} << 20); print(flush=True); time.sleep({})'"
FORK = "exec sh -c 'for n in $(seq {}); do sleep {} & done; wait'"
SERVE = """
import os, socket
server = socket.create_server(("127.0.0.1", 8000))
if not os.fork():
    s = server.accept()[0]
    s.sendall(s.makefile("rb").read().upper())
"""
DIAL = """
import os, socket
s = socket.create_connection(os.environ["HTTP_PROXY"].removeprefix("http://").split(":"))
s.sendall(b"a" * 9_000_000); s.shutdown(1); print(s.makefile().read().count("A"))
"""
TWINS = {  # what is allowed, what is denied, and the reasons that it may give
    "system": ("open('a', 'w')", "open('/usr/a', 'w')", EROFS, EACCES),
    "root folder": ("open('/tmp/a', 'w')", "open('/a', 'w')", EROFS, EACCES),
    "toolkit": ("open('/home/quor/.venv/a', 'w')", "open('/opt/toolkit/a', 'w')", EROFS, EACCES),
    "guest's code": ("os.listdir('/opt/guest')", "open('/opt/guest/a', 'w')", EROFS, EACCES),
    "guest's memory": ("open('/proc/self/maps')", "open('/proc/1/mem', 'r+b')", EACCES, EPERM),
    "our code": ("os.stat('/opt/toolkit')", f"os.stat({quor.__file__!r})", ENOENT, EACCES),
    "becoming root": ("os.setuid(os.getuid())", "os.setuid(0)", EPERM, EINVAL),
}


async def test_commands_and_files(sandbox):
    result = await sandbox.run("echo out; echo err >&2; exit 3")
    assert (result.status, result.stdout, result.stderr, result.limit) == (3, b"out\n", b"err\n", None)
    assert (await sandbox.run("echo 1; echo 2 >&2; echo 3", merge_stderr=True)).text == "1\n2\n3\n"
    assert (await sandbox.run("kill -TERM $$")).status == 143
    missing = await sandbox.run(["nowhere"])
    assert (missing.status, missing.stderr) == (127, b"nowhere: command not found\n")
    assert (await sandbox.run("echo $PWD $A", cwd="/tmp", env={"A": "b=c"})).text == "/tmp b=c\n"
    with pytest.raises(FileError, match="nowhere: No such file"):
        await sandbox.run("true", cwd="nowhere")
    results = await asyncio.gather(*(sandbox.run(f"echo {n}") for n in range(20)))
    assert [int(result.text) for result in results] == list(range(20))

    # Every byte, both ways at once, and the keys on which a container engine would detach.
    data = (bytes(range(256)) + b"\x10\x11") * 40_000
    assert (await sandbox.run(["cat"], stdin=data)).stdout == data
    assert (await sandbox.run("head -c 3", stdin=data)).stdout == data[:3]
    await sandbox.files.write("deep/報告 (1).bin", data)
    assert await sandbox.files.read("deep/報告 (1).bin") == data
    assert [entry.path for entry in await sandbox.files.list("deep")] == ["報告 (1).bin"]
    runnable = "for at in . ~ /tmp; do cp /bin/true $at/true && $at/true || exit; done"
    assert (await sandbox.run(runnable)).status == 0

    pool = "import multiprocessing as m, sys; print(m.get_context('fork').Pool(2).map(abs, [-1]), sys.prefix)"
    assert (await sandbox.run(["python", "-c", pool])).text == "[1] /home/quor/.venv\n"

    await sandbox.run("tail -f /dev/null & echo $! > bystander")
    result = await sandbox.run(SCATTER, timeout=2)
    assert (result.limit, result.text) == ("time", "ready\n")
    assert (await sandbox.run(NO_SLEEPERS, timeout=30)).status == 0
    assert (await sandbox.run("kill -0 $(cat bystander)")).status == 0

    with pytest.raises(SandboxStopped, match="was stopped"):
        await sandbox.run("echo ready; sleep 99", on_output=lambda *_: sandbox.stop())
    assert not sandbox.running


async def test_terminals_tunnels_and_the_way_out():
    async with Sandbox(egress=Egress(shout, {"WORD": "one"}, {"note": b"two"})) as sandbox:
        assert (await sandbox.run("echo $WORD; cat /run/quor/note")).text == "one\ntwo"
        assert (await sandbox.run(["python3", "-c", DIAL])).text == "9000000\n"

        with pytest.raises(SandboxError, match="Nothing listens on port 8000"):
            async with sandbox.connect(8000):
                pass
        await sandbox.run(["python3", "-c", SERVE])
        async with sandbox.connect(8000) as stream:
            await stream.send(b"a" * 5_000_000)
            stream.end()
            assert await read_all(stream) == b"A" * 5_000_000

        async with sandbox.terminal("stty size; read line; echo got-$line; exit 4", size=Size(30, 90)) as pty:
            await pty.write(b"it\n")
            shown = b""
            while more := await pty.read():
                shown += more
            assert b"30 90" in shown
            assert b"got-it" in shown
            assert await pty.wait() == 4


async def test_isolation(monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    monkeypatch.setenv("FTP_PROXY", "http://user:hunter2@proxy.invalid")  # engines hand these on
    async with Sandbox() as sandbox, Sandbox() as other:
        for name, (allowed, denied, *reasons) in TWINS.items():
            assert await attempt(sandbox, allowed) == 0, name
            assert await attempt(sandbox, denied) in reasons, name
        assert (await sandbox.run(r"grep -E '^\S+ / \S+ ro,' /proc/mounts")).status == 0
        assert await attempt(sandbox, "assert os.getuid() and os.getgid() and 0 not in os.getgroups()") == 0
        assert await attempt(sandbox, "assert ctypes.CDLL(None).prctl(39, 0, 0, 0, 0)") == 0  # no new rights
        capabilities = (await sandbox.run("grep -hE '^Cap(Prm|Eff|Bnd)' /proc/[0-9]*/status")).text.split()
        assert {int(each, 16) for each in capabilities[1::2]} == {0}

        seen = (await sandbox.run("cat /proc/[0-9]*/environ; env", env={"GIVEN": "freely"})).text
        assert "GIVEN=freely" in seen
        assert "hunter2" not in seen
        assert "HTTPS_PROXY" not in seen
        assert (
            await sandbox.run("cd /proc/$$/fd; for n in *; do [ ! -e $n ] || echo $n; done")
        ).text == "0\n1\n2\n"

        with socket.create_server(("127.0.0.1", 0)) as server:
            dial = f"socket.create_connection({server.getsockname()})"
            assert await attempt(sandbox, f"own = socket.create_server({server.getsockname()}); {dial}") == 0
            assert await attempt(sandbox, dial) == ECONNREFUSED

        await sandbox.run("touch mine /tmp/mine /dev/shm/mine ~/mine; sleep 99 &")
        look = f"cat mine /tmp/mine /dev/shm/mine ~/mine; {SLEEPERS}"
        assert (await sandbox.run(f"until {SLEEPERS}; do :; done; {look}")).stderr == b""
        result = await other.run(look)
        assert (result.stderr.count(b"No such file"), result.text) == (4, "0\n")


async def test_storage_lasts_and_the_view_follows_the_host(storage, tmp_path):
    backend, shelves = chosen_backend(), {name: tmp_path / f"{name}, a:b" for name in ("skills", "library")}
    for folder in (*shelves.values(), tmp_path / "precious"):
        folder.mkdir()
        (folder / "old").write_text("old\n")
    assert (await backend.tree(storage), await backend.measure([storage])) == ("missing", (0, 0))
    await backend.mark(storage, whole=False)
    async with Sandbox(storage=storage, view=View(**shelves)) as sandbox:
        assert await backend.tree(storage) == "unfinished"
        await backend.mark(storage, whole=True)
        assert (await sandbox.run("cat /skills/old /library/old")).text == "old\nold\n"
        assert await attempt(sandbox, "open('/library/old', 'w')") in (EROFS, EACCES)
        (shelves["library"] / "old").unlink()
        (shelves["library"] / "new").write_text("new\n")
        await sandbox.restock()
        assert (await sandbox.run("cd /library; echo *; cat new")).text == "new\nnew\n"
        await sandbox.run(f"echo a > a; echo b > ~/b; touch /tmp/c; ln -s {tmp_path}/precious link")
        await sandbox.run("mkdir -p x/y; head -c 3M /dev/zero > x/y/z; chmod 0 x .")
    size, count = await backend.measure([storage, tmp_path / "absent"])
    assert (size >= 3 * MB, count, await backend.tree(storage)) == (True, 1, "whole")

    async with Sandbox(storage=storage) as sandbox:
        assert (await sandbox.run("cat a ~/b /tmp/c /library/new")).text == "a\nb\n"
    await backend.forget_home(storage)
    async with Sandbox(storage=storage) as sandbox:
        assert (await sandbox.run("cat a ~/b")).text == "a\n"
    await backend.delete(storage)
    assert await backend.tree(storage) == "missing"
    assert (tmp_path / "precious/old").exists()


async def test_use_is_measured_and_each_limit_is_named(storage):
    limits = Limits(memory=128 * MB, processes=20, disk=16 * MB, output=1000)
    async with Sandbox(limits, storage=storage) as sandbox:
        before = await sandbox.usage()
        await sandbox.run(f"head -c 5M /dev/zero > file; read -r < <(exec {HOLD.format(50, 99)})")
        async with asyncio.timeout(60):  # after a slow walk, as on a busy machine, the next one is put off
            while (after := await sandbox.usage()).disk < 5 * MB:
                await asyncio.sleep(0.2)
        assert (before.processes, after.processes) == (0, 1)
        assert after.memory - before.memory > 45 * MB
        assert 5 * MB <= after.disk < 6 * MB
        assert after.cpu_time > before.cpu_time
        assert sandbox.load().memory > 45 * MB
        [holder] = [each for each in sandbox.processes(exact=True) if each.stoppable]
        assert (holder.name, holder.memory > 45 * MB) == ("python3", True)
        sandbox.kill(holder.pid)
        assert (
            await sandbox.run(f"while kill -0 {holder.pid}; do :; done 2>/dev/null", timeout=30)
        ).status == 0

        for limit, modest, greedy in (
            ("output", "head -c 1000 /dev/zero", "yes"),
            ("memory", HOLD.format(20, 0.2), HOLD.format(170, 30)),
            (
                "disk",
                "head -c 1M /dev/zero > a",
                "sleep 1.2; for n in 1 2 3; do head -c 6M /dev/zero >$n; done; sleep 30",  # idle at first
            ),
            ("processes", f"rm ?; {FORK.format(3, 0.2)}", FORK.format(40, 30)),
        ):
            result = await sandbox.run(modest)
            assert (result.status, result.limit) == (0, None), limit
            result = await sandbox.run(greedy)
            assert (result.status != 0, result.limit) == (True, limit)
            assert limits.describe(limit) in result.problem
            assert sandbox.running


async def test_a_throwaway_sandbox_is_held_to_its_disk_and_its_processor_time():
    async with Sandbox(Limits(disk=8 * MB)) as sandbox:
        assert (await sandbox.run("head -c 5M /dev/zero | tee /tmp/1 > 1 && sleep 30")).limit == "disk"
        result = await sandbox.run("rm 1 /tmp/1 && echo again > a")
        assert (result.status, result.limit) == (0, None)
    async with Sandbox(Limits(cpu_time=1)) as sandbox:
        assert (await sandbox.run("timeout 120 sha1sum /dev/zero")).limit == "cpu"
        assert not sandbox.running


def test_it_dies_with_its_parent():
    def alive():
        lines = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                lines.append(path.read_bytes())
            except OSError:
                continue
        return {os.fsdecode(line) for line in lines if line.startswith(sought)}

    mark = f"99.{time.time_ns()}"
    sought = (f"sleep\0{mark}".encode(), b"runsc-sandbox")  # gVisor shows the host no process but its own
    others = alive()
    command = [sys.executable, "-m", "quor", "exec", "--", "sh", "-c", f"echo; exec sleep {mark}"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"\n"
        until(lambda: alive() - others)
        parent.kill()
    until(lambda: not alive() - others)
