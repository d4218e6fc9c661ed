"""A folder that a sandbox can read and the server fills. Its files are links to blobs, and take no room."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Shelved(NamedTuple):
    blob: Path
    executable: bool = False


Contents = Mapping[str, Shelved | None]
"""By path. None is a folder."""


def fill(shelf: Path, contents: Contents) -> None:
    """Changes only what differs, since a running sandbox may be reading the rest."""
    files = {path: each for path, each in contents.items() if each}
    folders = {str(up) for path in contents for up in Path(path).parents} | (contents.keys() - files.keys())
    shelf.mkdir(parents=True, exist_ok=True)
    shelf.chmod(0o755)
    for parent, subfolders, names in os.walk(shelf, topdown=False):
        for path in (Path(parent, name) for name in names):
            wanted = files.get(name := str(path.relative_to(shelf)))
            if wanted and wanted.blob.exists() and path.samefile(wanted.blob):
                del files[name]
            else:
                path.unlink()
        for path in (Path(parent, name) for name in subfolders):
            if str(path.relative_to(shelf)) not in folders:
                path.rmdir()
    for name in sorted(folders):
        (shelf / name).mkdir(exist_ok=True)
        (shelf / name).chmod(0o755)
    for name, each in files.items():
        # Deleted since it was listed, or named as a folder is: neither may keep a sandbox from starting.
        with suppress(FileNotFoundError, FileExistsError):
            os.link(each.blob, shelf / name)
            (shelf / name).chmod(0o755 if each.executable else 0o644)
