"""A folder for each container, locked for as long as the process that started the container lives.

The kernel frees a lock at death. So a container is an orphan if, and only if, its folder can be locked.
"""

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

from quor.folders import cache_folder
from quor.sandbox.backends.engine import Engine


class Berth:
    def __init__(self, folder: Path) -> None:
        """Raises `OSError` if it is another's."""
        self.folder = folder
        self.container = folder.name
        self._lock = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(self._lock)
            raise

    @classmethod
    def new(cls, engine: Engine) -> "Berth":
        name = os.urandom(8).hex()
        (hidden := _parent(engine) / name).mkdir(parents=True)  # until it is locked, no sweep may see it
        berth = cls(hidden)
        berth.container = f"quor-{name}"
        berth.folder = hidden.rename(hidden.with_name(berth.container))
        return berth

    def leave(self, *, cleared: bool) -> None:
        """Unless its container was `cleared` away, a later sweep tries again."""
        if cleared:
            shutil.rmtree(self.folder, ignore_errors=True)
        os.close(self._lock)


def removal(berth: Berth) -> tuple[str, ...]:
    return ("rm", "--force", "--volumes", berth.container)


async def remove(engine: Engine, berth: Berth) -> None:
    cleared = False
    try:
        done = await engine.ask(*removal(berth))
        cleared = not done.returncode or b"no such container" in done.stderr.lower()
    finally:
        berth.leave(cleared=cleared)


async def collect_orphans(engine: Engine) -> None:
    for folder in _parent(engine).glob("quor-*"):
        with suppress(OSError):
            await remove(engine, Berth(folder))


def _parent(engine: Engine) -> Path:
    return cache_folder() / "containers" / engine.name
