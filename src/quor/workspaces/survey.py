"""Lists a whole workspace for a checkpoint. `find` does it, several times faster than the guest could."""

import asyncio
import functools
import re
from typing import NamedTuple

from quor.guest.places import PARTIAL
from quor.sandbox import Sandbox, SandboxError
from quor.store import Blobs
from quor.workspaces.archive import Member

REBUILDABLE = (
    "node_modules",
    ".venv",
    "__pycache__",
    ".cache",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
)

_KINDS = {"f": "file", "d": "folder", "l": "link"}
_ANY_REBUILDABLE = [word for name in REBUILDABLE for word in ("-o", "-name", name)][1:]
_FIND = ["/usr/bin/find", ".", "-mindepth", "1", "-type", "d", "(", *_ANY_REBUILDABLE, ")", "-prune"]
_FIND += ["-o", "-type", "f,d,l", "!", "-name", f"{PARTIAL}*", "-printf", r"%y %m %s %C@ %P\0%l\0"]
_RECORD = re.compile(r"([fdl]) ([0-7]{1,4}) (\d{1,19}) (\d{1,12})\.(\d{9})\d? ([^\0]+)\0([^\0]*)\0", re.ASCII)


class Item(NamedTuple):
    """A checkpoint's manifest is stored for good as a JSON list of these."""

    path: str
    kind: str
    mode: int
    size: int
    changed_ns: int
    """While this and the size stay the same, a file is not read again. Zero if it cannot be relied on."""
    content: str
    """A link's target, or, once it is stored, a file's digest."""

    def as_member(self, blobs: Blobs, modified: float) -> Member:
        content = functools.partial(blobs.stream, self.content)
        return Member(self.path, content, self.size, modified, bool(self.mode & 0o100))


async def survey(sandbox: Sandbox) -> list[Item]:
    result = await sandbox.run(_FIND, timeout=300)
    if result.status > 1:  # 1 is for files that vanish or are locked
        raise SandboxError(f"The workspace could not be listed. {result.problem or ''}")
    return await asyncio.to_thread(_parse, result.stdout.decode("utf-8", "surrogateescape"))


def _parse(listing: str) -> list[Item]:
    items, position = [], 0
    while match := _RECORD.match(listing, position):
        kind, mode, size, seconds, nanoseconds, path, target = match.groups()
        facts = (int(size), int(seconds + nanoseconds)) if kind == "f" else (0, 0)
        items.append(Item(path, _KINDS[kind], int(mode, 8) & 0o777, *facts, target))
        position = match.end()
    if position != len(listing):
        raise SandboxError("The workspace's listing is malformed.")
    return items
