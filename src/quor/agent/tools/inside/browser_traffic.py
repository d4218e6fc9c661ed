"""Runs inside a sandbox: follows an agent's requests, to know when a page has settled and what failed."""

import asyncio
import os
from contextlib import closing, suppress
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error, Request, Response

QUIET_SECONDS = 0.4
BLOCKED = "Quor blocked"


class Traffic:
    def __init__(self, context: BrowserContext) -> None:
        self.failure: tuple[str, str] | None = None
        """The address of a page that did not load, and Chromium's word for why."""
        self.status = 200
        """Of the last page that did."""
        self.refused = False
        """The gateway answered for that page, in the site's place."""
        self.missing: dict[str, None] = {}
        """Hosts that parts of a page could not be had from."""
        self._pages: set[Request] = set()
        self._parts: set[Request] = set()
        self._changed = 0.0
        context.on("request", self._began)
        context.on("response", self._answered)
        context.on("requestfinished", self._ended)
        context.on("requestfailed", self._failed)

    def reset(self) -> None:
        self.failure, self.status = None, 200
        self._pages.clear()
        self._parts.clear()

    async def settle(self, patience: float) -> bool:
        """Waits long for a page, which may need approval, and briefly for its parts. False if it gave up."""
        clock = asyncio.get_running_loop().time
        began = self._changed = arrived = clock()
        while clock() - began < patience:
            await asyncio.sleep(0.05)
            if self._pages:
                arrived = clock()
            elif clock() - arrived > 3 or (not self._parts and clock() - self._changed > QUIET_SECONDS):
                return True
        return False

    def _began(self, request: Request) -> None:
        (self._pages if is_for_a_page(request) else self._parts).add(request)

    def _answered(self, response: Response) -> None:
        if is_for_a_page(response.request):
            self.status = response.status
            self.refused = response.status_text.startswith(BLOCKED)
            self._ended(response.request)
        elif response.status_text.startswith(BLOCKED):
            self.missing[urlsplit(response.url).netloc] = None

    def _ended(self, request: Request) -> None:
        self._pages.discard(request)
        self._parts.discard(request)
        self._changed = asyncio.get_running_loop().time()

    def _failed(self, request: Request) -> None:
        self._ended(request)
        reason = request.failure or ""
        if not is_for_a_page(request):
            if "TUNNEL" in reason:
                self.missing[urlsplit(request.url).netloc] = None
        elif "ERR_ABORTED" not in reason:  # a download, or a page that another has replaced
            self.failure = request.url, reason


def is_for_a_page(request: Request) -> bool:
    try:
        return request.is_navigation_request() and request.frame.parent_frame is None
    except Error:  # a popup's first request comes before its frame
        return True


async def explain(url: str, reason: str) -> str:
    """Chromium hides what a proxy says when it refuses a tunnel, so the proxy is asked again."""
    if "TUNNEL" in reason:
        proxy, address = urlsplit(os.environ["HTTPS_PROXY"]), urlsplit(url)
        target = address.netloc.rpartition("@")[2] + ("" if address.port else ":443")
        with suppress(OSError):
            reader, writer = await asyncio.open_connection(proxy.hostname, proxy.port)
            with closing(writer):
                writer.write(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n\r\n".encode())
                status, _, said = (await reader.readline()).decode().partition(" ")[2].partition(" ")
                if said and status != "200":
                    return said.strip()
    advice = " Its certificate is not trusted; an admin can set SSL_CERT_FILE." * ("CERT_AUTHORITY" in reason)
    return f"{url[:300]} did not load ({reason}).{advice}"
