"""Proves the walls. Each denied action has an allowed twin, so a broken probe cannot pass for a wall."""

import os
import socket
import subprocess
import tempfile
from errno import EACCES, ECONNREFUSED, ENOENT, EPERM, EROFS, ESRCH, errorcode

from quor.doctor.finding import Finding
from quor.sandbox import Sandbox

_FIX = (
    "Run nothing untrusted here. Reinstall bubblewrap or the container engine, and report this if it lasts."
)
_ATTEMPT = """
import ctypes, errno, glob, os, socket, sys

def find(name):
    if not any(open(path).read().startswith(name) for path in glob.glob("/proc/[0-9]*/cmdline")):
        raise OSError(errno.ESRCH, name)

def variable(name):
    if name not in os.environ:
        raise OSError(errno.ENOENT, name)

def unshare(flags):
    if ctypes.CDLL(None, use_errno=True).unshare(flags):
        raise OSError(ctypes.get_errno(), "unshare")

try:
    exec(sys.argv[1])
    print(0)
except OSError as error:
    print(error.errno)
"""
_CLONE_NEWUSER = 0x10000000
_PLANTED = "DOCTOR_PLANTED_SECRET"


async def compare(sandbox: Sandbox, name: str, claim: str, allowed: str, denied: str, *codes: int) -> Finding:
    """`allowed` and `denied` are Python statements; the second must fail with one of the error numbers."""
    for statement, expected in ((allowed, (0,)), (denied, codes)):
        result = await sandbox.run(["python", "-c", _ATTEMPT, statement], timeout=30, merge_stderr=True)
        if (seen := result.text.strip()) not in map(str, expected):
            outcome = _describe(int(seen)) if seen.isdigit() else repr(seen[-200:])
            return Finding(
                name, "failed", f"`{statement}` gave {outcome}, not {_describe(expected[0])}", _FIX
            )
    return Finding(name, "ok", claim)


def _describe(code: int) -> str:
    return errorcode.get(code, str(code)) if code else "success"


async def _reading(sandbox: Sandbox) -> Finding:
    await sandbox.files.write("own", b"")
    with tempfile.NamedTemporaryFile() as file:
        os.chmod(file.name, 0o644)
        claim = "reads its own files, and cannot see the host's"
        return await compare(sandbox, "reading", claim, "open('own')", f"open({file.name!r})", ENOENT)


async def _writing(sandbox: Sandbox) -> Finding:
    claim = "writes to its workspace, and not to the system"
    return await compare(
        sandbox, "writing", claim, "open('new', 'x')", "open('/usr/new', 'x')", EROFS, EACCES
    )


def plant_secret() -> None:
    """Before the sandbox starts, so that it would inherit this along with the model's key."""
    os.environ[_PLANTED] = "not for sandboxes"


async def _secrets(sandbox: Sandbox) -> Finding:
    claim = "has variables of its own, and inherits none of Quor's"
    return await compare(sandbox, "secrets", claim, "variable('HOME')", f"variable({_PLANTED!r})", ENOENT)


async def _network(sandbox: Sandbox) -> Finding:
    with socket.create_server(("127.0.0.1", 0)) as server:
        dial = f"socket.create_connection({server.getsockname()}, 5)"
        listen = f"own = socket.create_server({server.getsockname()})"
        claim = "reaches its own server, and not one on the host"
        return await compare(sandbox, "network", claim, f"{listen}; {dial}", dial, ECONNREFUSED)


async def _processes(sandbox: Sandbox) -> Finding:
    # By name, since the number of a process on the host may also be in use inside.
    inside, outside = (f"quor-doctor-{os.urandom(8).hex()}" for _ in range(2))
    await sandbox.run(f"read -r < <(exec -a {inside} sh -c 'echo; sleep 60; :')")
    with subprocess.Popen([outside], executable="cat", stdin=subprocess.PIPE):
        claim = "sees its own processes, and not the host's"
        return await compare(sandbox, "processes", claim, f"find({inside!r})", f"find({outside!r})", ESRCH)


async def _privileges(sandbox: Sandbox) -> Finding:
    claim = "makes a pipe, and lacks root's right to make a device"
    pipe, device = "os.mknod('pipe', 0o10600)", "os.mknod('null', 0o20600, os.makedev(1, 3))"
    return await compare(sandbox, "privileges", claim, pipe, device, EPERM)


async def _system_calls(sandbox: Sandbox) -> Finding:
    claim = "starts processes, and cannot make namespaces"
    fork = "os.fork() or os._exit(0)"
    return await compare(sandbox, "system calls", claim, fork, f"unshare({_CLONE_NEWUSER})", EPERM)


CHECKS = (_reading, _writing, _secrets, _network, _processes)
OF_A_SHARED_KERNEL = (_privileges, _system_calls)
