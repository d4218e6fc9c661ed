"""A session that starts from a repository on GitHub, and what is granted to it beforehand."""

import json

import pytest

from quor.errors import QuorError
from quor.gateway import AuditFilter
from quor.gateway.addresses import split_url
from quor.gateway.branches import branch_grant, grant_for
from quor.gateway.rules import Request
from quor.sessions.repositories import Remote
from tests.apps.accounts import connect, play
from tests.fakes.github import GitHub
from tests.fakes.model import call


def push(*arguments):
    return call("bash", command=f"git push {' '.join(arguments)}")


def propose(head, **changes):
    arguments = {"owner": "acme", "repo": "shop", "title": "Fix", "head": head, "base": "dev", "draft": True}
    return call("use_app", app="github", action="create_pull_request", arguments=arguments | changes)


async def start(job, user, remote):
    job.session = await job.runtime.sessions.create(
        None, user, "unattended", repository=remote.address, branch=remote.branch
    )
    await job.gateway.grant_branch(job.session.id, user.id, remote.name, remote.branch)


async def test_overnight_work_reaches_its_own_branch_and_nothing_else(web, job, tmp_path):
    github = GitHub(tmp_path).serve(web)
    shop = github.add("acme/shop", {"README.md": "Helo\n", "AGENTS.md": "Spell well.", "work/own": "1"})
    other = github.add("acme/other", {"README.md": "Other"})
    user = await connect(job, github=github)
    remote = Remote.new("https://github.com/acme/shop.git", "dev", "Fix the typo; $(now)!")
    branch = remote.branch
    assert branch.startswith("quor/fix-the-typo-now-")
    await start(job, user, remote)

    await job.turn()
    assert (job.ending.status, job.model.requests) == ("failed", [])
    assert job.ending.reason.startswith("The clone of acme/shop failed: it has no branch dev. Check")
    assert await job.gateway.is_private(job.session.workspace_id)

    shop.git("branch", "dev", "main")
    before = shop.branches()
    work = "mkdir attachments; touch {outputs,attachments,work}/x; echo Hello > README.md; git add -A"
    cards, (committed, *refused) = await play(
        job,
        [],
        call("bash", command=f"{work}; git commit -qm Fix; git show --name-only --format="),
        push("origin", "HEAD:dev"),
        push("origin", f"HEAD:refs/tags/{branch}"),
        push("origin", branch, "HEAD:refs/heads/second"),
        push("https://github.com/acme/other.git", branch),
    )
    assert committed.text.split() == ["README.md", "work/x"]
    assert ["HTTP 403" in each.text for each in refused] == [True] * 4
    assert (cards, shop.branches(), list(other.branches())) == ([], before, ["main"])
    told = str(job.model.requests[0])
    assert all(each in told for each in ("Spell well.", f"new branch {branch}, made from dev", "beforehand"))

    wrong = [propose(branch, draft=False), propose("main"), propose(branch, repo="other")]
    _, (pushed, deleted, *refused, opened) = await play(
        job, [], push("origin", branch), push("origin", f":{branch}"), *wrong, propose(branch)
    )
    assert ("[new branch]" in pushed.text, "HTTP 403" in deleted.text) == (True, True)
    assert ["nobody is there to ask" in each.text for each in refused] == [True] * 3
    assert "acme/shop/pull/1" in opened.text
    assert [(each["draft"], each["head"]["ref"]) for each in shop.issues] == [(True, branch)]
    assert shop.git("show", f"{branch}:README.md") == "Hello\n"
    entries = await job.gateway.audit.find(AuditFilter(session_id=job.session.id))
    assert [each.rule for each in entries if each.rule.endswith("granted beforehand")] == [
        "app github: create_pull_request, granted beforehand",
        "app github: git_push, granted beforehand",
        f"GitHub: Push to {branch} of acme/shop, and open a draft pull request from it: granted beforehand",
    ]

    await job.runtime.sessions.set_modes(job.session.id, "auto", None)
    large = call("bash", command="head -c 2M /dev/urandom > large; git add .; git commit -qm Large")
    (card,), _ = await play(job, ["reject"], large, push("origin", branch), push("origin", "HEAD:dev"))
    assert card.detail.startswith("Push refs/heads/dev\n")
    assert shop.git("cat-file", "-s", f"{branch}:large") == f"{2 << 20}\n"

    await job.runtime.apps.registry.change(
        "github", policies={"git_push": "deny", "create_pull_request": "deny"}
    )
    before = shop.branches()
    _, (pushed, opened) = await play(job, [], push("-f", "origin", f"HEAD~:{branch}"), propose(branch))
    assert ("HTTP 403" in pushed.text, "An admin does not allow" in opened.text) == (True, True)
    assert shop.branches() == before

    await start(job, user, Remote.new("acme/other", "", ""))
    assert (await job.use("bash", command="cat README.md")).text == "Other"
    await start(job, user, Remote.new("acme/none", "", ""))
    await job.turn()
    assert "acme/none.git/' not found. Check the name" in job.ending.reason


def test_a_pull_request_that_could_be_read_otherwise_matches_no_grant():
    def grant(extra="", query="", kind=b"application/json", draft=True):
        scheme, destination, target = split_url(f"https://api.github.com/repos/Acme/shop/pulls{query}")
        body = json.dumps({"head": "quor/x", "draft": draft})[:-1] + extra + "}"
        request = Request(destination, "POST", scheme, target, True)
        return grant_for(request, [(b"Content-Type", kind)], body.encode(), True)

    assert grant() == grant(', "title": "Fix"') == branch_grant("acme/shop", "quor/x")
    doubtful = [grant(', "draft": true'), grant(', "issue": 4'), grant(', "head_repo": "fork"')]
    doubtful += [
        grant(query="?draft=false"),
        grant(kind=b"application/x-www-form-urlencoded"),
        grant(draft=1),
    ]
    assert doubtful == [""] * 6


def test_what_is_not_a_repository_or_a_branch_is_refused():
    assert Remote.new("git@github.com:acme/shop.js.git", "rel/1.0#2", "").name == "acme/shop.js"
    for name in ("shop", "acme/..", "https://git.test/acme/shop", "acme/shop; ls"):
        with pytest.raises(QuorError, match="owner/name"):
            Remote.new(name, "", "")
    for base in ("-f", "a b", "a..b", "a\0"):
        with pytest.raises(QuorError, match="cannot be a branch"):
            Remote.new("acme/shop", base, "")
