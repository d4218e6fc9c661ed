import asyncio
import io
import json
import re
import zipfile

from quor.deliverables import check_file
from tests.skills.following import follow, output, refusal

SLIDES = "python /skills/presentations/scripts/slides.py"

READ = """
import json, sys
from pptx import Presentation
def read(shape):
    found = {"placeholder": shape.is_placeholder, "text": shape.text if shape.has_text_frame else None}
    if getattr(shape, "has_chart", False):
        found["series"] = {each.name: list(each.values) for each in shape.chart.series}
    if getattr(shape, "has_table", False):
        found["rows"] = [[cell.text for cell in row.cells] for row in shape.table.rows]
    return found
print(json.dumps([
    {"layout": slide.slide_layout.name, "title": slide.shapes.title.text,
     "shapes": [read(shape) for shape in slide.shapes],
     "notes": slide.has_notes_slide and slide.notes_slide.notes_text_frame.text}
    for slide in Presentation(sys.argv[1]).slides
]))
"""

# Dark, 4:3, saved as a .potx, with a sample slide, and layouts in reverse that say nothing of their purpose.
TEMPLATE = """
import io, zipfile
from pptx import Presentation
deck, saved = Presentation(), io.BytesIO()
deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Beispielfolie"
for number, layout in enumerate(deck.slide_layouts):
    layout.name = f"Folie {number}"
    layout.element.attrib.pop("type", None)
order = deck.slide_master.element.sldLayoutIdLst
order[:] = order[::-1]
deck.slide_master.element.xpath("p:clrMap")[0].attrib.update({"bg1": "dk1", "tx1": "lt1"})
deck.save(saved)
with zipfile.ZipFile(saved) as old, zipfile.ZipFile("Firma.potx", "w") as new:
    for name in old.namelist():
        part = old.read(name).replace(b"presentation.main", b"template.main")
        new.writestr(name, part.replace(b"4F81BD", b"101020").replace(b'"Calibri"', b'"Arial"'))
"""

EVERY_KIND = """
import pandas as pd
from PIL import Image
Image.new("RGB", (300, 200), "teal").save("photo.png")
both = pd.DataFrame({"Nord": [3, 5, 4], "Süd": [2, 2, 6]}, index=["=1+1", "R&D", "Q3"])
cite = {"unit": "Mio. €", "source": "Bilanz"}
deck.bullets("Punkte", ["Eins <b>", ["**Zwei**"]], source="Bilanz")
deck.columns("Spalten", ("Vorher", ["a"]), ("Nachher", ["b"]))
deck.table("Tabelle", both.rename_axis("Posten"), formats={"Süd": "{:+.1f}"}, highlight="Q3", total=True)
deck.figures("Zahlen", [("12 %", "Marge", "Vorjahr 9 %"), ("3", "Werke")], source="Bilanz")
deck.steps("Plan", [("Mai", "Start"), ("Juni", "Ende", "Abnahme")], highlight="Mai")
deck.quote("Zitat", "Es läuft.", "Werksleitung")
deck.picture("Bild", "photo.png", alt="Eine Fläche", takeaway="Grün")
deck.chart("Brücke", {"Alt": 10, "Preis": 4, "Menge": -3, "Neu": 11}, kind="waterfall", **cite)
deck.chart("Kreis", both["Nord"], kind="pie", highlight="Q3", **cite)
deck.chart("Streuung", both.set_index("Nord"), kind="scatter", **cite)
for kind in ("column", "bar", "line", "area", "stacked_column", "percent_bar"):
    deck.chart(kind, both, kind=kind, highlight="Q3", takeaway="Süd holt auf.", **cite)
deck.custom("Eigene", layout="Folie 4", fill={1: "Links", 2: ["a", "b"]})
deck.closing("Danke")
"""


async def write(sandbox, files):
    for path, text in files.items():
        await sandbox.files.write(path, text.encode())


async def slides_of(sandbox, path):
    return json.loads(await output(sandbox, ["python", "-c", READ, path]))


def only(slide, key):
    (shape,) = [shape for shape in slide["shapes"] if key in shape]
    return shape


async def test_the_example_makes_a_deck_whose_figures_come_from_the_data(skilled):
    assert "work/previews/iowa.png" in await follow(skilled, "presentations/SKILL.md")

    _, summary, trend = await slides_of(skilled, "outputs/iowa.pptx")
    assert summary["title"] == "Renewables now supply 39% of Iowa's electricity"
    chart = only(trend, "series")
    assert chart["placeholder"]
    assert chart["series"]["Renewables"][-1] == 21.933
    texts = [shape["text"] for shape in trend["shapes"]]
    assert "Source: U.S. Energy Information Administration (iowa-electricity.csv)" in texts
    assert texts[-2:] == ["Iowa electricity review", "3"]
    assert "wind, solar and hydro" in trend["notes"]
    report = await check_file(skilled, "outputs/iowa.pptx")
    assert (report.findings, report.skipped) == ([], "")

    # Two subagents draw at once: one its own slide, and one a slide added to the finished deck.
    more = {"deck.yaml": "template: outputs/iowa.pptx\nkeep_slides: true", "1.py": "deck.closing('Thanks')"}
    await write(skilled, {f"work/more/{name}": text for name, text in more.items()})
    await asyncio.gather(
        output(skilled, f"{SLIDES} preview work/deck/30-trend.py"),
        output(skilled, f"{SLIDES} build work/more outputs/longer.pptx"),
    )
    for name in ("deck-30-trend", "longer"):
        assert (await skilled.files.read(f"work/previews/{name}.png")).startswith(b"\x89PNG")
    assert await slides_of(skilled, "work/previews/deck-30-trend.pptx") == [
        {**trend, "shapes": [*trend["shapes"][:-1], {"placeholder": True, "text": "1"}]}
    ]
    assert (await slides_of(skilled, "outputs/longer.pptx"))[2:3] == [trend]


async def test_every_kind_of_slide_follows_a_template(skilled):
    await output(skilled, ["python", "-c", TEMPLATE])
    files = {
        "deck.yaml": "template: Firma.potx\nsource_label: Quelle",
        "9-titel.py": "deck.title('Bericht', 'Quartal 3')",
        "10-rest.py": EVERY_KIND,
    }
    await write(skilled, {f"work/deck/{name}": text for name, text in files.items()})

    described = await output(skilled, f"{SLIDES} template Firma.potx")
    await output(skilled, f"{SLIDES} build work/deck outputs/deck.pptx")

    assert "720x540" in described
    assert "body Arial" in described
    assert "11. 'Folie 0'  <- used for cover" in described
    slides = await slides_of(skilled, "outputs/deck.pptx")
    assert [each["layout"][6:] for each in slides[:5]] == ["0", "1", "3", "1", "5"]
    assert [shape["text"] for shape in slides[1]["shapes"] if shape["placeholder"]] == [
        "Punkte",
        "Eins <b>\nZwei",
        "2",
    ]
    assert "Quelle: Bilanz" in [shape["text"] for shape in slides[1]["shapes"]]
    assert only(slides[3], "rows")["rows"][:2] == [["Posten", "Nord", "Süd"], ["=1+1", "3", "+2.0"]]
    assert only(slides[8], "series")["series"]["Base"] == [None, 10, 11, None]
    assert not [
        each for slide in slides for each in slide["shapes"] if each["placeholder"] and each["text"] == ""
    ]
    report = await check_file(skilled, "outputs/deck.pptx")
    assert (report.findings, report.skipped) == ([], "")

    package = zipfile.ZipFile(io.BytesIO(await skilled.files.read("outputs/deck.pptx")))
    parts = {name: package.read(name) for name in package.namelist()}
    assert b"template.main" not in parts["[Content_Types].xml"]
    assert not [name for name, part in parts.items() if b"Beispielfolie" in part]
    ours = b"".join(part for name, part in parts.items() if re.match("ppt/(slides|charts)/", name))
    assert b"srgbClr" not in ours
    assert set(re.findall(rb'typeface="(.*?)"', ours)) == {b"+mn-lt"}
    assert b'"accent3"' in ours
    assert b'"accent1"' not in ours  # nearly black, on black
    workbooks = [zipfile.ZipFile(io.BytesIO(part)) for name, part in parts.items() if name.endswith(".xlsx")]
    assert any(b"=1+1" in each.read("xl/sharedStrings.xml") for each in workbooks)
    assert not any(b"<f>" in each.read("xl/worksheets/sheet1.xml") for each in workbooks)


async def test_one_build_reports_every_slide_that_is_wrong_and_the_cut_it_asks_for_is_enough(skilled):
    words = "Revenue grew in every region this year " * 12
    cite = "unit='t', source='s'"
    wrong = {
        f"deck.bullets({words!r}, ['a'])": "The title does not fit, even at 20 pt. Cut at least",
        f"deck.bullets('T', [{words!r}] * 9)": "The list does not fit, even at 14 pt",
        "deck.table('T', [['n']] + [[n] for n in range(50)])": "of the table's 50 rows fit",
        f"deck.chart('T', {{'a': 1}}, highlight='b', {cite})": "neither a series ['Value'] nor a category",
        f"deck.chart('T', {{'a': '1,5'}}, {cite})": "is not all finite numbers",
        f"deck.chart('T', dict(a=5, b=1, c=9), kind='waterfall', {cite})": "changes come to 6, and",
        f"deck.chart('T', dict.fromkeys(range(40), 1), kind='bar', {cite})": "40 bars do not fit",
        "deck.chart('T', {'a': 1}, unit='t')": "'source'",
        "deck.figures('T', [(0.39, 'Share')], source='s')": "as text, with its unit",
        "deck.picture('T', 'gone.png', alt='a')": "gone.png is missing",
        "deck.custom('T', layout='Agenda')": "no layout 'Agenda'. Give a number or a name: 1 'Title Slide'",
        "x = 1": "It adds no slide",
        "\n1 / 0": "line 2: ZeroDivisionError",
    }
    await write(skilled, {f"work/deck/{number}.py": code for number, code in enumerate(wrong)})
    await write(skilled, {"outputs/deck.pptx": "the last good one"})

    *lines, last = (await refusal(skilled, f"{SLIDES} build work/deck outputs/deck.pptx")).splitlines()

    for number, (line, expected) in enumerate(zip(lines, wrong.values(), strict=True)):
        assert line.startswith(f"work/deck/{number}.py")
        assert expected in line
    assert last == "Nothing was saved."
    assert await skilled.files.read("outputs/deck.pptx") == b"the last good one"
    assert "is not a .pptx or .potx" in await refusal(skilled, f"{SLIDES} show outputs/deck.pptx")

    cut = int(re.search(r"Cut at least (\d+)", lines[0])[1])
    tries = {f"work/cut/{n}.py": f"deck.bullets({words[: 20 * n - cut]!r}, ['a'])" for n in (0, 1)}
    await write(skilled, tries)
    lines = (await refusal(skilled, f"{SLIDES} build work/cut outputs/deck.pptx")).splitlines()
    assert [line.partition(",")[0] for line in lines[:-1]] == ["work/cut/1.py"]
