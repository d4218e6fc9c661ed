"""Schedules in the page: from a session to a run that asks, is allowed, and finishes."""

import re

from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.web.driving import DESKTOP

PHONE = {"width": 390, "height": 800}
POST = call("bash", command="curl -sS https://notes.test/add -d @attachments/sales.csv")


def test_a_session_is_scheduled_and_a_run_is_allowed_what_it_needs(app, model, web):
    web.pages["*"] = "stored"
    app.start().go("/schedules")
    expect(app.text("No schedules yet")).to_be_visible()
    session = app.api.session()
    session.attach("sales.csv", b"42")
    model.script(say("Sales were 42."))
    session.turn("Summarize the week's sales")
    app.go(session.path)
    app.click("Session menu")
    app.click("Schedule this", "menuitem")
    expect(app.role("textbox", "Prompt")).to_have_value("Summarize the week's sales")

    def choose(label, option):
        app.role("combobox", label).select_option(label=option)

    choose("Time zone", "Asia/Tokyo")
    choose("Repeat", "Every week")
    app.click("Thu")
    app.fill({"Name": "Weekly sales", "At": "07:30"})
    expect(app.role("list", "Next runs").get_by_role("listitem")).to_have_text(
        [re.compile("^(Mon|Thu).*07:30")] * 5
    )
    app.click("Add a Skill")
    app.page.keyboard.type("spreadsheets\n")
    app.click("Allow a site")
    app.fill({"Host": "https://Docs.test/guide"})
    app.click("Allow")
    choose("Working directory", "A new one for this schedule")
    app.check_accessibility()
    choose("Repeat", "Custom (cron)")
    expect(app.role("textbox", "Cron expression")).to_have_value("30 7 * * 1,4")
    app.fill({"Cron expression": "30 25 * * *"})
    expect(app.role("alert")).to_contain_text("bad hour")
    app.fill({"Cron expression": "30 7 29 2 *"})
    app.click("Create schedule")
    expect(app.text("It has not run yet")).to_be_visible()
    expect(app.text("spreadsheets, sales.csv")).to_be_visible()

    model.script(POST, say("The note is held back."), POST, say("The note is stored."))
    app.click("Run now")
    expect(app.role("region", "Approval needed")).to_contain_text("POST https://notes.test/add")
    expect(app.text("Needs approval")).to_be_visible()
    app.check_accessibility()
    app.page.set_viewport_size(PHONE)
    app.click("Allow notes.test for this schedule")
    expect(app.role("region", "History")).to_contain_text("The note is stored.")
    expect(app.text("Reach docs.test; Reach notes.test")).to_be_visible()
    assert [visit.body for visit in web.visits] == [b"42"]
    app.click("Pause")
    expect(app.role("button", "Resume")).to_be_visible()

    app.click("Edit", "link")
    app.click("Remove sales.csv")
    app.page.get_by_role("checkbox", name="Reach docs.test").uncheck()
    app.click("Save")
    app.page.set_viewport_size(DESKTOP)
    app.role("region", "History").get_by_role("link").click()
    expect(app.text("A run of Weekly sales")).to_be_visible()
    expect(app.rows("ending")).to_have_count(2)
    app.click("Schedules", "link")
    expect(app.page.get_by_role("link", name=re.compile("Weekly sales.*Paused"))).to_contain_text("Completed")
    app.check_accessibility()
    (saved,) = app.api.ok("GET", "/schedules")
    assert (saved["grants"], saved["timezone"], bool(saved["directory_id"])) == (
        ["host notes.test:443"],
        "Asia/Tokyo",
        True,
    )
    assert app.api.ok("GET", f"/schedules/{saved['id']}")["files"] == []
