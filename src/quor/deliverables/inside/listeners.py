"""The ports on which this sandbox's programs listen."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MARK = "QUOR_APP"  # in the environment of whatever a preview started
_LISTENING = "0A"


class Listener(NamedTuple):
    port: int
    command: str
    folder: str
    mark: str


def listeners() -> list[Listener]:
    sockets = {}
    for table in filter(Path.exists, (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))):
        for fields in map(str.split, table.read_text().splitlines()[1:]):
            if fields[3] == _LISTENING:
                sockets[f"socket:[{fields[9]}]"] = int(fields[1].rpartition(":")[2], 16)
    found: dict[int, Listener] = {}
    for process in Path("/proc").glob("[0-9]*"):
        if process.name == "1":
            continue  # the guest, whose port is the proxy's
        with suppress(OSError):
            for port in {sockets.get(_target(each), 0) for each in (process / "fd").iterdir()} - {0}:
                command = (process / "cmdline").read_text(errors="replace").replace("\0", " ").strip()
                variables = (process / "environ").read_text(errors="replace").split("\0")
                mark = next((each for each in variables if each.startswith(f"{MARK}=")), "").partition("=")[2]
                found.setdefault(port, Listener(port, command, os.readlink(process / "cwd"), mark))
    return sorted(found.values())


def _target(descriptor: Path) -> str:
    with suppress(OSError):
        return os.readlink(descriptor)
    return ""
