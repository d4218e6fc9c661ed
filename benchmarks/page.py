"""Opening and scrolling a session of 5,000 events in Chromium: python -m benchmarks.page

The events come from real turns, with commands, edits, tables and code. Opening is timed to the frame in
which the session's last line is on screen: from a first click in the sidebar, and from the start of a page
load with an empty cache. The server and the browser, which draws without a GPU, share the machine's cores.
"""

import itertools
import os
import statistics
import tempfile

from playwright.sync_api import sync_playwright

from tests.fakes.model import ScriptedModel, call, say
from tests.serving import Server, Session
from tests.web.driving import DESKTOP, launch, log_in

EVENTS, RUNS, FRAMES, PIXELS = 5000, 7, 600, 50
LAST_WORDS = "That was the last turn."
REPORT = (
    "## Findings\n\nThe totals are **in line** with last year's, apart from two months.\n\n"
    "| Month | Total | Change |\n|---|--:|--:|\n" + "| March | 1,204 | 3.5% |\n" * 6 + "\n"
    "```python\n" + "totals = frame.groupby('month').amount.sum()  # by month\n" * 6 + "```"
)
WATCH_OPENING = f"""
window.opened = new Promise(resolve => {{
    const look = () => {{
        const last = [...document.querySelectorAll("[data-row=reply]")].at(-1);
        const drawn = last?.checkVisibility({{visibilityProperty: true}});
        const shown = drawn && last.textContent === "{LAST_WORDS}";
        if (shown && last.getBoundingClientRect().bottom < innerHeight) resolve(performance.now());
        else requestAnimationFrame(look);
    }};
    look();
}});
"""
CLICK = "link => { const now = performance.now(); link.click(); return now; }"
SCROLL = """async (list, [frames, pixels]) => {
    list.dispatchEvent(new WheelEvent("wheel", {deltaY: -pixels}));
    const times = [];
    while (times.length <= frames) {
        times.push(await new Promise(requestAnimationFrame));
        list.scrollBy(0, -pixels);
    }
    return times;
}"""


def fill(session: Session, model: ScriptedModel) -> None:
    calls = (
        call("write_file", path="notes.txt", content="one\ntwo\n"),
        call("edit_file", path="notes.txt", old="one\ntwo", new="one\nthree"),
        call("read_file", path="notes.txt"),
    )
    numbers = itertools.count(1)

    def respond(request: dict) -> object:
        if not request.get("tools"):
            return say("A summary of the work so far.")
        if len(session.events) >= EVENTS:
            return say(LAST_WORDS)
        if (number := next(numbers)) % 6 == 0:
            return say(REPORT)
        command = call("bash", command=f"seq {number} {number + 40}")
        return say(f"Checking part {number}.", command, *calls, thinking="One part at a time.")

    model.respond = respond
    while len(session.events) < EVENTS:
        assert session.turn("Check the next five parts")["status"] == "completed"
    session.turn("Finish")


def main() -> None:
    with ScriptedModel() as model, tempfile.TemporaryDirectory() as home, Server() as server:
        os.environ.update(model.env, QUOR_HOME=home)
        session = server.start().user().session()
        fill(session, model)
        openings, clicks, frames = [], [], []
        with sync_playwright() as playwright:
            browser = launch(playwright)
            for run in range(RUNS):
                with browser.new_context(viewport=DESKTOP) as context:
                    log_in(context, server, session.client)
                    page = context.new_page()
                    page.add_init_script(WATCH_OPENING)
                    page.goto(server.url)
                    clicked = page.locator(f'a[href="{session.path}"]').evaluate(CLICK)
                    clicks.append(page.evaluate("opened") - clicked)
                with browser.new_context(viewport=DESKTOP) as context:
                    log_in(context, server, session.client)
                    page = context.new_page()
                    page.add_init_script(WATCH_OPENING)
                    page.goto(server.url + session.path)
                    openings.append(page.evaluate("opened"))
                    if run == RUNS - 1:
                        times = page.get_by_label("Conversation").evaluate(SCROLL, [FRAMES, PIXELS])
                        frames = sorted(later - earlier for earlier, later in itertools.pairwise(times))
                        rows = page.locator("[data-row]").count()
    print(f"From a click: {statistics.median(clicks):.0f} ms at the median, {max(clicks):.0f} ms at worst")
    print(
        f"Opening {len(session.events):,} events: {statistics.median(openings):.0f} ms at the median "
        f"of {RUNS}, {max(openings):.0f} ms at worst (target 1,000)"
    )
    print(
        f"Scrolling {PIXELS} px a frame: {1000 / statistics.mean(frames):.0f} frames a second; "
        f"95% within {frames[FRAMES * 95 // 100]:.0f} ms, the longest {frames[-1]:.0f} ms; {rows} rows drawn"
    )


if __name__ == "__main__":
    main()
