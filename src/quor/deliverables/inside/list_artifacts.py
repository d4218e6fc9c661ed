"""list_artifacts prints what outputs/ holds as JSON; list_artifacts PATH, the details of one app.

With MOST_FILES and MOST_BYTES after the path, it exits with 3 for an app that has more.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from quor.deliverables.inside import app_folder
from quor.deliverables.inside.listeners import listeners

OUTPUTS = Path("outputs")
CACHE = Path.home() / ".quor/digests.json"


class Digests:
    """A file is read again only when its size or its time of change differs."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        self._seen: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError):
            self._known = dict(json.loads(CACHE.read_bytes()))

    def of(self, path: Path, status: os.stat_result) -> str:
        key = f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"
        if key not in self._known:
            with path.open("rb") as file:
                self._known[key] = hashlib.file_digest(file, "sha256").hexdigest()
        return self._seen.setdefault(key, self._known[key])

    def save(self) -> None:
        with suppress(OSError):
            CACHE.parent.mkdir(exist_ok=True)
            CACHE.write_text(json.dumps(self._seen))


def find(folder: Path) -> Iterator[tuple[str, Path, list[Path]]]:
    if (folder / "SKILL.md").is_file():
        yield "skill", folder, sorted(app_folder.walk(folder))
    elif app_folder.is_app(folder) and (folder != OUTPUTS or (folder / app_folder.MANIFEST).exists()):
        yield "app", folder, app_folder.files_of(folder)
    else:
        for path in folder.iterdir():
            with suppress(OSError, RecursionError):
                if path.is_symlink() or path.name in app_folder.LEFT_OUT:
                    continue
                if path.is_dir():
                    yield from find(path)
                elif app_folder.is_app(path):
                    yield "app", path, app_folder.files_of(path)
                elif path.is_file():
                    yield "file", path, [path]


def describe(kind: str, path: Path, files: list[Path], digests: Digests) -> dict[str, object]:
    statuses = {file: file.stat() for file in files}
    listing = "".join(f"{file}\0{digests.of(file, status)}" for file, status in statuses.items())
    return {
        "path": readable(str(path)),
        "kind": kind,
        "title": readable(app_folder.title_of(path)) if kind == "app" else "",
        "size": sum(status.st_size for status in statuses.values()),
        "modified": max((status.st_mtime for status in statuses.values()), default=0),
        "digest": hashlib.sha256(os.fsencode(listing)).hexdigest()[:32],
    }


def everything() -> dict[str, object]:
    digests, artifacts = Digests(), []
    for found in find(OUTPUTS) if OUTPUTS.is_dir() else ():
        with suppress(OSError):  # it has just gone
            artifacts.append(describe(*found, digests))
    digests.save()
    by_hand = [each for each in listeners() if not each.mark and ".inside.serve_app " not in each.command]
    servers = [{"port": each.port, "command": each.command[:200]} for each in by_hand]
    return {"artifacts": artifacts, "servers": servers[:20]}


def require_within(path: Path, most_files: int, most_bytes: int) -> None:
    for count, file in enumerate(app_folder.walk(path) if path.is_dir() else app_folder.files_of(path), 1):
        most_bytes -= file.stat().st_size
        if count > most_files or most_bytes < 0:
            sys.exit(3)


def one_app(path: Path, *most: int) -> dict[str, object]:
    if not app_folder.is_app(path):
        sys.exit(f"{path} is not an app. One is an .html file, or a folder with index.html or quor-app.json.")
    try:
        recipe = app_folder.recipe_of(path)
    except app_folder.BadManifest as error:
        sys.exit(str(error))
    if most:
        require_within(path, *most)
    root, files = app_folder.root_of(path), app_folder.files_of(path)
    listed = [(str(file.relative_to(root)), file.stat().st_size, os.access(file, os.X_OK)) for file in files]
    return {**recipe._asdict(), **describe("app", path, files, Digests()), "root": str(root), "files": listed}


def readable(text: str) -> str:
    return text.encode(errors="replace").decode()


if __name__ == "__main__":
    json.dump(
        one_app(Path(sys.argv[1]), *map(int, sys.argv[2:])) if sys.argv[1:] else everything(), sys.stdout
    )
