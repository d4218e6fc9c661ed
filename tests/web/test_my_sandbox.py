import re

from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.serving import eventually
from tests.web.driving import log_in, new_user

ODD = "<img src=x onerror=alert(1)>"


def test_a_user_watches_stops_and_restarts_their_sandbox_and_an_admin_disables_it(app, model):
    api = app.start("admin", user_memory="1G").api
    stranger = new_user(app.server, "member")
    status, resources, processes = (app.role("region", each) for each in ("Status", "Resources", "Processes"))
    dialog = app.page.get_by_role("dialog")
    app.go("/")
    app.click(f"Account: {api.user.name}")
    app.click("My Sandbox", "menuitem")
    expect(status).to_contain_text(re.compile("Running.*Not used yet"))
    expect(resources.get_by_text("No sample yet")).to_have_count(2)

    # A directory with a terminal, and a session with a background job and a turn at work.
    directory = f"/directories/{api.ok('POST', '/directories', json={'name': 'Pricing study'})['id']}"
    model.script(
        call("bash", command=f"(exec -a $'{ODD}\\e[2J' sleep 600) & sleep 601", background=True),
        call("bash", command="echo kept > notes; echo begun; sleep 602"),
    )
    session = api.session()
    session.send("Forecast the quarter")
    session.until("output_delta", "begun")
    session.send("Then chart it")
    app.page.reload()
    app.click("Open a terminal in Pricing study")
    expect(app.role("tab", "Pricing study")).to_be_visible()
    expect(resources).to_contain_text(re.compile(r"\d\.\d\d of .* core.*[1-9][\d.]* MB of 1 GB"))
    expect(resources).to_contain_text(re.compile(r"[\d.]+ [KM]B in \d workspace"))
    expect(processes).to_contain_text(re.compile(r"Pricing study.*bash.*Forecast the quarter.*sleep 602"))
    expect(processes.get_by_text(f"{ODD} [2J 600", exact=True)).to_be_visible()
    app.check_accessibility()

    listed = [
        each for place in api.ok("GET", "/my-sandbox/activity")["places"] for each in place["processes"]
    ]
    job = next(each for each in listed if each["command"] == "sleep 601")
    assert stranger.ok("GET", "/my-sandbox/activity") == {"turns": [], "places": []}
    assert stranger.post("/my-sandbox/processes/stop", json=job).status_code == 404
    assert api.post("/my-sandbox/processes/stop", json=job | {"started": 1}).status_code == 404
    app.click("Stop sleep 601")
    app.click("Stop process")
    expect(processes).not_to_contain_text("sleep 601")
    expect(processes).to_contain_text("sleep 602")

    app.click("Tools")
    expect(dialog).to_contain_text(re.compile(r"Git \d+\.\d+.*pandas \d+\.\d+.*import pandas"))
    app.check_accessibility("[role=dialog]")
    policy = api.ok("GET", "/admin/policy")["policy"]
    api.ok("PUT", "/admin/policy", json=policy | {"hidden_programs": ["git"]})
    app.click("Reload")
    expect(dialog).not_to_contain_text("Version control")
    expect(dialog).to_contain_text("Bash")
    app.click("Close")

    app.click("Restart")
    expect(dialog).to_contain_text(
        re.compile("Forecast the quarterA turn at work, with .*sleep.*1 terminal and 1 process: bash")
    )
    dialog.get_by_role("button", name="Restart").click()
    expect(processes).to_contain_text("Nothing is running")
    expect(status).to_contain_text(re.compile("Running.*Last access"))
    assert [session.until("turn_finished")["status"] for _ in range(2)] == ["interrupted"] * 2
    assert session.get("files/notes").text == "kept\n"

    app.click("Stop")
    dialog.get_by_role("button", name="Stop").click()
    expect(resources.get_by_text("Start the sandbox to view resource metrics")).to_have_count(2)
    expect(app.role("button", "Tools")).to_be_disabled()
    assert [each["availability"] for each in api.ok("GET", "/directories")] == ["unknown"]
    for refused in (
        api.post("/directories", json={"name": "More"}),
        api.patch(directory, json={"name": "Other"}),
        api.delete(directory),
        api.get(f"{directory}/files/outputs"),
        session.get("files/notes"),
    ):
        assert (refused.status_code, "My Sandbox is stopped. Start it" in refused.text) == (409, True)
    assert stranger.ok("GET", "/my-sandbox")["status"] == "running"
    app.click("Start")
    expect(status).to_contain_text("Running")
    api.ok("POST", "/my-sandbox/stop")
    model.script(say("Awake again."))
    assert session.turn()["status"] == "completed"
    assert api.ok("GET", "/my-sandbox")["awake"] == 1

    app.go("/settings/sandboxes")
    app.click(f"Manage the sandbox of {api.user.email}")
    app.click("State and budget", "menuitem")
    app.role("dialog").get_by_label("State").select_option("disabled")
    app.fill({"Memory in MB": "512"})
    app.click("Save")
    expect(app.role("listitem").filter(has_text=api.user.email)).to_contain_text("Disabled")
    assert api.ok("GET", "/my-sandbox")["awake"] == 0
    assert api.ok("GET", "/my-sandbox/resources")["memory"]["total"] == 512 << 20
    eventually(lambda: "binding disabled, memory 512 MB" in api.get("/admin/audit").text)
    for refused in (api.post("/my-sandbox/start"), api.post(f"{session.path}/messages", json={"text": "Hi"})):
        assert (refused.status_code, "Ask an admin to enable it" in refused.text) == (409, True)
    api.ok("PATCH", f"/admin/users/{api.user.id}/sandbox", json={"binding": "unbound"})

    app.page.route("**/api/my-sandbox/resources", lambda route: route.fulfill(status=500))
    app.go("/my-sandbox")
    expect(status).to_contain_text("You can bind one")
    expect(status.get_by_role("link")).to_have_attribute("href", "/settings/sandboxes")
    expect(resources.get_by_text("Resource metric unavailable")).to_have_count(2)
    expect(app.role("button", "Start")).to_have_count(0)
    api.ok("PATCH", f"/admin/users/{stranger.user.id}/sandbox", json={"binding": "disabled"})
    log_in(app.page.context, app.server, stranger)
    app.page.reload()
    expect(status).to_contain_text("Ask an admin to enable it")
    expect(app.role("region", "Terminals")).to_contain_text("only while My Sandbox is running")
