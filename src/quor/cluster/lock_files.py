"""Tells which processes of one data folder live. The kernel lets go of a lock the moment its owner dies."""

import fcntl
from pathlib import Path
from typing import Literal


class LockFiles:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        folder.mkdir(exist_ok=True)
        # It gets its name only once it is locked, or another process might take it for a dead one's.
        self._lock = open(folder / f".{name}", "w")  # noqa: SIM115
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        (folder / f".{name}").rename(folder / name)

    def names(self) -> list[str]:
        return [each.name for each in self._folder.glob("[!.]*")]

    def state(self, name: str) -> Literal["locked", "abandoned", "absent"]:
        try:
            with open(self._folder / name) as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return "locked"
        except FileNotFoundError:
            return "absent"
        return "abandoned"

    def remove(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)

    def close(self) -> None:
        self._lock.close()
