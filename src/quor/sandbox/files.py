"""The files of a running sandbox. Relative paths start at the workspace root."""

import errno
import stat
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import aclosing
from typing import Literal, NamedTuple

from quor.guest import wire
from quor.sandbox.connection import Connection, Stream
from quor.sandbox.errors import FileError, LimitExceeded, SandboxError
from quor.sandbox.limits import MB, Limits, format_size

PATIENCE = 60  # seconds that the guest may stay silent in the middle of a file operation
MAX_ENTRIES = 1_000_000
_MAX_RECORD = 8192

Kind = Literal["file", "folder", "link", "other"]
_KINDS: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


class Entry(NamedTuple):
    path: str
    """Relative to the folder that was listed, with no empty, `.` or `..` part."""
    kind: Kind
    size: int
    mode: int
    modified_ns: int


def parse_entry(record: bytes) -> Entry:
    parts = record.split(b" ", 3)
    if len(parts) != 4 or not all(number.isdigit() and len(number) <= 20 for number in parts[:3]):
        raise wire.ProtocolError("a listing is malformed")
    path = parts[3].decode("utf-8", "surrogateescape")
    if any(part in ("", ".", "..") for part in path.split("/")):
        raise wire.ProtocolError("a listing names a path outside its folder")
    mode, size, modified = map(int, parts[:3])
    return Entry(path, _KINDS.get(mode & 0o170000, "other"), size, mode & 0o777, modified)


class Files:
    def __init__(self, connection: Connection, limits: Limits) -> None:
        self._connection = connection
        self._limits = limits

    async def stream(self, path: str) -> AsyncGenerator[bytes, None]:
        """A file of any size, in chunks."""
        async with self._connection.open(op="read", path=path) as stream:
            while chunk := await self._receive(stream):
                yield chunk
            await self._finish(stream, path)

    async def read(self, path: str, *, most: int = 64 * MB) -> bytes:
        content = bytearray()
        async with aclosing(self.stream(path)) as chunks:
            async for chunk in chunks:
                content += chunk
                if len(content) > most:
                    raise SandboxError(f"{path} is larger than {format_size(most)}, too large to read whole.")
        return bytes(content)

    async def write(
        self, path: str, content: bytes | AsyncIterable[bytes], *, mode: int | None = None
    ) -> None:
        """Creates or replaces a file, and the folders above it. It is either written whole or left alone."""
        async with self._connection.open(op="write", path=path, mode=mode) as stream:
            if isinstance(content, bytes):
                await self._send(stream, content)
            else:
                async for chunk in content:
                    await self._send(stream, chunk)
                    if stream.outcome is not None:
                        break
            stream.end()
            await self._finish(stream, path)

    async def make_folder(self, path: str) -> None:
        async with self._connection.open(op="make", path=path) as stream:
            await self._finish(stream, path)

    async def make_link(self, path: str, target: str) -> None:
        async with self._connection.open(op="make", path=path, target=target) as stream:
            await self._finish(stream, path)

    async def list(self, path: str = ".", *, recursive: bool = False) -> list[Entry]:
        entries: list[Entry] = []
        rest = b""
        size = 0
        async with self._connection.open(op="scan", path=path, recursive=1 if recursive else None) as stream:
            while chunk := await self._receive(stream):
                *records, rest = (rest + chunk).split(b"\0")
                entries += map(parse_entry, records)
                size += len(chunk)
                if len(rest) > _MAX_RECORD:
                    raise wire.ProtocolError("a listing names a path that is too long")
                if len(entries) > MAX_ENTRIES or size > 200 * MB:
                    raise SandboxError(f"{path} holds too many files to list; list a folder beneath it.")
            await self._finish(stream, path)
        return entries

    async def _receive(self, stream: Stream) -> bytes:
        with self._connection.answering_within(PATIENCE):
            received = await stream.receive()
        if received and not received[1]:
            raise wire.ProtocolError("a file arrived with an empty chunk")
        return received[1] if received else b""

    async def _send(self, stream: Stream, data: bytes) -> None:
        with self._connection.answering_within(PATIENCE):
            await stream.send(data)

    async def _finish(self, stream: Stream, path: str) -> None:
        with self._connection.answering_within(PATIENCE):
            outcome = await stream.finish()
        if "errno" not in outcome:
            return
        code = min(outcome.number("errno"), 4095)
        if code in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            message = (
                f"{path} was not written: the disk is full or {self._limits.describe('disk')} was reached. "
                "Delete files, or raise the limit."
            )
            raise LimitExceeded("disk", message)
        raise FileError(path, code)
