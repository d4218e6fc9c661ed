import gzip
import subprocess

import pytest

from quor.gateway import Policy
from quor.knowledge.connectors.robots import Robots
from quor.knowledge.tables import memories
from tests.databases import sql
from tests.fakes.web import Reply
from tests.knowledge.sources import contents, found, synced, write

SITE = "https://help.test"
SITEMAP = '<{0} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><x><loc>{1}</loc></x></{0}>'


def page(text, *links):
    def answer(visit):
        tag = f'"{hash((text, links))}"'
        if visit.headers.get("if-none-match") == tag:
            return Reply(status=304)
        body = f"<p>{text}</p>" + "".join(f'<a href="{link}">more</a>' for link in links)
        return Reply(body, headers={"Content-Type": "text/html", "ETag": tag})

    return answer


async def test_a_website_is_read_within_its_bounds_and_followed(web, job):
    outside = ["/blog/", "/docs-old/", "https://other.test/docs/", "private/x", "logo.png", "mailto:a@b.test"]
    web.pages |= {
        f"{SITE}/robots.txt": f"User-agent: *\nDisallow: /docs/private\nSitemap: {SITE}/maps.xml",
        f"{SITE}/maps.xml": SITEMAP.format("sitemapindex", f"{SITE}/map.gz"),
        f"{SITE}/map.gz": gzip.compress(SITEMAP.format("urlset", f"{SITE}/docs/orphan").encode()),
        f"{SITE}/docs": Reply(status=301, headers={"Location": "/docs/"}),
        f"{SITE}/docs/": page("welcome", "a#top", "a", "away", "absent", *outside),
        f"{SITE}/docs/a": page("apple", "b"),
        f"{SITE}/docs/b": page("banana", "./"),
        f"{SITE}/docs/orphan": "olive",
        f"{SITE}/docs/away": Reply(status=302, headers={"Location": "https://other.test/"}),
    }
    knowledge = (await job.open()).runtime.knowledge

    async def sync(**options):
        web.visits.clear()
        source = await synced(knowledge, "website", url=f"{SITE}/docs", **options)
        paths = {
            path.removeprefix("help.test/docs/"): why
            for path, why in (await contents(knowledge, source)).items()
        }
        return source, paths

    assert (await sync())[1] == {"": "", "a": "", "b": "", "orphan": ""}
    assert sorted(web.urls) == sorted([*web.pages, f"{SITE}/docs/absent"])
    remembered = str(sql(f"select content from {memories.name}")).replace("'", '"')
    assert remembered.count(f'"{SITE}/docs/"') == 2  # as a page and an address, however many link to it
    assert (await knowledge.search(None, "banana")).hits[0].url == f"{SITE}/docs/b"

    web.pages[f"{SITE}/docs/a"] = Reply(status=503)
    del web.pages[f"{SITE}/docs/orphan"]
    _, paths = await sync()
    assert ([*paths], "503" in paths["a"]) == (["", "a", "b"], True)
    assert len(await found(knowledge, "apple banana olive")) == 2
    assert ["if-none-match" in visit.headers for visit in web.visits if visit.url.endswith("/b")] == [True]
    web.pages[f"{SITE}/docs/a"] = Reply(status=403)
    assert "403" in (await sync())[1]["a"]
    assert len(await found(knowledge, "apple banana olive")) == 2

    source, paths = await sync(max_pages=1)
    assert (source.documents, "limit of 1 pages" in paths[f"{SITE}/docs"]) == (1, True)
    await job.gateway.set_policy(Policy(deny=["help.test"]), None)
    source, paths = await sync()
    assert ("deny list" in source.problem, len(paths), web.visits) == (True, 3, [])


@pytest.mark.parametrize(
    ("text", "target", "allowed"),
    [
        ("User-agent: *\nDisallow: /a\nAllow: /a/b", "/a/b/c", True),
        ("User-agent: *\nDisallow: /a\nAllow: /a/b", "/a/c", False),
        ("User-agent: *\nDisallow: /*.pdf$", "/x/y.pdf", False),
        ("User-agent: *\nDisallow: /*.pdf$", "/x/y.pdf.html", True),
        ("User-agent: *\nDisallow: /*?", "/x", True),
        ("User-agent: *\nDisallow: /\n\nUser-agent: Quor\nUser-agent: other\nDisallow:", "/x", True),
        ("User-agent: *\nAllow: /y\nUser-agent: other\nDisallow: /", "/x", True),
    ],
)
def test_robots(text, target, allowed):
    assert Robots(text).allows(target) == allowed


async def test_a_repository_is_cloned_only_when_it_has_changed(web, job, tmp_path):
    repository = write(tmp_path / "kit", {"docs/a.md": "apple", "docs/b.md": "banana", "main.py": "code"})
    (repository / "docs/link.md").symlink_to("../main.py")

    def commit():
        script = (
            "git init -qb main; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm Add"
        )
        subprocess.run(script, shell=True, check=True, cwd=repository)

    def upload_pack(visit):
        first = visit.method == "GET"
        git = ["git", "upload-pack", "--stateless-rpc", *["--advertise-refs"] * first, repository]
        body = subprocess.run(git, input=visit.body, capture_output=True).stdout
        kind = f"application/x-git-upload-pack-{'advertisement' if first else 'result'}"
        return Reply(b"001e# service=git-upload-pack\n0000" * first + body, headers={"Content-Type": kind})

    async def sync(url="https://git.test/kit"):
        web.visits.clear()
        return await synced(knowledge, "git", url=url, folder="docs")

    commit()
    web.pages |= {f"https://git.test/kit/{path}": upload_pack for path in ("info/refs", "git-upload-pack")}
    knowledge = (await job.open()).runtime.knowledge
    assert await contents(knowledge, await sync()) == {"docs/a.md": "", "docs/b.md": ""}
    assert ((await sync()).documents, [visit.method for visit in web.visits]) == (2, ["GET"])
    write(repository, {"docs/a.md": "cherry"})
    (repository / "docs/b.md").unlink()
    commit()
    await sync()
    assert (await found(knowledge, "apple banana"), await found(knowledge, "cherry")) == ([], ["docs/a.md"])
    assert "not found" in (await sync("https://git.test/absent")).problem
