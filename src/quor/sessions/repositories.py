"""Where a session's files came from: a folder on this machine, or a repository on GitHub."""

import re
import secrets
import shlex
import unicodedata
from pathlib import Path
from typing import NamedTuple

from quor.errors import QuorError
from quor.gateway.branches import branch_grant
from quor.sessions.preparation import Step
from quor.sessions.records import Session

OWN_FOLDERS = ("outputs", "attachments", "work")

_GITHUB = "https://github.com/"
_NAME = re.compile(r"(?:(?:https://|git@)?github\.com[/:])?(\w[\w-]{0,38}/[\w.-]{1,100}?)(?:\.git)?/?", re.A)
_NOT_A_BRANCH = re.compile(r"[\s~^:?*\[\\]|\.\.|@\{|//|^[-/.]|[/.]$|/\.|\.lock(/|$)")
# The workspace is not empty, so `git clone` would refuse it. A fork's has the repository already.
_CLONE = """\
git rev-parse --quiet --verify HEAD >/dev/null 2>&1 && exit
git init --quiet
git config remote.origin.url {url}
git config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'
git fetch --quiet origin
base={base}
[ "$base" != HEAD ] || git remote set-head origin --auto >/dev/null
git show-ref --quiet --verify "refs/remotes/origin/$base" || {{ echo "it has no branch $base"; exit 1; }}
git switch --quiet --no-track --create {branch} "refs/remotes/origin/$base"
mkdir -p .git/info
for own in {own}; do [ -n "$(git ls-files "$own")" ] || echo "/$own/" >>.git/info/exclude; done
echo "On the new branch $(git branch --show-current), from $(git log -1 --format='%h %s')"
"""


class Remote(NamedTuple):
    name: str
    """OWNER/NAME."""
    base: str
    """Empty for the repository's default branch."""
    branch: str
    """The session's own."""

    @classmethod
    def new(cls, repository: str, base: str, topic: str) -> "Remote":
        if base and (_NOT_A_BRANCH.search(base) or not base.isprintable()):
            raise QuorError(f"{base!a} cannot be a branch. Give its name, or leave it empty for the default.")
        plain = unicodedata.normalize("NFKD", topic[:200]).encode("ascii", "ignore").decode().lower()
        slug = "-".join(re.findall(r"[a-z0-9]+", plain)[:5])[:40].rstrip("-") or "work"
        return cls(repository_name(repository), base, f"quor/{slug}-{secrets.token_hex(4)}")

    @classmethod
    def of(cls, session: Session) -> "Remote | None":
        if not (session.repository and session.branch and session.repository.startswith(_GITHUB)):
            return None
        name, _, base = session.repository.removeprefix(_GITHUB).partition("#")
        return cls(name, base, session.branch)

    @property
    def address(self) -> str:
        """As the session keeps it."""
        return f"{_GITHUB}{self.name}" + f"#{self.base}" * bool(self.base)

    @property
    def cloning(self) -> Step:
        words = {"url": f"{_GITHUB}{self.name}.git", "base": self.base or "HEAD", "branch": self.branch}
        script = _CLONE.format(own=" ".join(OWN_FOLDERS), **{k: shlex.quote(v) for k, v in words.items()})
        way_out = "Check the name and the branch, and that GitHub is connected under Apps and can reach it."
        return Step(f"The clone of {self.name}", script, way_out)


def repository_name(text: str) -> str:
    match = _NAME.fullmatch(text.strip())
    if not match or match[1].endswith(("/.", "/..")):
        raise QuorError("That is not a GitHub repository. Write it as owner/name.")
    return match[1]


def folder_of(session: Session) -> Path | None:
    return Path(session.repository) if session.repository and session.repository.startswith("/") else None


def describe_repository(session: Session, grants: frozenset[str]) -> str:
    """For the model."""
    if folder_of(session):
        return (
            "# The repository\nThe workspace is a copy of the user's folder, less what git ignores. Change "
            "its files in place. The user reviews the difference and brings it in themselves; commits, links "
            "and your own outputs/ and work/ do not go with it."
        )
    if not (remote := Remote.of(session)):
        return ""
    name, base, branch = remote
    may = (
        f"The user has allowed two things beforehand: `git push -u origin {branch}`, and a draft pull "
        f"request from that branch (github's `create_pull_request`, with `head` {branch} and `draft` true). "
        "When the work is done and checked, do both, and give its address. Any other push or pull request"
        if branch_grant(name, branch) in grants
        else "A push or a pull request"
    )
    return (
        f"# The repository\nThe workspace is a clone of {_GITHUB}{name}. You are on the new branch {branch}, "
        f"made from {base or 'its default branch (origin/HEAD)'}, which is a pull request's base. Change its "
        f"files in place, and commit on this branch. {may} needs the user's approval, and is refused if the "
        "session is unattended."
    )
