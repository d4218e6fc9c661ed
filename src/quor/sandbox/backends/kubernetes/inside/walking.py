"""Adds up a hostile tree as its owner, who has no right to override permissions but may change them."""

import os
import stat
from contextlib import suppress

_DEEPEST = 400  # each level keeps two descriptors open
UNKNOWABLE = 1 << 50


def weigh(name: str, parent: int | None = None, depth: int = 0, seen: set[int] | None = None) -> int:
    """The bytes beneath a folder. Follows no link. A locked folder is opened for as long as it takes."""
    if depth > _DEEPEST:
        return UNKNOWABLE
    seen = set() if seen is None else seen
    handle = os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    itself, mode = f"/proc/self/fd/{handle}", stat.S_IMODE(os.fstat(handle).st_mode)
    opened, total = mode | 0o500, 0
    try:
        if opened != mode:
            os.chmod(itself, opened)
        with os.scandir(itself) as entries:
            for entry in entries:
                with suppress(OSError):  # it changed during the walk
                    found = entry.stat(follow_symlinks=False)
                    if stat.S_ISDIR(found.st_mode):
                        total += weigh(entry.name, handle, depth + 1, seen)
                    elif found.st_nlink > 1:
                        if found.st_ino in seen:
                            continue
                        seen.add(found.st_ino)
                    total += found.st_blocks * 512
    finally:
        if opened != mode and stat.S_IMODE(os.fstat(handle).st_mode) == opened:
            os.chmod(itself, mode)
        os.close(handle)
    return total
