import json
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from quor.deliverables import read_app, read_app_to_share
from quor.errors import Conflict, QuorError, TooLarge
from quor.previews.origins import Origins
from quor.settings import load_settings
from tests.archives import unzipped
from tests.fakes.model import call, say
from tests.previews.viewer import live, shared
from tests.serving import eventually

ECHO = (
    call(
        "write_file", path="outputs/echo/app.py", content=Path(__file__).with_name("echo_app.py").read_text()
    ),
    call(
        "write_file",
        path="outputs/echo/quor-app.json",
        content=json.dumps({"title": "Echo", "start": "python app.py"}),
    ),
)


def work(model, session, *calls):
    """The turn is stopped before its checks, which have tests of their own and would start a browser."""
    model.script(say("", *calls), call("bash", command="echo made; sleep 500"))
    session.send()
    session.until("output_delta", "made")
    session.interrupt()
    session.until("turn_finished")


def test_a_live_app_gets_every_request_and_none_of_our_credentials(server, model):
    api = server.start().user()
    session = api.session()
    by_hand = call("bash", command="cd outputs/echo; PORT=8123 python app.py", background=True)
    work(model, session, *ECHO, by_hand)
    listing = session.get("artifacts").json()
    assert [(each["path"], each["kind"], each["title"]) for each in listing["entries"]] == [
        ("outputs/echo", "app", "Echo")
    ]
    app = live(server, session, "outputs/echo")
    for method in ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"):
        seen = app.request(method, "/a%2Fb/api/sessions?q=%26", content=bytes(3_000_000)).json()
        assert (seen["method"], seen["path"], seen["size"]) == (
            method,
            "/a%2Fb/api/sessions?q=%26",
            3_000_000,
        )
    with app.socket("/live", subprotocols=["chat"]) as line:
        for message in ("héllo", b"\xff\0"):
            line.send(message)
            assert (line.recv(30), line.subprotocol) == (message, "chat")
    assert [each["port"] for each in session.get("artifacts").json()["servers"]] == [8123]
    assert live(server, session, "port:8123").get("/").json()["headers"]["host"] == "localhost:8123"

    ours = {"Authorization": api.headers["Authorization"], "Cookie": f"a=1; {app.cookie}; quor_login=x"}
    answer = app.get("/", headers=ours)
    assert (answer.json()["headers"]["cookie"], "quor_" in answer.text) == ("a=1", False)
    assert (
        app.get("/", headers={"Authorization": "Bearer own"}).json()["headers"]["authorization"]
        == "Bearer own"
    )
    assert answer.headers.get_list("set-cookie") == ["theme=dark; Secure; SameSite=None; Partitioned"]
    (policy,) = answer.headers.get_list("content-security-policy")
    assert (policy.startswith("default-src 'self' data: blob: '"), "elsewhere" in policy) == (True, False)
    assert (answer.headers["location"], "clear-site-data" in answer.headers) == ("/next", False)
    server.user("admin").ok("PUT", "/admin/policy", json={"preview_hosts": ["tiles.example.com"]})
    assert "https://tiles.example.com" in app.get("/").headers["content-security-policy"]

    other = live(server, session, "port:8123")
    for headers, status in [
        ({"Origin": f"http://{app.host}"}, 200),
        ({"Origin": f"http://{other.host}"}, 403),
        ({"Service-Worker": "script"}, 403),
        ({"Cookie": other.cookie}, 401),
        ({"Cookie": "", "Authorization": api.headers["Authorization"]}, 401),
    ]:
        assert app.get("/api/sessions", headers=headers).status_code == status, headers
    assert app.get(app.entrance).status_code == 403
    with pytest.raises(InvalidStatus, match="403"):
        app.socket("/live", origin="http://elsewhere.test")

    def state(version=""):
        return session.get("app", path="outputs/echo", version=version).json()

    before = state()
    work(model, session, call("edit_file", path="outputs/echo/app.py", old='"first"', new='"second"'))
    assert state(before["version"])["version"] != before["version"]
    eventually(lambda: '"second"' in app.get("/").text)
    work(model, session, call("bash", command="sed -i '1i oops(' outputs/echo/app.py"))
    assert "SyntaxError" in eventually(lambda: state()["problem"])
    assert app.get("/").status_code == 502
    with ThreadPoolExecutor() as pool:
        watching = pool.submit(state, failed := state()["version"])
        assert app.get("/").status_code == 502
        api.ok("POST", f"{session.path}/app/restart", params={"path": "outputs/echo"})
        assert watching.result()["version"] != failed

    token = api.ok("GET", "/tokens")[0]
    assert other.get("/").status_code == 200
    api.ok("DELETE", f"/tokens/{token['id']}")
    assert other.get("/").status_code == 401


def test_a_shared_app_holds_its_own_files_alone_and_outlives_everything(server, model, quor_home):
    author, colleague = server.start().user(), server.user()
    author.ok("POST", "/library", files={"file": ("salaries.csv", b"1")})
    session = author.session()
    session.attach("contract.txt", b"Terms")
    page = """cd outputs; mkdir -p echo/node_modules/x; touch echo/node_modules/x/y; echo 1 > data.json
        echo private > notes.txt; ln -s ../notes.txt echo/link; ln -s ../attachments up
        echo '<title>Page</title><script>fetch("data.json"); "../attachments/contract.txt"; "up/contract.txt"
        </script>' > page.html"""
    work(model, session, *ECHO, call("bash", command=page))

    def publish(path, scope="organization"):
        return author.post(f"{session.path}/shares", params={"path": path}, json={"scope": scope})

    share = publish("outputs/echo", "private").json()
    assert colleague.post(f"/shares/{share['id']}/ticket").status_code == 404
    look = "find /workspace /library /skills /mnt -type f,l 2>/dev/null | sort; env | grep -i proxy"
    files = "/workspace/outputs/echo/app.py\n/workspace/outputs/echo/quor-app.json"
    assert shared(server, author, share).post("/run", content=look).json()["output"] == files
    assert [*unzipped(session.get("app/archive", path="outputs/echo").content)] == [
        "app.py",
        "quor-app.json",
        "README.md",
    ]
    lone = shared(server, colleague, publish("outputs/page.html").json())
    statuses = [lone.get(path).status_code for path in ("/", "/data.json", "/notes.txt", "/up/contract.txt")]
    assert statuses == [200, 200, 404, 404]

    author.ok("PATCH", f"/shares/{share['id']}", json={"scope": "organization"})
    assert colleague.ok("GET", f"/shares/{share['id']}")["session_id"] is None
    assert colleague.delete(f"/shares/{share['id']}").status_code == 403
    app = shared(server, colleague, share)
    work(model, session, call("edit_file", path="outputs/echo/app.py", old='"first"', new='"second"'))
    assert app.get("/").json()["version"] == "first"
    assert publish("outputs/echo").json()["id"] == share["id"]
    work(model, session, call("bash", command="mv outputs/echo/app.py ."))
    assert "does not run by itself" in publish("outputs/echo").text
    author.ok("DELETE", session.path)
    server.stop(signal.SIGKILL)
    server.start()
    assert app.get("/").json()["version"] == "second"

    with app.socket("/live", subprotocols=["chat"]) as line:
        author.ok("PATCH", f"/shares/{share['id']}", json={"scope": "private"})
        assert app.get("/").status_code == 404
        with pytest.raises(ConnectionClosed):
            line.recv(60)
    for each in author.ok("GET", "/shares"):
        author.ok("DELETE", f"/shares/{each['id']}")
    assert ([*quor_home.glob("workspaces/*")], len([*quor_home.glob("scratch/*")])) == ([], 1)


def test_addresses_of_previews():
    label = "app-" + "0" * 24
    assert Origins(None).of(label, "http://127.0.0.1:8400") == f"http://{label}.localhost:8400"
    with pytest.raises(Conflict, match="QUOR_PREVIEW_DOMAIN"):
        Origins(None).of(label, "https://quor.example.com")
    domain = load_settings(
        public_url="https://quor.example.co.uk", preview_domain="*.Apps.other.co.uk"
    ).preview_domain
    team = Origins(domain)
    assert team.of(label, "https://quor.example.co.uk") == f"https://{label}.apps.other.co.uk"
    hosts = (f"{label}.apps.other.co.uk:443", f"{label}.localhost", f"{label}.apps.other.co.uk.evil.test")
    assert [team.label_in(host) for host in hosts] == [label, None, None]
    with pytest.raises(QuorError, match="could set cookies"):
        load_settings(public_url="https://quor.example.com", preview_domain="apps.example.com")


async def test_a_failed_share_holds_no_claim_and_a_republished_one_stays_as_private_as_it_was_made(
    job, monkeypatch
):
    await job.use("bash", command="echo '<p>One</p>' > outputs/page.html")
    first, owner = [await job.runtime.users.add(f"{name}@example.com", "member") for name in "ab"]
    shares, sandbox = job.runtime.shares, await job.workspace.sandbox()
    source, build = (job.session.id, sandbox, await read_app(sandbox, "outputs/page.html")), shares._build

    async def fail(*_):
        raise QuorError("It does not run.")

    async def build_while_it_is_made_private(*given):
        await shares.set_scope(owner, share.id, "private")
        await build(*given)

    monkeypatch.setattr(shares, "_build", fail)
    with pytest.raises(QuorError, match="does not run"):
        await shares.publish(first, *source, "organization")
    monkeypatch.setattr(shares, "_build", build)
    share = await shares.publish(owner, *source, "organization")
    assert (share.owner_id, share.scope) == (owner.id, "organization")
    monkeypatch.setattr(shares, "_build", build_while_it_is_made_private)
    await shares.republish(owner, share.id, *source)
    assert await shares.visible_to(first) == []


async def test_an_app_is_shared_only_within_its_limit(job):
    sandbox = await (await job.open()).workspace.sandbox()
    await sandbox.run("mkdir -p outputs/app; cd outputs/app; echo >index.html; truncate -s 500M film")
    with pytest.raises(TooLarge, match="10,000 files and 500 MB"):
        await read_app_to_share(sandbox, "outputs/app")
    await sandbox.run("rm outputs/app/film")
    assert (await read_app_to_share(sandbox, "outputs/app")).size == 1
