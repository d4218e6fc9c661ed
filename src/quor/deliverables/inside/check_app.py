"""Runs inside a sandbox, with the toolkit: check_app.py URL [HOST...] opens a page and prints a report."""

import asyncio
import base64
import io
import json
import os
import shutil
import sys
from contextlib import suppress
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from PIL import Image
from playwright.async_api import (
    ConsoleMessage,
    Error,
    Page,
    Request,
    Response,
    Route,
    WebSocket,
    async_playwright,
)
from playwright.async_api import TimeoutError as StillWaiting

from quor.deliverables.inside.check_picture import is_blank
from quor.deliverables.inside.findings import Findings, cut

LOAD_SECONDS = 45
QUIET_SECONDS = 0.6
SETTLE_SECONDS = 4
"""A page that polls or streams never falls quiet."""
BLANK_SECONDS = 3
BUSY_SECONDS = 10
# Reported with their addresses by other means.
ECHOES = ("Failed to load resource", "WebSocket connection to")


class Visit:
    def __init__(self, page: Page, url: str, hosts: list[str], findings: Findings) -> None:
        self._page, self._url, self._hosts, self._findings = page, url, hosts, findings
        self._open: set[Request] = set()
        self._changed = 0.0
        self._incomplete = False
        self._errors: list[tuple[str, str]] = []
        page.on("console", self._logged)
        page.on("pageerror", self._threw)
        page.on("request", lambda request: self._open.add(request))
        page.on("response", self._answered)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._failed)
        page.on("websocket", self._connected)

    async def make(self) -> None:
        await self._page.context.route("**/*", self._route)
        try:
            async with asyncio.timeout(LOAD_SECONDS):
                await self._look()
        except TimeoutError:
            if any(self._is_allowed(request.url) for request in self._open):
                self._unreached(next(each.url for each in self._open if self._is_allowed(each.url)))
            else:
                self._findings.add("", f"The page did not load, or was still frozen, after {LOAD_SECONDS} s.")
        except Error as error:
            reason = error.message.splitlines()[0].partition(": ")[2].partition(" at http")[0]
            if not self._findings:
                self._findings.add("", f"The page did not load ({reason}).")
        if not self._incomplete:  # or they may only follow from what the sandbox could not fetch
            for place, problem in self._errors:
                self._findings.add(place, problem)

    async def _look(self) -> None:
        await self._page.goto(self._url, timeout=0)
        await self._settle()
        busy = self._page.locator("[aria-busy=true]:visible")
        if await busy.count():
            try:
                await busy.first.wait_for(state="detached", timeout=BUSY_SECONDS * 1000)
            except StillWaiting:  # it may be slow rather than broken, or busy by design
                self._findings.skip(
                    f"The page was still loading after {BUSY_SECONDS} s, so what follows was not checked."
                )
                return
            await self._settle()
        clock = asyncio.get_running_loop().time
        settled = clock()
        while is_blank(Image.open(io.BytesIO(await self._page.screenshot(timeout=0)))):
            if await self._page.locator("canvas:visible").count():  # one to draw on, or one that needs a GPU
                return
            if self._errors or self._findings or clock() - settled > BLANK_SECONDS:
                self._errors.append(("", "The page is blank."))
                return
            await asyncio.sleep(0.3)

    async def _settle(self) -> None:
        clock = asyncio.get_running_loop().time
        began = self._changed = clock()
        while clock() - began < SETTLE_SECONDS and (self._open or clock() - self._changed < QUIET_SECONDS):
            await asyncio.sleep(0.05)

    def _is_own(self, url: str) -> bool:
        address = urlsplit(url)
        return address.scheme in ("data", "blob", "about") or address.netloc == urlsplit(self._url).netloc

    def _is_allowed(self, url: str) -> bool:
        return any(fnmatchcase(urlsplit(url).hostname or "", host) for host in self._hosts)

    def _short(self, url: str) -> str:
        return cut(urlsplit(url).path if self._is_own(url) else url, 80)

    async def _route(self, route: Route) -> None:
        url = route.request.url
        with suppress(Error):
            await (route.continue_() if self._is_own(url) or self._is_allowed(url) else route.abort())

    def _logged(self, message: ConsoleMessage) -> None:
        if message.type == "error" and not message.text.startswith(ECHOES):
            url, line = message.location["url"], message.location["lineNumber"]
            place = f"{self._short(url)}:{line + 1}" if url else ""
            self._errors.append((place, f"The console shows an error: {cut(message.text, 240)}"))

    def _threw(self, error: Error) -> None:
        frame = next((line for line in (error.stack or "").splitlines()[1:] if "http" in line), "")
        place = self._short(frame[frame.find("http") :].rstrip(")")).rpartition(":")[0]
        said = ": ".join(filter(None, (error.name, error.message)))
        self._errors.append((place, f"A script failed with {cut(said, 240)}"))

    def _answered(self, response: Response) -> None:
        request, status = response.request, response.status
        if response.status_text.startswith("Quor blocked"):
            self._unreached(request.url)
        elif status >= 400 and request.is_navigation_request() and not request.frame.parent_frame:
            self._findings.add("", f"The page answers with status {status}.")
        elif status >= 400:
            self._request_failed(request, f"status {status}")

    def _ended(self, request: Request) -> None:
        self._open.discard(request)
        self._changed = asyncio.get_running_loop().time()

    def _failed(self, request: Request) -> None:
        self._ended(request)
        if self._is_own(request.url):
            # Aborted means that the page itself lost interest.
            if "ERR_ABORTED" not in (request.failure or "") and not request.is_navigation_request():
                self._request_failed(request, request.failure or "no answer")
        elif self._is_allowed(request.url):
            self._unreached(request.url)
        else:
            self._refused(request.url)

    def _connected(self, socket: WebSocket) -> None:
        url = socket.url
        if self._is_own(url):
            problem = f"The WebSocket to {self._short(url)} failed."
            socket.on("socketerror", lambda _: self._findings.add("", problem))
        elif self._is_allowed(url):
            socket.on("socketerror", lambda _: self._unreached(url))
        else:
            self._refused(url)

    def _request_failed(self, request: Request, how: str) -> None:
        if "favicon" not in urlsplit(request.url).path.rpartition("/")[2]:
            self._findings.add(
                "", f"The request {request.method} {self._short(request.url)} failed with {how}."
            )

    def _refused(self, url: str) -> None:
        address = urlsplit(url)
        local = address.hostname in ("localhost", "127.0.0.1", "::1")
        advice = (
            "serve it from the app's own port, by a relative path"
            if local
            else "put the file in the app's folder"
        )
        problem = f"Previews cannot load from {address.netloc}; {advice} ({cut(address.path, 100)})."
        self._findings.add("", problem, like=address.netloc, unit="request")

    def _unreached(self, url: str) -> None:
        self._incomplete = True
        host = urlsplit(url).hostname
        self._findings.skip(f"The sandbox could not reach {host}, so the page's scripts were not checked.")


def proxy_switch(hosts: list[str]) -> str:
    """Only allowed hosts go to the gateway, where anything else could become a question for the user.
    The rest, with Chromium's own traffic, goes direct, and in a sandbox that leads nowhere."""
    if not hosts or not (proxy := urlsplit(os.environ.get("HTTPS_PROXY", "")).netloc):
        return "--no-proxy-server"
    script = f"""function FindProxyForURL(url, host) {{
        return {json.dumps(hosts)}.some(each => shExpMatch(host, each)) ? "PROXY {proxy}" : "DIRECT"
    }}"""
    encoded = base64.b64encode(script.encode()).decode()
    return f"--proxy-pac-url=data:application/x-ns-proxy-autoconfig;base64,{encoded}"


async def main(url: str, hosts: list[str]) -> None:
    findings = Findings()
    if chromium := shutil.which("chromium") or shutil.which("chromium-browser"):
        switches = ["--disable-background-networking", "--component-updater=url-source=about:blank"]
        async with async_playwright() as playwright:
            try:
                browser = await playwright.chromium.launch(
                    executable_path=chromium, chromium_sandbox=False, args=[*switches, proxy_switch(hosts)]
                )
            except Error as error:
                sys.exit(f"Chromium did not start ({error.message.splitlines()[0]}); `quor doctor` tries it.")
            page = await browser.new_page(viewport={"width": 1280, "height": 800})
            await Visit(page, url, hosts, findings).make()
    else:
        findings.skip("The app was not opened, because Chromium is missing. Install the chromium package.")
    findings.print()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], [host.lower() for host in sys.argv[2:]]))
