"""Copies between the user's own folders and a sandbox. What comes out is hostile."""

import asyncio
import errno
import os
import stat
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from quor.errors import QuorError
from quor.guest import wire
from quor.sandbox.checkouts import ignored_in, records_of
from quor.sandbox.errors import FileError, LimitExceeded, SandboxError
from quor.sandbox.files import Entry
from quor.sandbox.limits import format_size
from quor.sandbox.sandbox import Sandbox

MAX_EXPORTED_FILES = 100_000
_NEEDED = {"file": 0o400, "folder": 0o500}  # permissions, for the guest to read it


def check_source(source: Path) -> None:
    """Raises unless `copy_in` can read it, so that a slip is caught before any work is done."""
    if not source.exists():
        raise QuorError(f"{source} does not exist. Check the path; it is relative to {Path.cwd()}.")
    if not (source.is_file() or source.is_dir()):
        raise QuorError(f"{source} is neither a file nor a folder. Save its contents to a file first.")
    if not os.access(source, os.R_OK):
        raise QuorError(f"{source} cannot be read. Check its permissions.")


async def copy_in(sandbox: Sandbox, source: Path, destination: str, *, skip_ignored: bool = False) -> None:
    """Copies a file or a folder. Links inside a folder stay links, so they bring nothing else along.

    With `skip_ignored`, what git ignores there (`.env`, build output) stays out, and so do git's own
    credentials, hooks and logs.
    """
    check_source(source)
    skipped = await asyncio.to_thread(ignored_in, source.resolve()) if skip_ignored else set()
    pending = [(source.resolve(), destination)]
    size = 0
    try:
        while pending:
            path, inside = pending.pop()
            status = path.lstat()
            if stat.S_ISLNK(status.st_mode):
                await sandbox.files.make_link(inside, os.readlink(path))
            elif stat.S_ISDIR(status.st_mode):
                await sandbox.files.make_folder(inside)
                if skip_ignored and os.path.lexists(path / ".git"):
                    skipped.add(path / ".git")
                    if records := await asyncio.to_thread(records_of, path):
                        skipped |= await asyncio.to_thread(ignored_in, path)
                        await sandbox.files.write(f"{inside}/.git/config", records.config)
                        pending += [(part, f"{inside}/.git/{name}") for name, part in records.parts.items()]
                pending += [
                    (child, f"{inside}/{child.name}") for child in path.iterdir() if child not in skipped
                ]
            elif stat.S_ISREG(status.st_mode):
                size += status.st_size
                if size > sandbox.limits.disk:
                    message = f"{source} is larger than {sandbox.limits.describe('disk')}. Raise the limit."
                    raise LimitExceeded("disk", message)
                await sandbox.files.write(inside, chunks_of(path), mode=status.st_mode & 0o777 | 0o600)
    except OSError as error:
        raise QuorError(f"{error.filename} could not be copied: {error.strerror}.") from None


async def chunks_of(path: Path) -> AsyncIterator[bytes]:
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(wire.MAX_PAYLOAD):
            yield chunk


def prepare_destination(destination: Path) -> None:
    """Raises unless `copy_out` can write there, so that a slip is caught before any work is done."""
    try:
        destination.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QuorError(f"{destination} cannot be a folder: {error.strerror}. Name another.") from None
    if not os.access(destination, os.W_OK):
        raise QuorError(f"{destination} cannot be written to. Check its permissions, or name another folder.")


@dataclass
class Export:
    written: list[Path] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Links, devices and `.git` folders, whose hooks and settings would run on the user's machine."""


async def copy_out(sandbox: Sandbox, source: str, destination: Path) -> Export:
    """Copies the contents of a folder, if it exists. Nothing is written except beneath `destination`."""
    try:
        entries = await sandbox.files.list(source, recursive=True)
    except FileError as error:
        if error.errno != errno.ENOENT:
            raise
        entries = []
    if len(entries) > MAX_EXPORTED_FILES:
        raise SandboxError(f"{source} holds more than {MAX_EXPORTED_FILES:,} files. Pack them in an archive.")
    return await save_entries(
        entries,
        lambda path: sandbox.files.stream(f"{source}/{path}"),
        source,
        destination,
        sandbox.limits.disk,
    )


async def save_entries(
    entries: list[Entry],
    read: Callable[[str], AsyncGenerator[bytes, None]],
    source: str,
    destination: Path,
    disk: int,
) -> Export:
    """Writes what was listed in `source`, up to `disk` bytes in all."""
    export = Export()
    locked = []
    allowance = disk

    async def counted(entry: Entry) -> AsyncGenerator[bytes, None]:
        nonlocal allowance
        before = allowance
        async with aclosing(read(entry.path)) as chunks:
            async for chunk in chunks:
                allowance -= len(chunk)  # as they come, since a listing's sizes may be lies
                if allowance < 0 or entry.size > before:
                    limit = format_size(disk)
                    raise LimitExceeded("disk", f"{source} holds more than the disk limit of {limit}.")
                yield chunk

    prepare_destination(destination)
    try:
        for entry in entries:
            *folders, name = entry.path.split("/")
            if any(map(is_git, folders)):
                continue
            if is_git(name) or entry.kind not in ("file", "folder"):
                export.skipped.append(entry.path)
            elif entry.mode & _NEEDED[entry.kind] != _NEEDED[entry.kind]:
                locked.append(entry.path)
            elif entry.kind == "folder":
                with beneath(destination, [*folders, name]):
                    pass
            else:
                with beneath(destination, folders) as folder:
                    await _save(counted(entry), entry, folder)
                export.written.append(destination / entry.path)
    except OSError as error:
        place = destination / entry.path
        in_the_way = error.errno in (errno.ELOOP, errno.ENOTDIR, errno.EEXIST)
        reason = "a link or a file is in the way" if in_the_way else error.strerror
        raise QuorError(
            f"{place} could not be written: {reason}. Make room, or name another folder."
        ) from None
    if locked:
        raise SandboxError(
            f"All of {source} was copied but {len(locked)} unreadable, such as {locked[0]!a}. "
            f"Run `chmod -R u+rX {source}` in the sandbox."
        )
    return export


def is_git(name: str) -> bool:
    return name.lower().rstrip(". ") in (".git", "git~1")  # the spellings that Windows drives accept too


@contextmanager
def beneath(root: Path, folders: list[str], *, create: bool = True) -> Iterator[int]:
    """Opens a folder under `root`, creating it step by step and following no link on the way."""
    descriptor = os.open(root, os.O_DIRECTORY)
    try:
        for name in folders:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=descriptor)
            parent, descriptor = descriptor, os.open(name, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=descriptor)
            os.close(parent)
        yield descriptor
    finally:
        os.close(descriptor)


async def _save(chunks: AsyncGenerator[bytes, None], entry: Entry, folder: int) -> None:
    partial = f".quor-{os.urandom(6).hex()}"
    mode = 0o777 if entry.mode & 0o100 else 0o666
    descriptor = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder)
    try:
        with open(descriptor, "wb") as file:
            async with aclosing(chunks):
                async for chunk in chunks:
                    file.write(chunk)
        os.rename(partial, entry.path.rpartition("/")[2], src_dir_fd=folder, dst_dir_fd=folder)
    except BaseException:
        os.unlink(partial, dir_fd=folder)
        raise
