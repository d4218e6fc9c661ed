"""The web-apps Skill's own examples, in a sandbox with a browser."""

import re
from pathlib import Path

from quor.skills import BUILT_IN

ROOT = Path(__file__).parents[2]
SCRIPTS = "/skills/web-apps/scripts"
# Uses the built app as a reader would, under a policy that allows only its own origin.
DRIVE = """
import sys
from pathlib import Path
from look_at_web_app import serving, shutil, sync_playwright
from playwright.sync_api import expect

def strictly(route):
    response = route.fetch()
    route.fulfill(response=response, headers={**response.headers, "content-security-policy": POLICY})

POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'"
with serving(Path("outputs/tour/dist")) as url, sync_playwright() as playwright:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    page = playwright.chromium.launch(executable_path=chromium).new_page(timezone_id="America/Los_Angeles")
    page.route(url, strictly)
    page.goto(url)
    expect.set_options(timeout=60_000)
    expect(page).to_have_title("R&D </title>")
    first = page.locator("tbody tr").first
    expect(first).to_contain_text("Jan 2025North")
    page.get_by_role("button", name="Orders").click()
    expect(first).to_contain_text("Dec 2025North")
    page.get_by_role("combobox").select_option(label="West")
    expect(page.get_by_text("1\\u20138 of 12")).to_be_visible()
    page.evaluate(sys.stdin.read())
    print([each["id"] for each in page.evaluate("axe.run()")["violations"]])
    page.get_by_label("Search").fill("nowhere")
    expect(page.get_by_text("Nothing to show")).to_be_visible()
"""


def example(page):
    return "set -e\n" + re.search(r"```sh\n(.*?)```", (BUILT_IN / "web-apps" / page).read_text(), re.S)[1]


async def test_the_dashboard_example_runs_with_no_install_and_leaves_no_litter(skilled):
    name = "seattle-weather.csv"
    await skilled.files.write(f"attachments/{name}", (ROOT / "examples" / name).read_bytes())
    result = await skilled.run(example("SKILL.md"), merge_stderr=True)
    assert result.status == 0, result.text
    assert (await skilled.run("ls work/*.png")).text.count("rain-") == 3
    assert (await skilled.run("find outputs -type l -o -name node_modules -o -name .vite")).text == ""
    for name, reason in (("rain", "exists already"), ("../up", "lower-case")):
        assert (
            reason in (await skilled.run(f"python {SCRIPTS}/new_web_app.py {name} T", merge_stderr=True)).text
        )


async def test_the_template_builds_sorts_filters_and_is_accessible(skilled):
    script = f"python {SCRIPTS}/new_web_app.py tour 'R&D </title>' && cd outputs/tour && npm run build"
    assert (built := await skilled.run(script, merge_stderr=True)).status == 0, built.text
    axe = (ROOT / "web/node_modules/axe-core/axe.min.js").read_bytes()
    result = await skilled.run(
        ["python", "-c", DRIVE], env={"PYTHONPATH": SCRIPTS}, stdin=axe, merge_stderr=True
    )
    assert (result.status, result.text) == (0, "[]\n")


async def test_the_server_example_counts_and_looking_names_what_is_wrong(skilled):
    assert (await skilled.run(example("references/servers.md"))).status == 0
    votes = await skilled.run("""
        cd outputs/votes; PORT=8123 python server.py &>/dev/null &
        curl -s --retry 20 --retry-connrefused -X POST 127.0.0.1:8123/vote 127.0.0.1:8123/vote
        echo '<p style="width: 600px">Wide</p><script>nothing()</script>' >> public/index.html
    """)
    assert votes.text == "12"
    look = f"python {SCRIPTS}/look_at_web_app.py outputs/votes"
    result = await skilled.run(look, merge_stderr=True)
    assert result.status == 1
    assert "nothing is not defined" in result.text
    assert "in a window of 390 px" in result.text
    assert "server.py': [Errno 2]" in (await skilled.run(f"rm outputs/votes/server.py; {look} 2>&1")).text
