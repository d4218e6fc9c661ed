import pytest
from playwright.sync_api import sync_playwright

from tests.web.driving import DESKTOP, App, launch


@pytest.fixture(scope="package")  # no wider: its event loop would get in the way of other folders' tests
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def app(browser, server):
    """Fails any test in which the page throws, breaks the CSP or calls another host."""
    faults = []
    with browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith((server.url, "data:")) or faults.append(sent.url))
        yield App(page, server)
    assert not faults
