from playwright.sync_api import expect

from tests.fakes.identity import IdentityProvider
from tests.web.driving import DESKTOP, App


def manage(app, whom, choice, role="menuitem"):
    app.click(f"Manage {whom}")
    app.click(choice, role)


def test_somebody_is_invited_waits_for_access_forgets_their_password_and_leaves(app, browser, server, model):
    app.start("admin").go("/settings/access")
    app.role("combobox", "Sandbox for the organization").select_option("off")
    app.click("Turn off")
    expect(app.text("on for 0 of 1 active member")).to_be_visible()
    expect(app.role("link", "New session")).to_have_count(0)
    app.check_accessibility()

    # Every page of administration has to work with Sandbox off.
    sent = []
    app.page.on("request", lambda request: sent.append(request))
    for link in app.role("navigation", "Settings").get_by_role("link").all():
        link.click()
        expect(app.page.get_by_role("heading", level=2).first).to_be_visible()
        expect(app.role("status").filter(has_text="Loading")).to_have_count(0)
    assert [each.url for each in list(sent) if (got := each.response()) and got.status == 403] == []

    app.click("Invitations", "link")
    app.click("Invite people")
    app.fill({"Email addresses": "Ada Lovelace <ada@example.com>, bo@example.com"})
    app.click("Invite")
    invitation = app.role("dialog").locator("code").first.inner_text()
    app.check_accessibility()
    app.click("Done")
    with browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        ada = App(context.new_page(), server)
        ada.page.goto(invitation)
        ada.fill({"Name": "Ada", "Password": "long enough"})
        ada.click("Create account")
        expect(ada.text("Ask an admin to turn it on")).to_be_visible()
        ada.check_accessibility()

        app.click("Members", "link")
        app.fill({"Search members": "ada@"})
        expect(app.role("button", f"Manage {app.api.user.email}")).to_have_count(0)
        manage(app, "ada@example.com", "On", "menuitemradio")
        expect(app.text("Sandbox off").locator("visible=true")).to_have_count(0)
        app.check_accessibility()
        ada.page.reload()
        expect(ada.composer).to_be_visible()

        manage(app, "ada@example.com", "Make a password reset link")
        ada.page.goto(app.role("dialog").locator("code").inner_text())
        app.click("Done")
        ada.fill({"New password": "longer still"})
        ada.click("Set password")
        expect(ada.composer).to_be_visible()
        plan = {"name": "Digest", "prompt": "Sum up", "cron": "0 9 1 1 *", "timezone": "UTC"}
        assert ada.page.request.post(f"{server.url}/api/schedules", data=plan).ok
        app.api.ok("PUT", "/admin/switch", json={"on": True})
        app.page.reload()
        manage(app, "ada@example.com", "Deactivate")
        expect(app.text("Their 1 schedule will be paused")).to_be_visible()
        app.click("Deactivate")
        app.page.get_by_role("radio", name=app.api.user.email).check()
        app.check_accessibility()
        app.click("Hand over")
        expect(app.text("Handed over 1 schedule")).to_be_visible()
        expect(ada.role("button", "Log in")).to_be_visible()
        ada.page.goto(invitation)
        expect(ada.role("alert")).to_contain_text("has been used")


def test_an_admin_sets_up_single_sign_on_and_a_newcomer_signs_in_with_it(browser, server, model):
    with (
        IdentityProvider() as provider,
        browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context,
    ):
        # The provider's page would load a style sheet from the web.
        context.route(lambda url: not url.startswith((server.url, provider.url)), lambda route: route.abort())
        app = App(context.new_page(), server).start("admin")
        app.page.set_default_timeout(60_000)

        def at_the_provider(subject, button="Authorize"):
            app.page.get_by_placeholder("sub", exact=True).fill(subject)
            app.click(button)

        provider.knows("boss", app.api.user.email, groups=["Chiefs"])
        provider.knows("ada", "ada@example.com", name="Ada", groups=["Design"])
        app.go("/settings/sso")
        client = provider.register(app.text("/sso/callback").inner_text())
        app.fill({"Issuer": provider.url, "Name on the button": "Acme", "Groups claim": "groups"})
        app.fill({"Client ID": client["client_id"], "Client secret": client["client_secret"]})
        app.click("Save")
        app.click("Test sign-in")
        at_the_provider("boss")
        expect(app.text("You would sign in as an admin")).to_be_visible()
        app.page.get_by_label("Create an account for anybody else").check()
        app.page.get_by_label("The only way in").check()
        app.check_accessibility()
        app.click("Save")
        expect(app.text("has been saved")).to_be_visible()

        context.clear_cookies()
        app.go("/skills")
        expect(app.role("button", "Continue with Acme")).to_be_visible()
        expect(app.page.get_by_label("Password")).to_have_count(0)
        app.check_accessibility()
        app.click("Continue with Acme")
        at_the_provider("ada", "Deny")
        expect(app.role("alert")).to_contain_text("denied")
        app.click("Back to Quor Sandbox", "link")
        app.click("Continue with Acme")
        at_the_provider("ada")
        expect(app.role("button", "Account: Ada")).to_be_visible()
        expect(app.page).to_have_url(f"{server.url}/skills")
        assert app.api.ok("GET", "/admin/members?search=ada@")["members"][0]["groups"] == ["Design"]
