"""Prepares the inside of a new sandbox, then serves the host until the byte stream ends."""

from __future__ import annotations

import os
import resource
import sys

from . import commands, files, network, terminals, wire
from .link import Link, Stream
from .places import HOME, TOOLKIT, VENV, WORKSPACE
from .tasks import Task, run_forever

ENVIRONMENT = {
    "PATH": f"{VENV}/bin:{TOOLKIT}/bin:{HOME}/.local/bin:/usr/local/bin:/usr/bin:/bin",
    "HOME": HOME,
    "USER": "quor",
    "SHELL": "/bin/bash",
    "LANG": "C.UTF-8",
    "VIRTUAL_ENV": VENV,
    "PYTHONUNBUFFERED": "1",
    "MPLBACKEND": "Agg",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    **commands.UNATTENDED,
}


async def prepare(stream: Stream, request: wire.Fields) -> bytes:
    """The host's first request. Nothing untrusted has run yet, so the limits set here can be relied on."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for name, limit in (("processes", resource.RLIMIT_NPROC), ("file_size", resource.RLIMIT_FSIZE)):
        if name in request:
            ceiling = resource.getrlimit(limit)[1]
            value = request.number(name) if ceiling < 0 else min(request.number(name), ceiling)
            resource.setrlimit(limit, (value, value))
    return b""


def _settle_in() -> None:
    os.umask(0o022)
    try:
        for folder in (WORKSPACE, HOME):
            if os.stat(folder).st_uid == os.getuid():  # otherwise it is new, and the host hands it over
                os.chmod(folder, 0o755)  # an earlier command may have locked itself out
        _make_venv()
    except OSError:
        pass  # a full disk or a damaged home must not keep out the commands that could mend it


def _make_venv() -> None:
    """A virtual environment that sees the toolkit. `python -m venv` would take longer than all else."""
    packages = f"{VENV}/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    marker = f"{packages}/toolkit.pth"
    if os.path.exists(marker):
        return
    os.makedirs(packages, exist_ok=True)
    os.makedirs(f"{VENV}/bin", exist_ok=True)
    for name in ("python", "python3"):
        if not os.path.lexists(f"{VENV}/bin/{name}"):
            os.symlink(f"{TOOLKIT}/bin/python", f"{VENV}/bin/{name}")
    with open(f"{VENV}/pyvenv.cfg", "w") as file:
        file.write(f"home = {os.path.dirname(sys.executable)}\ninclude-system-site-packages = false\n")
    with open(marker, "w") as file:
        file.write(packages.replace(VENV, TOOLKIT) + "\n")


def main() -> None:
    os.environ.update(ENVIRONMENT)
    os.environ.pop("PWD", None)
    _settle_in()
    Task(commands.reap())

    async def listen(stream: Stream, request: wire.Fields) -> bytes:
        os.environ.update(item.partition("=")[::2] for item in request.all("env"))
        network.listen(link)
        return b""

    link = Link(
        {
            "prepare": prepare,
            "listen": listen,
            "connect": network.connect,
            "run": commands.run,
            "terminal": terminals.terminal,
            "read": files.read,
            "write": files.write,
            "make": files.make,
            "scan": files.scan,
        }
    )
    Task(link.serve())
    run_forever()
