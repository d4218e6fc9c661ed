"""Diffs, versions, undo, redo and forks, in a working directory that somebody else edits too."""

import re

from playwright.sync_api import expect

from tests.databases import sql
from tests.fakes.model import call, say
from tests.serving import Session
from tests.web.driving import App

FIRST, SECOND = "Write up the rain figures", "Correct Bergen, tidy up and tell the team"
DRAFT = "# Rain\n\nOslo had 763 mm.\nBergen had 225 mm.\n"
WRITE = f"""mkdir -p outputs; printf '{DRAFT}' >outputs/report.md
seq 3000 >readings.txt; echo 'Ask <b>Kari</b>' >notes.txt; echo date >run.sh; ln -s notes.txt latest"""
CHANGE = """sed -i s/225/2,250/ outputs/report.md; sed -i s/^1500$/gap/ readings.txt
rm notes.txt; chmod 755 run.sh; ln -sfn readings.txt latest; head -c 9 /dev/zero >cache.bin
curl -sS https://notes.test/add -d corrected"""


def items(app, name):
    return app.role("list", name).get_by_role("listitem")


def act(app, action, turn):
    app.rows("ending").nth(turn - 1).get_by_role("button", name=action, exact=True).click()


def choose(app, option):
    app.page.get_by_role("radio", name=option).check()


def test_turns_are_compared_undone_redone_and_forked(app, server, model, web):
    web.pages["*"] = "stored"
    api = app.start("admin").api
    other_model = {"provider": "compatible", "name": "second", "base_url": model.url}
    directory = api.ok("POST", "/directories", json={"name": "Rain", "setup_script": "echo tools ready"})
    session = api.session(directory_id=directory["id"])
    api.ok("POST", "/admin/models", json=other_model)
    dialog, undone = app.role("dialog"), app.rows("undone")

    def edit(name, text):
        api.ok("POST", f"/directories/{directory['id']}/files?replace=true", files={"file": (name, text)})

    def read(name):
        return session.get(f"files/{name}").text

    edit("brief.txt", "Rain in two cities")  # makes it private, so that the post below asks
    model.script(call("bash", command=WRITE), say("The report is written."))
    model.script(call("update_tasks", tasks=[{"title": "Check Bergen's figure", "status": "done"}]))
    model.script(call("delegate", title="Bergen", prompt="Check Bergen"), say("It is 2,250."))
    model.script(call("bash", command=CHANGE), say("Bergen is corrected, and the team knows."))
    asked = []
    app.page.on("request", lambda sent: asked.append(sent.url))
    app.go(session.path)
    app.send(FIRST)
    expect(app.rows("ending")).to_have_count(1)
    app.click("The set-up script Succeeded")
    expect(app.rows("prepared")).to_contain_text("tools ready")
    app.send(SECOND)
    expect(app.role("button", "Undo")).to_be_disabled()
    app.click("Allow once")
    expect(app.rows("ending")).to_have_count(2)
    assert not [url for url in asked if re.search(r"/(changes|undo|versions)\b", url)]

    act(app, "Changes", 2)
    expect(items(app, "Changed files")).to_contain_text(
        [
            re.compile("cache.bin.*Added.*not text"),
            re.compile("latest.*now leads to readings.txt, not notes.txt"),
            re.compile("notes.txt.*Removed.*Ask <b>Kari</b>"),
            re.compile("outputs/report.md.*Changed.*225 mm.*2,250 mm"),
            re.compile("readings.txt.*1,496 unchanged lines.*gap.*1,497 unchanged lines"),
            re.compile("run.sh.*now executable"),
        ]
    )
    app.check_accessibility()
    app.page.keyboard.press("Escape")

    app.role("list", "Outputs").last.get_by_title("outputs/report.md").click()
    app.click("Versions")
    expect(app.role("menu")).to_contain_text(re.compile(f"Version 2 Turn 2.*{SECOND}.*Turn 1.*{FIRST}"))
    app.check_accessibility("[role=menu]")
    assert app.download(app.role("menuitem", "Download version 1")) == ("report.md", DRAFT.encode())
    app.click("Versions")
    app.click("See what changed in version 2", "menuitem")
    expect(dialog.locator("del, ins")).to_contain_text(["Bergen had 225 mm.", "Bergen had 2,250 mm."])
    expect(items(app, "Changed files")).to_have_count(1)
    app.page.keyboard.press("Escape")

    tab = App(app.page.context.new_page(), server)
    tab.go(session.path)
    expect(tab.role("button", "Subagents 1")).to_be_visible()
    act(app, "Undo", 2)
    expect(items(app, "Files")).to_have_count(6)
    expect(items(app, "Cannot be taken back")).to_contain_text(["A request to notes.test/add that may"])
    edit("readings.txt", "a colleague's")  # after the plan was shown
    app.click("Undo 1 turn")
    expect(items(app, "Edited again since")).to_have_text(["readings.txt"])
    expect(app.role("button", "Undo 1 turn")).to_be_disabled()
    choose(app, "Overwrite the later edits")
    edit("cache.bin", "another's")  # consent to overwrite one file is not consent for this one
    app.click("Undo 1 turn")
    expect(items(app, "Edited again since")).to_have_text(["cache.bin", "readings.txt"])
    expect(app.role("button", "Undo 1 turn")).to_be_disabled()
    choose(app, "Keep the later edits")
    app.check_accessibility()
    app.click("Undo 1 turn")
    for each in (app, tab):
        expect(each.rows("undone")).to_contain_text(re.compile("Undid 1 turn.*4 files put back"))
        expect(each.rows("user")).to_have_text([FIRST])
        expect(each.rows("tasks").or_(each.role("button", "Subagents 1"))).to_have_count(0)
    expect(app.composer).to_have_value(SECOND)
    expect(app.composer).to_be_focused()
    expect(app.output).to_contain_text("Bergen had 225 mm.")
    assert (read("notes.txt"), read("readings.txt")) == ("Ask <b>Kari</b>\n", "a colleague's")
    app.page.reload()
    expect(items(app, "Later edits kept")).to_have_text(["cache.bin", "readings.txt"])
    expect(items(app, "Stays done")).to_contain_text(["notes.test"])
    app.check_accessibility()

    edit("outputs/report.md", "Mine")
    app.click("Redo")
    expect(dialog).to_contain_text("outputs/report.md")
    choose(app, "Overwrite the later edits")
    dialog.get_by_role("button", name="Redo").click()
    expect(tab.role("button", "Subagents 1")).to_be_visible()
    tab.page.close()
    expect(app.rows("user")).to_have_text([FIRST, SECOND])
    expect(app.composer).to_have_value("")
    expect(app.output).to_contain_text("Bergen had 2,250 mm.")
    app.click("Close Output")

    act(app, "Fork", 2)
    app.click("Create the fork")
    expect(app.rows("approval")).to_contain_text("Before the fork")
    expect(app.role("button", "All changes")).to_have_count(0)
    sql("UPDATE sessions SET repository = '/srv/rain' WHERE forked_from IS NOT NULL")  # saves a clone
    app.page.reload()
    app.click("All changes")
    expect(items(app, "Changed files")).to_contain_text([re.compile("report.md.*Added.*2,250 mm")])
    expect(dialog).not_to_contain_text("notes.txt")  # it came and went
    app.click("This turn")
    expect(dialog).to_contain_text("notes.txt")
    app.page.go_back()
    expect(app.rows("approval")).to_contain_text("Allowed once")
    act(app, "Fork", 2)
    choose(app, "Before this turn")
    app.page.get_by_label("Model", exact=True).select_option("compatible:second")
    app.check_accessibility()
    app.click("Create the fork")
    expect(app.rows("user")).to_have_text([FIRST])
    expect(app.composer).to_have_value(SECOND)
    fork = Session(api, app.page.url.rpartition("/")[2])
    assert (fork.detail()["model"], fork.get("files/outputs/report.md").text) == ("compatible:second", DRAFT)

    app.page.go_back()
    expect(app.rows("user")).to_have_count(2)
    app.go(f"{session.path}?file=outputs/report.md")
    expect(app.role("button", "Back to the list")).to_be_visible()
    app.composer.fill("Half a thought")
    act(app, "Undo", 1)
    choose(app, "Overwrite the later edits")
    app.click("Undo 2 turns")
    expect(undone).to_contain_text(re.compile("Undid 2 turns.*Later edits overwritten.*readings.txt"))
    expect(app.composer).to_have_value("Half a thought")
    expect(app.role("button", "Back to the list")).to_have_count(0)  # the report went with the first turn
    assert (session.get("files/readings.txt").status_code, read("brief.txt")) == (404, "Rain in two cities")
    model.script(say("A fresh start."))
    app.composer.press("Enter")
    expect(app.rows("reply")).to_have_text(["A fresh start."])
    expect(app.role("button", "Redo")).to_have_count(0)
    act(app, "Changes", 1)
    expect(dialog).to_contain_text("No files were changed")
