import io
import zipfile

from playwright.sync_api import expect

KEY = b"-----BEGIN " + b"PRIVATE KEY-----"
ODD = "Q3 #1 100%?.csv"


def upload(app, files):
    app.click("Upload")
    with app.page.expect_file_chooser() as chooser:
        app.click("Files or a ZIP", "menuitem")
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()])


def drop(app, *paths):
    """As the desktop does it, which is the only way to hand a page a folder."""
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    browser = app.page.context.new_cdp_session(app.page)
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 700, "y": 500, "data": data})


def manage(app, name, action):
    app.click(f"Manage {name}")
    app.click(action, "menuitem")


def test_files_are_uploaded_arranged_found_and_deleted(app, model, tmp_path):
    app.start("admin", library_size=2048, library_count=2).go("/library")
    rows = app.role("region", "Files").get_by_role("listitem")
    uploads = []
    app.page.on("request", lambda sent: "/api/library?" in sent.url and uploads.append(sent.url))
    expect(app.text("Your Library is empty")).to_be_visible()

    upload(app, {"big.bin": bytes(2049)})
    expect(app.text("big.bin is larger than the limit of 2 KB")).to_be_visible()
    app.api.ok("PUT", "/admin/upload-limits", json={"library_count": 3})
    upload(app, dict.fromkeys("abcd", b"."))
    expect(app.text("an upload may hold 3")).to_be_visible()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("brand/logo.svg", "<svg/>")
    upload(app, {ODD: b"old", "server.pem": KEY, "brand.zip": archive.getvalue()})
    expect(rows).to_contain_text(["brand", ODD, "It seems to hold a private key"])
    assert len(uploads) == 1
    expect(app.role("alert")).to_contain_text("server.pem: It seems to hold a private key")
    expect(rows.last.get_by_role("link")).to_have_attribute("href", "/apps")
    expect(app.text("36 B of 10 GB used")).to_be_visible()
    app.check_accessibility()
    manage(app, "server.pem", "Delete")
    app.click("Delete")
    expect(rows).to_have_count(2)
    expect(app.role("alert")).to_have_count(0)

    upload(app, {ODD: b"other"})
    app.click("Keep both")
    expect(rows).to_have_count(3)
    upload(app, {ODD: b"newest"})
    app.click("Replace")
    expect(rows.filter(has_text=ODD)).to_contain_text("6 B")
    app.click(f"Manage {ODD}")
    assert app.download(app.role("menuitem", "Download"))[1] == b"newest"

    app.click("New folder")
    app.fill({"Name": "brand"})
    app.click("Create")
    expect(app.role("alert")).to_contain_text("brand is there already")
    app.fill({"Name": "Données & co"})
    app.click("Create")
    manage(app, "Q3 #1 100%? (2).csv", "Rename")
    app.page.keyboard.type("sales")
    app.page.keyboard.press("Enter")
    manage(app, "sales.csv", "Move")
    app.role("combobox", "To").select_option("Données & co")
    app.click("Move")
    app.click("Données & co", "link")
    expect(rows).to_contain_text(["sales.csv"])

    (tmp_path / "decks/2026").mkdir(parents=True)
    (tmp_path / "decks/2026/plan.txt").write_text("plan")
    (tmp_path / "decks/.DS_Store").write_text("clutter")
    drop(app, tmp_path / "decks")
    app.click("decks", "link")
    app.page.reload()
    expect(app.role("navigation", "Folders").get_by_role("link")).to_have_text(
        ["Library", "Données & co", "decks"]
    )
    expect(rows).to_have_count(1)
    app.page.route("**/api/library?*", lambda route: None)  # an upload that never ends
    upload(app, {"slow.txt": b"slow"})
    expect(app.role("progressbar", "Uploading slow.txt")).to_be_visible()
    app.fill({"Search the Library": "LOGO"})
    app.check_accessibility()
    app.click("Cancel slow.txt")
    expect(app.role("progressbar")).to_have_count(0)
    app.click("in brand", "link")
    expect(rows).to_contain_text(["logo.svg"])

    entries = app.api.ok("GET", "/library")["entries"]
    assert {entry["path"] for entry in entries if entry["kind"] == "file"} == {
        ODD,
        "brand/logo.svg",
        "Données & co/sales.csv",
        "Données & co/decks/2026/plan.txt",
    }
