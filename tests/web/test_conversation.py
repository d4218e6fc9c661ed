import re
import shutil
import signal

from playwright.sync_api import expect

from tests.fakes.images import openai_images
from tests.fakes.model import call, hang, http_error, say
from tests.web.driving import HOLD

REPLY = """See `notes.txt`. <b>plain</b> ![logo](https://example.com/logo.png) [go](javascript:void(0))

| City | Rain |
|---|--:|
| Oslo | 15 |

```python
import this
```"""
DRAW = "python -c \"from PIL import Image; Image.effect_noise((90, 40), 50).save('outputs/p.png')\""


def plan(status):
    return call("update_tasks", tasks=[{"title": "Count the rain", "status": status}])


def test_the_work_can_be_followed_and_a_reload_doubles_nothing(app, model, quor_home):
    session = app.start().open_session()
    model.script(
        say("Starting.", plan("in_progress"), thinking="Rain first."),
        call("bash", command=rf"printf '\033[31mred\033[0m '; {HOLD}"),
        call("write_file", path="notes.txt", content="same\nold\n"),
        call("edit_file", path="notes.txt", old="same\nold", new="same\nnew"),
        say("", call("bash", command=DRAW), call("read_file", path="outputs/p.png"), plan("done")),
        say(REPLY),
    )
    app.send("Count *it*")
    for _ in range(2):
        expect(app.conversation.locator("samp")).to_have_text("red begun")
        expect(app.rows("user")).to_have_text(["Count *it*"])
        expect(app.rows("reply")).to_have_text(["Starting."])
        app.page.reload()
    expect(app.rows("thinking")).to_contain_text("Rain first.")
    expect(app.rows("tasks")).to_contain_text("0 of 1")
    expect(app.text("Sandbox running")).to_be_visible()
    app.check_accessibility()

    session.attach("go", b"")
    expect(app.rows("ending")).to_contain_text("6 steps")
    expect(app.rows("tasks")).to_contain_text("1 of 1")
    expect(app.conversation.locator("del, ins")).to_have_text(["\N{MINUS SIGN}old", "+new"])
    expect(app.role("img", "What the model saw of outputs/p.png")).to_have_js_property("naturalWidth", 90)
    expect(app.role("list", "Outputs")).to_contain_text("p.png")
    reply = app.rows("reply").last
    expect(reply.get_by_role("cell")).to_have_text(["Oslo", "15"])
    expect(reply.locator(".hljs-keyword")).to_have_text("import")
    expect(reply).to_contain_text("<b>plain</b>")
    expect(reply.get_by_role("link")).to_have_text(["notes.txt", "logo (not loaded)"])
    app.click("notes.txt", "link")
    expect(app.output.locator("code")).to_have_text("same\nnew")
    app.check_accessibility()

    shutil.rmtree(blobs := quor_home / "blobs" / session.detail()["workspace_id"])
    blobs.touch()  # so that the next checkpoint fails
    model.script(call("write_file", path="more.txt", content="more"), say("Written."))
    app.send("More")
    expect(app.rows("ending").last).to_contain_text("This turn cannot be undone")
    expect(app.rows("ending").last.get_by_role("button", name="Undo")).to_be_disabled()


def test_follow_ups_queue_and_esc_interrupts(app, model):
    session = app.start().open_session()
    model.script(
        call("bash", command=HOLD), call("ask_user", question="Which year?", options=["2014", "2015"])
    )
    app.send("First")
    expect(app.conversation.locator("samp")).to_have_text("begun")
    queued = app.role("list", "Queued messages").get_by_role("listitem")
    for count, text in enumerate(("Second", "Third"), 1):
        app.send(text)
        expect(queued).to_have_count(count)
    queued.last.get_by_role("button", name="Withdraw").click()
    expect(queued).to_have_count(1)
    app.click("Edit")
    app.page.keyboard.press("Escape")  # this one closes the editor, and the next the menu
    app.click("Session menu")
    app.role("menu").press("Escape")
    app.click("Edit")
    app.page.keyboard.type(", edited\n")
    expect(queued).to_contain_text("Second, editedQueued")
    assert (session.detail()["stopping"], len(model.requests)) == (False, 1)

    app.page.keyboard.press("Escape")
    expect(app.rows("call")).to_contain_text("Interrupted")
    expect(app.role("button", "2015")).to_be_visible()
    app.check_accessibility()
    model.script(hang("So far"))
    app.click("2015")
    expect(app.rows("draft")).to_contain_text("So far")
    assert model.requests[-1]["messages"][-1]["content"] == "2015"
    app.click("Stop")
    expect(app.rows("ending")).to_have_count(2)
    expect(app.rows("user")).to_have_text(["First", "Second, edited", "2015"])
    expect(queued).to_have_count(0)


def test_retry_continue_and_a_subagents_transcript(app, model):
    spare = {"provider": "compatible", "name": "spare", "base_url": model.url}
    spare_id = app.start("admin", max_steps=3).api.ok("POST", "/admin/models", json=spare)["id"]
    app.open_session()
    model.script(http_error(400, "No such model"), plan("in_progress"))
    model.script(call("delegate", title="Oslo", prompt="Count Oslo"), say("It has 15."), say("Finished."))
    app.send("Go")
    expect(app.rows("ending")).to_contain_text("No such model")
    app.check_accessibility()
    app.click("Try another model")
    expect(app.role("combobox", "Model")).to_have_value(spare_id)
    expect(app.page.get_by_role("radio", name="Before this turn")).to_be_checked()
    app.click("Cancel")
    app.click("Retry")
    expect(app.rows("ending").last).to_contain_text("Still to do")
    app.check_accessibility()
    app.click("Continue")
    expect(app.rows("reply")).to_have_text(["Finished."])
    expect(app.role("button", "Continue")).to_have_count(0)
    app.click("Subagents 1")
    app.click("Oslo Done", "menuitem")
    expect(app.role("dialog").locator("[data-row]")).to_have_text(["Count Oslo", "It has 15."])
    app.check_accessibility()


def test_the_page_outlives_a_killed_server_and_keeps_what_was_typed(app, server, model):
    session = app.start().open_session()
    model.script(hang("Half of"), say("All of it."), say("Next done."))
    app.send("Go")
    expect(app.rows("draft")).to_contain_text("Half of")
    server.stop(signal.SIGKILL)
    expect(app.text("Reconnecting")).to_be_visible()
    app.send("Next")
    expect(app.text("Quor cannot be reached")).to_be_visible()
    expect(app.composer).to_have_value("Next")
    server.start()
    expect(app.rows("reply")).to_have_text(["All of it."])
    expect(app.text("Half of")).to_have_count(0)
    app.click("New session", "link")
    expect(app.composer).to_have_value("")
    app.go(session.path)
    expect(app.composer).to_have_value("Next")
    app.composer.press("Enter")
    expect(app.rows("reply")).to_have_text(["All of it.", "Next done."])
    expect(app.rows("user")).to_have_text(["Go", "Next"])


# In the very frame in which the list first reaches its end, while it is still measuring its rows.
SCROLL_UP_AT_ONCE = """requestAnimationFrame(function look() {
    const box = document.querySelector("[aria-label=Conversation]");
    if (!box?.querySelector("[data-row=ending]")) return requestAnimationFrame(look);
    box.dispatchEvent(new WheelEvent("wheel", {deltaY: -100}));
    box.scrollTop = 0;
})"""


def test_a_long_transcript_follows_its_end_until_the_reader_scrolls_up(app, model):
    session = app.start().open_session()
    lines = [call("write_file", path=f"f{n}", content="") for n in range(150)]
    model.script(say("", *lines), call("bash", command=HOLD), say("The end."))
    app.send("Go")
    expect(app.conversation.locator("samp")).to_be_in_viewport()
    app.page.reload()
    expect(app.conversation.locator("samp")).to_be_in_viewport()
    assert app.rows("call").count() < 100
    app.conversation.hover()
    app.page.mouse.wheel(0, -100_000)
    expect(app.rows("user")).to_be_in_viewport()
    session.attach("go", b"")
    expect(app.role("button", "Stop")).to_have_count(0)
    expect(app.rows("user")).to_be_in_viewport()
    app.click("Go to the latest")
    expect(app.rows("ending")).to_be_in_viewport()

    app.page.add_init_script(SCROLL_UP_AT_ONCE)
    app.page.reload()
    expect(app.rows("user")).to_be_in_viewport()
    expect(app.role("button", "Go to the latest")).to_be_visible()
    expect(app.rows("user")).to_be_in_viewport()


def test_a_generated_image_shows_under_its_line_with_its_prompt(app, model, web, monkeypatch):
    web.pages[f"{web.origin}/v1/images/generations"] = openai_images
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-for-images")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{web.origin}/v1")
    app.start(image_model="openai:gpt-image-2").open_session()
    model.script(call("generate_image", prompt="A harbour at dawn", path="harbour.png"), say("Drawn."))
    app.send("Draw")
    assert app.role("img", "A harbour at dawn").evaluate(
        "image => image.decode().then(() => image.naturalWidth)"
    )
    app.rows("call").get_by_role("button").click()
    expect(app.rows("call")).to_contain_text(re.compile("Generatedharbour.png.*A harbour at dawn"))
