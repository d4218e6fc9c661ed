from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.serving import eventually
from tests.web.driving import HOLD

RECORD_NOTIFICATIONS = """
window.raised = [];
window.Notification = class {
    static permission = "granted";
    constructor(title, {body}) { raised.push([title, body]); }
};
"""
SET_HIDDEN = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
}"""


def test_sessions_are_paged_searched_renamed_and_deleted(app, model):
    model.script(say("Mostly drizzle."))
    session = app.start().api.session()
    session.turn("Weather")
    for _ in range(50):
        app.api.session()
    app.go("/")
    links = app.sidebar.locator("a[href^='/sessions/']")
    expect(links).to_have_count(50)
    app.click("Show more")
    expect(links).to_have_count(51)
    app.page.keyboard.press("Control+k")
    expect(app.role("searchbox")).to_be_focused()
    app.page.keyboard.type("drizzle")
    expect(links).to_have_text(["Weather"])
    for key in ("Tab", "Enter"):
        app.page.keyboard.press(key)
    expect(app.rows("reply")).to_have_text("Mostly drizzle.")

    links.hover()
    app.click("Rename or delete")
    app.click("Rename", "menuitem")
    expect(app.role("textbox", "Title")).to_be_focused()
    app.page.keyboard.type("<i>Rain</i>\n")
    expect(app.role("heading", "<i>Rain</i>")).to_be_visible()
    app.click("Session menu")
    app.click("Delete", "menuitem")
    app.check_accessibility()
    app.click("Delete")
    expect(app.text("No title or message matches")).to_be_visible()
    assert app.api.get(session.path).status_code == 404
    app.go(session.path)
    expect(app.text("There is no such session")).to_be_visible()
    app.check_accessibility()


def test_a_turn_waits_in_line_and_one_that_ends_elsewhere_is_announced(app, model):
    app.page.add_init_script(RECORD_NOTIFICATIONS)
    model.script(call("bash", command=HOLD), say("One."), say("Two."))
    other = app.start(max_turns=1).api.session()
    other.send("Elsewhere")
    other.until("output_delta")
    app.go("/")
    app.send("Here")
    expect(app.text("number 1 in line")).to_be_visible()
    expect(app.sidebar.get_by_role("link", name="Elsewhere Working")).to_be_visible()
    other.attach("go", b"")
    expect(app.rows("reply")).to_have_text("Two.")
    here = app.page.url.removeprefix(app.server.url)
    expect(app.rows("ending")).to_be_visible()
    eventually(lambda: app.api.ok("GET", here)["attention"] is None)
    finished = app.sidebar.get_by_role("link", name="Elsewhere Finished")
    expect(finished).to_be_visible()
    assert app.page.evaluate("raised") == [["Finished", "Elsewhere"]]
    finished.click()
    expect(finished).to_have_count(0)
    assert other.detail()["attention"] is None

    # A hidden tab lets go of its stream, is told all the same, and catches up.
    expect(app.rows("reply")).to_have_text("One.")
    with app.page.expect_event("requestfailed", lambda request: f"{other.id}/events" in request.url):
        app.page.evaluate(SET_HIDDEN, True)
    model.script(call("ask_user", question="Which?"))
    other.send("More")
    eventually(lambda: app.page.evaluate("raised")[1:] == [["Needs your answer", "Elsewhere"]])
    app.page.evaluate(SET_HIDDEN, False)
    expect(app.rows("question")).to_contain_text("Which?")


def test_it_all_fits_a_phone(app, model):
    def fits():
        assert app.page.evaluate(
            "[...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= 375)"
        )
        app.check_accessibility()

    app.page.set_viewport_size({"width": 375, "height": 700})
    model.script(call("write_file", path="outputs/a.md", content="# Rain"), say("x" * 300))
    app.start().go("/")
    expect(app.composer).to_be_visible()
    fits()
    app.send("y" * 300)
    expect(app.rows("ending")).to_be_in_viewport()
    fits()
    app.click("a.md Markdown")
    expect(app.role("heading", "Rain")).to_be_in_viewport()
    fits()
    app.click("Close Output")
    app.click("Show the sidebar")
    fits()
    app.click("New session", "link")
    expect(app.sidebar).to_have_count(0)
