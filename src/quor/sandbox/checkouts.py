"""Asks git about a folder of the user's own: what it ignores, and which of its records a copy may have."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from quor.errors import QuorError

_GIT = ["git", "-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"]
# Named one by one, since a token can stand in a reflog, a hook or almost any setting.
_OWN = ("HEAD", "index", "sharedindex.*", "info/sparse-checkout")
_COMMON = ("objects", "refs", "packed-refs", "reftable", "shallow", "info/exclude")
_SETTING = re.compile(
    r"core\.(repositoryformatversion|filemode|autocrlf|eol|sparsecheckout\w*)|user\.(name|email)"
    r"|extensions\.(objectformat|refstorage|partialclone)|branch\..+\.(remote|merge)"
    r"|remote\..+\.(url|fetch|promisor|partialclonefilter)|submodule\..+\.(url|active)"
)
_CREDENTIALS = re.compile(r"(?<=://).*@|\?.*", re.DOTALL)


class Records(NamedTuple):
    """What makes a `.git` folder that stands alone, even for a worktree or a submodule."""

    parts: dict[str, Path]
    config: bytes


def ignored_in(folder: Path) -> set[Path]:
    """It does not look into the repositories that lie inside."""
    if not _under_git(folder):
        return set()
    listed = _ask(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {folder / name for name in listed}


def ignored_among(folder: Path, paths: Iterable[str]) -> set[str]:
    """They need not exist, and none may lead through a link."""
    names = "".join(f"./{path}\0" for path in paths)  # or a leading colon would be read as a pattern
    if not (names and _under_git(folder)):
        return set()
    return {name[2:] for name in _ask(folder, "check-ignore", "-z", "--stdin", "--no-index", given=names)}


def records_of(folder: Path) -> Records | None:
    """None if its `.git` is no repository."""
    found = subprocess.run([*_GIT, "rev-parse", "--resolve-git-dir", ".git"], cwd=folder, capture_output=True)
    if found.returncode:
        return None
    own = folder / os.fsdecode(found.stdout).removesuffix("\n")
    common = folder / _ask(folder, "rev-parse", "--git-common-dir")[0].removesuffix("\n")
    parts = {
        str(path.relative_to(place)): path
        for place, patterns in ((own, _OWN), (common, _COMMON))
        for pattern in patterns
        for path in place.glob(pattern)
    }
    settings = (each.partition("\n") for each in _ask(folder, "config", "--local", "--list", "-z"))
    config = "".join(_setting(key, value) for key, _, value in settings if _SETTING.fullmatch(key))
    return Records(parts, os.fsencode(config))


def _setting(key: str, value: str) -> str:
    def quoted(text: str) -> str:
        return '"' + _CREDENTIALS.sub("", text).translate({92: r"\\", 34: r"\"", 10: r"\n"}) + '"'

    section, *middle, name = key.split(".")
    heading = f"{section} {quoted('.'.join(middle))}" if middle else section
    return f"[{heading}]\n\t{name} = {quoted(value)}\n"


def _under_git(folder: Path) -> bool:
    return any((each / ".git").exists() for each in (folder, *folder.parents))


def _ask(folder: Path, *arguments: str, given: str = "") -> list[str]:
    done = subprocess.run([*_GIT, *arguments], cwd=folder, input=os.fsencode(given), capture_output=True)
    if done.returncode not in (0, 1):  # 1 is for finding nothing
        reason = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise QuorError(f"git could not say which files in {folder} are ignored ({reason}). Mend that first.")
    return [each for each in os.fsdecode(done.stdout).split("\0") if each]
