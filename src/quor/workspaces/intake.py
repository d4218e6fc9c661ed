"""Files on their way in from a user: their names, their sizes, and the ZIPs among them."""

import unicodedata
from collections.abc import AsyncIterable, AsyncIterator
from pathlib import Path, PurePosixPath

from quor.errors import QuorError, TooLarge
from quor.guest.places import TOOLKIT
from quor.sandbox import Sandbox, format_size

Incoming = AsyncIterable[tuple[str, AsyncIterable[bytes]]]
"""Names with their contents, each to be read before the next."""

_LONGEST_NAME, _LONGEST_PATH, _DEEPEST = 240, 1024, 32  # a file system takes 255 bytes
_UNZIP = Path(__file__).with_name("inside") / "unzip.py"


def clean_path(text: str) -> str:
    """A relative path that stays beneath wherever it is put."""
    parts = unicodedata.normalize("NFC", text.encode(errors="replace").decode()).strip("/").split("/")
    shown = repr(text[:80])
    if any(part in ("", ".", "..") or "\0" in part for part in parts):
        raise QuorError(f"{shown} cannot be a name: no part of a path may be empty, `.` or `..`.")
    path = "/".join(parts)
    too_long = max(len(part.encode()) for part in parts) > _LONGEST_NAME or len(path.encode()) > _LONGEST_PATH
    if too_long or len(parts) > _DEEPEST:
        raise QuorError(
            f"{shown} is too long. A name may have {_LONGEST_NAME} bytes, and a path {_LONGEST_PATH:,} bytes "
            f"and {_DEEPEST} levels."
        )
    return path


async def at_most(chunks: AsyncIterable[bytes], size: int, complaint: str) -> AsyncIterator[bytes]:
    async for chunk in chunks:
        size -= len(chunk)
        if size < 0:
            raise TooLarge(complaint)
        yield chunk


async def unzip(
    sandbox: Sandbox, name: str, chunks: AsyncIterable[bytes], folder: str, *, files: int, size: int
) -> None:
    """Puts one thing in `folder`: what the ZIP holds or, if that is several, a folder named after it."""
    await sandbox.files.write("incoming.zip", chunks)
    arguments = [
        "incoming.zip",
        folder,
        PurePosixPath(name).stem.strip(".") or "files",
        str(files),
        str(size),
    ]
    result = await sandbox.run([f"{TOOLKIT}/bin/python", "-I", "-S", "-c", _UNZIP.read_text(), *arguments])
    if result.status == 3:
        raise TooLarge(f"{name} would pass the limit of {files:,} files for one upload. Split it.")
    if result.status == 4:
        room = format_size(size)
        raise TooLarge(f"{name} holds more than the {room} that there is room for. Leave some of it out.")
    if result.status:
        reason = result.problem or result.stderr.decode(errors="replace").strip().rpartition("\n")[2][:400]
        raise QuorError(f"{name} could not be extracted. {reason}")
