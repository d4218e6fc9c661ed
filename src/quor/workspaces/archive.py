"""A workspace's folder as a ZIP, made as it is sent."""

import asyncio
import io
import stat
import time
import zipfile
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing

from quor.errors import TooLarge
from quor.sandbox import Entry, FileError, LimitExceeded, Sandbox
from quor.sandbox.transfer import MAX_EXPORTED_FILES, is_git


class _Outlet(io.RawIOBase):
    """Cannot seek, so `zipfile` writes each size after its file and never goes back."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._written += data
        return len(data)

    def take(self) -> bytes:
        data, self._written = bytes(self._written), bytearray()
        return data


async def archive(sandbox: Sandbox, folder: str) -> AsyncIterator[bytes]:
    """Raises at once if the folder cannot be archived. Links, devices and `.git` folders stay out."""
    entries = [
        entry
        for entry in await sandbox.files.list(folder, recursive=True)
        if entry.kind in ("file", "folder") and not any(map(is_git, entry.path.split("/")))
    ]
    if len(entries) > MAX_EXPORTED_FILES or sum(entry.size for entry in entries) > sandbox.limits.disk:
        raise TooLarge(
            f"The folder holds more than {MAX_EXPORTED_FILES:,} files or {sandbox.limits.describe('disk')}. "
            "Download a folder beneath it."
        )
    return _pack(sandbox, folder, entries)


async def _pack(sandbox: Sandbox, folder: str, entries: Sequence[Entry]) -> AsyncIterator[bytes]:
    outlet = _Outlet()
    allowance = sandbox.limits.disk
    with zipfile.ZipFile(outlet, "w") as packed:
        for entry in entries:
            if entry.kind == "folder":
                packed.writestr(_describe(entry), b"")
                continue
            async with aclosing(sandbox.files.stream(f"{folder}/{entry.path}")) as chunks:
                try:
                    chunk = await anext(chunks, b"")
                except FileError:
                    continue  # removed since it was listed
                with packed.open(_describe(entry), "w") as member:
                    while chunk:
                        allowance -= len(chunk)
                        if allowance < 0:
                            raise LimitExceeded("disk", "The folder outgrew the disk limit as it was sent.")
                        await asyncio.to_thread(member.write, chunk)
                        yield outlet.take()
                        chunk = await anext(chunks, b"")
    yield outlet.take()


def _describe(entry: Entry) -> zipfile.ZipInfo:
    # Windows would read a backslash as a folder, and a colon as a drive.
    name = entry.path.encode(errors="replace").decode().replace("\\", "_").replace(":", "_")
    modified = time.localtime(min(max(entry.modified_ns / 1e9, 4e8), 4e9))[:6]  # a ZIP's years are few
    info = zipfile.ZipInfo(name + ("/" if entry.kind == "folder" else ""), modified)
    kind = stat.S_IFDIR if entry.kind == "folder" else stat.S_IFREG
    info.external_attr = (kind | (0o755 if entry.mode & 0o100 else 0o644)) << 16
    info.compress_type, info.file_size = zipfile.ZIP_DEFLATED, entry.size
    return info
