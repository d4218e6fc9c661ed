import threading

from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.fakes.slack import Slack
from tests.fakes.web import Reply
from tests.web.driving import log_in, new_user
from tests.web.test_library import drop, manage

MARKUP = '<img src="https://tracker.test/x.png"> [more](https://tracker.test)'
REFUNDS = "Customers get a full refund within 30 days of delivery. After that, offer store credit."
SECTIONS = {
    number: f"## Rule {number}\nKeep a record of every order, and tell your team lead of anything unusual."
    for number in range(1, 71)
} | {60: f"## Refunds\n{REFUNDS}", 61: f"## Markup\n{MARKUP}"}
HANDBOOK = "# Support handbook\n\n" + "\n\n".join(SECTIONS.values())


def html(title, body):
    return Reply(f"<title>{title}</title><p>{body}</p>", headers={"Content-Type": "text/html"})


def test_sources_are_synced_searched_cited_and_kept_from_others(app, model, web, tmp_path):
    app.start("admin", embedding_model="none").go("/knowledge")
    member = new_user(app.server, "member")
    app.api.ok("POST", "/admin/groups", json={"name": "Support", "members": [member.user.id]})
    dialog, cited = app.role("dialog"), app.page.locator("[aria-current=location]")
    sources, hits, documents, skipped = (
        app.role("region", name).get_by_role("listitem")
        for name in ("Sources", "Hits", "Documents", "Skipped")
    )
    for name, text in {
        "handbook.md": HANDBOOK,
        "broken.pdf": "No PDF",
        "rota.txt": "Ana has Monday.",
    }.items():
        (tmp_path / name).write_text(text)
    expect(app.text("There are no sources yet")).to_be_visible()

    app.click("Add a source")
    lacking = dialog.get_by_role("link", name="Slack An admin must enable its App first")
    expect(lacking).to_have_attribute("href", "/apps")
    dialog.get_by_role("button", name="Uploads").click()
    with app.page.expect_file_chooser() as chooser:
        app.click("Choose files")
    chooser.value.set_files(tmp_path / "handbook.md")
    drop(app, tmp_path / "broken.pdf")
    expect(dialog).to_contain_text("2 files")
    app.fill({"Name": "Policies"})
    app.check_accessibility()
    app.click("Add")
    expect(sources).to_contain_text(["Uploads · Only you · 1 document · 1 file skipped"])

    release = threading.Event()
    web.pages["https://help.test/"] = html("Help centre", 'Ask for a refund on the <a href="/form">form</a>.')
    web.pages["https://help.test/form"] = lambda _: release.wait(120) and html("Form", "Give your order.")
    app.click("Add a source")
    dialog.get_by_role("button", name="Website").click()
    app.fill({"Address": "help.test"})
    app.click("Add")
    expect(dialog.get_by_role("alert")).to_contain_text("Address: it must begin with http")
    app.fill({"Address": "https://help.test/"})
    dialog.get_by_role("radio", name="Everyone").check()
    app.click("Add")
    expect(sources.first).to_contain_text("Syncing, 1 file so far")
    release.set()
    expect(sources.first).to_contain_text("Website · Everyone · 2 documentsSynced")
    web.pages["https://help.test/"] = Reply(status=403)
    manage(app, "help.test", "Sync now")
    expect(sources.first).to_contain_text("The last sync failed.")
    expect(sources.first).to_contain_text("403")
    app.check_accessibility()

    app.click("Policies", "link")
    expect(skipped).to_contain_text(["broken.pdfIt is damaged"])
    drop(app, tmp_path / "rota.txt")
    expect(documents).to_contain_text(["Support handbook", "rota.txt"])
    app.check_accessibility()
    app.click("Remove broken.pdf")
    app.click("Remove")
    expect(skipped).to_have_count(0)

    app.role("link", "Knowledge").first.click()
    app.fill({"Search company knowledge": "refund after delivery"})
    expect(hits).to_contain_text([REFUNDS, "Help centre"])
    expect(hits.first).to_contain_text("Support handbookPolicies · Refunds")
    expect(hits.first.locator("mark")).to_have_text(["refund", "delivery", "After"])
    expect(app.role("region", "Hits")).to_contain_text("by full text only")
    app.check_accessibility()
    link = app.role("link", "Support handbook").get_attribute("href")
    app.click("Help centre", "link")
    expect(app.role("link", "Open the original")).to_have_attribute("href", "https://help.test/")
    app.page.go_back()
    expect(hits).to_have_count(2)

    model.script(
        call("search_knowledge", query="refund window"),
        call("read_document", id=link.split("/")[-1].split("?")[0]),
        call("bash", command="echo '# Refund within 30 days' >outputs/answer.md"),
        say(f"Customers have 30 days from delivery to ask for a refund [Support handbook]({link})."),
    )
    session = app.open_session()
    app.send("How long do customers have for a refund?")
    expect(app.rows("ending")).to_be_visible()
    expect(app.rows("call")).to_contain_text(["Searched knowledgerefund window", "ReadSupport handbook"])
    app.rows("call").first.get_by_role("button").click()
    expect(app.rows("call").first.get_by_role("link")).to_have_count(2)
    app.check_accessibility()
    citation = app.rows("reply").get_by_role("link", name="Support handbook")
    citation.click()
    expect(cited).to_contain_text(REFUNDS)
    expect(cited).to_be_in_viewport(ratio=1)
    expect(dialog).to_contain_text(MARKUP)
    assert app.page.url.endswith(session.path)
    app.check_accessibility()
    app.page.keyboard.press("Escape")
    expect(citation).to_be_focused()

    app.go(f"{session.path}?file=outputs/answer.md")
    app.click("Receipt")
    expect(dialog.get_by_role("link", name="Support handbook")).to_have_count(1)
    dialog.get_by_role("link", name="Support handbook").click()
    app.click("Open as a page", "link")
    expect(dialog).to_have_count(0)
    expect(app.role("heading", "Refunds")).to_be_in_viewport()
    app.check_accessibility()
    app.click("Previous part")
    expect(app.role("heading", "Rule 1")).to_be_in_viewport()
    expect(app.text("Part 1 of 2")).to_be_visible()
    app.go(f"{link}0")
    expect(app.role("alert")).to_contain_text("It has no passage 600")

    log_in(app.page.context, app.server, member)
    app.go(link)
    expect(app.text("There is no such document")).to_be_visible()
    app.go("/knowledge?search=refund")
    expect(hits).to_have_count(1)
    expect(hits).to_contain_text(["Help centre"])
    app.fill({"Search company knowledge": ""})
    expect(sources).to_have_count(1)
    expect(sources).to_contain_text(["owner can see why"])
    expect(sources.get_by_role("button")).to_have_count(0)

    log_in(app.page.context, app.server, app.api)
    app.page.reload()
    manage(app, "Policies", "Change who can see it")
    dialog.get_by_role("radio", name="Groups").check()
    expect(app.role("checkbox", "Support")).to_be_checked()
    app.click("Save")
    expect(sources.last).to_contain_text("Uploads · Support · 2 documents")
    assert len(member.ok("GET", "/knowledge/sources")) == 2
    manage(app, "Policies", "Remove")
    app.click("Remove")
    expect(sources).to_have_count(1)

    slack = Slack().serve(web)
    for channel in ("wins", "deals", "random"):
        slack.say(slack.add_channel(channel), slack.me, f"Hello, {channel}")
    app.api.ok("PATCH", "/admin/apps/slack", json={"enabled": True})
    app.api.ok("PUT", "/apps/slack/connection", json={"token": slack.token})
    app.click("Add a source")
    dialog.get_by_role("button", name="Slack").click()
    expect(dialog).to_contain_text("Private channels stay private")
    app.fill({"Channels": "#wins, deals"})
    app.click("Add")
    expect(sources.last).to_contain_text("Slack · Only you · 2 documentsSynced")
    app.click("Slack", "link")
    expect(documents).to_have_count(2)
