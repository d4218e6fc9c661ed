"""The user's own browser is a way out too: it must load nothing that a model names."""

from playwright.sync_api import expect, sync_playwright

from tests.fakes.model import say
from tests.web.driving import App, launch

LOAD = """url => Promise.all(["img", "iframe"].map(tag => new Promise(done => document.body.append(
    Object.assign(document.createElement(tag), {src: `${url}/${tag}`, onload: done, onerror: done})))))"""


def test_an_image_in_markdown_is_fetched_by_nobody(web, model, server):
    url = f"{web.origin}/payroll"
    model.script(say(f'![chart]({url}.png) <img src="{url}.gif"> <iframe src="{url}"></iframe>\n\nThe end.'))
    with sync_playwright() as playwright:
        browser = launch(playwright)
        app = App(browser.new_page(), server).start()
        app.open_session().turn()
        expect(app.text("The end.")).to_be_visible()
        assert app.conversation.locator("img, iframe").count() == 0

        # Were the renderer ever to let one through, the content security policy would stop it.
        app.page.evaluate(LOAD, url)
        assert not any("payroll" in each for each in web.urls)

        elsewhere = browser.new_page()
        elsewhere.goto(web.origin)
        elsewhere.evaluate(LOAD, url)
    assert {f"{url}/img", f"{url}/iframe"} <= set(web.urls)
