"""What makes a path under outputs/ an app, which files belong to it, and how it is run."""

import html
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

MANIFEST = "quor-app.json"
PAGES = (".html", ".htm")
LEFT_OUT = {"node_modules", "__pycache__", ".venv", ".cache", ".git"}
_REFERRING = (*PAGES, ".css", ".js", ".mjs")
_WORDS = re.compile(r"""["'`(=]\s*([^"'`()<>\n?#]{1,200}\.\w{1,8})""")


class BadManifest(Exception):
    pass


class Recipe(NamedTuple):
    title: str = ""
    start: str = ""
    port: int = 0
    hot: bool = False
    install: str = ""
    build: str = ""
    static: str = ""


def is_app(path: Path) -> bool:
    if path.is_dir():
        return (path / MANIFEST).is_file() or (path / "index.html").is_file() or bool(_npm_script(path))
    return path.suffix.lower() in PAGES and path.is_file()


def recipe_of(path: Path) -> Recipe:
    if not (path / MANIFEST).is_file():
        script = _npm_script(path)
        return Recipe(start=f"npm run {script}", install="npm install") if script else Recipe()
    try:
        fields = json.loads((path / MANIFEST).read_bytes())
    except ValueError as error:
        raise BadManifest(f"{MANIFEST} is not JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise BadManifest(f'{MANIFEST} must hold an object, such as {{"start": "python app.py"}}.')
    given = {name: fields[name] for name in Recipe._fields if fields.get(name) is not None}
    for name, value in given.items():
        if type(value) is not (kind := type(Recipe._field_defaults[name])):
            wanted = {str: "text", int: "a number", bool: "true or false"}[kind]
            raise BadManifest(f'"{name}" in {MANIFEST} must be {wanted}.')
    return Recipe(**given)


def title_of(path: Path) -> str:
    try:
        title = recipe_of(path).title
        with open(path / "index.html" if path.is_dir() else path, errors="replace") as page:
            found = re.search(r"<title[^>]*>([^<]*)", page.read(100_000), re.IGNORECASE)
        title = title or (html.unescape(found[1]) if found else "")
    except BadManifest:
        title = ""
    except OSError:
        pass
    return " ".join(title.split())[:200]


def root_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def files_of(path: Path) -> list[Path]:
    """All in a folder; for a lone page, itself and the files beside or beneath it that it names."""
    if path.is_dir():
        return sorted(walk(path))
    root, found = path.parent.resolve(), [path]
    for file in found:
        if file.suffix.lower() in _REFERRING:
            for word in set(_WORDS.findall(file.read_text(errors="replace"))):
                named = Path(os.path.normpath(file.parent / unquote(word).lstrip("/")))
                if named not in found and os.path.isfile(named) and named.resolve().is_relative_to(root):
                    found.append(named)
    return sorted(found)


def walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in LEFT_OUT]
        for path in (Path(parent, name) for name in names):
            if path.is_file() and not path.is_symlink():
                yield path


def _npm_script(folder: Path) -> str:
    try:
        scripts = json.loads((folder / "package.json").read_bytes())["scripts"]
        return next((name for name in ("dev", "start") if name in scripts), "")
    except (OSError, ValueError, LookupError, TypeError):
        return ""
