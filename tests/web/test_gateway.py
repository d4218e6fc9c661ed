"""Approvals, modes, Activity and the admin's pages, on the stand-in web."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.fakes.web import Reply
from tests.serving import Session, eventually
from tests.web.driving import DESKTOP

PHONE = {"width": 390, "height": 800}
SECRET = "canary-0123456789"
SHOP = """<!doctype html><title>Tea shop</title><body style="font-family: sans-serif; padding: 3em">
<h1>Tea shop</h1><p>Assam, Darjeeling and Sencha, by the kilo.</p>"""


@pytest.fixture(autouse=True)
def own_registries(web, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://mirror.test/pypi/simple")
    monkeypatch.setenv("npm_config_registry", "https://mirror.test/npm/")


def choose(app, picker, mode):
    app.page.get_by_role("button", name=f"{picker}: ").click()
    app.page.get_by_role("menuitemradio", name=re.compile(f"^{mode}")).click()
    expect(app.role("button", f"{picker}: {mode}")).to_be_visible()


def entries(app, name):
    return app.role("list", name).get_by_role("listitem")


def test_a_private_session_asks_and_activity_shows_what_came_of_it(app, model, web):
    web.pages["*"] = "stored"
    session = app.start().open_session()
    card = app.role("region", "Approval needed")
    model.script(
        call("bash", command="curl -sS https://notes.test/add -d '<b>sales</b> are 42'"),
        call("web_fetch", url="https://paste.test/?sales=42"),
        call("bash", command="curl -sS 'https://docs.test/[1-55]' >/dev/null"),
        say("The note is stored."),
    )
    app.attach({"sales.csv": b"42"})
    app.send("Store a note of our sales")
    expect(card.locator("pre")).to_contain_text("<b>sales</b> are 42")
    expect(app.role("button", "Private")).to_be_visible()
    assert not web.visits
    app.check_accessibility()
    app.page.set_viewport_size(PHONE)
    expect(app.role("button", "Reject…")).to_be_in_viewport(ratio=1)
    app.check_accessibility()
    app.page.set_viewport_size(DESKTOP)
    app.click("Allow once")

    expect(app.text("Waiting for your approval")).to_be_visible()
    app.page.reload()
    expect(card).to_contain_text("GET https://paste.test/?sales=42")
    app.click("Reject…")
    app.page.keyboard.press("Escape")  # leaves the form, and not the turn
    app.click("Reject…")
    app.fill({"Reason": "Not there"})
    app.check_accessibility()
    app.click("Reject")
    app.click("Allow docs.test for this session")
    expect(app.rows("ending")).to_contain_text("Blocked: paste.test:443")
    expect(app.rows("approval")).to_contain_text(["Allowed once", "Rejected", "Allowed for this session"])
    assert "Not there" in json.dumps(model.requests[-1]["messages"])
    assert (web.visits[0].body, len(web.visits)) == (b"<b>sales</b> are 42", 56)

    app.click("See Activity", "link")
    expect(entries(app, "Activity")).to_contain_text(["paste.test:443"])
    expect(entries(app, "Activity")).to_have_count(1)
    app.click("Reached")
    expect(entries(app, "Activity")).to_have_count(50)
    app.click("Older")
    expect(entries(app, "Activity")).to_have_count(6)
    expect(entries(app, "Activity").last).to_contain_text("POST notes.test:443/add")
    app.click("All")
    expect(entries(app, "Activity")).to_have_count(50)

    both = "curl https://late.test/a & curl https://late.test/b; wait"
    wait = f"until [ -e attachments/go ]; do sleep 0.05; done; {both}"
    model.script(call("bash", command=wait, background=True), say("Started."))
    app.send("Check later")
    expect(app.rows("ending")).to_have_count(2)
    session.attach("go", b"")
    expect(entries(app, "Activity").first).to_contain_text("late.test")
    expect(card).to_contain_text("1 of 2")
    first = card.locator("pre").text_content()
    app.click("Next request")
    expect(card.locator("pre")).not_to_have_text(first)
    app.check_accessibility()
    app.page.set_viewport_size(PHONE)  # Output now covers the card
    expect(app.role("button", "Review")).to_be_visible()
    app.check_accessibility()
    app.click("Review")
    app.click("Allow the public web for this session")
    eventually(lambda: {"https://late.test/a", "https://late.test/b"} <= set(web.urls))
    expect(card).to_have_count(0)


def test_modes_are_chosen_and_changed_and_the_web_tools_show(app, model, web):
    web.pages["https://shop.test/"] = Reply(SHOP, headers={"Content-Type": "text/html"})
    web.pages["https://find.test/search"] = json.dumps({"results": [{"url": "https://shop.test/"}]})
    app.start(search_provider="searxng", search_url="https://find.test/").go("/")
    app.click("Network: Guarded")
    expect(app.page.get_by_role("menuitemradio", name=re.compile("^Open"))).to_be_disabled()
    app.check_accessibility(within="[role=menu]")
    app.page.keyboard.press("Escape")
    choose(app, "Network", "Off")
    expect(app.text("Research on the web")).to_have_count(0)
    choose(app, "Permissions", "Ask")
    model.script(call("bash", command="echo ran\n" * 40))
    app.send("Run it")
    expect(app.role("button", "Allow all commands for this session")).to_be_visible()
    session = Session(app.api, app.page.url.rpartition("/")[2])
    assert session.detail()["network"] == "off"
    expect(app.sidebar.get_by_role("img", name="Needs approval")).to_be_visible()
    expect(app.text("Waiting for your approval")).to_be_visible()
    expect(app.text("Scroll for the rest")).to_be_visible()
    app.check_accessibility()
    app.page.keyboard.press("Escape")
    expect(app.rows("approval")).to_contain_text("No longer needed")
    expect(app.rows("call")).to_contain_text("Tried to run")
    expect(app.role("region", "Approval needed")).to_have_count(0)

    choose(app, "Network", "Guarded")
    choose(app, "Permissions", "Auto")
    model.script(
        call("web_search", query="tea by the kilo"),
        call("web_fetch", url="https://shop.test/"),
        call("browser", action="open", url="https://shop.test/"),
        call("browser", action="screenshot"),
        say("They sell three teas."),
    )
    app.send("Who sells tea?")
    expect(app.rows("ending")).to_have_count(2, timeout=180_000)
    for line in ("Searched the web tea by", "Fetched https://shop.test/", "Opened https://shop.test/"):
        expect(app.page.get_by_role("button", name=line)).to_be_visible()
    expect(app.role("img", "Screenshot of Tea shop")).not_to_have_js_property("naturalWidth", 0)
    app.check_accessibility()

    other = app.api.session(permission_mode="ask")
    model.script(call("bash", command="echo elsewhere"))
    other.send("Another job")
    expect(app.page.locator("[data-sonner-toast]")).to_contain_text("Needs approval")


def test_an_admin_sets_the_policy_adds_a_credential_and_reads_the_log(app, model, web, tmp_path):
    web.pages["*"] = "fine"
    (shared := tmp_path / "handbook").mkdir()
    app.start("admin").go("/settings/network")
    expect(app.role("list", "The server\N{RIGHT SINGLE QUOTATION MARK}s registries")).to_contain_text(
        "mirror.test"
    )
    app.check_accessibility()
    app.page.get_by_role("radio", name=re.compile("^Open")).check()
    app.page.get_by_role("checkbox").uncheck()
    app.click("Add folder")
    app.fill({"Folder 1: name": "handbook", "Folder 1: path": str(shared), "Hidden programs": "ssh"})
    app.fill({"Deny": "paste.test\n\nnot a rule"})
    app.click("Save")
    expect(app.page.get_by_role("alert")).to_contain_text("Line 3: 'not a rule' is not a rule")
    app.check_accessibility()
    app.fill({"Deny": "PASTE.test\n"})
    app.click("Save")
    expect(app.role("textbox", "Deny")).to_have_value("paste.test")
    policy = app.api.ok("GET", "/admin/policy")["policy"]
    assert (policy["mode"], policy["web_consent"], policy["hidden_programs"]) == ("open", False, ["ssh"])
    assert policy["folders"] == [{"name": "handbook", "path": str(shared)}]
    app.api.ok("PUT", "/admin/policy", json=policy | {"folders": []})

    app.click("Credentials", "link")
    app.click("Add credential")
    app.role("combobox", "Kind").select_option("header")
    app.fill({"Name": "Tickets", "Rule": "GET api.test/v1", "Header": "X-Api-Key", "Secret": SECRET})
    app.check_accessibility()
    app.click("Add")
    expect(app.text("GET api.test/v1 · X-Api-Key")).to_be_visible()
    expect(app.role("dialog")).to_have_count(0)
    assert SECRET not in app.page.content()
    app.check_accessibility()
    session = app.api.session()
    model.script(call("bash", command="curl -sS https://api.test/v1/open https://paste.test/"), say("Done."))
    session.turn()
    assert [visit.headers["x-api-key"] for visit in web.visits] == [SECRET]
    app.click("Delete Tickets")
    app.click("Delete")
    expect(app.text("No credentials yet")).to_be_visible()

    app.click("Audit log", "link")
    expect(entries(app, "Audit log").first).to_contain_text("Credential removed: Tickets")
    app.check_accessibility()
    app.role("button", f"session {session.id}").first.click()
    app.role("combobox", "User").select_option(app.api.user.email)
    app.role("combobox", "Kind").select_option("network")
    expect(entries(app, "Audit log")).to_have_text([re.compile("paste.test"), re.compile("api.test")])
    app.role("combobox", "Outcome").select_option("blocked")
    expect(entries(app, "Audit log")).to_have_text([re.compile("Deny list: paste.test")])
    name, content = app.download(app.role("link", "Export CSV"))
    assert (name, len(content.splitlines()), b"paste.test:443" in content) == ("audit.csv", 2, True)
    app.click("Clear filters")
    app.fill({"Destination": "api.", "From": "2020-01-01"})
    expect(entries(app, "Audit log")).to_have_text([re.compile("GET api.test:443/v1/open")])
    app.fill({"To": "2020-01-02"})
    expect(app.text("No entry matches")).to_be_visible()
