import io
import subprocess
import zipfile

from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.fakes.web import Reply
from tests.web.driving import HOLD, log_in, new_user

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def skill_md(name, body="Be brief."):
    return f"---\nname: {name}\ndescription: For {name}.\n---\n{body}\n"


def manage(app, name, action):
    app.role("button", f"Manage {name}").first.click()
    app.click(action, "menuitem")


def choose(app, button, path):
    with app.page.expect_file_chooser() as chooser:
        app.click(button)
    chooser.value.set_files(path)


def publish(web, folder):
    """The folder as a repository at git.test."""

    def git(*arguments, body=None):
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(command, cwd=folder, input=body, capture_output=True, check=True).stdout

    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add"]):
        git(*arguments)
    web.pages["https://git.test/skills/info/refs"] = Reply(
        b"001e# service=git-upload-pack\n0000" + git("upload-pack", "--advertise-refs", "."),
        headers={"Content-Type": "application/x-git-upload-pack-advertisement"},
    )
    web.pages["https://git.test/skills/git-upload-pack"] = lambda visit: Reply(
        subprocess.run(
            ["git", "upload-pack", "--stateless-rpc", folder], input=visit.body, capture_output=True
        ).stdout,
        headers={"Content-Type": "application/x-git-upload-pack-result"},
    )


def test_skills_are_imported_mended_written_and_deleted(app, model, web, tmp_path):
    folder = tmp_path / "ours"
    for name, text in {"tone": skill_md("tone"), "broken": "# No front matter"}.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "SKILL.md").write_text(text)
    (folder / "tone/logo.png").write_bytes(b"\x89PNG\xff")
    publish(web, folder)
    app.start().go("/skills")
    dialog, yours, editor = app.role("dialog"), app.role("region", "Yours"), app.role("textbox", "SKILL.md")

    app.click("Import")
    choose(app, "Folder", folder)
    expect(dialog).to_contain_text("Imported 2 Skills")
    expect(dialog).to_contain_text("has no front matter")
    app.click("Done")
    app.page.evaluate(DROP, ["SKILL.md", skill_md("tone", "Be kind.")])
    expect(dialog).to_contain_text("You have a Skill named tone already")
    app.check_accessibility()
    app.click("Replace")
    app.click("Done")
    app.click("Import")
    app.fill({"Or a git URL": "https://git.test/skills"})
    app.click("Import from git")
    app.click("Replace")
    app.click("Done")
    app.check_accessibility()

    app.click("Mend broken", "link")
    editor.fill(skill_md("mended"))
    app.click("Save")
    expect(app.role("button", "Use in a new session")).to_be_visible()
    app.sidebar.get_by_role("link", name="Skills").click()
    app.click("tone", "link")
    expect(app.text("From https://git.test/skills")).to_be_visible()
    app.click("logo.png", "link")
    expect(app.text("logo.png is not text")).to_be_visible()
    app.click("Delete logo.png")
    app.click("Delete")
    expect(app.role("link", "logo.png")).to_have_count(0)
    manage(app, "tone", "Delete")
    app.click("Delete")
    expect(yours.get_by_role("link")).to_have_text(["mended"])

    app.click("New Skill", "link")
    editor.fill("# Minutes")
    app.click("Save")
    expect(app.text("Not saved. SKILL.md has no front matter")).to_be_visible()
    app.page.reload()
    expect(editor).to_have_value("# Minutes")
    editor.fill(skill_md("minutes", "Follow [the form](notes/a%20form.md)."))
    editor.press("Control+s")
    app.click("Add a file")
    app.fill({"Name": "SKILL.md"})
    app.click("Add")
    expect(dialog).to_contain_text("SKILL.md is there already")
    app.fill({"Name": "notes/a form.md"})
    app.click("Add")
    app.role("textbox", "notes/a form.md").fill("Décisions")
    app.click("SKILL.md", "link")
    app.click("Preview")
    expect(app.role("img", "Unsaved")).to_be_visible()
    app.click("the form", "link")
    expect(app.role("textbox", "notes/a form.md")).to_have_value("Décisions")
    app.check_accessibility()
    app.click("Save")
    expect(app.role("img", "Unsaved")).to_have_count(0)
    app.click("Manage minutes")
    archive = zipfile.ZipFile(io.BytesIO(app.download(app.role("menuitem", "Download"))[1]))
    assert archive.read("minutes/notes/a form.md").decode() == "Décisions"


def test_a_skill_shared_with_a_new_group_reaches_its_member_who_copies_it(app, server, model):
    app.start("admin")
    member = new_user(server, "member")
    app.api.ok("POST", "/skills/from-text", json={"text": skill_md("tone")})
    app.go("/settings/network")
    app.fill({"Preview hosts": "cdn.test\n\nnot a host"})
    app.click("Save")
    expect(app.role("alert")).to_contain_text("Line 3: write a host's name")
    app.fill({"Preview hosts": "https://CDN.test/"})
    app.click("Save")
    expect(app.role("textbox", "Preview hosts")).to_have_value("cdn.test")

    app.click("Groups", "link")
    app.click("Add group")
    app.fill({"Name": "Sales"})
    app.click("Add")
    manage(app, "Sales", "Edit name and members")
    app.fill({"Name": "Finance", "Search members": member.user.email})
    expect(app.role("checkbox")).to_have_count(1)
    app.role("checkbox").check()
    app.check_accessibility()
    app.click("Save")
    expect(app.role("listitem").filter(has_text="Finance")).to_contain_text("1 member")
    app.role("link", "Skills").first.click()
    manage(app, "tone", "Share")
    app.page.get_by_role("radio", name="A group").check()
    app.click("Save")
    expect(app.role("region", "Yours")).to_contain_text("Finance")

    log_in(app.page.context, server, member)
    app.go("/skills")
    app.fill({"Search Skills": "for tone."})
    shared = app.role("region", "Shared with you")
    expect(shared).to_contain_text(f"By {app.api.user.name} · Finance")
    app.click("tone", "link")
    expect(app.text("Be brief.")).to_be_visible()
    expect(app.role("button", "Edit")).to_have_count(0)
    app.click("Make my own copy")
    expect(app.role("textbox", "SKILL.md")).to_have_value(skill_md("tone"))
    app.go("/skills")
    expect(shared).to_contain_text("Overridden by your own")

    log_in(app.page.context, server, app.api)
    app.go("/settings/groups")
    manage(app, "Finance", "Delete")
    app.click("Delete")
    expect(app.text("No groups yet")).to_be_visible()
    assert [each["owner_id"] for each in member.ok("GET", "/skills") if not each["built_in"]] == [
        member.user.id
    ]


def test_picked_skills_go_with_first_queued_and_refused_messages(app, model):
    app.start()
    for name in ("minutes", "tone"):
        app.api.ok("POST", "/skills/from-text", json={"text": skill_md(name, f"Secret of {name}.")})
    model.script(call("bash", command=HOLD), say("First."), say("Second."))
    app.go("/skills")
    manage(app, "minutes", "Use in a new session")

    def pick(search):
        app.click("Add to the message")
        app.click("Use a Skill", "menuitem")
        app.role("combobox", "Search Skills").fill(search)
        expect(app.role("option").first).to_contain_text(search)

    pick("tone")
    app.check_accessibility()
    app.page.keyboard.press("Enter")
    expect(app.composer).to_be_focused()
    app.page.reload()
    app.click("Remove the Skill tone")
    app.send("Write them up")
    expect(app.conversation).to_contain_text("begun")
    expect(app.rows("user").get_by_role("listitem")).to_have_text(["minutes"])
    assert "Secret of minutes" in str(model.requests[0])
    assert "Secret of tone" not in str(model.requests[0])

    pick("tone")
    app.page.keyboard.press("Enter")
    app.page.route("**/messages", lambda route: route.abort(), times=1)
    app.send("Soften it")
    expect(app.text("Quor cannot be reached")).to_be_visible()
    expect(app.role("button", "Remove the Skill tone")).to_be_visible()
    app.composer.press("Enter")
    expect(app.role("list", "Queued messages")).to_contain_text("tone")
    expect(app.role("button", "Remove the Skill tone")).to_have_count(0)
    app.check_accessibility()
    app.attach({"go": b""})
    expect(app.rows("reply").last).to_have_text("Second.")
    expect(app.rows("user").get_by_role("listitem")).to_have_text(["minutes", "tone"])
    assert "Secret of tone" in str(model.requests[-1])
