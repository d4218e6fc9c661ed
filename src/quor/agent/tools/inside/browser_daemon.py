"""Runs inside a sandbox, with the toolkit: browser_daemon.py CHROMIUM DESCRIPTOR keeps one Chromium, and
answers a line of JSON for each connection to the listening socket. It ends when Chromium does."""

import asyncio
import json
import os
import socket
import sys
from contextlib import closing, suppress
from typing import Any

from browser_tabs import Tabs
from playwright.async_api import Browser, Error, async_playwright

MOST_SUBAGENTS = 8  # as many as work at once; those that have finished never say so
SWITCHES = [
    "--disable-gpu",
    "--disable-background-networking",
    "--component-updater=url-source=about:blank",  # it checks for one component whatever the policy says
]


class Daemon:
    def __init__(self, browser: Browser) -> None:
        self.ended = asyncio.Event()
        self._browser = browser
        self._agents: dict[str | None, Tabs] = {}
        """In the order of their last use."""
        browser.on("disconnected", lambda _: self.ended.set())

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            request = json.loads(await reader.readline())
            work = asyncio.create_task(self._answer(request))
            hung_up = asyncio.create_task(reader.read())  # the turn was stopped
            await asyncio.wait([work, hung_up], return_when=asyncio.FIRST_COMPLETED)
            hung_up.cancel()
            if not work.cancel():
                writer.write(json.dumps(work.result(), ensure_ascii=False).encode(errors="replace") + b"\n")
                await writer.drain()

    async def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        agent = request["agent"]
        if request["action"] == "close":
            await self._close(agent)
            return {"heading": "The page is closed, and its cookies are gone."}
        if agent not in self._agents and request["action"] != "open":
            return {"heading": "No page is open; the browser may have restarted. Open one.", "failed": True}
        tabs = self._agents.pop(agent) if agent in self._agents else await Tabs.create(self._browser)
        self._agents[agent] = tabs
        for finished in list(filter(None, self._agents))[:-MOST_SUBAGENTS]:
            await self._close(finished)
        try:
            async with asyncio.timeout(2 * request["patience"] + 90):
                return await tabs.perform(request)
        except (TimeoutError, Error):
            await self._close(agent)
            return {"heading": "The page crashed or stopped answering, and was closed.", "failed": True}

    async def _close(self, agent: str | None) -> None:
        if tabs := self._agents.pop(agent, None):
            with suppress(Error):
                await tabs.context.close()


async def main(chromium: str, listener: socket.socket) -> None:
    listener.set_inheritable(False)  # or Chromium would keep it open for a daemon that has died
    async with async_playwright() as playwright:
        try:
            # Chromium's own sandbox needs namespaces, which ours refuses. Loopback goes to the proxy too,
            # which knows whether a port is the sandbox's own or one that was allowed by name.
            browser = await playwright.chromium.launch(
                executable_path=chromium,
                chromium_sandbox=False,
                proxy={"server": os.environ["HTTPS_PROXY"], "bypass": "<-loopback>"},
                args=SWITCHES,
                timeout=60_000,
            )
        except Error as error:
            sys.exit(f"Chromium did not start ({error.message.splitlines()[0]}); `quor doctor` tries it.")
        daemon = Daemon(browser)
        server = await asyncio.start_unix_server(daemon.serve, sock=listener, limit=1 << 24)
        await daemon.ended.wait()
        server.close()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], socket.socket(fileno=int(sys.argv[2]))))
