"""The user's own folder, of which a workspace is a copy. No link in it is ever followed."""

import errno
import hashlib
import io
import itertools
import os
import shutil
import stat
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from quor.errors import QuorError
from quor.sandbox.transfer import beneath
from quor.store import Blobs
from quor.workspaces.changes import Change
from quor.workspaces.survey import Item


class Original(NamedTuple):
    root: Path

    def look(self, path: str) -> Item | None:
        """Its kind is `file`, `folder`, or `other` for a link or a device, and for what lies beyond one."""
        *folders, name = path.split("/")
        if self.link_on_the_way(path):
            return Item(path, "other", 0, 0, 0, "")
        try:
            with beneath(self.root, folders, create=False) as folder:
                mode = os.lstat(name, dir_fd=folder).st_mode
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(mode):
            return Item(path, "folder" if stat.S_ISDIR(mode) else "other", 0, 0, 0, "")
        with self.open(path) as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            return Item(path, "file", mode & 0o777, file.tell(), 0, digest)

    def link_on_the_way(self, path: str) -> str | None:
        above = itertools.accumulate(path.split("/")[:-1], os.path.join)
        return next((each for each in above if (self.root / each).is_symlink()), None)

    def open(self, path: str) -> io.BufferedReader:
        *folders, name = path.split("/")
        with beneath(self.root, folders, create=False) as folder:
            return open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb")

    def change(self, edits: Sequence[Change], emptied: Sequence[str], blobs: Blobs) -> None:
        """Makes all the edits, or none. The folders in `emptied` go too, if nothing is left in them.

        New contents are written aside first, so that what remains is renames, and each can be reversed."""
        aside = self.root / f".quor-{os.urandom(6).hex()}"
        aside.mkdir(0o700)
        path = ""
        try:
            with ExitStack() as undo:
                for number, (path, before, after) in enumerate(edits):  # noqa: B007
                    if after:
                        _write(aside / f"new-{number}", blobs.path(after.content), before, after)
                for number, (path, before, _) in enumerate(edits):
                    if before:
                        self._move(path, aside / f"old-{number}", inward=False)
                        undo.callback(self._move, path, aside / f"old-{number}", inward=True)
                for path in sorted(emptied, reverse=True):
                    self._remove_folder(path, undo)
                for number, (path, _, after) in enumerate(edits):
                    if after:
                        self._make_folders(path, undo)
                        self._move(path, aside / f"new-{number}", inward=True)
                        undo.callback(self._move, path, aside / f"new-{number}", inward=False)
                undo.pop_all()
        except OSError as error:
            problem = f"{path!a} could not be changed: {error.strerror}."
            if any(aside.glob("old-*")):
                raise QuorError(f"{problem} Nor could all be put back: the rest is in {aside}.") from None
            shutil.rmtree(aside)
            raise QuorError(f"{problem} Nothing was applied. Mend that, and apply again.") from None
        shutil.rmtree(aside)

    def _move(self, path: str, outside: Path, *, inward: bool) -> None:
        *folders, name = path.split("/")
        with beneath(self.root, folders, create=False) as folder:
            if inward:
                os.rename(outside, name, dst_dir_fd=folder)
            else:
                os.rename(name, outside, src_dir_fd=folder)

    def _make_folders(self, path: str, undo: ExitStack) -> None:
        folders = path.split("/")[:-1]
        for depth, name in enumerate(folders):
            with beneath(self.root, folders[:depth], create=False) as parent, suppress(FileExistsError):
                os.mkdir(name, dir_fd=parent)
                undo.callback(self.root.joinpath(*folders[: depth + 1]).rmdir)

    def _remove_folder(self, path: str, undo: ExitStack) -> None:
        *folders, name = path.split("/")
        try:
            with beneath(self.root, folders, create=False) as parent:
                mode = os.lstat(name, dir_fd=parent).st_mode
                os.rmdir(name, dir_fd=parent)
            undo.callback((self.root / path).mkdir, stat.S_IMODE(mode))
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.ENOENT, errno.ENOTDIR):
                raise


def _write(place: Path, content: Path, before: Item | None, after: Item) -> None:
    """Of the workspace's permissions, only whether it can be run is taken over."""
    place.touch(0o777 if after.mode & 0o100 else 0o666)
    shutil.copyfile(content, place)
    if before and (before.mode ^ after.mode) & 0o100:
        place.chmod(before.mode | (before.mode & 0o444) >> 2 if after.mode & 0o100 else before.mode & 0o666)
    elif before:
        place.chmod(before.mode)
