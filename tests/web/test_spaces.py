"""A shared space, as its owner, an editor and a viewer meet it."""

from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.server.teams import joining
from tests.serving import Session
from tests.web.driving import log_in, new_user


def test_a_space_from_its_making_to_its_end(app, server, model):
    page = app.page
    app.start().go("/")
    ada, bob, eve = app.api, new_user(server, "member"), new_user(server, "member")
    ada.ok("PATCH", ada.session().path, json={"title": "My own notes"})
    expect(app.text("Only you can see this session.")).to_be_visible()
    app.click("Space: Personal")
    app.click("Create a space", "menuitem")
    app.fill({"Name": "Finance"})
    app.click("Create")
    for member, role in ((bob, "Editor"), (eve, "Viewer")):
        app.click("Add a member")
        app.fill({"Email": member.user.email})
        page.get_by_role("radio", name=role).check()
        app.click("Add")
        expect(app.role("button", f"Role of {member.user.name}: {role}")).to_be_visible()
    app.fill({"Instructions": "Use euros."})
    app.click("Save")
    expect(app.text("Unsaved changes")).to_have_count(0)
    expect(app.sidebar).not_to_contain_text("My own notes")
    app.check_accessibility()

    app.click("New session", "link")
    expect(app.text("All 3 members of Finance can see the result")).to_be_visible()
    model.script(call("write_file", path="outputs/plan.txt", content="Spend less"), say("Here is the plan."))
    app.send("Draft the budget")
    expect(app.rows("ending")).to_have_count(1)
    assert "Use euros." in str(model.requests[0]["messages"][0])
    hers = Session(ada, page.url.rpartition("/")[2])
    his = joining(bob, hers)
    bob.ok("PATCH", his.path, json={"permission_mode": "ask"})
    model.script(call("bash", command="true"), say("Checked."))
    his.send("Check the sums")
    expect(app.role("region", "Approval needed")).to_contain_text(f"Only {bob.user.name} can answer")
    expect(app.role("button", "Allow once")).to_have_count(0)
    expect(app.rows("user")).to_have_text(
        [f"{ada.user.name}Draft the budget", f"{bob.user.name}Check the sums"]
    )
    app.click("Output")
    app.click("Terminal", "tab")
    app.check_accessibility()
    bob.ok("POST", f"/approvals/{his.until('approval_requested')['approval_id']}", json={"decision": "once"})
    expect(app.rows("ending")).to_have_count(2)
    app.click("Take over and open a terminal")
    expect(app.role("tab", "Shell 1")).to_be_visible()

    log_in(page.context, server, eve)
    app.go(f"{hers.path}?output=artifacts")
    expect(app.text("You are a viewer in Finance")).to_be_visible()
    expect(app.output.get_by_role("tab")).to_have_text(["Artifacts1", "Files", "Activity"])
    app.output.get_by_text("plan.txt").click()
    expect(app.output).to_contain_text("Spend less")
    for absent in (app.composer, app.role("button", "Undo"), app.role("button", "Session menu")):
        expect(absent).to_have_count(0)
    app.check_accessibility()
    app.click("Finance", "link")
    expect(page.get_by_label("Instructions")).to_be_disabled()
    app.click("Leave this space")
    app.click("Leave")
    expect(app.role("button", "Space: Personal")).to_be_visible()
    expect(app.sidebar).not_to_contain_text("Draft the budget")

    log_in(page.context, server, ada)
    app.go(f"/spaces/{hers.detail()['space_id']}")
    app.click("Delete this space")
    app.click("Delete")
    expect(app.sidebar).to_contain_text("My own notes")
    assert bob.get(his.path).status_code == 404
