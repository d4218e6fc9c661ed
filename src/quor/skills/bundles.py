"""A Skill's files before they are stored: found in a sandbox's folder, or among those that we ship."""

import functools
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from quor.errors import QuorError, TooLarge
from quor.sandbox import Sandbox, format_size
from quor.skills.front_matter import READ_BYTES, FrontMatter, read_front_matter
from quor.workspaces import Member, clean_path, members_of

BUILT_IN = Path(__file__).with_name("built_in")
INSTRUCTIONS = "SKILL.md"
MOST_BYTES, MOST_FILES, MOST_SKILLS = 100 << 20, 5000, 200  # in one import
_LEFT_OUT = {"node_modules", "__pycache__", ".venv", ".DS_Store"}


class Bundle(NamedTuple):
    folder: str
    """Its name, which stands in for one that the front matter lacks."""
    members: Sequence[Member]

    async def front_matter(self) -> FrontMatter:
        content = next(member.content for member in self.members if member.path == INSTRUCTIONS)
        assert content
        start = b""
        async with aclosing(content()) as chunks:
            while len(start) < READ_BYTES and (chunk := await anext(chunks, b"")):
                start += chunk
        return read_front_matter(start, self.folder)


async def find_bundles(sandbox: Sandbox, folder: str, name: str) -> list[Bundle]:
    """Each folder with a SKILL.md is one, unless it lies inside another. `name` is that of `folder`."""
    entries = await sandbox.files.list(folder, recursive=True)
    files = [each for each in entries if each.kind == "file" and _LEFT_OUT.isdisjoint(each.path.split("/"))]
    members = {PurePosixPath(each.path): each for each in members_of(sandbox, folder, files)}
    marks = {path.parent: path for path in sorted(members, reverse=True) if path.name.lower() == "skill.md"}
    bundles: dict[PurePosixPath, list[Member]] = {
        root: [] for root in sorted(marks) if marks.keys().isdisjoint(root.parents)
    }
    if not bundles:
        raise QuorError(f"{name} holds no {INSTRUCTIONS}. A Skill is a folder with one; check what you sent.")
    for path, member in members.items():
        if root := next((up for up in path.parents if up in bundles), None):
            inside = clean_path(str(path.relative_to(root)))
            if inside != INSTRUCTIONS or path == marks[root]:
                bundles[root].append(member._replace(path=INSTRUCTIONS if path == marks[root] else inside))
    check_size([member for found in bundles.values() for member in found], len(bundles))
    return [Bundle(root.name or name, found) for root, found in bundles.items()]


def check_size(members: Sequence[Member], skills: int = 1) -> None:
    if skills > MOST_SKILLS or len(members) > MOST_FILES or sum(each.size for each in members) > MOST_BYTES:
        raise TooLarge(
            f"That is past the limit of {MOST_SKILLS} Skills, {MOST_FILES:,} files and "
            f"{format_size(MOST_BYTES)} at a time. Add fewer, and keep large files in the Library."
        )


def built_in_bundles() -> list[Bundle]:
    async def content(path: Path) -> AsyncGenerator[bytes, None]:
        yield path.read_bytes()

    def members(root: Path) -> list[Member]:
        return [
            Member(
                str(path.relative_to(root)), functools.partial(content, path), path.stat().st_size, 0, True
            )
            for path in sorted(root.rglob("*"))
            if path.is_file() and _LEFT_OUT.isdisjoint(path.relative_to(root).parts)
        ]

    return [Bundle(path.parent.name, members(path.parent)) for path in sorted(BUILT_IN.glob("*/SKILL.md"))]
