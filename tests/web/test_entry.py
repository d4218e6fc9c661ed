from playwright.sync_api import expect

from tests.fakes.model import ScriptedModel, http_error, say

ADMIN = {"Email": "admin@example.com", "Password": "long enough"}


def test_the_first_visit_leads_from_the_code_to_a_first_answer(app, server):
    server.start()
    app.go(f"/setup#{server.code}")
    expect(app.role("textbox", "One-time code")).to_have_value(server.code)
    app.check_accessibility()
    app.fill(ADMIN)
    app.click("Create account")
    with ScriptedModel() as model:
        model.script(http_error(401, "Wrong key"), say("Hello!"), say("Here you are."))
        app.role("combobox", "Provider").select_option("compatible")
        app.fill({"Server address": model.url, "Model name": "mine"})
        app.click("Test connection")
        expect(app.role("alert")).to_contain_text("Wrong key")
        app.click("Test connection")
        expect(app.text("It said: Hello!")).to_be_visible()
        app.check_accessibility()
        app.click("Save model")
        app.page.get_by_role("button", name="Model a loan").click()
        expect(app.role("button", "Model: mine")).to_be_visible()
        app.check_accessibility()
        app.composer.press("Enter")
        expect(app.rows("reply")).to_have_text("Here you are.")
        assert "mortgage" in str(model.requests[-1]["messages"][-1])
    expect(app.role("button", "Model: mine")).to_have_count(0)


def test_a_typed_code_and_the_embedded_model_in_one_click(app, server):
    server.start()
    app.go("/")
    app.fill({**ADMIN, "One-time code": "wrong"})
    app.click("Create account")
    expect(app.role("alert")).to_contain_text("That is not the code")
    app.fill({"One-time code": server.code})
    app.click("Create account")
    app.click("Use Embedded model")
    expect(app.role("button", "Model: Embedded model")).to_be_visible()


def test_an_admin_adds_a_member_who_logs_in_and_manages_their_account(app, server, model):
    app.start("admin").go("/setup")
    expect(app.composer).to_be_visible()  # there is a model already
    app.go("/settings/models")
    expect(app.text("set in the server")).to_be_visible()
    app.check_accessibility()
    app.click("Members", "link")
    app.click("Add member")
    app.fill({"Email": "member@example.com", "First password": "first password"})
    app.check_accessibility()
    app.click("Add")
    expect(app.role("button", "Manage member@example.com")).to_be_visible()
    app.check_accessibility()

    app.page.context.clear_cookies()
    app.click("API tokens", "link")
    app.fill({"Email": "member@example.com", "Password": "not this one"})
    app.click("Log in")
    expect(app.role("alert")).to_be_visible()
    app.check_accessibility()
    app.fill({"Password": "first password"})
    app.click("Log in")
    app.click("New token")
    app.fill({"Name": "script"})
    app.click("Create token")
    client = server.client(app.role("dialog").locator("code").inner_text())
    assert client.ok("GET", "/me")["email"] == "member@example.com"
    app.click("Done")
    app.check_accessibility()
    app.click("Revoke script")
    app.click("Revoke")
    expect(app.text("No tokens yet")).to_be_visible()
    assert client.get("/me").status_code == 401
    expect(app.role("navigation", "Settings").get_by_role("link")).to_have_text(
        ["Account", "Notices", "Your usage", "API tokens"]
    )

    app.click("Account", "link")
    app.fill({"Current password": "first password", "New password": "second password"})
    app.click("Change password")
    expect(app.text("Your password has been changed")).to_be_visible()
    server.client().ok("POST", "/login", json={"email": "member@example.com", "password": "second password"})
    app.page.reload()
    expect(app.role("radio", "System")).to_be_checked()
    app.check_accessibility()
    app.click("Dark", "radio")
    app.page.reload()
    expect(app.page.locator("html")).to_have_css("color-scheme", "dark")
    app.click("Account: member")
    app.click("Log out", "menuitem")
    expect(app.role("button", "Log in")).to_be_visible()
