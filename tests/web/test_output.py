import io
import re
import zipfile

from playwright.sync_api import expect

from tests.fakes.model import call, say
from tests.web.driving import HOLD

HAND_OVER = """(box, [kind, name]) => {
    const data = new DataTransfer();
    data.items.add(new File(["content"], name));
    const options = {bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data};
    box.dispatchEvent(kind === "paste" ? new ClipboardEvent(kind, options) : new DragEvent(kind, options));
}"""
MAKE = """cd outputs
python - <<'END'
from PIL import Image
pages = [Image.new("RGB", size) for size in ((60, 30), (30, 60))]
pages[0].save("photo (1).png")
pages[0].save("報告.pdf", save_all=True, append_images=pages[1:])
END
printf '# Rain\\n\\n![Chart](<photo (1).png>)' >report.md
printf '\\xef\\xbb\\xbfRain by city;\\r\\n;\\r\\ncity;rain\\r\\nOslo;1,5\\r\\n' >rain.csv
echo '<svg xmlns="http://www.w3.org/2000/svg" width="70" height="9"/>' >shape.svg
seq 100000 >long.txt
head -c 9 /dev/zero >data.bin
"""
OFFICE = """python - <<'END'
import openpyxl, openpyxl.chart, pptx
deck = pptx.Presentation()
for title, layout in (("Rain", 5), ("Snow", 5), ("Hail", 1)):
    deck.slides.add_slide(deck.slide_layouts[layout]).shapes.title.text = title
deck.save("outputs/deck.pptx")
book = openpyxl.Workbook()
data, sums, chart = book.active, book.create_sheet("Rain sums"), openpyxl.chart.BarChart()
data.title = "Data"
for number in range(1, 301):
    data.append([number])
sums.append(["Total", "=SUM(Data!A1:A300)"])
sums.append(["Share", "=1/0"])
chart.add_data(openpyxl.chart.Reference(data, 1, 1, 1, 9))
sums.add_chart(chart, "D2")
book.save("outputs/book.xlsx")
END"""
SKILL = """mkdir -p outputs/rain-report
printf -- '---\\nname: rain-report\\ndescription: {}\\n---\\n# Steps' >outputs/rain-report/SKILL.md"""


def entry(app, name):
    return app.output.get_by_role("group").get_by_title(name, exact=True)


def test_odd_names_attach_list_preview_and_download(app, model):
    model.script(say("Got them."))
    app.start("admin", attachment_size="1K").go("/")
    expect(app.role("button", "Model: scripted")).to_be_visible()
    files = {
        name: f"in {name}!".encode() for name in ("a#b.txt", "報告.txt", "-rf", "trailing ", "50% ?.txt")
    }
    app.attach({**files, "unwanted": b"", "big": bytes(1025), "bigger": bytes(1026)})
    expect(app.text("big is larger than the limit of 1 KB for a file")).to_be_visible()
    expect(app.text("Also left out: 1 other file")).to_be_visible()
    app.api.ok("PUT", "/admin/upload-limits", json={"attachment_size": 1025})
    app.attach({"big": bytes(1025)})
    app.click("Remove big")
    app.click("Remove unwanted")
    assert app.api.ok("GET", "/sessions") == []
    app.send("Here")
    expect(app.rows("reply")).to_have_text("Got them.")
    app.click("Output")
    app.click("Files", "tab")
    entry(app, "attachments").click()
    expect(app.output).to_contain_text("5 items")
    for name, content in files.items():
        entry(app, name).click()
        expect(app.output.locator("code")).to_have_text(content.decode())
        saved_as, saved = app.download(app.role("link", "Download"))
        assert saved == content
        assert saved_as == name or name.endswith((" ", "?.txt"))  # the browser itself tidies these
        app.click("Back to the list")
    archive = zipfile.ZipFile(io.BytesIO(app.download(app.role("link", "Download ZIP"))[1]))
    assert {name: archive.read(name) for name in archive.namelist()} == files


def test_files_are_dropped_pasted_cancelled_and_removed(app, model):
    session = app.start().open_session()
    app.composer.evaluate(HAND_OVER, ["drop", "dropped.txt"])
    app.composer.evaluate(HAND_OVER, ["paste", "pasted.txt"])
    expect(app.role("button", "Remove pasted.txt")).to_be_visible()
    app.page.route("**/attachments", lambda route: None)  # an upload that never ends
    app.attach({"slow.txt": b"slow"})
    app.composer.fill("Go")
    expect(app.role("button", "Send")).to_be_disabled()
    app.check_accessibility()
    app.click("Cancel slow.txt")
    app.click("Remove dropped.txt")
    expect(app.role("list", "Attachments").get_by_role("listitem")).to_have_text(["pasted.txt7 B"])
    assert [upload["path"] for upload in session.detail()["attachments"]] == ["attachments/pasted.txt"]

    app.click("New session", "link")
    app.composer.fill("With a file")
    app.attach({"slow.txt": b"slow"})
    app.click("Send")
    app.click("Cancel slow.txt")
    expect(app.role("button", "Send")).to_be_enabled()
    expect(app.composer).to_have_value("With a file")
    assert [each["id"] for each in app.api.ok("GET", "/sessions")] == [session.id]


def test_artifacts_appear_live_and_each_kind_has_a_preview(app, model):
    session = app.start().open_session()
    app.click("Output")
    expect(app.text("No artifacts yet")).to_be_visible()
    model.script(call("bash", command=f"({MAKE}); {HOLD}; echo '# Snow' >outputs/report.md"), say("Done."))
    app.send("Go")
    expect(app.output).to_contain_text("7 artifacts")
    app.check_accessibility()

    def preview(name):
        app.click("Artifacts 7", "tab")
        entry(app, name).click()

    preview("rain.csv")
    expect(app.output.get_by_role("columnheader")).to_have_text(["city", "rain"])
    expect(app.output.get_by_role("cell")).to_have_text(["Oslo", "1,5"])
    expect(app.output).to_contain_text("Rain by city")
    app.check_accessibility()
    preview("報告.pdf")
    app.click("Next page")
    app.page.wait_for_selector("img[alt='Page 2 of 報告.pdf']:not(.opacity-40)")
    assert app.output.locator("img").evaluate("i => i.decode().then(() => i.naturalHeight > i.naturalWidth)")
    app.check_accessibility()
    assert app.download(app.role("link", "Download"))[0] == "報告.pdf"
    for name, width in (("photo (1).png", 60), ("shape.svg", 70)):
        preview(name)
        expect(app.output.locator("img[src^='data:image/']")).to_have_js_property("naturalWidth", width)
    preview("long.txt")
    expect(app.text("only the start of the file")).to_be_visible()
    preview("data.bin")
    expect(app.text("No preview for this file")).to_be_visible()
    preview("report.md")
    expect(app.role("img", "Chart")).to_have_js_property("naturalWidth", 60)
    session.attach("go", b"")
    expect(app.role("heading", "Snow")).to_be_visible()


def test_a_folder_of_50000_files_is_fetched_a_page_at_a_time(app, model):
    make = "mkdir node_modules && cd node_modules && seq -w 50000 | xargs touch"
    model.script(call("bash", command=make), say("Done."))
    session = app.start().api.session()
    session.turn()
    requests = []
    app.page.on("request", lambda request: "/folder?" in request.url and requests.append(request.url))
    app.go(f"{session.path}?output=files&folder=node_modules")
    expect(entry(app, "00001")).to_be_visible()
    app.role("group", "Files").evaluate("list => list.scrollTo(0, list.scrollHeight)")
    expect(entry(app, "50000")).to_be_visible()
    assert app.output.get_by_role("button").count() < 100
    assert len(set(requests)) == 2


def test_findings_lead_to_their_place_and_a_receipt_tells_where_work_came_from(app, model):
    session = app.start(max_repairs=1).open_session()
    session.attach("rain.csv", b"city,rain")
    model.script(
        call("bash", command=f"ls /skills/documents/SKILL.md; {OFFICE}"),
        say("All is well."),
        call("bash", command="echo '# Notes' >outputs/notes.md"),
        say("Two things remain."),
    )
    app.send("Report on <b>rain</b>")
    expect(app.rows("ending")).to_be_visible()
    expect(app.rows("reply")).to_have_text(["Two things remain."])
    expect(app.rows("superseded")).to_contain_text("All is well.")
    expect(app.rows("checks")).to_contain_text(["Sent back for repair", "No problems found"])
    expect(app.role("list", "Outputs").get_by_title("outputs/deck.pptx")).to_contain_text("1 problem")
    app.rows("checks").first.get_by_role("button").click()
    app.click("slide 3")
    expect(app.role("img", "Slide 3 of deck.pptx")).to_be_visible()
    app.role("img", "Slide 3 of deck.pptx").click()
    for key, number in (("Home", 1), ("ArrowRight", 2)):
        app.page.keyboard.press(key)
        expect(app.output.get_by_role("status")).to_have_text(f"Slide {number} of 3")
    app.output.get_by_role("button", name="slide 3").click()
    expect(app.output.get_by_role("status")).to_have_text("Slide 3 of 3")
    expect(app.role("list", "Slides").locator("img")).to_have_count(3)
    app.click("Go to 2")
    expect(app.role("img", "Slide 2 of deck.pptx")).to_be_visible()

    app.click("Receipt")
    for fact in ("Turn 1", "Report on <b>rain</b>", "scripted", "attachments/rain.csv", "Skillsdocuments"):
        expect(app.role("dialog")).to_contain_text(fact)
    app.check_accessibility()
    app.click("Close")
    app.click("Back to the list")
    expect(entry(app, "notes.md")).to_contain_text("Checked")
    expect(entry(app, "book.xlsx")).to_contain_text("1 problem")
    entry(app, "book.xlsx").click()
    expect(app.text("the first 200 of 300 rows")).to_be_visible()
    app.output.get_by_role("button", name="'Rain sums'!B2").click()
    expect(app.output.get_by_role("status")).to_have_text("B2=1/0")
    app.page.keyboard.press("ArrowUp")
    expect(app.output.get_by_role("status")).to_have_text("B1=SUM(Data!A1:A300)")
    expect(app.page.locator("td:focus")).to_have_text("45150")
    app.check_accessibility()
    app.click("See 1 chart")
    expect(app.role("img", "Page 1 of book.xlsx")).to_be_visible()

    model.script(call("bash", command=SKILL.format("Count it.")), say("Written."))
    app.click("Ask to fix")
    expect(app.rows("user").last).to_contain_text(re.compile(r"outputs/book\.xlsx.*B2: .*#DIV/0!", re.DOTALL))
    expect(app.role("list", "Outputs").last).to_have_text("rain-reportSkill")
    app.click("Back to the list")
    app.click("Add to my Skills")
    expect(app.role("button", "Added")).to_be_visible()
    model.script(call("bash", command=SKILL.format("Weigh it.")), say("Written again."))
    app.click("Session menu")
    app.click("Save as a Skill", "menuitem")
    assert session.until("user_message", "as a Skill")["skills"] == ["skill-writing"]
    expect(app.role("button", "Add to my Skills")).to_be_visible()
    entry(app, "rain-report").click()
    expect(app.output).to_contain_text("description: Weigh it.")
    app.click("Add to my Skills")
    app.click("Replace")
    expect(app.role("button", "Added")).to_be_visible()
    assert [each["description"] for each in app.api.ok("GET", "/skills") if not each["built_in"]] == [
        "Weigh it."
    ]

    app.click("Back to the list")
    entry(app, "notes.md").click()
    name, content = app.download(app.role("button", "Export as .docx"))
    assert name == "notes.docx"
    assert b"Notes" in zipfile.ZipFile(io.BytesIO(content)).read("word/document.xml")
