"""Reads, writes and lists files for the host, which never opens a path in a workspace itself."""

from __future__ import annotations

import errno
import os
import stat

from . import wire
from .places import PARTIAL, WORKSPACE
from .tasks import Pause

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .link import Stream

_being_written: set[str] = set()


def _path(request: wire.Fields) -> str:
    path = request.text("path")
    return os.path.join(WORKSPACE, os.path.expanduser(path) if path.startswith("~/") else path)


def _require_regular(mode: int) -> None:
    if not stat.S_ISREG(mode):
        raise OSError(errno.EISDIR if stat.S_ISDIR(mode) else errno.ENXIO, "not a regular file")


async def read(stream: Stream, request: wire.Fields) -> bytes:
    descriptor = os.open(_path(request), os.O_RDONLY | os.O_NONBLOCK)  # opening a FIFO must not wait
    try:
        _require_regular(os.fstat(descriptor).st_mode)
        while data := os.read(descriptor, await stream.room()):
            stream.put(data)
            await Pause()
    finally:
        os.close(descriptor)
    return b""


async def write(stream: Stream, request: wire.Fields) -> bytes:
    """Replaces the file only once all of it has arrived, so a full disk leaves the old one whole."""
    path = os.path.realpath(_path(request))
    mode = 0o644
    if os.path.exists(path):
        mode = os.stat(path).st_mode
        _require_regular(mode)
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    # The first name that is free, so that a second try clears up after a guest that was killed.
    names = (f"{folder}/{PARTIAL}{number}-{name[:50]}" for number in range(len(_being_written) + 1))
    partial = next(each for each in names if each not in _being_written)
    _being_written.add(partial)
    try:
        if os.path.lexists(partial):
            os.unlink(partial)
        with open(partial, "xb") as file:
            os.fchmod(file.fileno(), (request.number("mode") if "mode" in request else mode) & 0o777)
            while data := await stream.receive():
                file.write(data)
        os.rename(partial, path)
    except BaseException:
        if os.path.lexists(partial):
            os.unlink(partial)
        raise
    finally:
        _being_written.remove(partial)
    return b""


async def make(stream: Stream, request: wire.Fields) -> bytes:
    """A folder or, given a target, a symbolic link."""
    path = _path(request)
    if "target" in request:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.symlink(request.text("target"), path)
    else:
        os.makedirs(path, exist_ok=True)
    return b""


async def scan(stream: Stream, request: wire.Fields) -> bytes:
    """Sends "mode size mtime path" and a NUL for each entry, folder by folder. Follows no link."""
    root = _path(request)
    folders = [""]
    batch = bytearray()
    while folders:
        folder = folders.pop()
        for name in sorted(_names(root, folder)):
            path = folder + name
            try:
                status = os.lstat(f"{root}/{path}")
            except (FileNotFoundError, PermissionError):
                continue
            batch += os.fsencode(f"{status.st_mode} {status.st_size} {max(0, status.st_mtime_ns)} {path}\0")
            if stat.S_ISDIR(status.st_mode) and "recursive" in request:
                folders.append(path + "/")
            if len(batch) > 64 * 1024:
                await stream.send(bytes(batch))
                batch.clear()
    await stream.send(bytes(batch))
    return b""


def _names(root: str, folder: str) -> list[str]:
    try:
        return os.listdir(f"{root}/{folder}")
    except (FileNotFoundError, PermissionError):
        if folder:
            return []  # removed during the walk, or locked, which its own entry shows
        raise
