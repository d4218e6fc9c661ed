"""Opens a web app wide in light and dark and on a phone, saves a picture of each, and lists what is wrong."""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from playwright.sync_api import Browser, Error, sync_playwright

PICTURES = Path("/workspace/work")
VIEWS: dict[str, tuple[int, Literal["light", "dark"]]] = {
    "light": (1280, "light"),
    "dark": (1280, "dark"),
    "phone": (390, "light"),
}
START_SECONDS = 60
TALLEST = 4000


def how_to_start(app: Path) -> tuple[str, int]:
    """A command, and its port, or 0 for any."""
    if (manifest := app / "quor-app.json").is_file():
        try:
            settings = json.loads(manifest.read_text())
            return settings["start"], int(settings.get("port") or 0)
        except (ValueError, KeyError, TypeError) as error:
            sys.exit(f'{manifest} must be a JSON object with a "start" command ({error}).')
    if (app / "index.html").is_file() or (app.is_file() and app.suffix == ".html"):
        return "python -m http.server --bind 127.0.0.1 $PORT", 0
    sys.exit(f"{app} is not an app. Name an .html file, or a folder with index.html or quor-app.json.")


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(app: Path) -> Iterator[str]:
    command, port = how_to_start(app)
    if not port:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
    url = f"http://localhost:{port}/{quote(app.name) if app.is_file() else ''}"
    if listening(port):  # the preview has it running on its fixed port
        yield url
        return
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        server = subprocess.Popen(
            ["bash", "-c", command],
            cwd=app if app.is_dir() else app.parent,
            env={**os.environ, "PORT": str(port)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            deadline = time.monotonic() + START_SECONDS
            while not listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    sys.exit(f"`{command}` did not listen on 127.0.0.1:$PORT. It said:\n{log.read()[-3000:]}")
                time.sleep(0.05)
            yield url
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)


def look(browser: Browser, url: str, view: str, picture: Path) -> list[str]:
    width, scheme = VIEWS[view]
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    problems: list[str] = []
    page.on("pageerror", lambda error: problems.append(f"Uncaught: {error.message}"))

    def note_console(kind: str, text: str, place: str) -> None:
        if kind == "error" and not place.endswith("/favicon.ico"):
            problems.append(f"Console: {text[:500]} ({place})")

    page.on("console", lambda message: note_console(message.type, message.text, message.location["url"]))
    page.set_default_timeout(120_000)  # a first start on a busy machine
    page.goto(url)
    with suppress(Error):  # an app that polls is never idle
        page.wait_for_load_state("networkidle", timeout=10_000)
        page.wait_for_selector("[aria-busy=true]", state="detached", timeout=10_000)
    if (overlay := page.locator("vite-error-overlay .message-body")).count():
        problems.append(f"Vite: {overlay.inner_text()[:1500]}")
    elif not page.inner_text("body").strip() and not page.locator("canvas, svg, img").count():
        problems.append("The page is blank.")
    wide, tall = page.evaluate(
        "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    )
    if wide > width:
        problems.append(f"The page is {wide} px wide in a window of {width} px, so it scrolls sideways.")
    page.screenshot(path=picture, full_page=True, clip={"x": 0, "y": 0, "width": width, "height": TALLEST})
    print(picture, f"(the top {TALLEST} of {tall} px)" * (tall > TALLEST))
    page.close()
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("app", type=Path, help="an .html file, or an app's folder")
    app = parser.parse_args().app.resolve()
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("Chromium is not installed. Tell the user that you could not look at the app.")
    problems = []
    with serving(app) as url, sync_playwright() as playwright:
        # With no proxy, nothing outside can be reached, as in the preview.
        browser = playwright.chromium.launch(executable_path=chromium, args=["--no-proxy-server"])
        try:
            for view in VIEWS:
                problems += look(browser, url, view, PICTURES / f"{app.stem}-{view}.png")
        except Error as error:
            problems.append(f"The page could not be opened: {error.message.splitlines()[0]}")
    if problems:
        sys.exit("\n".join(list(dict.fromkeys(problems))[:20]))
    print("No errors. Now read the pictures.")


if __name__ == "__main__":
    main()
