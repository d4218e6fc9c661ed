"""Real git in the sandbox, through the gateway, to a real git server."""

import base64

from tests.apps.accounts import connect, play
from tests.fakes.github import GitHub
from tests.fakes.model import call


def bash(command):
    return call("bash", command=f"cd ~/shop 2>/dev/null; {command}")


async def test_a_pull_request_from_clone_to_deleted_branch(web, job, tmp_path):
    github = GitHub(tmp_path).serve(web)
    shop = github.add("acme/shop", {"README.md": "Helo\n"})
    await connect(job, github=github)
    start = shop.branches()

    clone = bash("git clone -q https://github.com/acme/shop.git ~/shop && cat ~/shop/README.md")
    commit = bash("git switch -qc fix/typo && echo Hello > README.md && git commit -qam 'Fix a typo'")
    push = bash("git push -u origin fix/typo")
    (card,), results = await play(job, ["reject"], clone, commit, push)
    assert results[0].text.strip() == "Helo"
    assert (card.title, card.choices) == ("GitHub: Push commits with git", ["once", "session", "reject"])
    assert card.detail.startswith("Push refs/heads/fix/typo\n")
    assert ("RPC failed; HTTP 403" in results[2].text, shop.branches()) == (True, start)
    assert not any(each.path.endswith("git-receive-pack") for each in github.requests)

    arguments = {"owner": "acme", "repo": "shop", "title": "Fix a typo", "head": "fix/typo", "base": "main"}
    propose = call("use_app", app="github", action="create_pull_request", arguments=arguments)
    cards, results = await play(job, ["once", "once"], push, propose)
    assert [card.title for card in cards] == ["GitHub: Push commits with git", "GitHub: Open a pull request"]
    assert "https://github.com/acme/shop/pull/1" in results[1].text
    assert shop.git("show", f"{shop.issues[0]['head']['sha']}:README.md") == "Hello\n"

    # Past 1 MB git sends a probe first, and then the pack in chunks.
    large = bash("head -c 3M /dev/urandom > large.bin && git add . && git commit -qm Large && git push")
    (card,), _ = await play(job, ["session"], large)
    assert card.detail.startswith("Push refs/heads/fix/typo\n")
    assert "[Git's compressed data, more than 1 MB, is not shown.]" in card.detail
    assert shop.git("cat-file", "-s", "fix/typo:large.bin") == f"{3 << 20}\n"

    # Pushes are now allowed for the session, and that does not cover deleting.
    delete = bash("git push origin HEAD:refs/heads/copy :fix/typo")
    (card,), _ = await play(job, ["reject"], bash("git push origin HEAD:refs/heads/kept"), delete)
    assert card.title.startswith("GitHub: Delete a branch")
    assert ("Delete refs/heads/fix/typo\n" in card.detail, card.choices) == (True, ["once", "reject"])
    assert set(shop.branches()) == {"main", "fix/typo", "kept"}
    await play(job, ["once"], delete)
    assert set(shop.branches()) == {"main", "copy", "kept"}

    look = bash(
        "env; git config -l; GIT_TRACE_CURL=1 GIT_TRACE_REDACT=0 git ls-remote 2>&1 | grep -v 'SSL data'"
    )
    _, (seen,) = await play(job, [], look)
    assert "refs/heads/kept" in seen.text
    pair = base64.b64encode(f"x-access-token:{github.token}".encode()).decode()
    assert github.requests[-1].headers["authorization"] == f"Basic {pair}"
    everything = f"{await job.runtime.log.read(job.session.id)} {job.model.requests}"
    assert (github.token in everything, pair in everything) == (False, False)


async def test_public_pages_and_clones_need_no_connection(web, job, tmp_path):
    github = GitHub(tmp_path).serve(web)
    github.add("acme/open", {"README.md": "Open to all"}, private=False)
    github.add("acme/shop", {"README.md": "Ours"})
    user = await connect(job, github=None)
    page = bash("curl -s https://github.com/acme/open")
    clones = (
        bash(f"git clone -q https://github.com/acme/{n} && cat {n}/README.md") for n in ("open", "shop")
    )
    cards, (shown, public, private) = await play(job, [], page, *clones)
    assert (cards, shown.text, public.text) == ([], "<h1>acme/open</h1>", "Open to all")
    assert "could not read Username" in private.text

    await job.runtime.apps.connect_by_token(user.id, "github", github.token)
    cards, (shown,) = await play(job, [], page)
    assert (cards, shown.text) == ([], "<h1>acme/open</h1>")
    assert "authorization" not in github.requests[-1].headers
