"""The page in Chromium, as a user finds their way around it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import expect
from pydantic import SecretStr

from quor.server.state import COOKIE

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"
HOLD = "echo begun; until [ -e attachments/go ]; do sleep 0.02; done; echo ended"
DESKTOP = {"width": 1400, "height": 1000}

expect.set_options(timeout=60_000)  # a guard against hanging, not a measurement


def launch(playwright):
    return playwright.chromium.launch(executable_path=Path(__file__).with_name("chromium"))


def new_user(server, role):
    """In a thread, because Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(server.user, role, SecretStr("long enough")).result()


def log_in(context, server, client):
    secret = client.headers["Authorization"].removeprefix("Bearer ")
    context.add_cookies([{"name": COOKIE, "value": secret, "url": server.url}])


class App:
    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.composer = self.role("textbox", "Message")
        self.conversation = self.role("region", "Conversation")
        self.output = self.role("region", "Output")
        self.sidebar = self.role("navigation", "Sessions")

    def start(self, role="member", **settings):
        """Starts the server, and logs in as a new user, whose API client is `api`."""
        self.api = new_user(self.server.start(**settings), role)
        log_in(self.page.context, self.server, self.api)
        return self

    def go(self, path):
        self.page.goto(self.server.url + path)

    def open_session(self):
        session = self.api.session()
        self.go(session.path)
        expect(self.text("Nothing has been said yet")).to_be_visible()
        return session

    def role(self, role, name=None):
        return self.page.get_by_role(role, name=name, exact=True)

    def text(self, text):
        return self.page.get_by_text(text)

    def click(self, name, role="button"):
        self.role(role, name).click()

    def fill(self, fields):
        for label, value in fields.items():
            self.page.get_by_label(label, exact=True).fill(value)

    def send(self, text):
        self.composer.fill(text)
        expect(self.page.get_by_role("progressbar")).to_have_count(0)
        self.composer.press("Enter")

    def attach(self, files):
        payloads = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
        self.click("Add to the message")
        with self.page.expect_file_chooser() as chooser:
            self.click("Attach files", "menuitem")
        chooser.value.set_files(payloads)

    def rows(self, kind):
        return self.conversation.locator(f"[data-row={kind}]")

    def download(self, link):
        with self.page.expect_download() as download:
            link.click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    def check_accessibility(self, within="html"):
        """With every rule of axe, in both themes."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        run = "within => axe.run(within, {resultTypes: ['violations']})"
        for scheme in ("dark", "light"):
            self.page.emulate_media(color_scheme=scheme)
            found = self.page.evaluate(run, within)["violations"]
            faults = [
                (rule["id"], node["html"], node["failureSummary"]) for rule in found for node in rule["nodes"]
            ]
            assert not faults, (scheme, faults)
