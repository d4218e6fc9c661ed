import pytest
from pydantic import ValidationError

from quor.errors import QuorError, TooLarge
from quor.knowledge.connectors.drive import Options, items
from tests.apps.signing_in import sign_in
from tests.fakes.google import Google
from tests.fakes.google_drive import FOLDER, GOOGLE
from tests.knowledge.sources import found, synced

ADA, BO, CY = "ada@company.test", "bo@company.test", "cy@company.test"
OFFICE = "application/vnd.openxmlformats-officedocument."


@pytest.fixture
def google(web):
    return Google().serve(web)


@pytest.fixture
async def owner(job, google):
    return await sign_in(job, google, "google-drive")


@pytest.fixture
def listing(job, owner):
    async def listing(**options):
        apps = job.runtime.apps
        return {item.path: item async for item in items(apps, apps.access_for(owner.id), Options(**options))}

    return listing


async def content_of(item):
    return b"".join([chunk async for chunk in item.content()])


async def test_folders_and_shared_drives_with_exports_edits_and_the_trash(google, listing):
    drive, google.page_size, google.limited = google.drive, 3, 1
    sales = drive.add_drive("Sales")
    deals = drive.add("Deals", parent=sales, kind=FOLDER)
    drive.add("Plan v1.2", {f"{OFFICE}wordprocessingml.document": b"word"}, deals, f"{GOOGLE}document")
    drive.add("Sums", {f"{OFFICE}spreadsheetml.sheet": bytes(11 << 20)}, sales, f"{GOOGLE}spreadsheet")
    drive.add("Deck", {"text/plain": b"slides"}, kind=f"{GOOGLE}presentation")
    notes = drive.add("notes.md", b"Old")
    drive.add("Scan 1.2", b"%PDF", kind="application/pdf")
    for name, kind in (("photo.png", None), (".env", "text/plain"), ("link.md", f"{GOOGLE}shortcut")):
        drive.add(name, kind=kind)
    before = await listing()
    assert {path: item.suffix for path, item in before.items()} == {
        "Sales/Deals/Plan v1.2": ".docx",
        "Sales/Sums": ".xlsx",
        "Deck": ".txt",
        "notes.md": ".md",
        "Scan 1.2": ".pdf",
    }
    assert google.calls.count("drive.permissions.list") == 1  # the shared drive's, which all in it inherit
    paths = "Sales/Deals/Plan v1.2", "Deck", "notes.md"
    assert [await content_of(before[path]) for path in paths] == [b"word", b"slides", b"Old"]
    with pytest.raises(TooLarge, match="10 MB"):
        await content_of(before["Sales/Sums"])
    assert set(await listing(folder=sales)) == {"Sales/Deals/Plan v1.2", "Sales/Sums"}
    link = f"https://drive.google.com/drive/u/0/folders/{deals}?usp=sharing"
    assert set(await listing(folder=link)) == {"Deals/Plan v1.2"}

    drive.write(notes, b"New")
    drive.files[deals]["trashed"] = True
    assert {path: item.version == before[path].version for path, item in (await listing()).items()} == {
        **dict.fromkeys(("Sales/Sums", "Deck", "Scan 1.2"), True),
        "notes.md": False,
    }
    for folder in (link, "never-there"):
        (gone,) = (await listing(folder=folder)).values()
        with pytest.raises(QuorError, match="no such folder"):
            await content_of(gone)
    for wrong in ("x' or name contains '", "https://docs.google.com/document/d/abc/edit", "/Sales"):
        with pytest.raises(ValidationError, match="not a link to a folder"):
            Options(folder=wrong)
    drive.incomplete = True
    with pytest.raises(QuorError, match="nothing was removed"):
        await listing()


async def test_sharing_carries_over_and_fails_closed(job, google, owner, listing):
    drive = google.drive

    def add(name, type, parent=None, owner=None, **how):
        drive.share(key := drive.add(name, b"Initech", parent, owner=owner), type, **how)
        return key

    named = add("named.txt", "user", drive.add("Layoffs", kind=FOLDER), emailAddress="Bo@company.test")
    add("company.txt", "domain", domain="company.test", allowFileDiscovery=True)
    add("public.txt", "anyone", allowFileDiscovery=True)
    add("company-link.txt", "domain", domain="company.test", allowFileDiscovery=False)
    add("link.txt", "anyone", allowFileDiscovery=False)
    add("published.txt", "anyone", allowFileDiscovery=True, view="published")
    add("left.txt", "user", emailAddress=BO, deleted=True)
    drive.secretive.add(add("theirs.txt", "user", owner=CY, emailAddress=BO))
    drive.share(sales := drive.add_drive("Sales"), "user", emailAddress=BO)
    drive.add("members.txt", b"Initech", sales)
    add("guest.txt", "user", sales, emailAddress=CY)
    drive.secretive.add(add("unknown.txt", "user", sales, emailAddress=CY))
    limited = drive.add("Limited", parent=sales, kind=FOLDER)
    drive.files[limited]["inheritedPermissionsDisabled"] = True
    drive.add("inner.txt", b"Initech", limited)
    assert {path: item.readers for path, item in (await listing()).items()} == {
        "named.txt": {ADA, BO},  # and Bo is not told its folder's name
        "company.txt": {ADA, "@company.test"},
        "public.txt": None,
        **{name: {ADA} for name in ("company-link.txt", "link.txt", "published.txt", "left.txt")},
        "theirs.txt": {ADA, CY},
        "Sales/members.txt": {ADA, BO},
        "guest.txt": {ADA, BO, CY},
        "Sales/unknown.txt": {ADA},
        "Sales/Limited/inner.txt": {ADA},
    }

    knowledge, bo = job.runtime.knowledge, await job.runtime.users.add(BO, "member")
    await synced(knowledge, "google-drive", owner)
    lasting = {"company.txt", "public.txt", "Sales/members.txt", "guest.txt"}
    assert set(await found(knowledge, "initech", bo)) == {"named.txt", *lasting}
    drive.sharing[named].clear()
    google.calls.clear()
    await synced(knowledge, "google-drive", owner)
    assert set(await found(knowledge, "initech", bo)) == lasting
    assert "drive.files.get" not in google.calls
