"""Single sign-on against a real provider, and the ID tokens that no honest provider would send."""

import base64
import json
import time

import pytest
from joserfc import jwt
from joserfc.jwk import KeySet, OctKey, RSAKey
from pydantic import SecretStr

from quor.accounts.sso import Provider
from quor.accounts.sso.linking import person_in
from quor.accounts.sso.oidc import ProviderFault, verify
from tests.databases import stored_bytes
from tests.fakes.identity import IdentityProvider
from tests.serving import Server

PASSWORD = "correct horse"


@pytest.fixture(scope="module")
def provider():
    with IdentityProvider() as provider:
        yield provider


class Company:
    def __init__(self, server, provider):
        self.server, self.provider = server, provider
        self.admin = server.start().user("admin", SecretStr(PASSWORD))
        self.browser = server.client()
        self.settings = provider.register(self.admin.ok("GET", "/admin/sso")["callback"])
        self.secret = self.settings.pop("client_secret")
        self.admin.ok("PUT", "/admin/sso", json=self.settings | {"client_secret": self.secret})

    def set(self, **changes):
        response = self.admin.put("/admin/sso", json=self.settings | changes)
        if response.is_success:
            self.settings |= changes
        return response

    def answer(self, browser, subject, route="/sso/begin", **start):
        return self.provider.sign_in(browser.ok("POST", route, json=start)["url"], subject)

    def sign_in(self, subject):
        browser = self.browser
        browser.cookies.clear()
        return browser, browser.post("/sso/finish", json=self.answer(browser, subject))

    def refusal(self, subject):
        browser, response = self.sign_in(subject)
        assert (response.is_client_error, browser.get("/me").status_code) == (True, 401)
        return response.json()["detail"]

    def member(self, subject):
        """As an admin sees them, after they have signed in."""
        email = self.sign_in(subject)[0].ok("GET", "/me")["email"]
        return self.admin.ok("GET", "/admin/members", params={"search": email})["members"][0]

    def test(self, subject):
        answer = self.answer(self.admin, subject, "/admin/sso/test")
        return self.admin.ok("POST", "/sso/finish", json=answer)["trial"]


def test_who_gets_in_as_whom_and_in_which_groups(server, provider):
    company = Company(server, provider)
    admin, old = company.admin, server.user().user
    assert server.client().post("/sso/begin", json={}).status_code == 409
    company.set(mode="optional", groups_claim="groups")

    provider.knows("old", old.email, verified=False)
    assert "does not say that" in company.refusal("old")
    provider.knows("old", old.email.upper())
    assert company.member("old")["id"] == old.id
    admin.ok("POST", "/admin/invitations", json={"emails": ["married@example.com"]})
    provider.knows("old", "married@example.com", name="New Name")
    assert [company.member("old")[key] for key in ("id", "name")] == [old.id, "New Name"]
    assert admin.ok("GET", "/admin/invitations") == []  # it could never be accepted
    provider.knows("successor", "married@example.com")
    assert "linked to another identity" in company.refusal("successor")
    admin.ok("DELETE", f"/admin/users/{old.id}/identity")
    assert company.member("successor")["id"] == old.id
    admin.ok("POST", f"/admin/users/{old.id}/deactivate")
    assert "deactivated" in company.refusal("successor")

    provider.knows("ada", "ada@example.com", groups=["sales", "Design", "Chiefs"])
    assert "Ask an admin for an invitation" in company.refusal("ada")
    sales, design = (admin.ok("POST", "/admin/groups", json={"name": name}) for name in ("Sales", "Design"))
    admin.ok("POST", "/admin/invitations", json={"emails": ["ada@example.com"], "groups": [design["id"]]})
    ada = company.member("ada")
    assert (ada["groups"], ada["role"]) == (["Chiefs", "Design", "Sales"], "member")
    assert admin.ok("GET", "/admin/invitations") == []
    admin.ok("PUT", f"/admin/groups/{sales['id']}", json={"name": "Sales", "members": [ada["id"], old.id]})
    company.set(admin_group="chiefs")
    assert company.member("ada")["role"] == "admin"
    provider.knows("ada", "ada@example.com")
    assert [company.member("ada")[key] for key in ("groups", "role")] == [["Design"], "member"]
    provider.knows("boss", admin.user.email)
    assert company.member("boss")["role"] == "admin"  # the last one

    provider.knows("eve", "eve@sub.example.com", groups=["New", "Sales"])
    company.set(create_accounts=True, create_groups=False, domains=["@Example.com"])
    assert "not in a domain" in company.refusal("eve")
    company.set(domains=["example.com", "sub.example.com"])
    provider.change_key()
    assert company.member("eve")["groups"] == ["Sales"]

    log = [f"{each['outcome']} {each['rule']}" for each in admin.ok("GET", "/admin/audit?kind=admin")]
    assert "noted single sign-on of eve@sub.example.com: signed in, account created, joined Sales" in log
    assert any(each.startswith("blocked single sign-on of eve@sub.example.com") for each in log)
    assert any("left Sales" in each and "no longer an admin" in each for each in log)


def test_a_sign_in_is_bound_to_its_browser_and_any_server_can_finish_it(server, provider, quor):
    company = Company(server, provider)
    admin, browser, other = company.admin, server.client(), server.client()
    provider.knows("bo", "bo@example.com")
    company.set(mode="optional", create_accounts=True)
    for place in (
        "//elsewhere.test",
        "/\\elsewhere.test",
        "/\t/elsewhere.test",
        "https://elsewhere.test",
        "",
    ):
        assert browser.post("/sso/begin", json={"return_to": place}).status_code == 422, place
    answer, theirs = company.answer(browser, "bo", return_to="/skills?a=b"), company.answer(other, "bo")
    second_tab = company.answer(browser, "bo")
    assert "another browser" in other.post("/sso/finish", json=answer).text
    assert "verifier is wrong" in other.post("/sso/finish", json=theirs | {"code": second_tab["code"]}).text
    with Server() as second:
        elsewhere = second.start().client()
        elsewhere.cookies = browser.cookies
        assert elsewhere.ok("POST", "/sso/finish", json=answer)["return_to"] == "/skills?a=b"
    assert browser.post("/sso/finish", json=answer).status_code == 403

    assert "secret again" in company.set(client_id="another").text
    assert company.set(issuer="http://provider.test").status_code == 422
    company.set(issuer=f"{provider.url}/nowhere", client_secret="wrong")
    assert "error 404" in browser.post("/sso/begin", json={}).text
    company.set(issuer=f"{provider.url}/.well-known/openid-configuration")
    assert "invalid_client" in company.refusal("bo")
    company.set(client_secret=company.secret)

    provider.knows("cy", "cy@example.com")
    trial = company.test("cy")
    assert (trial["changes"], trial["yours"], trial["refusal"]) == (["account created"], False, None)
    assert admin.ok("GET", "/admin/members?search=cy@")["total"] == 0
    assert "lock you out" in company.set(mode="only").text
    provider.knows("boss", admin.user.email)
    assert company.test("boss")["yours"]
    login = {"email": server.user(password=SecretStr(PASSWORD)).user.email, "password": PASSWORD}
    browser.ok("POST", "/login", json=login)
    assert company.set(mode="only").is_success
    assert browser.ok("GET", "/login") == {"password": False, "reset_by_email": False, "single_sign_on": ""}
    assert (browser.get("/me").status_code, browser.post("/login", json=login).status_code) == (401, 403)
    for route in ("/invitation/accept", "/password-reset/finish", "/password-reset/request"):
        assert "Passwords are turned off" in browser.post(route, json=login | {"secret": "x"}).text
    assert company.sign_in("bo")[1].is_success
    assert quor("admin", "allow-passwords").returncode == 0
    browser.ok("POST", "/login", json=login)

    shown = admin.get("/admin/sso").text + admin.get("/admin/audit").text
    assert ("passwords allowed again" in shown, company.secret in shown) == (True, False)
    assert company.secret.encode() not in stored_bytes()


def test_only_a_token_from_the_provider_for_this_sign_in_is_believed():
    ours, other = (RSAKey.generate_key(2048, {"kid": "k"}) for _ in range(2))
    shared = OctKey.generate_key(256, {"kid": "shared"})
    keys = {"keys": [*KeySet([ours]).as_dict()["keys"], shared.as_dict()]}
    good = {
        "iss": "https://p.test",
        "aud": ["quor"],
        "sub": "1",
        "nonce": "n",
        "iat": 1,
        "exp": time.time() + 900,
    }

    def signed(key=ours, algorithm="RS256", **changes):
        claims = {name: value for name, value in (good | changes).items() if value is not None}
        return jwt.encode({"alg": algorithm, "kid": key.kid}, claims, key)

    unsigned = ".".join(
        base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")
        for part in ({"alg": "none", "kid": "k"}, good)
    )
    assert verify(signed(), keys, "https://p.test", "quor", "n") == good
    for token, reason in [
        (signed(other), "bad_signature"),
        (signed(shared, "HS256"), "algorithm"),
        (f"{unsigned}.", "algorithm"),
        (signed(iss="https://q.test"), "iss"),
        (signed(aud="another"), "aud"),
        (signed(aud=["quor", "another"], azp="another"), "azp"),
        (signed(nonce="m"), "nonce"),
        (signed(nonce=None), "nonce"),
        (signed(exp=time.time() - 900), "expired"),
        (signed(sub=None), "sub"),
        ("None", "decode"),
    ]:
        with pytest.raises(ProviderFault, match=rf"\(.*{reason}.*\)"):
            verify(token, keys, "https://p.test", "quor", "n")


@pytest.mark.parametrize(
    ("name", "claims", "verified", "groups"),
    [
        ("groups", {"email_verified": "false", "groups": "One"}, False, ["One"]),
        ("groups", {"email_verified": "true", "groups": [" A\nB ", 7, ""]}, True, ["A B"]),
        ("groups", {"xms_edov": True, "_claim_names": {"groups": "src1"}}, True, None),
        ("realm_access.roles", {"realm_access": {"roles": ["r"]}}, False, ["r"]),
        ("https://a.test/groups", {"https://a.test/groups": ["g"]}, False, ["g"]),
        ("", {"groups": ["g"]}, False, None),
    ],
)
def test_claims_as_different_providers_write_them(name, claims, verified, groups):
    provider = Provider(issuer="https://p.test", client_id="quor", groups_claim=name)
    person = person_in({"iss": "https://p.test", "sub": "1", "email": "a@b.test", **claims}, provider)
    assert (person.verified, person.groups) == (verified, groups)
