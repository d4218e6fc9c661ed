import re
import shutil

from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.web.driving import HOLD


class Terminals:
    def __init__(self, app):
        self.keyboard = app.page.keyboard
        self.area = app.role("region", "Terminals")
        self.screen = self.area.locator(".xterm-rows:visible")

    def shows(self, text):
        expect(self.screen).to_contain_text(text)

    def at_prompt(self):
        self.shows(re.compile(r"\$\s*$"))

    def run(self, line, then=None):
        self.keyboard.insert_text(line)
        self.keyboard.press("Enter")
        if then:
            self.shows(then)

    def rows(self, label):
        self.run(f"echo {label}=$(tput lines).", found := re.compile(rf"{label}=(\d+)\."))
        return int(found.search(self.screen.inner_text())[1])


def test_terminals_in_a_directory_and_in_a_session(app, model, quor_home):
    api, page, keyboard, terminals = app.start("admin").api, app.page, app.page.keyboard, Terminals(app)
    spare = {"provider": "compatible", "name": "spare", "base_url": model.url}
    spare_id = api.ok("POST", "/admin/models", json=spare)["id"]
    rain = api.ok("POST", "/directories", json={"name": "Rain", "model": spare_id})
    snow = api.ok("POST", "/directories", json={"name": "Snow"})
    app.go("/my-sandbox")
    expect(terminals.area).to_contain_text("Select a working directory")
    expect(app.role("button", "New terminal")).to_be_disabled()
    app.click("Open a terminal in Rain")
    terminals.shows("~/rain $")
    app.click("Open a terminal in Rain")  # the same tab, which gets the keyboard back
    expect(terminals.area.locator("textarea")).to_be_focused()
    small = terminals.rows("small")

    # In full screen Esc is vim's, and only then the page's.
    app.click("Full screen")
    expect(terminals.screen.locator("> div").nth(small + 5)).to_be_attached()
    assert terminals.rows("large") > small + 5
    terminals.run("vim notes.txt", '"notes.txt" [New')
    keyboard.type("iWet")
    terminals.shows("-- INSERT --")
    keyboard.press("Escape")
    expect(terminals.screen).not_to_contain_text("-- INSERT --")
    terminals.run(":wq", "large=")
    terminals.run("echo $(cat notes.txt)ter", "Wetter")
    expect(app.role("button", "Exit full screen")).to_be_visible()
    keyboard.press("Escape")
    expect(app.role("button", "Full screen")).to_be_visible()

    terminals.run("top", "load average")
    keyboard.press("Control+c")
    terminals.at_prompt()
    terminals.run("yes", "yyyyy")
    app.click("New terminal")  # the page still answers, and so does the server
    terminals.shows("~/rain $")
    app.click("Open a terminal in Snow")
    terminals.shows("~/snow $")
    expect(terminals.area).to_contain_text(f"{api.ok('GET', '/my-sandbox')['name']}3 tabs")
    app.click("Close this terminal")
    app.click("Rain", "tab")
    keyboard.press("Control+c")
    terminals.at_prompt()

    # The question about the cursor is answered once: after the reload, a second answer would spoil `echo`.
    terminals.run(r"kept=same; printf '\e[6n'; read -sdR; echo asked-$?", "asked-0")
    page.reload()
    terminals.shows("asked-0")
    terminals.run("echo $kept-shell", "same-shell")
    terminals.run("clear; ls -l; git init -q; git status -sb", "?? notes.txt")
    app.check_accessibility()
    expect(terminals.area.get_by_role("link")).to_have_attribute("href", f"/?directory={rain['id']}")
    keyboard.press("Shift+Tab")
    expect(app.role("button", "Full screen")).to_be_focused()
    app.click("Inbox", "link")
    app.click(f"Account: {api.user.name}")
    app.click("My Sandbox", "menuitem")
    terminals.shows("?? notes.txt")
    expect(app.role("button", "New terminal")).to_be_enabled()

    api.ok("POST", "/my-sandbox/restart")
    expect(terminals.area.get_by_role("alert")).to_contain_text("and its processes with it")
    api.ok("DELETE", f"/admin/models/{spare_id}")
    app.click("Refresh")
    expect(terminals.area).to_contain_text("This directory's model is unavailable")
    page.reload()
    expect(terminals.area).to_contain_text("This shell is gone")
    api.ok("POST", "/my-sandbox/stop")
    app.click("Refresh the status")
    app.click("Reconnect")
    expect(terminals.area.get_by_role("alert").last).to_contain_text("My Sandbox is stopped")
    app.click("Start")
    expect(terminals.area).not_to_contain_text("My Sandbox is stopped")
    app.click("Reconnect")
    expect(terminals.area).to_contain_text("This is a new shell")
    terminals.run("echo ${kept:-fresh}-shell", "fresh-shell")
    shutil.rmtree(quor_home / "workspaces" / snow["id"])
    app.click("Open a terminal in Snow")
    expect(app.role("listitem", "Snow")).to_contain_text("Folder deleted")

    model.script(call("bash", command=HOLD), say("Finished."))
    session = app.open_session()
    app.send("Work")
    expect(app.role("button", "Stop")).to_be_visible()
    page.locator("#output-button").click()
    app.click("Terminal", "tab")
    terminals.shows("/workspace $")
    app.click("Full screen")
    for _ in range(2):  # out of full screen, and then to bash
        keyboard.press("Escape")
    keyboard.press("Shift+Tab")
    keyboard.press("Escape")
    app.click("New terminal")
    expect(app.role("tab", "Shell 2")).to_have_attribute("aria-selected", "true")
    terminals.at_prompt()
    terminals.run("mkdir -p attachments; touch attachments/go; exit")
    assert session.until("turn_finished")["status"] == "completed"
    expect(terminals.area).to_contain_text("The shell exited.")
    app.click("Reconnect")
    terminals.run("echo $((6 * 7))nd", "42nd")
