"""How soon an edit shows in a preview, and a sleeping shared app answers: python -m benchmarks.previews

The real server, sandboxes, page and Chromium. An edit is timed from the moment the file is written, by the
sandbox's clock, until the new text is visible in the Preview tab's frame.
"""

import json
import os
import shutil
import statistics
import tempfile
import time

from playwright.sync_api import Page, sync_playwright

from tests.fakes.model import ScriptedModel, call, say
from tests.previews.viewer import shared
from tests.serving import Client, Server, Session

ROUNDS, IDLE_SECONDS = 7, 2
SERVER = """import http.server, os
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200); self.end_headers(); self.wfile.write(b"<!doctype html><h1>Edit-0</h1>")
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Page).serve_forever()
"""
# For each kind: the script that makes outputs/app, and the file to edit.
APPS = {
    "static folder": ("mkdir outputs/app; echo '<h1>Edit-0</h1>' > outputs/app/index.html", "index.html"),
    "Python server": (
        f"mkdir outputs/app; cd outputs/app; cat > app.py <<'END'\n{SERVER}END\n"
        f"echo '{json.dumps({'start': 'python app.py'})}' > quor-app.json",
        "app.py",
    ),
    "React template": (
        "python /skills/web-apps/scripts/new_web_app.py app Test && "
        "echo 'export default function App() { return <h1>Edit-0</h1>; }' > outputs/app/src/App.jsx",
        "src/App.jsx",
    ),
}


def edits(page: Page, model: ScriptedModel, session: Session, file: str) -> list[float]:
    frames = page.frame_locator("iframe:visible").last
    frames.get_by_text("Edit-0").wait_for(timeout=60_000)
    seconds = []
    for number in range(1, ROUNDS + 1):
        edit = f"sleep 1; sed -i 's/Edit-[0-9]*/Edit-{number}/' outputs/app/{file}; date +%s.%N; sleep 60"
        model.script(call("bash", command=edit))
        session.send()
        written = float(session.until("output_delta")["text"])
        while not any(f"Edit-{number}" in text_of(frame) for frame in page.frames[1:]):
            page.wait_for_timeout(10)
        seconds.append(time.time() - written)
        session.interrupt()
        session.until("turn_finished")
    return seconds


def text_of(frame: object) -> str:
    try:
        return frame.evaluate("document.body.innerText") if frame.frame_element().is_visible() else ""
    except Exception:  # it is being replaced
        return ""


def wakes(server: Server, api: Client, share: dict) -> list[float]:
    viewer, seconds = shared(server, api, share), []
    for _ in range(ROUNDS):
        time.sleep(2 * IDLE_SECONDS)
        began = time.perf_counter()
        viewer.get("/").raise_for_status()
        seconds.append(time.perf_counter() - began)
    return seconds


def report(name: str, seconds: list[float], target: int) -> None:
    median, worst = statistics.median(seconds), max(seconds)
    print(f"{name}: median {median:.2f} s, worst {worst:.2f} s (target {target} s)", flush=True)


def main() -> None:
    with (
        ScriptedModel() as model,
        tempfile.TemporaryDirectory() as home,
        Server() as server,
    ):
        os.environ.update(model.env, QUOR_HOME=home)
        api, shares = server.start().user(), {}
        cookie = {"name": "quor_login", "value": api.headers["Authorization"].split()[1], "url": server.url}
        with sync_playwright() as playwright:
            context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
            context.add_cookies([cookie])
            for name, (make, file) in APPS.items():
                session, page = api.session(), context.new_page()
                page.goto(f"{server.url}/sessions/{session.id}")
                model.script(call("bash", command=make), say("Made."))
                session.turn()
                report(f"An edit shows, {name}", edits(page, model, session, file), 1)
                page.close()
                shares[name] = api.ok(
                    "POST", f"{session.path}/shares?path=outputs/app", json={"scope": "private"}
                )
        server.stop()
        server.start(sandbox_idle=IDLE_SECONDS)
        for name, share in shares.items():
            report(f"A sleeping shared app answers, {name}", wakes(server, api, share), 2)


if __name__ == "__main__":
    main()
