"""Joining, forgetting a password, losing Sandbox, and leaving."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from pydantic import SecretStr
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.databases import sql, stored_bytes
from tests.fakes.mail import MailBox
from tests.fakes.model import call, say
from tests.previews.viewer import live, shared
from tests.server.test_access import PUBLIC, routes
from tests.serving import eventually
from tests.shells import Shell, dial

PASSWORD = "correct horse"
BRACES = str.maketrans("", "", "{}")
OWN_ACCOUNT = {"/api/me", "/api/me/password", "/api/logout", "/api/tokens", "/api/tokens/{token_id}"}


def key(link):
    return {"secret": link["url"].partition("#")[2]}


def link_in(message):
    return {"url": re.search(r"http\S+", message.get_content())[0]}


def expire(table):
    sql(f"UPDATE {table} SET expires_at = '2020-01-01 00:00:00'")


def found(admin, **wanted):
    page = admin.ok("GET", "/admin/members", params=wanted)
    return page["total"], [each["email"] for each in page["members"]]


def test_an_invitation_works_once_and_only_while_it_stands(server):
    admin, browser = server.start().user("admin"), server.client()
    group = admin.ok("POST", "/admin/groups", json={"name": "Sales"})["id"]

    def invite(*emails, by=admin, **fields):
        return by.ok("POST", "/admin/invitations", json={"emails": emails, **fields})

    def accept(link):
        return browser.post("/invitation/accept", json=key(link) | {"name": "Åda 100%", "password": PASSWORD})

    taken = admin.post("/admin/invitations", json={"emails": ["new@example.com", admin.user.email]})
    assert (taken.status_code, admin.ok("GET", "/admin/invitations")) == (409, [])
    first, revoked = invite(
        "Ada@example.com", "bo@example.com", "ada@example.com", role="admin", groups=[group]
    )
    assert (first["url"].startswith(f"{server.url}/join#"), first["emailed"]) == (True, False)
    assert key(first)["secret"].encode() not in stored_bytes()
    ids = {each["email"]: each["id"] for each in admin.ok("GET", "/admin/invitations")}
    assert browser.ok("POST", "/invitation/open", json=key(revoked))["email"] == "bo@example.com"
    admin.ok("DELETE", f"/admin/invitations/{ids['bo@example.com']}")
    assert accept(revoked).status_code == 404
    expire("invitations")
    assert "expired" in accept(first).text

    with MailBox() as box:
        admin.ok("PUT", "/admin/mail", json=box.settings)
        resend = f"/admin/invitations/{ids['ada@example.com']}/resend"
        box.refusals.append("550 No such mailbox")
        unsent, sent = admin.ok("POST", resend), admin.ok("POST", resend)
        assert ("No such mailbox" in unsent["problem"], sent["emailed"]) == (True, True)
        assert (accept(first).status_code, accept(unsent).status_code) == (404, 404)
        assert accept(link_in(*box.to("ada@example.com"))).json()["role"] == "admin"
        assert accept(sent).status_code == 404
        (back_door,) = invite("ada@home.test", by=browser, role="admin")
        reset = browser.ok("POST", f"/admin/users/{admin.user.id}/password-reset")
    ada = browser.ok("GET", "/me")["id"]
    admin.ok("PATCH", f"/admin/users/{ada}", json={"role": "member"})
    assert (
        accept(back_door).status_code,
        browser.post("/password-reset/open", json=key(reset)).status_code,
    ) == (404, 404)
    assert "invitation to ada@example.com: accepted" in admin.get("/admin/audit").text

    for wanted in ({"search": "ÅDA example"}, {"search": "%"}, {"group_id": group}, {"offset": 1}):
        assert found(admin, **wanted)[1] == ["ada@example.com"], wanted
    assert found(admin, limit=1) == (2, [admin.user.email])
    assert found(admin, only="admins") == (1, [admin.user.email])


def test_a_forgotten_password_tells_a_stranger_nothing(server):
    admin, browser, phone = server.start().user("admin"), server.client(), server.client()
    user = server.user(password=SecretStr(PASSWORD)).user
    phone.ok("POST", "/login", json={"email": user.email, "password": PASSWORD})

    def ask(email, **options):
        response = browser.post("/password-reset/request", json={"email": email}, **options)
        return response.status_code, response.text

    def choose(link):
        return browser.post(
            "/password-reset/finish", json=key(link) | {"password": "a new secret"}
        ).status_code

    assert ask(user.email) == ask("nobody@example.com") == (409, ask("a@b")[1])
    late = admin.ok("POST", f"/admin/users/{user.id}/password-reset")
    expire("password_resets")
    assert choose(late) == 404
    made = admin.ok("POST", f"/admin/users/{user.id}/password-reset")
    with MailBox() as box:
        admin.ok("PUT", "/admin/mail", json=box.settings)
        for _ in range(5):
            assert ask(user.email, headers={"Host": "192.0.2.1"}) == ask("nobody@example.com") == (204, "")
        ask(admin.user.email)
        eventually(lambda: box.to(admin.user.email) and len(box.to(user.email)) >= 3)
        links = [link_in(each) for each in box.to(user.email)]
        assert (len(links), len(box.messages)) == (3, 4)
    assert links[0]["url"].startswith(f"{server.url}/reset#")
    assert browser.ok("POST", "/password-reset/open", json=key(made)) == {"email": user.email}
    assert [choose(each) for each in (links[0], *links, made)] == [200, 404, 404, 404, 404]
    assert (browser.ok("GET", "/me")["id"], phone.get("/me").status_code) == (user.id, 401)
    phone.ok("POST", "/login", json={"email": user.email, "password": "a new secret"})
    assert "new password chosen by link" in admin.get("/admin/audit").text


def test_where_sandbox_is_off_only_the_account_and_administration_answer(server, model, quor):
    admin, member = server.start().user("admin"), server.user()
    ids = [member.user.id]
    pilot, temps = (admin.ok("POST", "/admin/groups", json={"name": name, "members": ids}) for name in "AB")
    for whom, on, usable in [
        ("", False, False),
        (f"/groups/{pilot['id']}", True, True),
        (f"/groups/{temps['id']}", False, False),
        (f"/users/{member.user.id}", True, True),
        ("", True, True),
        (f"/users/{member.user.id}", None, False),
        ("", False, False),
    ]:
        admin.ok("PUT", f"/admin{whom}/switch", json={"on": on})
        assert (member.ok("GET", "/me")["sandbox_on"], member.get("/sessions").is_success) == (usable, usable)
    assert (admin.ok("GET", "/admin/switch")["using"], found(admin, only="off")[0]) == (0, 2)

    for method, path in routes(server):
        if path not in PUBLIC:
            refused = (
                "not turned on" in member.request(method, path.removeprefix("/api").translate(BRACES)).text
            )
            assert refused == (path not in OWN_ACCOUNT), (method, path)
    assert "not turned on" in admin.post("/sessions", json={}).text
    assert (admin.get("/groups").is_success, admin.get("/admin/metrics").is_success) == (True, True)
    model.script(call("bash", command="echo $((6 * 7))nd"), say("Done."))
    done = quor("run", "Hello")
    assert ("42nd" in done.stdout, "not turned on" in done.stdout + done.stderr) == (False, True)


def test_losing_sandbox_or_the_account_ends_all_work_and_shared_apps_wait_for_an_heir(server, model):
    admin = server.start().user("admin")
    ada, heir = server.user(password=SecretStr(PASSWORD)), server.user()
    session, them = ada.session(), f"/admin/users/{ada.user.id}"
    ada.ok("POST", f"{session.path}/files", files={"file": ("outputs/a.html", b"Hello")})
    share = ada.ok("POST", f"{session.path}/shares?path=outputs/a.html", json={"scope": "organization"})
    preview, app = live(server, session, "outputs/a.html"), shared(server, heir, share)
    terminal = f"{session.path}/terminals/{ada.ok('POST', f'{session.path}/terminals', json={})['id']}"
    assert (preview.get("/").status_code, app.get("/").status_code) == (200, 200)

    def start_work():
        model.script(call("bash", command="echo begun; sleep 500"))
        session.send()
        session.until("output_delta", "begun")
        session.send("This one waits in line")

    start_work()
    assert len(sandboxes(server)) >= 2
    with dial(ada, terminal) as socket:
        admin.ok("PUT", f"{them}/switch", json={"on": False})
        with pytest.raises(ConnectionClosed):
            Shell(socket).ending() and socket.recv(60)
    with pytest.raises(InvalidStatus, match="403"), dial(ada, terminal):
        pass
    assert (preview.get("/").status_code, "paused" in app.get("/").text) == (401, True)
    eventually(lambda: not sandboxes(server))
    admin.ok("PUT", f"{them}/switch", json={"on": None})
    assert session.until("turn_finished")["status"] == "interrupted"
    assert (len(model.requests), session.detail()["queue"], app.get("/").status_code) == (1, [], 200)

    start_work()
    assert admin.post(f"{them}/hand-over", json={"to": heir.user.id}).status_code == 409
    assert admin.ok("GET", f"{them}/holdings") == [{"noun": "shared app", "count": 1}]
    login, stream = {"email": ada.user.email, "password": PASSWORD}, session.stream()
    session.send("So does this")
    with ThreadPoolExecutor() as pool:
        next(stream)
        rest = pool.submit(list, stream)
        admin.ok("POST", f"{them}/deactivate")
        assert ada.get("/me").status_code == 401
        assert "deactivated" in server.client().post("/login", json=login).text
        assert "deactivated" not in server.client().post("/login", json=login | {"password": "guess"}).text
        eventually(lambda: not sandboxes(server))
        assert (heir.ok("GET", f"/shares/{share['id']}")["paused"], app.get("/").status_code) == (True, 409)
        assert admin.post(f"{them}/hand-over", json={"to": ada.user.id}).status_code == 409
        admin.ok("POST", f"{them}/hand-over", json={"to": heir.user.id})
        assert (app.get("/").text, heir.ok("GET", "/shares")[0]["owner_id"]) == ("Hello", heir.user.id)
        assert (heir.get(session.path).status_code, len(model.requests)) == (404, 2)
        rest.result(60)

    admin.ok("POST", f"{them}/reactivate")
    browser = server.client()
    browser.ok("POST", "/login", json=login)
    assert (ada.get("/me").status_code, browser.ok("GET", session.path)["status"]) == (401, "idle")
    admin.ok("PATCH", them, json={"role": "admin"})
    browser.ok("POST", f"/admin/users/{admin.user.id}/deactivate")
    assert browser.ok("GET", "/me")["operator"]
    assert "active admin" in browser.post(f"{them}/deactivate").text
    assert "active admin" in browser.patch(them, json={"role": "member"}).text


def sandboxes(server):
    """The server's own children that are sandboxes. Under root, another program starts bubblewrap."""
    children = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            children += re.findall(rf"^\d+ \((bwrap|unshare)\) [^Z] {server.process.pid} ", path.read_text())
    return children
