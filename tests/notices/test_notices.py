"""Notices in the inbox, by email and by webhook. Waits of minutes are skipped by changing stored times."""

import base64
import hashlib
import hmac
import json
import signal
import threading
from datetime import timedelta

import pytest
from slack_sdk.models.blocks import Block

from quor.notices import notify
from quor.notices.letters import Letter
from quor.notices.tables import deliveries
from quor.store import now
from tests.databases import stored_bytes, write
from tests.fakes.mail import PASSWORD, MailBox
from tests.fakes.model import call, say
from tests.fakes.web import Reply
from tests.serving import eventually

HOOK = "https://hooks.test/services/canary-path"


def outbox():
    return write(lambda connection: connection.execute(deliveries.select()).all())


def hurry(**values):
    waiting = deliveries.update().where(deliveries.c.due_at.is_not(None))
    write(lambda connection: connection.execute(waiting.values(due_at=now(), **values)))


def tell(client, key, **fields):
    return write(lambda connection: notify(connection, client.user.id, key=key, **{"title": key} | fields))


def failures(client):
    return client.ok("GET", "/notices")[0]["failures"]


def refusal(response):
    assert response.status_code == 400, response.text
    return response.json()["detail"]


def test_email_goes_only_over_trusted_tls_and_users_text_stays_text(web, server):
    admin = server.start(public_url="https://quor.example").user("admin")
    api = server.user()
    assert "not set up" in refusal(admin.post("/admin/mail/test"))
    trusted = web.context_for("127.0.0.1")
    web.untrusted.add("127.0.0.1")
    for box, change, reason in [
        (MailBox(web.context_for("127.0.0.1")), {}, "is not trusted"),
        (MailBox(web.context_for("other.test"), at_once=True), {}, "is not trusted"),
        (MailBox(), {"security": "starttls"}, "STARTTLS extension not supported"),
        (MailBox(trusted), {"password": "wrong"}, "did not accept the login"),
    ]:
        with box:
            admin.ok("PUT", "/admin/mail", json=box.settings | change)
            assert reason in refusal(admin.post("/admin/mail/test"))
            assert not box.messages
    with MailBox(trusted, at_once=True) as box:
        assert "only over TLS" in refusal(admin.put("/admin/mail", json=box.settings | {"security": "none"}))
        assert "Enter the password" in refusal(
            admin.put("/admin/mail", json=box.settings | {"password": None})
        )
        admin.ok("PUT", "/admin/mail", json=box.settings)
        admin.ok("POST", "/admin/mail/test")
        assert box.to(admin.user.email)

    with MailBox(trusted) as box:
        admin.ok("PUT", "/admin/mail", json=box.settings)
        admin.ok("PUT", "/admin/mail", json=box.settings | {"password": None})  # it is kept
        box.refusals.append("451 Try later")
        said = {
            "title": "Bär\r\nBcc: x@example.com =?utf-8?q?=0A?=",
            "text": "<b>\n.\nSee https://a.test/?q=1",
        }
        assert [tell(api, "a", link="/sessions/1", **said) for _ in range(2)] == [True, False]
        (failure,) = eventually(lambda: failures(api))
        assert "451 Try later" in failure["problem"]
        hurry()
        (message,) = eventually(lambda: box.to(api.user.email))
        assert message["Subject"].startswith("Bär Bcc: x@example.com = ?utf")
        assert (message["Bcc"], message.get_content_type()) == (None, "text/plain")
        assert message.get_content().splitlines()[2:7] == [
            *("<b>", ".", "See https[:]//a[.]test/?q=1"),
            *("", "https://quor.example/sessions/1"),
        ]
        assert not any(here in message.as_string() for here in ("localhost", "127.0.0.1"))
        eventually(lambda: not failures(api))

        box.refusals.append("550 No such box")
        tell(api, "b")
        assert eventually(lambda: failures(api))[0]["due_at"] is None
        api.ok("PUT", "/notices/email", json={"wanted": False})
        tell(api, "c")
        assert len(outbox()) == 2

    newest = api.ok("GET", "/notices", params={"limit": 1})[0]
    admin.ok("POST", "/notices/read", json={"ids": [newest["id"]]})
    assert (newest["title"], admin.ok("GET", "/notices")) == ("c", [])
    for which, left in [
        ({"ids": []}, 3),
        ({"link": "/sessions/1"}, 2),
        ({"ids": [newest["id"]]}, 1),
        ({}, 0),
    ]:
        api.ok("POST", "/notices/read", json=which)
        assert api.ok("GET", "/notices/unread") == {"count": left}
    assert PASSWORD not in admin.get("/admin/mail").text + admin.get("/admin/audit").text
    assert PASSWORD.encode() not in stored_bytes()


def test_a_webhook_is_signed_kept_secret_and_bound_by_the_gateway(web, server):
    admin = server.start().user("admin")
    api = server.user()
    private = f"{web.origin}/canary-path"
    web.pages["*"] = "ok"
    for url, reason in [
        (private, "private network"),
        ("http://hooks.test/", "https://"),
        ("x", "must begin"),
    ]:
        assert reason in refusal(api.put("/notices/webhook", json={"url": url}))
    policy = admin.ok("GET", "/admin/policy")["policy"]
    admin.ok("PUT", "/admin/policy", json=policy | {"private_services": [f"127.0.0.1:{web.port}"]})
    api.ok("PUT", "/notices/webhook", json={"url": private})
    api.ok("POST", "/notices/webhook/test")
    admin.ok("PUT", "/admin/policy", json=policy)
    assert "private network" in refusal(api.post("/notices/webhook/test"))

    admin.ok(
        "POST", "/admin/credentials", json={"name": "Ours", "rule": "hooks.test", "secret": "the-orgs-key"}
    )
    secret = api.ok("PUT", "/notices/webhook", json={"url": HOOK})["secret"]
    web.pages[HOOK] = Reply(status=307, headers={"Location": private})
    assert "not followed" in refusal(api.post("/notices/webhook/test"))
    assert web.urls == [private, HOOK]

    # The server is killed while the receiver has the post, and has yet to answer.
    killed = threading.Event()
    web.pages[HOOK] = lambda visit: (killed.wait(), Reply(status=503))[1]
    tell(api, "a", title="<!channel> & *all*", text="<https://a.test|x>", link="/inbox")
    eventually(lambda: len(web.visits) == 3)
    server.stop(signal.SIGKILL)
    killed.set()
    hurry()
    server.start()
    assert eventually(lambda: failures(api))[0]["problem"] == "hooks.test answered 503."
    hurry(attempts=6)
    eventually(lambda: failures(api)[0]["due_at"] is None)
    first, *_, last = web.visits[2:]
    assert (first.body, first.headers["webhook-id"]) == (last.body, last.headers["webhook-id"])
    signed = "{webhook-id}.{webhook-timestamp}.".format_map(last.headers).encode() + last.body
    digest = hmac.new(base64.b64decode(secret.removeprefix("whsec_")), signed, hashlib.sha256).digest()
    assert last.headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    assert "the-orgs-key" not in str(last.headers)
    body = json.loads(last.body)
    assert (body["data"]["title"], body["text"]) == ("<!channel> & *all*", "&lt;!channel&gt; &amp; *all*")
    markup = [each["text"]["text"] for each in body["blocks"] if each["text"]["type"] != "plain_text"]
    assert markup == [f"<{server.url}/inbox|Open in Quor Sandbox>"]

    assert api.ok("GET", "/notices/choices")["webhook_host"] == "hooks.test"
    assert "hooks.test:443" in admin.get("/admin/audit").text
    for hidden in (b"canary-path", secret.encode()):
        assert hidden not in stored_bytes()


@pytest.mark.parametrize("text", ["", "a.io/b " * 285])
def test_slacks_own_library_finds_the_blocks_valid(text):
    for block in json.loads(Letter("1", "Title", text, "https://quor.example/", now()).as_json())["blocks"]:
        assert block["text"]["text"]
        Block.parse(block).validate_json()


def test_what_stays_unanswered_becomes_a_notice_and_a_watcher_gets_no_email(server, model):
    api = server.start(notice_seconds=3600).user("admin")
    watched, left = api.session(), api.session(permission_mode="ask")
    model.script(call("ask_user", question="Which year?"), call("bash", command="true"), say("Done."))
    with MailBox() as box:
        api.ok("PUT", "/admin/mail", json=box.settings)
        watched.send("Sales")
        watched.until("question_asked")
        api.ok("POST", f"{watched.path}/seen")
        left.send("Tidy up")
        left.until("approval_requested")
        server.stop()
        assert not outbox()
        server.start(notice_seconds=0)
        (message,) = eventually(lambda: box.messages)
        assert message["Subject"] == "Approval needed: Tidy up"
        assert f"{server.url}{left.path}" in message.get_content()
        told = {each["link"]: each for each in api.ok("GET", "/notices")}
        assert (told[watched.path]["title"], told[watched.path]["text"]) == (
            "Answer needed: Sales",
            "Which year?",
        )
        assert max(row.due_at or now() for row in outbox()) > now() + timedelta(minutes=20)

        watched.turn("2025")
        eventually(lambda: api.ok("GET", "/notices/unread") == {"count": 1})
        hurry()
        eventually(lambda: not any(row.due_at for row in outbox()))
        assert len(box.messages) == 1
    api.ok("DELETE", left.path)
    assert [each["link"] for each in api.ok("GET", "/notices")] == [watched.path]
