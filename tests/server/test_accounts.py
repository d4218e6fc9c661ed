import pytest
from pydantic import SecretStr

from quor.accounts import Throttle, Throttled, WrongPassword
from tests.databases import stored_bytes
from tests.fakes.model import ScriptedModel, http_error, say

PASSWORD = "correct horse"


def log_in(server, email, password=PASSWORD, **options):
    browser = server.client()
    return browser, browser.post("/login", json={"email": email, "password": password}, **options)


def test_the_code_from_the_terminal_makes_the_admin_once(server):
    browser = server.start().client()
    form = {"email": " Admin@Example.com", "password": PASSWORD}
    assert browser.ok("GET", "/health")["needs_setup"]
    assert browser.post("/setup", json=form | {"code": "0000"}).status_code == 403
    response = browser.post("/setup", json=form | {"code": server.code})
    assert "httponly" in response.headers["set-cookie"].lower()
    assert (browser.ok("GET", "/me")["role"], browser.ok("GET", "/me")["email"]) == (
        "admin",
        "admin@example.com",
    )
    again = {"email": "other@example.com", "password": PASSWORD, "code": server.code}
    assert server.client().post("/setup", json=again).status_code == 409
    server.stop()
    assert (server.start().code, browser.get("/me").status_code) == (None, 200)


def test_logging_in_and_out_and_changing_a_password(server):
    email = server.start().user(password=SecretStr(PASSWORD)).user.email
    wrong, unknown = log_in(server, email, "wrong")[1], log_in(server, "nobody@example.com")[1]
    assert (wrong.status_code, wrong.text) == (401, unknown.text)
    assert "Secure" in log_in(server, email, headers={"X-Forwarded-Proto": "https"})[1].headers["set-cookie"]
    (laptop, _), (phone, _) = log_in(server, email.upper()), log_in(server, email)
    assert laptop.post("/me/password", json={"current": "wrong", "new": "a new secret"}).status_code == 403
    laptop.ok("POST", "/me/password", json={"current": PASSWORD, "new": "a new secret"})
    assert (laptop.get("/me").status_code, phone.get("/me").status_code) == (200, 401)
    stolen = server.client(laptop.cookies["quor_login"])
    laptop.ok("POST", "/logout")
    assert (stolen.get("/me").status_code, log_in(server, email, "a new secret")[1].status_code) == (401, 200)


def test_guessing_is_slowed_and_a_rejected_secret_is_not_echoed(server):
    admin = server.start().user("admin", SecretStr(PASSWORD))
    statuses = [log_in(server, admin.user.email, f"guess {n}")[1].status_code for n in range(10)]
    refused = log_in(server, admin.user.email)[1]
    assert (set(statuses), refused.status_code, int(refused.headers["retry-after"]) > 0) == ({401}, 429, True)
    short = admin.post("/admin/users", json={"email": "m@example.com", "password": "hunter2"})
    assert (short.status_code, "hunter2" in short.text, "between 8" in short.text) == (422, False, True)


def test_the_throttle_forgives_in_time_and_one_address_cannot_lock_out_another():
    clock = [0]
    throttle = Throttle(lambda: clock[0])

    def guess(address):
        with throttle.attempt("owner", address):
            raise KeyError

    for _ in range(10):
        with pytest.raises(KeyError):
            guess("stranger")
    with pytest.raises(Throttled, match="300 seconds"):
        guess("stranger")
    for _ in range(50):
        with throttle.attempt("owner", "home"):
            pass
    clock[0] = 301
    with pytest.raises(KeyError):
        guess("stranger")


def test_an_api_token_works_until_it_is_revoked_and_is_not_stored(server):
    api = server.start().user()
    token = api.ok("POST", "/tokens", json={"name": "script"})
    assert server.client(token["secret"]).ok("GET", "/me")["id"] == api.user.id
    assert token["secret"] not in api.get("/tokens").text
    assert token["secret"].encode() not in stored_bytes()
    api.ok("DELETE", f"/tokens/{token['id']}")
    assert server.client(token["secret"]).get("/me").status_code == 401


def test_an_admin_adds_members_and_the_last_admin_stays_one(server):
    admin = server.start().user("admin")
    member = admin.ok("POST", "/admin/users", json={"email": "m@example.com", "password": PASSWORD})
    assert (
        admin.post("/admin/users", json={"email": "M@example.com", "password": PASSWORD}).status_code == 409
    )
    assert log_in(server, "m@example.com")[1].json()["role"] == "member"
    assert admin.patch(f"/admin/users/{admin.user.id}", json={"role": "member"}).status_code == 409
    admin.ok("PATCH", f"/admin/users/{member['id']}", json={"role": "admin"})
    admin.ok("PATCH", f"/admin/users/{admin.user.id}", json={"role": "member"})
    assert admin.get("/admin/users").status_code == 403


def test_a_password_can_be_set_from_the_terminal(server, quor):
    email = server.start().user().user.email
    done = quor("admin", "set-password", email, stdin=f"{PASSWORD}\n{PASSWORD}\n", start_new_session=True)
    assert (done.returncode, log_in(server, email)[1].status_code) == (0, 200)


def test_a_model_is_tested_saved_with_its_key_sealed_and_used_by_page_and_terminal(server, quor):
    admin, key = server.start().user("admin"), "sk-canary-123456"
    assert admin.ok("GET", "/models") == []
    assert [offer["id"] for offer in admin.ok("GET", "/admin/models")["offers"]] == ["embedded:auto"]
    with ScriptedModel() as model:
        form = {"provider": "compatible", "name": "mine", "base_url": model.url, "api_key": key}
        model.script(http_error(401, f"bad key {key}"), say("Hello!"), say("One."), say("Two."))
        refused = admin.post("/admin/models/test", json=form)
        assert (refused.status_code, key in refused.text) == (400, False)
        assert admin.ok("POST", "/admin/models/test", json=form) == {"text": "Hello!"}
        admin.ok("POST", "/admin/models", json=form)
        assert admin.session().turn()["status"] == "completed"
        assert quor("run", "Hello").returncode == 0
        assert {headers["authorization"] for headers in model.headers} == {f"Bearer {key}"}
    assert key not in admin.get("/admin/models").text
    assert key.encode() not in stored_bytes()


async def test_a_login_under_way_does_not_outlast_a_change_of_password(job):
    users, tokens = (await job.open()).runtime.users, job.runtime.tokens
    user = await users.add("a@example.com", "admin")
    await users.set_password(user.id, SecretStr("the old one"))
    _, before = await users.verify(user.email, SecretStr("the old one"))
    assert await tokens.issue(user.id, "login", password_digest=before)
    await users.set_password(user.id, SecretStr("the new one"))
    with pytest.raises(WrongPassword, match="just been changed"):
        await tokens.issue(user.id, "login", password_digest=before)
