"""Programs work as they are, with TLS tunnelled and with it opened."""

import hashlib
import random
import subprocess

import pytest

from tests.fakes.web import Reply
from tests.gateway.rig import python


@pytest.fixture(params=["tunnelled", "opened"])
async def way(request, rig):
    await rig.open(deny=["site.test/closed"] if request.param == "opened" else [])
    yield request.param
    methods = {entry.method for entry in await rig.audit("allowed") if entry.destination == "site.test:443"}
    assert ("CONNECT" in methods) == (request.param == "tunnelled")


async def test_curl_git_node_and_strict_python(way, rig, web, tmp_path):
    web.pages["*"] = lambda visit: f"{visit.method} {visit.body.decode()}."
    commit = subprocess.run(
        ["git", "hash-object", "--stdin"], input="", text=True, capture_output=True
    ).stdout.strip()
    web.pages["https://site.test/a.git/info/refs"] = f"{commit}\trefs/heads/main\n"
    assert await rig.output("curl -sS -d a https://site.test/ http://site.test/") == "POST a.POST a."
    assert "200 OK" in await rig.output("curl -sSI https://site.test/")
    assert "refs/heads/main" in await rig.output("git ls-remote https://site.test/a.git")
    fetching = "fetch(url, {method: 'PUT', body: 'b'}).then(r => r.text()).then(console.log)"
    script = f"for (const url of ['https://site.test/', 'http://site.test/']) {fetching}"
    assert await rig.output(f'node -e "{script}"') == "PUT b.\n" * 2
    script = "import urllib.request\nprint(urllib.request.urlopen('https://site.test/').read())\n"
    script += "print(secure('site.test').getpeercert()['issuer'])"
    text = await rig.output(python(script))
    assert "GET ." in text
    assert ("Quor Sandbox gateway" in text) == (way == "opened")


async def test_requests_share_a_kept_connection_and_a_websocket_talks_both_ways(way, rig, web):
    web.pages = {"*": lambda visit: visit.url[-1], "https://site.test/socket": rig.echo_socket}
    script = """
c = client("site.test")
for number in range(5):
    c.request("GET", f"/{number}")
    print(c.getresponse().read().decode(), end="")
s = upgrade(c.sock, "site.test", "/socket")
for word in (b"one\\n", b"two\\n"):
    s.sendall(word)
    print(s.recv(99).decode(), end="")
"""
    assert await rig.output(python(script)) == "01234one\ntwo\n"
    assert len(web.tunnels) <= 2  # one more, if the machine was so slow that the gateway let it go


async def test_large_downloads_and_uploads_arrive_whole_and_are_counted(way, rig, web):
    content = random.Random(1).randbytes(20 << 20)
    web.pages["*"] = lambda visit: (
        Reply(content) if visit.method == "GET" else hashlib.sha256(visit.body).hexdigest()
    )
    digests = await rig.output("""
        curl -sS -o /tmp/large https://site.test/
        curl -sS -T /tmp/large https://site.test/
        curl -sS -T - https://site.test/ </tmp/large
    """)
    assert digests == hashlib.sha256(content).hexdigest() * 2
    await rig.job.workspace.stop()  # sizes are recorded when a connection ends
    sizes = [(entry.sent >> 20, entry.received >> 20) for entry in await rig.audit("allowed")]
    assert sizes == [(0, 20), (20, 0), (20, 0)]
