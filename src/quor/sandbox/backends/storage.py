"""The host folder in which a workspace lasts. It is measured and deleted here, and never read.

The tree inside is hostile: links, endless depth, folders with no permissions. coreutils copes with the
first two; for the third, it runs with the right to override permissions on our own files.
"""

import asyncio
import os
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from quor.sandbox.backends.backend import TreeState
from quor.sandbox.backends.identity import is_host_root, is_sandbox_user, new_user_id
from quor.sandbox.errors import SandboxError, StartError

Done = subprocess.CompletedProcess[bytes]

_MARKER = "quor-storage"
_FOLDERS_AT_ONCE = 500  # a command line has a greatest length


class Storage(NamedTuple):
    folder: Path
    user: int
    """Who owns the contents on the host."""
    new: bool
    keeper: "HostFolders"

    @property
    def workspace(self) -> Path:
        return self.folder / "workspace"

    @property
    def home(self) -> Path:
        return self.folder / "home"

    async def measure(self) -> int:
        return (await self.keeper.measure([self.folder]))[0]

    def free_space(self) -> int:
        status = os.statvfs(self.folder)
        return status.f_bavail * status.f_frsize


async def open_storage(folder: Path, keeper: "HostFolders") -> Storage:
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    new = not (folder / _MARKER).exists()
    if new and any(folder.iterdir()):
        raise StartError(
            f"{folder} holds other files, and a sandbox takes its storage folder over. "
            "Name an empty folder, and bring files in with `copy_in`."
        )
    folder.chmod(0o700)
    (folder / _MARKER).touch()
    parts = (folder / "home", folder / "workspace")
    for part in parts:
        part.mkdir(exist_ok=True)
    if not is_host_root():
        return Storage(folder, os.geteuid(), new, keeper)
    owners = [part.stat().st_uid for part in parts]
    user = next(filter(is_sandbox_user, owners), None) or new_user_id()
    for part, owner in zip(parts, owners, strict=True):
        if new:
            os.chown(part, user, user)
        elif owner != user:  # restored from a backup, say
            await run_plainly("chown", "--recursive", "--no-dereference", f"{user}:{user}", "--", part)
    return Storage(folder, user, new, keeper)


def mark_unfinished(storage: Path) -> None:
    """Its tree is then made from the latest checkpoint, when its sandbox next starts."""
    storage.parent.mkdir(exist_ok=True)
    _mark_of(storage).touch()


class HostFolders(ABC):
    """The storage half of a backend whose sandboxes run on this machine."""

    local = True

    async def tree(self, storage: Path) -> TreeState:
        if _mark_of(storage).exists():
            return "unfinished"
        try:
            (storage / "workspace").stat()
        except FileNotFoundError:
            return "missing"
        return "whole"

    async def mark(self, storage: Path, *, whole: bool) -> None:
        if whole:
            _mark_of(storage).unlink(missing_ok=True)
        else:
            mark_unfinished(storage)

    async def measure(self, storages: Sequence[Path]) -> tuple[int, int]:
        folders = await asyncio.to_thread(lambda: [each.absolute() for each in storages if each.exists()])
        total = 0
        for start in range(0, len(folders), _FOLDERS_AT_ONCE):
            # du complains of files that vanish during its walk, and still gives a total.
            done = await self._as_owner(["du", "-sckx", "--"], folders[start : start + _FOLDERS_AT_ONCE])
            if not done.stdout:
                raise SandboxError(f"Disk use could not be measured: {os.fsdecode(done.stderr).strip()}")
            total += int(done.stdout.splitlines()[-1].split()[0]) * 1024
        return total, len(folders)

    async def forget_home(self, storage: Path) -> None:
        await self._remove(storage, "home")

    async def delete(self, storage: Path) -> None:
        if storage.exists():
            if not (storage / _MARKER).exists() and any(storage.iterdir()):
                raise SandboxError(f"{storage} is not a sandbox's storage, so it was left alone.")
            await self._remove(storage, "workspace", "home")
            (storage / _MARKER).unlink(missing_ok=True)
            storage.rmdir()
        _mark_of(storage).unlink(missing_ok=True)

    @abstractmethod
    async def _as_owner(self, command: list[str], paths: list[Path]) -> Done:
        """Runs `du` or `rm` on them, whatever the permissions of what they hold."""

    async def _remove(self, storage: Path, *parts: str) -> None:
        one_file_system = "--one-file-system" if sys.platform == "linux" else "-x"
        paths = [storage.absolute() / part for part in parts]
        done = await self._as_owner(["rm", "-rf", one_file_system, "--"], paths)
        if done.returncode:
            raise SandboxError(f"{storage} could not be cleared: {os.fsdecode(done.stderr).strip()}")


def _mark_of(storage: Path) -> Path:
    return storage.with_name(f"{storage.name}.unfinished")


async def run_plainly(*command: str | Path) -> Done:
    return await asyncio.to_thread(
        subprocess.run,
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | {"LC_ALL": "C"},
    )
