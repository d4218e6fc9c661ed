"""A git repository. git runs in a sandbox, and meets the gateway's policy like any other program."""

import functools
import re
from collections.abc import AsyncIterator
from pathlib import PurePosixPath
from urllib.parse import quote

from pydantic import BaseModel, Field, field_validator

from quor.errors import QuorError
from quor.knowledge.connectors.means import Means, is_litter
from quor.knowledge.extraction import is_document
from quor.knowledge.items import Item, Listing

_DISK = 4 << 30
_SECONDS = 900
_FILE = re.compile(r"100\d{3} blob (\w+)\t(.+)", re.DOTALL)  # neither a link nor a submodule


class Options(BaseModel):
    url: str = Field(max_length=2000, title="Address", description="As for git clone, over HTTPS.")
    branch: str = Field(
        default="", max_length=200, pattern=r"^(\w[\w./+-]*)?$", description="If empty, the default one."
    )
    folder: str = Field(default="", max_length=1000, description="If empty, the whole repository.")

    @field_validator("url")
    @classmethod
    def _check(cls, text: str) -> str:
        if not re.fullmatch(r"https?://[^/@\s]+/[^?#\s]+", text := text.strip().rstrip("/")):
            raise ValueError("give one such as https://github.com/owner/repository, with no password in it")
        return text


async def items(means: Means, options: Options) -> Listing:
    refusals: list[str] = []
    means.access.on_refusal = refusals.append
    egress = await means.access.gateway.egress(means.access, packages=False)
    async with means.scratch.sandbox(_DISK, egress) as sandbox:
        cloned = False

        async def git(*arguments: str) -> str:
            result = await sandbox.run(["git", *arguments], timeout=_SECONDS)
            if result.status:
                said = result.problem or result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                if "could not read Username" in said:
                    said = (
                        "It does not exist, or is private. Connect its App, or ask an admin for a credential."
                    )
                raise QuorError(f"{options.url} could not be cloned. {next(iter(refusals), said[:300])}")
            return result.text

        async def clone() -> None:
            nonlocal cloned
            if not cloned:
                branch = [f"--branch={options.branch}"] if options.branch else []
                await git("clone", "--quiet", "--depth=1", *branch, "--", options.url, "found")
                cloned = True

        async def content(path: str) -> AsyncIterator[bytes]:
            await clone()
            async for chunk in sandbox.files.stream(f"found/{path}"):
                yield chunk

        tip = (await git("ls-remote", "--", options.url, options.branch or "HEAD"))[:2000]
        if not tip:
            raise QuorError(
                f"{options.url} has no {options.branch or 'commit'}. Check the address and branch."
            )
        if tip != means.memory.get("tip"):
            await clone()
            tree = (await git("-C", "found", "ls-tree", "-r", "-z", "HEAD")).split("\0")
            files = {found[2]: found[1] for found in map(_FILE.fullmatch, tree) if found}
            means.memory.update(tip=tip, files={p: v for p, v in files.items() if _is_wanted(p, options)})
        if options.folder and not means.memory["files"]:
            raise QuorError(f"The repository has no documents in {options.folder}. Check the folder.")
        for path, version in means.memory["files"].items():
            yield Item(
                key=path,
                path=path,
                suffix=PurePosixPath(path).suffix,
                version=version,
                content=functools.partial(content, path),
                url=_address(path, options),
            )


def _is_wanted(name: str, options: Options) -> bool:
    path, folder = PurePosixPath(name), options.folder.strip("/")
    if not path.is_relative_to(folder):
        return False
    return is_document(path.suffix.lower()) and not any(map(is_litter, path.relative_to(folder).parts))


def _address(path: str, options: Options) -> str:
    """Other hosts each have their own way to name a file."""
    if not options.url.startswith(("https://github.com/", "https://gitlab.com/")):
        return ""
    return f"{options.url.removesuffix('.git')}/blob/{quote(options.branch or 'HEAD')}/{quote(path)}"
