"""Where Skills come from. Each source is opened in a throwaway sandbox, which lasts as long as the block."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from quor.errors import QuorError, TooLarge
from quor.gateway import Access
from quor.sandbox import FileError, copy_in, format_size
from quor.skills.bundles import MOST_BYTES, MOST_FILES, Bundle, find_bundles
from quor.workspaces import Incoming, Scratch, at_most, clean_path, unzip

_DISK = 5 * MOST_BYTES  # a repository holds more than its Skills
_CLONE_SECONDS = 180
# A repository's address, or that of a folder in it as GitHub and GitLab show it.
_ADDRESS = re.compile(
    r"(?P<repository>https?://[^/@\s]+/[^?#\s]+?)"
    r"(?:(?:/-)?/(?:tree|blob)/(?P<branch>[^/?#\s]+)(?P<folder>/[^?#\s]*)?)?/?(?:[?#]\S*)?"
)


@asynccontextmanager
async def from_upload(scratch: Scratch, files: Incoming) -> AsyncIterator[list[Bundle]]:
    """ZIPs, a lone SKILL.md, or the files of a folder under their paths."""
    too_large = f"A Skill's upload may hold {format_size(MOST_BYTES)}. Keep large files in the Library."
    async with scratch.sandbox(_DISK) as sandbox:
        count, name = 0, ""
        async for name, chunks in files:
            if (count := count + 1) > MOST_FILES:
                raise TooLarge(f"A Skill's upload may hold {MOST_FILES:,} files. Send fewer.")
            bounded = at_most(chunks, MOST_BYTES, too_large)
            if "/" not in name and name.lower().endswith((".zip", ".skill")):
                await unzip(sandbox, name, bounded, "found", files=MOST_FILES, size=MOST_BYTES)
            else:
                await sandbox.files.write(f"found/{clean_path(name)}", bounded)
        yield await find_bundles(sandbox, "found", name.partition("/")[0])


@asynccontextmanager
async def from_folder(scratch: Scratch, folder: Path) -> AsyncIterator[list[Bundle]]:
    async with scratch.sandbox(_DISK) as sandbox:
        await copy_in(sandbox, folder, "found", skip_ignored=True)
        yield await find_bundles(sandbox, "found", folder.resolve().name)


@asynccontextmanager
async def from_git(scratch: Scratch, access: Access, url: str) -> AsyncIterator[list[Bundle]]:
    """git runs inside, and meets the gateway's policy like any other program."""
    address = _ADDRESS.fullmatch(url.strip())
    if not address:
        raise QuorError(
            "That is not a repository's address. Give one such as https://github.com/owner/repository, "
            "with no password in it: an admin can add a credential for a private one."
        )
    folder = unquote(address["folder"] or "").removesuffix("/SKILL.md").strip("/")
    refusals: list[str] = []
    access.on_refusal = refusals.append
    branch = [f"--branch={unquote(address['branch'])}"] if address["branch"] else []
    async with scratch.sandbox(_DISK, await access.gateway.egress(access, packages=False)) as sandbox:
        clone = ["git", "clone", "--quiet", "--depth=1", *branch, "--", address["repository"], "found"]
        result = await sandbox.run(clone, timeout=_CLONE_SECONDS)
        if result.status:
            said = result.problem or result.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
            if "could not read Username" in said:
                said = "It does not exist, or is private. For a private one, an admin can add a credential."
            raise QuorError(f"{address['repository']} could not be cloned. {next(iter(refusals), said)}")
        name = PurePosixPath(folder or address["repository"]).name.removesuffix(".git")
        try:
            bundles = await find_bundles(sandbox, f"found/{folder and clean_path(folder)}", name)
        except FileError:
            raise QuorError(f"The repository has no folder {folder}. Check the address.") from None
        yield bundles
