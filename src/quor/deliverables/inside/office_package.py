"""Runs inside a sandbox: damage that Office refuses or offers to repair, though LibreOffice ignores it."""

import posixpath
import zipfile
import zlib
from pathlib import Path
from urllib.parse import unquote
from xml.parsers import expat

from lxml import etree

from quor.deliverables.inside.findings import Unreadable

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
MOST_BYTES = 1 << 30
PROGRAMS = {"presentationml": "PowerPoint", "wordprocessingml": "Word", "spreadsheetml": "Excel"}
NEEDED = ("/officeDocument", "/slide", "/slideLayout", "/slideMaster", "/worksheet", "/image", "/chart")


class Sealed(Exception):
    """It may be sound, but cannot be looked into. Its text says why."""


def verify(path: Path, family: str) -> None:
    program = PROGRAMS[family]
    with path.open("rb") as file:
        if file.read(4) == COMPOUND_FILE:
            raise Sealed("It has a password or is in an older Office format, so it was not checked.")
    try:
        with zipfile.ZipFile(path) as package:
            if sum(part.file_size for part in package.infolist()) > MOST_BYTES:
                raise Sealed("It unpacks to more than 1 GB, so it was not checked.")
            damage = _damage(package, family)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        damage = f"it is cut short, or is not a {path.suffix} file at all"
    if damage:
        raise Unreadable(f"{program} cannot open the file as it is: {damage}.")


def _damage(package: zipfile.ZipFile, family: str) -> str | None:
    names: set[str] = set()
    for name in package.namelist():
        if unquote(name).lower() in names:
            return f"it holds {name} twice"
        names.add(unquote(name).lower())
        if name.endswith((".xml", ".rels")) and not name.startswith("customXml/"):
            try:
                expat.ParserCreate(namespace_separator=" ").ParseFile(package.open(name))
            except expat.ExpatError as error:
                return f"{name} is not well-formed XML ({error})"
    if "[Content_Types].xml" not in package.namelist():
        return "it is a ZIP archive of something else"
    types = package.read("[Content_Types].xml")
    if family.encode() not in types:
        return "it is another kind of file than its name says"
    for name in (name for name in package.namelist() if name.endswith(".rels")):
        base = posixpath.dirname(posixpath.dirname(name))
        for link in etree.fromstring(package.read(name)).iterchildren("{*}Relationship"):
            if link.get("TargetMode") != "External" and link.get("Type", "").endswith(NEEDED):
                target = posixpath.normpath(posixpath.join("/", base, unquote(link.get("Target", ""))))[1:]
                if target.lower() not in names and not target.endswith("NULL"):  # Office's own word for none
                    return f"its part {target} is missing"
    return None
