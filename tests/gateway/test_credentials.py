import base64
import gzip
import json
import logging
import os
import subprocess

import pytest

from quor.store import open_store
from tests.fakes.web import Raw, Reply

CANARY = "canary/5e1f0c77-b2d4"


def sent(web):
    return [visit.headers.get("authorization") for visit in web.visits]


async def test_a_credential_goes_by_host_method_and_path_and_only_over_tls(rig, web):
    await rig.open(mode="open")
    await rig.credential("GET api.test/v1", CANARY)
    await rig.credential("api.test/v1/files", "key-for-files", kind="header", header="X-Api-Key")
    await rig.output("""
        curl -s https://api.test/v1/items
        curl -s -d x https://api.test/v1/items
        curl -s https://api.test/v2 https://api.test/v1/..%2fv2 https://www.api.test/v1 http://api.test/v1
        curl -s -p http://api.test/v1
        curl -s https://api.test/v1/files/a
    """)
    assert sent(web) == [f"Bearer {CANARY}"] + [None] * 7
    assert [visit.headers.get("x-api-key") for visit in web.visits] == [None] * 7 + ["key-for-files"]


async def test_a_credential_needs_a_trusted_certificate_and_names_that_agree(rig, web):
    await rig.open()
    await rig.credential("api.test", CANARY)
    web.untrusted.add("api.test")
    assert "its certificate is not trusted" in await rig.output("curl -sk https://api.test/")
    web.untrusted.clear()
    assert "does not agree" in await rig.output("curl -s -H 'Host: evil.test' https://api.test/")
    await rig.run("curl -sk --connect-to evil.test:443:api.test:443 https://evil.test/")
    assert "TLS for another name" in (await rig.refusals())[-1]
    assert not web.visits
    await rig.output("curl -s https://api.test/")
    assert sent(web) == [f"Bearer {CANARY}"]


async def test_the_sandboxs_own_credentials_are_dropped(rig, web):
    await rig.open(mode="open")
    await rig.credential("api.test/v1", CANARY, kind="header", header="X-Api-Key")
    own = "-u thief:theirs -b id=theirs -H 'X-Api-Key: theirs' -H 'X_Api_Key: theirs'"
    await rig.output(f"curl -s {own} https://api.test/v1 https://api.test/other https://other.test/")
    names = {"authorization", "cookie", "x-api-key", "x_api_key"}
    kept = [{name: visit.headers[name] for name in names & set(visit.headers)} for visit in web.visits]
    assert kept[:2] == [{"x-api-key": CANARY}, {}]
    assert set(kept[2]) == names


async def test_a_redirect_is_handed_back_and_the_credential_stays_behind(rig, web):
    web.pages["https://api.test/"] = Reply("", 302, {"Location": "https://other.test/"})
    await rig.open(mode="open")
    await rig.credential("api.test", CANARY)
    assert await rig.output("curl -s -w '%{http_code}' https://api.test/") == "302"
    assert web.urls == ["https://api.test/"]
    await rig.output("curl -s --location-trusted https://api.test/")
    assert (web.urls[-1], sent(web)[-1]) == ("https://other.test/", None)


async def test_using_a_credential_marks_the_workspace_before_the_answer_is_read(rig, web):
    await rig.open()
    await rig.credential("api.test", CANARY)
    await rig.output("curl -s https://news.test/before https://api.test/ https://news.test/after")
    assert web.urls == ["https://news.test/before", "https://api.test/"]
    assert await rig.refusals() == ["closed: no longer allowed", "unattended: private data"]


async def test_an_echo_is_masked_wherever_it_is(rig, web):
    def a_byte_a_chunk(reader, writer):
        head = f"HTTP/1.1 200 {CANARY}\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n"
        writer.write(head.encode())
        writer.write("".join(f"1\r\n{each}\r\n" for each in CANARY).encode())
        writer.write(f"0\r\nTrailing: {CANARY}\r\n\r\n".encode())

    web.pages = {
        "https://api.test/echo": Reply(CANARY, headers={"X-Seen": CANARY, "Set-Cookie": "login=yes"}),
        "https://api.test/chunks": Raw(a_byte_a_chunk),
        "https://api.test/part": lambda visit: CANARY[:6] if "range" in visit.headers else CANARY,
        "https://api.test/zip": Reply(gzip.compress(CANARY.encode()), headers={"Content-Encoding": "gzip"}),
        "https://api.test/junk": Raw(lambda reader, writer: writer.write(f"{CANARY}\r\n\r\n".encode())),
    }
    await rig.open()
    await rig.credential("api.test", CANARY)
    text = await rig.output("curl -si --compressed -r 0-5 'https://api.test/{echo,chunks,part,zip,junk}'")
    assert text.count("*" * len(CANARY)) == 5
    assert "canary" not in text
    assert "login" not in text
    assert "secrets cannot be masked" in text
    assert "did not answer in HTTP" in text


@pytest.fixture
def git_host(tmp_path, web):
    """A real `git http-backend` at git.test, which lets in only the canary."""
    root = tmp_path / "git"
    environment = {"PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": str(root), "GIT_HTTP_EXPORT_ALL": "1"}

    def git(*arguments, body=None, **variables):
        options = {"input": body, "env": environment | variables, "capture_output": True}
        return subprocess.run(["git", *arguments], check=True, **options).stdout

    def serve(visit):
        if (
            visit.headers.get("authorization")
            != "Basic " + base64.b64encode(f"bot:{CANARY}".encode()).decode()
        ):
            return Reply("Who are you?", 401, {"WWW-Authenticate": "Basic"})
        path, _, query = visit.url.removeprefix("https://git.test").partition("?")
        fields = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in visit.headers.items()}
        fields.update(PATH_INFO=path, QUERY_STRING=query, REQUEST_METHOD=visit.method, REMOTE_USER="bot")
        answer = git(
            "http-backend", body=visit.body, CONTENT_TYPE=visit.headers.get("content-type", ""), **fields
        )
        head, _, body = answer.partition(b"\r\n\r\n")
        return Reply(body, headers=dict(line.split(": ", 1) for line in head.decode().splitlines()))

    for name in ("team", "other"):
        git("init", "--bare", "-b", "main", str(root / f"{name}.git"))
    web.pages["*"] = serve
    return lambda *arguments: git("-C", str(root / "team.git"), *arguments).decode()


async def test_git_clones_and_pushes_with_a_credential_that_it_never_sees(rig, git_host):
    await rig.open(allow=["git.test"])
    await rig.credential("git.test/team.git", CANARY, kind="basic", username="bot")
    await rig.output("""
        git clone -q https://git.test/team.git && cd team
        head -c 3M /dev/urandom >large  # more than git sends without chunking
        git add . && git -c user.name=A -c user.email=a@b.test commit -qm 'Add a large file'
        git push -q origin HEAD:main
        git clone -q https://git.test/team.git ../again && cmp large ../again/large
    """)
    assert git_host("log", "--format=%s") == "Add a large file\n"
    assert "could not read Username" in (await rig.run("git clone https://git.test/other.git")).text


async def test_a_new_key_keeps_credentials_and_the_authority_working(rig, web, quor_home):
    await rig.open()
    await rig.credential("api.test", CANARY)
    first_key = (quor_home / "secret.keys").read_text().strip()
    async with open_store() as (database, vault):
        assert [await database.write(vault.rotate) for _ in range(2)] == [2, 2]
    assert first_key not in (quor_home / "secret.keys").read_text()
    await rig.open()  # as after a restart
    await rig.output("curl -s https://api.test/")
    assert sent(web) == [f"Bearer {CANARY}"]


async def test_a_canary_that_has_been_used_is_found_nowhere(rig, web, job, model, quor_home, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    web.pages["https://api.test/me"] = lambda visit: json.dumps({"marker": "seen-4c1d", **visit.headers})
    await rig.open()
    await rig.credential("api.test", CANARY, kind="basic", username="bot")
    result = await job.use("bash", command="curl -sv https://api.test/me 2>&1 | tee answer.txt")
    pair = base64.b64encode(f"bot:{CANARY}".encode())
    assert sent(web) == [f"Basic {pair.decode()}"]
    assert "seen-4c1d" in result.text

    await rig.run("env >/tmp/seen; cat /proc/[0-9]*/{environ,cmdline} >>/tmp/seen")
    inside = await rig.run("tar -c . ~ /tmp /run /dev/shm /etc 2>/dev/null")
    assert b"run/quor/certificates.pem" in inside.stdout
    audit = await rig.audit("allowed")
    files = [path for path in quor_home.rglob("*") if path.is_file()]
    # Each place is paired with something that is there, to show that it was really read.
    places = {
        "the sandbox": (inside.stdout, "seen-4c1d"),
        "the events": (repr(await job.runtime.log.read(job.session.id)).encode(), "seen-4c1d"),
        "the model's input": (repr((model.requests, model.headers)).encode(), "seen-4c1d"),
        "the audit log": (repr(audit).encode(), "api.test"),
        "the logs": ((caplog.text + "".join(capfd.readouterr())).encode(), model.origin),
        "the data folder": (subprocess.run(["cat", *files], capture_output=True).stdout, "api.test"),
    }
    for name, (content, present) in places.items():
        assert present.encode() in content, name
        assert not any(each in content for each in (CANARY[7:].encode(), pair.rstrip(b"="))), name
    trusted = await (await job.files()).read("/run/quor/certificates.pem")
    assert b"PRIVATE KEY-----" not in places["the data folder"][0] + trusted  # how a PEM key's label ends
