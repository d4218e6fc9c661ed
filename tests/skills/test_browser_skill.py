import json
import re

from quor.skills import BUILT_IN
from tests.fakes.model import call

FORM = b"""<title>Quote</title><form onsubmit="total.value = `${seats.value} on ${plan.value}`; return false">
<label for=seats>Seats</label><input id=seats><label for=plan>Plan</label>
<select id=plan><option>Solo<option>Team</select>
<button>Get a quote</button><output id=total></output></form>"""


async def test_the_example_fills_in_a_form(job):
    files = await job.files()
    await files.write("work/quote.html", FORM)
    first, *steps = map(
        json.loads, re.findall(r"^\{.*\}$", (BUILT_IN / "browser/SKILL.md").read_text(), re.M)
    )
    tree = (await job.use("browser", **first)).text
    for step in steps:
        if "ref" in step:
            step["ref"] = re.search(rf'"{step["label"]}" \[ref=(\w+)\]', tree)[1]

    results = await job.results(*(call("browser", **step) for step in steps))

    assert [result.status for result in results] == ["ok"] * 4
    assert "12 on Team" in results[2].text
    assert (await files.read("outputs/quote.png")).startswith(b"\x89PNG")
