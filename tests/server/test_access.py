"""Who gets in. The walks cover every route in the OpenAPI document, so a new route cannot be forgotten."""

import re

import pytest

from quor.server.guard import is_our_host
from quor.server.serving import greeting
from tests.archives import unzipped
from tests.fakes.model import call, say
from tests.serving import eventually

PUBLIC = {"/api/health", "/api/ready", "/api/setup", "/api/login"}
PUBLIC |= {"/api/invitation/open", "/api/invitation/accept", "/api/sso/begin", "/api/sso/finish"}
PUBLIC |= {f"/api/password-reset/{step}" for step in ("request", "open", "finish")}
SUBJECTS = {
    "/preview/sheet": "outputs/s.xlsx",
    "/preview/|/receipt": "outputs/p.png",
    "/export/": "outputs/kit/SKILL.md",
    "/app|/shares": "outputs/a.html",
}
# Their owner is told that the turn has not ended, or that the folder exists: in either case it was found.
NOT_NOW = re.compile("/(changes|versions|undo|redo|fork|folder|grants)")
MAKE = """cd outputs; mkdir kit; echo Hi > a.html
printf -- '---\\ndescription: A kit.\\n---\\nHello' > kit/SKILL.md
python -c "import PIL.Image; PIL.Image.new('RGB', (9, 9)).save('p.png')
import xlsxwriter; xlsxwriter.Workbook('s.xlsx').close()"
"""


def routes(server):
    document = server.client().ok("GET", "/openapi.json")
    return [(method.upper(), path) for path, methods in document["paths"].items() for method in methods]


def request(client, method, path, names):
    """A request that is valid in every way, so that only the caller's identity can be at fault."""
    if "{directory_id}" in path:
        names = names | {"terminal_id": names.get("directory_terminal_id", "x")}
    url = re.sub(r"\{(\w+)\}", lambda match: names.get(match[1], "x"), path.removeprefix("/api"))
    fields = {"text": "Hello", "title": "Mine", "decision": "reject", "scope": "private"}
    if "{space_id}" in path:
        fields |= {"email": names.get("email", "x@example.com"), "role": "viewer"}
    if "{schedule_id}" in path:
        fields = {"name": "Mine", "prompt": "Hi", "cron": "@yearly", "approval_id": names.get("approval_id")}
    body = {"json": fields} if method != "GET" else {}
    if url.endswith(("/attachments", "/files")):
        body = {"files": {"file": ("b.txt", b"b")}}
    subject = next((file for pattern, file in SUBJECTS.items() if re.search(pattern, url)), "outputs")
    with client.stream(method, url, params={"path": subject, "turn": 1}, **body) as response:
        return response.status_code, response.read() if response.is_error else b""


def test_no_route_answers_without_a_login(server, session):
    for client in (server.client(), server.client("quor_not-a-token")):
        for method, path in routes(server):
            status, _ = request(client, method, path, {"session_id": session.id})
            assert (status == 401) == (path not in PUBLIC), (method, path, status)


def test_another_users_things_answer_as_if_they_did_not_exist(web, server, api, session, model):
    model.script(call("bash", command=MAKE), call("read_file", path="outputs/p.png"))
    model.script(call("bash", command="curl https://a.test:8443; sleep 500"))
    session.send("A private matter")
    names = {
        "approval_id": session.until("approval_requested")["approval_id"],
        "session_id": session.id,
        "message_id": session.send("Queued")["id"],
        "attachment_id": session.attach("a.txt", b"a").json()["id"],
        "terminal_id": api.ok("POST", f"{session.path}/terminals", json={})["id"],
        "token_id": api.ok("POST", "/tokens", json={"name": "t"})["id"],
        "seq": str(session.stored("tool_result")[1]["seq"]),
        "path": "outputs/p.png",
        "skill_id": api.ok("POST", "/skills/from-text", json={"text": "---\ndescription: A.\n---"})["id"],
        "share_id": api.ok("POST", f"{session.path}/shares?path=outputs/a.html", json={"scope": "private"})[
            "id"
        ],
    }
    api.ok("PUT", f"/skills/{names['skill_id']}/files/outputs/p.png", json={"text": "Hello"})
    api.ok("POST", "/library", files={"file": ("outputs/p.png", b"p")})
    names["source_id"] = api.ok("POST", "/knowledge/sources", json={"kind": "uploads"})["id"]
    source = f"/knowledge/sources/{names['source_id']}"
    api.ok("POST", f"{source}/files", files={"file": ("plan.png", b"p")})
    names["document_id"] = eventually(lambda: api.ok("GET", f"{source}/documents")["documents"])[0]["id"]
    names["directory_id"] = api.ok("POST", "/directories", json={"name": "Mine"})["id"]
    directory = f"/directories/{names['directory_id']}"
    names["directory_terminal_id"] = api.ok("POST", f"{directory}/terminals", json={})["id"]
    names["space_id"], names["email"] = (
        api.ok("POST", "/spaces", json={"name": "Ours"})["id"],
        server.user().user.email,
    )
    colleague = {"email": server.user().user.email}
    names["member_id"] = api.ok("POST", f"/spaces/{names['space_id']}/members", json=colleague)["id"]
    plan = {"name": "Mine", "prompt": "Hi", "cron": "@yearly"}
    names["schedule_id"] = api.ok("POST", "/schedules", json=plan)["id"]
    kept = {"file": ("a.txt", b"a")}
    names["file_id"] = api.ok("POST", f"/schedules/{names['schedule_id']}/files", files=kept)["id"]
    made = unzipped(session.get("archive").content)
    api.ok("POST", f"{directory}/files", files=[("file", each) for each in made.items()])
    unknown = {name: "0" * 16 for name in names if name.endswith("_id")}
    shared = ("/api/admin/", "/api/apps/")  # an App is the organization's
    owned = [(method, path) for method, path in routes(server) if "{" in path and not path.startswith(shared)]
    assert len(owned) > 15
    for stranger in (server.user(), server.user("admin")):
        assert stranger.ok("GET", "/sessions") == stranger.ok("GET", "/sessions?search=private") == []
        for method, path in owned:
            status, body = request(stranger, method, path, names)
            absent = request(stranger, method, path, names | unknown)
            assert (status, body.replace(session.id.encode(), b"0" * 16)) == (404, absent[1]), (method, path)

    def order(route):  # what destroys something goes after what needs it
        return [
            route[1].endswith(
                (
                    "{session_id}",
                    "{skill_id}",
                    "{share_id}",
                    "{source_id}",
                    "{directory_id}",
                    "{space_id}",
                    "{schedule_id}",
                )
            )
            and route[0] == "DELETE",
            route[0] == "POST" and not NOT_NOW.search(route[1]),
            route[0] == "DELETE",
        ]

    for method, path in sorted(owned, key=order):
        status, body = request(api, method, path, names)
        assert status < 300 or (status == 409 and NOT_NOW.search(path)), (method, path, body)


def test_admin_routes_refuse_members(server, api):
    admin = server.user("admin")
    for method, path in routes(server):
        if "/admin/" in path:
            assert request(api, method, path, {})[0] == 403, (method, path)
            assert request(admin, method, path, {})[0] not in (401, 403), (method, path)


def test_other_hosts_and_origins_are_refused_and_the_public_address_is_not(server, model):
    api = server.start(public_url="https://quor.example", allowed_hosts="Box.lan").user()
    for headers, allowed in [
        ({}, True),
        ({"Origin": server.url}, True),
        ({"Host": "quor.example", "Origin": "https://quor.example"}, True),
        ({"Origin": "https://quor.example"}, True),
        ({"Host": "box.lan:8400", "Origin": "http://box.lan:8400"}, True),
        ({"Host": "rebound.example"}, False),
        ({"Origin": "https://other.example"}, False),
        ({"Origin": "http://127.0.0.1:1"}, False),
        ({"Origin": "null"}, False),
        ({"Sec-Fetch-Site": "same-site"}, False),
    ]:
        response = api.post("/sessions", json={}, headers=headers)
        assert response.status_code == (200 if allowed else 403), headers
        assert "localhost" not in f"{response.text} {response.headers}"
    assert len(api.ok("GET", "/sessions")) == 5


@pytest.mark.parametrize(
    ("host", "ours"),
    [
        ("localhost:1", True),
        ("[::1]:80", True),
        ("10.0.0.5", True),
        ("localhost.evil.example", False),
        ("", False),
        ("[", False),
    ],
)
def test_host_names(host, ours):
    assert is_our_host(host, {"localhost"}) == ours


def test_a_huge_body_is_refused_before_anyone_has_logged_in(server, api):
    assert (
        server.client().post("/login", json={"email": "a@b", "password": "x" * 3_000_000}).status_code == 413
    )


def test_over_ssh_the_greeting_gives_the_tunnel(monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.7 2222")
    assert re.search(
        r"ssh -N -L 8400:127.0.0.1:8400 -p 2222 \S+@192.0.2.7", greeting("127.0.0.1", 8400, None, None)
    )
    behind_proxy = greeting("127.0.0.1", 8400, "https://quor.example", "c0de")
    assert ("ssh" in behind_proxy, "https://quor.example/setup#c0de" in behind_proxy) == (False, True)


def test_a_port_in_use_gets_one_line(server, api, quor):
    done = quor("serve", "--port", server.port)
    assert (done.returncode, done.stderr.count("\n"), "--port" in done.stderr) == (1, 1, True)


def test_a_session_from_the_terminal_shows_to_the_first_admin_alone(server, quor, model):
    tokens = [quor("admin", "add-user", f"{name}@example.com", "--admin").stdout for name in ("a", "b")]
    server.start(fresh=True)
    first, second = (server.client(token.removesuffix("\n")) for token in tokens)
    model.script(say("From the terminal."))
    assert quor("run", "Hello there").returncode == 0
    assert [session["title"] for session in first.ok("GET", "/sessions")] == ["Hello there"]
    assert second.ok("GET", "/sessions") == []
