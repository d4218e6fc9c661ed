"""Starting from a repository on GitHub."""

from playwright.sync_api import expect

from tests.fakes.github import GitHub
from tests.fakes.model import call, say


def test_a_repository_is_picked_cloned_and_pushed_to(web, model, app, tmp_path):
    github = GitHub(tmp_path).serve(web)
    shop = github.add("acme/shop", {"README.md": "Helo\n"})
    shop.git("branch", "dev", "main")
    app.start("admin").api.ok("PATCH", "/admin/apps/github", json={"enabled": True})
    early = app.api.post("/sessions", json={"repository": {"name": "acme/shop", "grant": True}})
    assert (early.is_client_error, "connect" in early.text.lower()) == (True, True)
    app.go("/")
    app.click("Repository")
    expect(app.page.get_by_role("checkbox")).to_be_disabled()
    app.click("Connect GitHub")
    app.page.locator("input[type=password]").fill(github.token)
    app.page.keyboard.press("Enter")
    expect(app.page.locator("#repositories option")).to_have_attribute("value", "acme/shop")
    app.role("combobox", "Repository").fill("acme/shop")
    expect(app.page.locator("#branches option")).to_have_count(2)
    app.role("combobox", "Branch").fill("dev")
    app.page.get_by_role("checkbox").check()
    app.check_accessibility("[role=dialog]")
    app.click("Use this repository")
    expect(app.role("button", "acme/shop · dev")).to_be_visible()

    work = "echo Hello > README.md && git commit -qam Fix && git push origin HEAD"
    model.script(call("bash", command=work), say("It is pushed."))
    app.send("Fix the typo")
    expect(app.text("It is pushed.")).to_be_visible()
    (branch,) = set(shop.branches()) - {"main", "dev"}
    assert (branch.rpartition("-")[0], shop.git("show", f"{branch}:README.md")) == (
        "quor/fix-the-typo",
        "Hello\n",
    )
