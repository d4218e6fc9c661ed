import pytest

from quor.errors import Conflict, QuorError, TooLarge
from quor.library.secrets import warning_for
from quor.store import Blobs, Outage
from tests.archives import incoming, unzipped, zipped


class Mine:
    def __init__(self, job, user):
        self.library, self.owner = job.runtime.library, user.id

    async def add(self, files, folder="", replace=False):
        return [e.path for e in await self.library.add(self.owner, folder, incoming(files), replace=replace)]

    async def files(self):
        return [each.path for each in await self.library.entries(self.owner) if each.kind == "file"]


async def mine(job, **settings):
    await job.open(**settings)
    return Mine(job, await job.runtime.users.add("a@example.com", "admin"))


async def test_zips_extract_as_on_the_users_own_machine(job):
    library = await mine(job)
    from_a_mac = zipped({"brand/XXXXXX.txt": "a", "__MACOSX/brand/._a": "x", "brand/.DS_Store": "x"})
    for name, content, expected in [
        ("brand.zip", from_a_mac.replace(b"XXXXXX", "報告".encode()), ["brand/報告.txt"]),
        (
            "Windows.ZIP",
            zipped({"a\\": "", "a\\b.txt": "b", "c.txt": "c"}),
            ["Windows/a/b.txt", "Windows/c.txt"],
        ),
        ("one.zip", zipped({"alone.csv": "1"}), ["alone.csv"]),
        (
            "sly.zip",
            zipped({"../../up": "u", "/etc/x": "x", "link": ("/etc/passwd", 0o120777), ".git/hooks/h": "h"}),
            ["sly/etc/x", "sly/up"],
        ),
        ("letter.docx", zipped({"word/document.xml": "x"}), ["letter.docx"]),
    ]:
        assert sorted(await library.add({name: content})) == expected


async def test_an_upload_past_a_limit_names_it_and_leaves_nothing(job, quor_home):
    library = await mine(job, library_size="10K", library_count=3, library_total="25K")
    await library.add({"a": "a" * 10240, "b": "b" * 10240})
    for files, complaint in [
        ({"ok": "1", "big": "x" * 10241}, "limit of 10 KB"),
        ({"ok": "1", "more": "x" * 5120}, "limit of 25 KB"),
        (dict.fromkeys("cdef", "1"), "may hold 3 files"),
        ({"many.zip": zipped(dict.fromkeys("cdef", "1"))}, "limit of 3 files"),
        ({"bomb.zip": zipped({"zeros": bytes(5_000_000)})}, "5 KB that there is room for"),
    ]:
        with pytest.raises(TooLarge, match=complaint):
            await library.add(files)
    for files, complaint in [({"ok": "1", "bad.zip": "no"}, "damaged"), ({"../x": "1"}, "cannot be a name")]:
        with pytest.raises(QuorError, match=complaint):
            await library.add(files)
    assert await library.files() == ["a", "b"]
    assert len([*quor_home.glob("blobs/library/*/*")]) == 2
    assert await library.add({"c": "x" * 5118, "d": "1", "e": "1"}) == ["c", "d", "e"]
    assert await library.add({"a": "A" * 10240, "b.zip": zipped({"b": "B" * 10240})}, replace=True) == [
        "a",
        "b",
    ]
    with pytest.raises(TooLarge, match="limit of 25 KB"):
        await library.add({"d": "12"}, replace=True)


async def test_names_that_clash_and_folders_that_move(job):
    me = await mine(job)
    library, owner = me.library, me.owner
    assert await me.add({"a.txt": "1"}, "Brand/old") == ["Brand/old/a.txt"]
    assert await me.add({"a.txt": "2"}, "Brand/old") == ["Brand/old/a (2).txt"]
    assert await me.add({"a.txt": "3"}, "Brand/old", replace=True) == ["Brand/old/a.txt"]
    await me.add({"brand/other": "4", "Brand_x": "5"})
    await library.move(owner, "Brand", "Marketing/Brand")
    moved = ["Marketing/Brand/old/a (2).txt", "Marketing/Brand/old/a.txt"]
    assert await me.files() == ["Brand_x", *moved, "brand/other"]
    for source, target, error in [
        ("Marketing", "Marketing/inner", "inside itself"),
        ("Marketing", "brand", "there already"),
        ("Marketing", "Brand_x/y", "is a file"),
        ("absent", "x", "has no absent"),
    ]:
        with pytest.raises(QuorError, match=error):
            await library.move(owner, source, target)
    with pytest.raises(Conflict):
        await library.make_folder(owner, "brand")
    await me.add({"x" * 240: "6"}, "Marketing")
    with pytest.raises(QuorError, match="too long"):  # with a number, no request could name it
        await me.add({"x" * 240: "7"}, "Marketing")
    await library.delete(owner, "Marketing")
    assert await me.files() == ["Brand_x", "brand/other"]


async def test_a_session_reads_it_only_once_it_is_private_and_cannot_write(job):
    library = await mine(job)
    assert (await job.use("bash", command="ls -A /library | wc -l")).text == "0"
    assert not await job.gateway.is_private(job.session.workspace_id)
    await library.add({"brand/報告 (1).txt": "Blue"})
    sandbox = await job.workspace.sandbox()
    assert (await sandbox.run("ls /library")).text == ""  # not until it has been marked
    script = 'cat "/library/brand/報告 (1).txt"; touch /library/new; rm -f /library/brand/*; touch own'
    result = await job.use("bash", command=script)
    assert (result.text[:4], result.text.count("Read-only file system"), result.status) == ("Blue", 2, "ok")
    assert await job.gateway.is_private(job.session.workspace_id)
    assert "brand/報告 (1).txt" in job.model.requests[-1]["messages"][0]["content"]
    await library.library.move(library.owner, "brand", "style")
    assert (await job.use("bash", command="ls /library")).text == "style"


def test_over_http_it_is_each_users_own(server, model):
    api, other = server.start().user(), server.user("admin")
    key = b"-----BEGIN OPENSSH PRIVATE KEY-----\nabc"
    files = [("file", ("docs/a#b.txt", b"a")), ("file", ("id", key)), ("file", ("empty", b""))]
    plain, secret, empty = api.ok("POST", "/library", files=files)
    assert (plain["warning"], "connect an App" in secret["warning"], empty["size"]) == ("", True, 0)
    assert api.get("/library/files/docs/a%23b.txt").content == b"a"
    assert unzipped(api.get("/library/files/docs").content) == {"docs/a#b.txt": b"a"}
    assert other.ok("GET", "/library")["entries"] == []
    assert other.post("/library/move", json={"path": "id", "to": "x"}).status_code == 404
    assert api.ok("GET", "/library")["used"] == len(key) + 1


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("token: ghp_" + "a1" * 18, "GitHub"),
        ("xoxb-" + "1234567890-" * 3, "Slack"),
        ("id,key\n1,AKIA" + "ABCD2345" * 2, "AWS"),
        ("DB_PASSWORD=" + "hunter2" * 3, "password"),
        ("API_KEY=your_key_goes_here_please", None),
        ("-----BEGIN CERTIFICATE-----", None),
        ("A risk-" + "assessment" * 5, None),
    ],
)
def test_what_looks_like_a_secret(text, kind):
    warning = warning_for(text.encode())
    assert kind in warning if kind else warning == ""


async def test_an_upload_outlasts_a_failure_to_clear_away_what_it_replaced(job, monkeypatch):
    own, delete_all, failures = await mine(job), Blobs.delete_all, [Outage("The database is away.")]

    async def fail_once(blobs):
        if failures:
            raise failures.pop()
        await delete_all(blobs)

    await own.add({"a.txt": b"old"})
    monkeypatch.setattr(Blobs, "delete_all", fail_once)
    with pytest.raises(Outage):
        await own.add({"a.txt": b"new"}, replace=True)
    (member,) = await own.library.members(own.owner, "a.txt")
    assert [chunk async for chunk in member.content()] == [b"new"]
