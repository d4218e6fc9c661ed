"""An admin sets the organization up in Settings, and finds each change in the audit log."""

import shutil

from playwright.sync_api import expect

from tests.fakes.model import say
from tests.web.driving import new_user


def test_an_admin_governs_from_settings(app, server, model, quor_home):
    admin = app.start("admin", embedding_model="none").api
    member = new_user(server, "member")
    email, sections = member.user.email, app.role("navigation", "Settings")
    group = admin.ok("POST", "/admin/groups", json={"name": "Sales", "members": [member.user.id]})["id"]
    text = "---\nname: pitch\ndescription: For pitches.\n---\nLead with the price."
    pitch = member.ok("POST", "/skills/from-text", json={"text": text})["id"]
    member.ok("PATCH", f"/skills/{pitch}", json={"scope": "group", "group_id": group})
    source = member.ok("POST", "/knowledge/sources", json={"kind": "uploads", "name": "Notes"})["id"]
    member.ok("POST", f"/knowledge/sources/{source}/files", files={"file": ("a.txt", b"A note")})
    directory = member.ok("POST", "/directories", json={"name": "Reports"})["id"]
    admin.ok("POST", "/admin/models", json={"provider": "compatible", "name": "house", "base_url": model.url})

    def visit(section):
        sections.get_by_role("link", name=section, exact=True).click()

    def manage(row, action):
        app.click(f"Manage {row}")
        app.page.get_by_role("menuitem", name=action).click()

    app.go("/settings/models")
    manage("house", "Replace key")
    app.fill({"New API key": "fresh-key"})
    model.script(say("Hello."))
    app.click("Test key")
    expect(app.text("The model answered with this key")).to_be_visible()
    app.click("Replace key")
    manage("house", "Set price")
    app.fill({"Input": "2", "Output": "10"})
    app.check_accessibility("[role=dialog]")
    app.click("Save price")
    expect(app.text("$2 in, $10 out")).to_be_visible()

    visit("Instructions")
    app.role("textbox", "Standing instructions").fill("Give amounts in euros.")
    app.click("Save")
    expect(app.text("The instructions are saved")).to_be_visible()

    visit("Skills")
    manage("pitch", "Read its instructions")
    expect(app.role("dialog")).to_contain_text("Lead with the price.")
    app.click("Close")
    app.click("Enable research", "switch")
    app.check_accessibility("main")
    manage("pitch", "Withdraw")
    app.click("Withdraw")
    expect(app.text("Nobody has shared a Skill")).to_be_visible()

    visit("Knowledge")
    manage("Notes", "Pause syncing")
    expect(app.role("listitem").filter(has_text=email)).to_contain_text("Paused")

    visit("Upload limits")
    app.role("group", "Attachments").get_by_label("Largest file").fill("5")
    app.check_accessibility("main")
    app.click("Save")
    expect(app.text("The upload limits are saved")).to_be_visible()
    assert member.ok("GET", "/attachment-limits")["size"] == 5 << 20

    visit("Sandboxes")
    manage(f"the sandbox of {email}", "Stop")
    app.click("Stop")
    expect(app.role("dialog")).to_have_count(0)
    app.page.get_by_label("State").select_option("Stopped")
    expect(app.role("main").get_by_role("listitem")).to_have_count(1)
    app.check_accessibility("main")
    shutil.rmtree(quor_home / "workspaces" / directory)
    manage(f"the sandbox of {email}", "Start")
    expect(app.text("No sandbox is in that state")).to_be_visible()
    app.page.get_by_label("State").select_option("Any state")
    manage(f"the sandbox of {email}", "Working directories")
    app.click("Restore Reports")
    expect(app.role("dialog")).to_contain_text("Available")
    app.click("Close")
    app.page.set_viewport_size({"width": 390, "height": 800})
    app.page.get_by_label("Section").select_option("Audit log")
    expect(app.role("list", "Audit log").get_by_role("listitem")).to_contain_text(
        [
            f"Working directory Reports (of {email}): restored",
            f"Sandbox of {email}: stopped",
            "the largest attachment changed from the default to 5 MB",
            f"Knowledge source Notes (of {email}): paused",
            f"Skill pitch (of {email}): withdrawn",
            "Built-in Skill research: turned off",
            "Standing instructions: changed",
            "Model compatible:house: new key",
        ]
    )
