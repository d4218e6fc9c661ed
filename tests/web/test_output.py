import io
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


def entry(app, name):
    return app.output.get_by_role("group").get_by_title(name, exact=True)


def test_odd_names_attach_list_preview_and_download(app, model):
    model.script(say("Got them."))
    app.start(attachment_size="1K").go("/")
    expect(app.role("button", "Model: scripted")).to_be_visible()
    files = {
        name: f"in {name}!".encode() for name in ("a#b.txt", "報告.txt", "-rf", "trailing ", "50% ?.txt")
    }
    app.attach({**files, "unwanted": b"", "big": bytes(1025)})
    expect(app.text("big is larger than the limit of 1 KB for a file")).to_be_visible()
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
    expect(app.output).to_contain_text("7 files")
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
