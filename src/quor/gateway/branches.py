"""The narrowest grant: pushes to one branch on GitHub, and a draft pull request from it. No I/O.

A request that a server could read in any other way matches no grant, and is judged as usual.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from quor.gateway.operations import Unreadable, ref_updates, without_repeats
from quor.gateway.rules import Request

_PUSH = re.compile(r"https://github\.com/([\w-]+/[\w.-]+?)(?:\.git)?/git-receive-pack", re.ASCII)
_PULL = re.compile(r"https://api\.github\.com/repos/([\w-]+/[\w.-]+)/pulls", re.ASCII)
# Not `issue`, which turns an issue into the request, nor `head_repo`, which names another repository.
_PULL_FIELDS = {"title", "body", "head", "base", "draft", "maintainer_can_modify"}


def branch_grant(repository: str, branch: str) -> str:
    return f"branch {repository.lower()} {branch}"


def concerns_a_branch(request: Request) -> bool:
    return request.method == "POST" and bool(_PUSH.fullmatch(request.url) or _PULL.fullmatch(request.url))


def grant_for(request: Request, headers: Sequence[tuple[bytes, bytes]], body: bytes, whole: bool) -> str:
    """The one grant that would cover it, if any would."""
    formats = [
        (name.lower(), value.partition(b";")[0].strip().lower())
        for name, value in headers
        if name.lower() in (b"content-type", b"content-encoding")
    ]
    with suppress(Unreadable, ValueError, RecursionError):
        if push := _PUSH.fullmatch(request.url):
            match ref_updates(body):
                case [("push", ref)] if ref.startswith("refs/heads/"):
                    return branch_grant(push[1], ref.removeprefix("refs/heads/"))
        pull = _PULL.fullmatch(request.url)
        if pull and whole and formats == [(b"content-type", b"application/json")]:
            match fields := json.loads(body.decode(), object_pairs_hook=without_repeats):
                case {"draft": True, "head": str(head)} if fields.keys() <= _PULL_FIELDS:
                    return branch_grant(pull[1], head)
    return ""
