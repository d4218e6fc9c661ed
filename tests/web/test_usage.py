import re

from playwright.sync_api import expect

from tests.fakes.mail import MailBox
from tests.fakes.model import call, say
from tests.serving import eventually

STEP = say("", call("bash", command="true"), usage=(900, 0, 100))


def test_an_admin_sets_up_mail_and_a_budget_and_is_told_when_it_stops_a_turn(web, app, model):
    app.start("admin")
    web.pages["https://hooks.test/a"] = "ok"
    with MailBox() as box:
        app.go("/settings/email")
        app.click("Add server")
        app.role("combobox", "Security").select_option("none")
        app.fill({"Host": "127.0.0.1", "Port": str(box.settings["port"])})
        app.page.get_by_label("Sender").fill("quor@example.com")
        app.click("Save")
        app.click("Send a test")
        eventually(lambda: box.messages)

        app.click("Notices", "link")
        expect(app.role("checkbox")).to_be_checked()
        app.click("Add webhook")
        app.fill({"Address": "https://hooks.test/a"})
        app.click("Save")
        expect(app.text("whsec_")).to_be_visible()
        app.click("Done")

        app.click("Budgets", "link")
        app.click("Edit the budget: Default")
        app.fill({"Tokens": "2000"})
        app.click("Save")
        expect(app.text("0 of 2K tokens")).to_be_visible()
        app.check_accessibility()

        box.refusals.append("550 No such box")
        model.script(STEP, STEP)
        app.open_session()
        app.send("Work")
        expect(app.text("Paused at a monthly budget")).to_be_visible()
        eventually(lambda: web.visits and app.api.ok("GET", "/notices")[0]["failures"])

    app.go("/inbox")
    expect(app.role("link", "Inbox 1 unread")).to_be_visible()
    expect(app.text("Not sent by email")).to_contain_text("550 No such box")
    app.check_accessibility()
    app.click("Unread: Your monthly budget of 2,000 tokens is used up", "link")
    expect(app.role("link", "Inbox")).to_be_visible()
    expect(app.text("Used up")).to_be_visible()

    app.click("Usage", "link")
    expect(app.role("table", "By user")).to_contain_text("Price unknown")
    expect(app.role("main")).not_to_contain_text("$0")
    chart = app.role("slider", "Tokens by day")
    expect(chart).to_have_attribute("aria-valuetext", re.compile("Price unknown, 2K tokens"))
    chart.press("End")
    expect(chart).to_have_attribute("aria-valuenow", chart.get_attribute("aria-valuemax"))
    app.check_accessibility()
    _, content = app.download(app.role("link", "Export CSV"))
    assert content.endswith(b",2,1800,0,200,,2\r\n")
