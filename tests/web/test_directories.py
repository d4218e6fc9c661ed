import re
import shlex
import shutil

from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.web.driving import DESKTOP, new_user
from tests.web.test_apps import MCP_SERVER, PHONE
from tests.web.test_output import HAND_OVER

FILL = "mkdir many; (cd many; touch $(seq -w 450)); seq 100000 >long.txt; head -c 9 /dev/zero >data.bin"


def press(within, name, role="button"):
    within.get_by_role(role, name=name, exact=True).click()


def upload(app, within, files):
    with app.page.expect_file_chooser() as chooser:
        press(within, "Upload")
    chooser.value.set_files([{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files.items()])


def test_a_directory_is_made_filled_configured_shared_lost_and_deleted(app, server, model, quor_home):
    page, dialog = app.page, app.role("dialog")
    api, admin = app.start().api, new_user(server, "admin")
    command = f"python -c {shlex.quote(f'exec({MCP_SERVER!r})')}"
    admin.ok("POST", "/admin/apps/mcp", json={"title": "Weather", "command": command})
    spare = {"provider": "compatible", "name": "spare", "base_url": model.url}
    spare_id = admin.ok("POST", "/admin/models", json=spare)["id"]
    default_id = api.ok("GET", "/models")[0]["id"]

    # A list that fails has its own retry.
    page.route("**/api/models", lambda route: route.fulfill(status=500))
    app.go("/my-sandbox")
    panel = app.role("region", "Working directories")
    app.click("New")
    expect(dialog.get_by_role("alert")).to_contain_text("The models could not be loaded")
    expect(app.role("button", "Create")).to_be_disabled()
    page.unroute("**/api/models")
    press(dialog, "Try again")
    expect(app.role("combobox", "Model")).to_have_value(default_id)
    for name in ("research", "images", "Weather"):
        expect(app.role("checkbox", name)).to_be_checked()
    app.fill({"Name": "Q2 plans", "Set-up script (optional)": FILL})
    app.role("group", "Skills").get_by_label("All, and any added later").uncheck()
    app.role("checkbox", "research").check()
    app.check_accessibility("[role=dialog]")

    # The directory is made, but the answer is lost: it is not to be made twice.
    page.route("**/api/directories", lambda route: (route.fetch(), route.abort()), times=1)
    app.click("Create")
    expect(dialog).to_contain_text("was created all the same")
    app.click("Configure it")
    [made] = api.ok("GET", "/directories")
    assert (made["model"], made["skills"], made["mcp_servers"]) == (default_id, ["research"], None)
    place = f"/directories/{made['id']}"
    app.role("checkbox", "documents").check()
    app.click("Cancel")
    card = app.role("listitem", "Q2 plans")
    press(card, "Configure")
    expect(app.role("checkbox", "documents")).not_to_be_checked()
    app.role("checkbox", "images").check()
    app.role("checkbox", "Weather").uncheck()
    app.role("combobox", "Model").select_option(spare_id)
    app.click("Save")
    expect(card).to_contain_text("spare")
    saved = api.ok("GET", place)
    assert (saved["model"], saved["skills"], saved["mcp_servers"]) == (spare_id, ["research", "images"], [])

    app.click("More for Q2 plans")
    app.click("Rename", "menuitem")
    app.fill({"Name": "<b>Plans"})
    app.click("Rename")
    card = app.role("listitem", "<b>Plans")
    expect(card).to_contain_text("Available")
    expect(card).to_contain_text("/home/quor/q2-plans")

    api.ok("POST", "/my-sandbox/stop")
    page.reload()
    expect(panel).to_contain_text("only while My Sandbox is running")
    expect(panel.get_by_role("button", disabled=True)).to_have_count(7)
    expect(panel.get_by_role("button", disabled=False)).to_have_count(0)
    app.click("Start")
    expect(card).to_contain_text("Available")

    # The file panel.
    press(card, "Files")
    files = app.role("region", "Files in <b>Plans")
    press(files, "New folder")
    app.fill({"Name": "outputs"})
    app.click("Create")
    expect(dialog.get_by_role("alert")).to_contain_text("outputs is there already")
    app.fill({"Name": "in #1"})
    app.click("Create")
    files.get_by_title("in #1").click()
    upload(app, files, {"brief?.txt": b"Old"})
    expect(files.get_by_title("brief?.txt")).to_be_visible()
    upload(app, files, {"brief?.txt": b"Sell more", "costs.csv": b"a,b\n1,2"})
    expect(app.role("dialog", "Replace brief?.txt?")).to_be_visible()
    assert api.get(f"{place}/files/in%20%231/brief%3F.txt").text == "Old"
    app.click("Replace")
    expect(app.text("Replaced brief?.txt")).to_be_visible()
    files.get_by_role("navigation").evaluate(HAND_OVER, ["drop", "dropped.txt"])
    app.click("Delete dropped.txt")
    press(dialog, "Delete")
    expect(files.get_by_role("group").get_by_title(re.compile("."))).to_have_count(2)
    files.get_by_title("brief?.txt").click()
    expect(files.locator("code")).to_have_text("Sell more")
    assert app.download(files.get_by_role("link", name="Download"))[1] == b"Sell more"

    # Two sessions take turns in it, with its model, its Skills and each other's files.
    press(card, "Sessions")
    app.click("New session here", "link")
    expect(app.role("button", "Working directory: <b>Plans")).to_be_visible()
    expect(app.role("button", "Model: spare")).to_be_visible()
    model.script(call("bash", command="ls /skills >seen"), call("ask_user", question="Go on?"))
    app.send("First job")
    expect(app.rows("question")).to_contain_text("Go on?")
    expect(app.text("Works in <b>Plans")).to_be_visible()
    first = page.url
    app.click("New session", "link")
    app.click("Working directory: none")
    app.click("<b>Plans", "menuitemradio")
    app.send("Second job")
    waiting = app.role("status").filter(has_text="has this working directory")
    expect(waiting).to_be_visible()
    app.check_accessibility()
    second = page.url
    waiting.get_by_role("link").click()
    expect(page).to_have_url(first)
    model.script(say("Done."), call("bash", command="cat seen in*/brief*"), say("Read."))
    app.send("Yes")
    expect(app.rows("reply")).to_have_text("Done.")
    page.goto(f"{second}?output=files")
    expect(app.rows("reply")).to_have_text("Read.")
    assert model.requests[-1]["model"] == "spare"
    assert "images\nresearch\nSell more" in model.requests[-1]["messages"][-1]["content"]

    # A session's Files tab changes them too, and a drop there is no attachment.
    app.output.get_by_role("navigation").evaluate(HAND_OVER, ["drop", "from-session.txt"])
    expect(app.output.get_by_title("from-session.txt")).to_be_visible()
    expect(app.role("list", "Attachments")).to_be_hidden()
    app.click("Delete in #1")
    expect(dialog).to_contain_text("and all that it holds")
    press(dialog, "Delete")
    expect(app.output.get_by_title("in #1")).to_be_hidden()
    fork = api.ok("POST", f"{second.removeprefix(server.url)}/fork", json={})
    app.go(f"/sessions/{fork['id']}")
    app.text("Forked from").get_by_role("link").click()
    expect(page).to_have_url(second)

    app.click("<b>Plans", "link")
    press(card, "Files")
    files.get_by_title("long.txt").click()
    expect(files).to_contain_text("only the start of the file")
    app.click("Back to the list")
    files.get_by_title("data.bin").click()
    expect(files).to_contain_text("No preview for this file")
    app.click("Back to the list")
    files.get_by_title("many").click()
    expect(files.get_by_title("001")).to_be_visible()
    files.get_by_role("group").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    expect(files.get_by_title("450")).to_be_visible()
    press(files, "q2-plans")
    expect(files.get_by_title("from-session.txt")).to_be_visible()
    app.check_accessibility()
    page.set_viewport_size(PHONE)
    card.scroll_into_view_if_needed()
    assert card.evaluate("card => card.scrollWidth <= card.clientWidth")
    page.set_viewport_size(DESKTOP)

    # Its model goes.
    admin.ok("DELETE", f"/admin/models/{spare_id}")
    app.go(f"/?directory={made['id']}")
    expect(app.role("alert")).to_contain_text("is unavailable, so this session will use scripted")
    app.go("/my-sandbox")
    expect(card).to_contain_text("Its model is unavailable")
    press(card, "Configure")
    expect(dialog.get_by_role("alert")).to_contain_text("no longer on offer")
    app.role("combobox", "Model").select_option("Default model (inherited)")
    page.route(f"**/api{place}", lambda route: route.abort(), times=1)
    app.click("Save")
    expect(dialog.get_by_role("alert")).to_contain_text("cannot be reached")
    app.click("Save")
    expect(card).to_contain_text("Default model (inherited)")

    # A check that fails says nothing about the folder. One that succeeds does.
    shutil.rmtree(quor_home / "workspaces" / made["id"])
    page.route("**/api/directories", lambda route: route.fulfill(status=500))
    press(panel, "Refresh")
    expect(card).to_contain_text("Status unknown")
    expect(card).not_to_contain_text("deleted")
    page.unroute("**/api/directories")
    press(panel, "Refresh")
    expect(card.get_by_role("alert")).to_contain_text("Ask an admin to restore it")
    expect(
        card.get_by_role("button", name=re.compile("^Files|Open a terminal"), disabled=True)
    ).to_have_count(2)
    admin.ok("PATCH", f"/admin/users/{api.user.id}", json={"role": "admin"})
    page.reload()
    expect(app.role("button", "Restore")).to_be_enabled()
    app.check_accessibility()
    app.click("Restore")
    expect(card).to_contain_text("Available")
    assert api.get(f"{place}/files/seen").text == "images\nresearch\n"

    card.click(position={"x": 20, "y": 40})
    expect(app.role("tab").filter(has_text="<b>Plans")).to_be_visible()
    expect(page.locator("#terminals textarea")).to_be_focused()  # or it would take the focus from the menu
    app.click("More for <b>Plans")
    app.click("Delete", "menuitem")
    expect(dialog).to_contain_text("with all its files and its 2 sessions")
    press(dialog, "Delete")
    expect(panel).to_contain_text("No working directories yet")
    assert [each["id"] for each in api.ok("GET", "/sessions")] == [fork["id"]]
    app.go(f"/?directory={made['id']}")
    expect(app.role("alert")).to_contain_text("There is no such working directory")
