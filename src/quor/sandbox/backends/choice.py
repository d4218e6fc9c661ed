"""The one place that chooses a backend. `quor exec` waits for its imports, so it takes next to none."""

from __future__ import annotations

import importlib
import os
import sys
from contextlib import suppress

from quor.folders import cache_folder
from quor.sandbox.errors import StartError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quor.sandbox.backends.backend import Backend

NAMES = ("bubblewrap", "container", "kubernetes")

_verdicts: dict[str, str] = {}


def backend_name() -> str:
    name = os.environ.get("QUOR_BACKEND") or "auto"
    if name == "auto":
        return "container" if sys.platform != "linux" or why_not_bubblewrap() else "bubblewrap"
    if name not in NAMES:
        raise StartError(f"QUOR_BACKEND is {name!r}. Set it to auto, {', '.join(NAMES[:-1])} or {NAMES[-1]}.")
    return name


def backend() -> Backend:
    chosen: Backend = importlib.import_module(f"quor.sandbox.backends.{backend_name()}").BACKEND
    return chosen


def find_engine() -> str | None:
    named = os.environ.get("QUOR_CONTAINER_ENGINE")
    for name in (named,) if named else ("podman", "docker"):
        for folder in os.get_exec_path():
            if os.access(path := os.path.abspath(os.path.join(folder, name)), os.X_OK):
                return path
    return None


def why_not_bubblewrap() -> str:
    """Empty unless that made `auto` choose containers. With no engine, it keeps to bubblewrap."""
    if sys.platform != "linux" or (os.environ.get("QUOR_BACKEND") or "auto") != "auto":
        return ""
    if (path := os.environ.get("PATH", "")) not in _verdicts:
        _verdicts[path] = _try_bubblewrap() if find_engine() else ""
    return _verdicts[path]


def _try_bubblewrap() -> str:
    """A success is remembered until the machine restarts, since trying would slow every start."""
    from quor.sandbox.backends import spawning

    try:
        program, note = spawning.find_program(), cache_folder() / "bubblewrap-works"
        with open("/proc/sys/kernel/random/boot_id") as boot:
            occasion = f"{program} {os.geteuid()} {os.readlink('/proc/self/ns/mnt')} {boot.read()}"
        with suppress(OSError):
            if note.read_text() == occasion:
                return ""
        spawning.try_namespaces(program)
        with suppress(OSError):
            note.write_text(occasion)
    except (StartError, OSError) as error:
        return str(error)
    return ""
