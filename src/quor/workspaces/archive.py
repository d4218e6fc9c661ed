"""Files as a ZIP, made as it is sent."""

import asyncio
import functools
import io
import stat
import time
import zipfile
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import aclosing
from typing import NamedTuple

from quor.errors import TooLarge
from quor.sandbox import Entry, FileError, LimitExceeded, Sandbox
from quor.sandbox.transfer import MAX_EXPORTED_FILES, is_git


class Member(NamedTuple):
    path: str
    content: Callable[[], AsyncGenerator[bytes, None]] | None
    """None for a folder."""
    size: int
    modified: float
    executable: bool = False


def text_member(path: str, text: str) -> Member:
    data = text.encode(errors="replace")

    async def content() -> AsyncGenerator[bytes, None]:
        yield data

    return Member(path, content, len(data), time.time())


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
    entries = await sandbox.files.list(folder, recursive=True)
    return pack(members_of(sandbox, folder, entries), sandbox.limits.disk)


def members_of(sandbox: Sandbox, folder: str, entries: Iterable[Entry]) -> list[Member]:
    members = [
        Member(
            entry.path,
            functools.partial(sandbox.files.stream, f"{folder}/{entry.path}")
            if entry.kind == "file"
            else None,
            entry.size,
            entry.modified_ns / 1e9,
            bool(entry.mode & 0o100),
        )
        for entry in entries
        if entry.kind in ("file", "folder") and not any(map(is_git, entry.path.split("/")))
    ]
    if len(members) > MAX_EXPORTED_FILES or sum(member.size for member in members) > sandbox.limits.disk:
        raise TooLarge(
            f"The folder holds more than {MAX_EXPORTED_FILES:,} files or {sandbox.limits.describe('disk')}. "
            "Download a folder beneath it."
        )
    return members


async def pack(members: Iterable[Member], allowance: float = float("inf")) -> AsyncIterator[bytes]:
    """`allowance` is for a sandbox's files, whose sizes may be lies."""
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as packed:
        for member in members:
            if member.content is None:
                packed.writestr(_describe(member), b"")
                continue
            async with aclosing(member.content()) as chunks:
                try:
                    chunk = await anext(chunks, b"")
                except (FileError, FileNotFoundError):
                    continue  # removed since it was listed
                with packed.open(_describe(member), "w") as file:
                    while chunk:
                        allowance -= len(chunk)
                        if allowance < 0:
                            raise LimitExceeded("disk", "The folder outgrew the disk limit as it was sent.")
                        await asyncio.to_thread(file.write, chunk)
                        yield outlet.take()
                        chunk = await anext(chunks, b"")
    yield outlet.take()


def _describe(member: Member) -> zipfile.ZipInfo:
    # Windows would read a backslash as a folder, and a colon as a drive.
    name = member.path.encode(errors="replace").decode().replace("\\", "_").replace(":", "_")
    modified = time.localtime(min(max(member.modified, 4e8), 4e9))[:6]  # a ZIP's years are few
    folder = member.content is None
    info = zipfile.ZipInfo(name + "/" * folder, modified)
    mode = stat.S_IFDIR | 0o755 if folder else stat.S_IFREG | (0o755 if member.executable else 0o644)
    info.external_attr, info.compress_type, info.file_size = mode << 16, zipfile.ZIP_DEFLATED, member.size
    return info
