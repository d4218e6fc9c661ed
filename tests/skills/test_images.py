from quor.deliverables import render_page
from tests.skills.following import follow, output, refusal

DRAW = "python /skills/images/scripts/svg_to_png.py"
FAULTY = b"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100" width="100%">
<text x="10" y="20">First</text><text x="20" y="22">Second</text><text x="180" y="80">Too long</text></svg>"""
CHARTS = """
import re, sys
sys.path.append("/skills/images/scripts")
import house_chart as chart
axes = chart.start()
chart.mpl.rcParams["svg.fonttype"] = "none"
axes.plot([2020, 2021, 2022], [1e6, 2e6, 3e6], label="North")
axes.plot([2020, 2021, 2022], [2e6, 1e6, 3e6], label="South")
chart.label_lines(axes)
north, south = (text.get_window_extent() for text in axes.texts)
print("apart" if not north.overlaps(south) else "together")
chart.finish("lines.svg", title="From $5 to $10", units="Units", source="Sales")
print(*re.findall(r">([^<>]+)</text>", open("lines.svg").read()), sep="|")
chart.start().bar([f"A long name {number}" for number in range(12)], range(12))
chart.finish("bars.png", title="Crowded", units="", source="")
"""


async def test_the_examples_draw_cleanly_and_faults_are_named(skilled):
    assert await follow(skilled, "images/SKILL.md") == "Wrote work/flow.png, 1872 by 330 pixels.\n"
    assert "1430 by 726" in (await render_page(skilled, "outputs/rain.png", 1)).description

    await skilled.files.write("faulty.svg", FAULTY)
    faults = (await output(skilled, f"{DRAW} faulty.svg faulty.png")).splitlines()[1:]
    assert faults == ["'Too long' runs off the edge.", "'First' overlaps 'Second'."]
    await skilled.files.write("faulty.svg", FAULTY.replace(b"First", b"R&D"))
    assert "write & as &amp;" in await refusal(skilled, f"{DRAW} faulty.svg faulty.png")

    labels, texts, warning = (await output(skilled, ["python", "-c", CHARTS])).splitlines()
    assert labels == "apart"
    assert texts.startswith("2020|2021|2022|1,000,000|")
    assert texts.endswith("|From $5 to $10|Units|Source: Sales")
    assert warning.startswith("bars.png: the labels along the bottom overlap")
