"""Drive, Gmail and Calendar against their stand-in, by their actions and by Google's own SDK."""

import io
import re
from email.message import EmailMessage

import pytest

from quor.apps import AppError, NotConnected
from quor.apps.registry import catalogue
from tests.apps.accounts import play, recognised
from tests.apps.signing_in import Actions, sdk_program, sign_in
from tests.fakes.google import Google, routes
from tests.fakes.google_drive import GOOGLE
from tests.fakes.model import call

APPS = ("google-drive", "gmail", "google-calendar")
START, END = {"dateTime": "2026-07-01T09:00:00+02:00"}, {"dateTime": "2026-07-01T10:00:00+02:00"}


@pytest.fixture
def google(web):
    return Google().serve(web)


@pytest.mark.parametrize("app_id", APPS)
def test_addresses_arguments_and_scopes_are_those_of_the_discovery_documents(app_id):
    app = catalogue()[app_id]
    described = {(method["httpMethod"], url): (method, document) for url, method, document in routes()}
    for action in app.actions:
        main, *others = (described[action.methods[0], url.partition("?")[0]] for url in app.urls_of(action))
        for method, _ in (main, *others):
            assert set(app.oauth.scopes) & set(method["scopes"]), action.name
            only_reads = method["httpMethod"] == "GET" or method["id"] == "calendar.freebusy.query"
            assert (action.effect == "read") == only_reads, action.name
        method, document = main
        parameters = document["parameters"] | method.get("parameters", {})
        assert set(re.findall(r"[?&](\w+)=", action.url)) <= set(parameters), action.name
        for name, argument in action.arguments.items():
            if argument.place in ("path", "query"):
                known = parameters[name]
                kind = "array" if known.get("repeated") else known["type"]
                assert (argument.place, argument.type) == (known["location"], kind), name
            elif argument.place == "body" and (action.encoding != "email" or "threadId" in name):
                schema = method["request"]
                for step in name.split("."):
                    schema = document["schemas"][schema["$ref"]]["properties"][step]
                assert argument.type == schema.get("type", "object"), name


async def test_every_action_of_drive(job, google):
    run, drive = await Actions().open(job, google, "google-drive"), google.drive
    assert run.account == (await run("who_am_i"))["user"]["emailAddress"] == "ada@company.test"
    sales = drive.add_drive("Sales")
    plan = drive.add("Ada's plan", {"text/plain": b"Grow"}, sales, f"{GOOGLE}document")
    assert (await run("list_shared_drives"))["drives"] == [{"id": sales, "name": "Sales"}]
    (found,) = (await run("search_files", q=r"name contains 'ada\'s' and trashed = false"))["files"]
    assert await run("export_file", fileId=found["id"], mimeType="text/plain") == b"Grow"

    folder = (await run("create_folder", name="Q2", parents=[sales]))["id"]
    saved = {"fileId": (await run("upload_file", file="outputs/deck.pdf", parents=[folder]))["id"]}
    assert await run("get_file", **saved, fields="name,mimeType") == {
        "name": "deck.pdf",
        "mimeType": "application/pdf",
    }
    await run("replace_file", **saved, file="second.pdf")
    copy = (await run("copy_file", **saved, name="Copy"))["id"]
    assert await run("get_file", fileId=copy, alt="media") == b"second.pdf"
    moved = await run("update_file", **saved, trashed=True, addParents=sales, removeParents=folder)
    assert (moved["parents"], moved["trashed"]) == ([sales], True)
    await run("delete_file", fileId=copy)
    page = await run("search_files", pageSize=1)
    last = await run("search_files", pageToken=page["nextPageToken"])
    assert [each["id"] for each in page["files"] + last["files"]] == [plan, folder]

    await run("add_comment", fileId=plan, content="Why?")
    assert (await run("list_comments", fileId=plan))["comments"][0]["content"] == "Why?"
    await run("share_file", fileId=plan, emailAddress="bo@company.test")
    bo, _ = (await run("list_sharing", fileId=plan))["permissions"]
    await run("unshare_file", fileId=plan, permissionId=bo["id"])
    assert (bo["role"], drive.sharing[plan], run.unused) == ("reader", [], set())

    with pytest.raises(AppError, match="answered 404"):
        await run("get_file", fileId=copy)
    for google.limit_status in (403, 429):
        google.limited = 1
        google.tokens.clear()  # Google gives no new refresh token, so the first must be kept
        assert await run("who_am_i")
    google.revoke()
    with pytest.raises(NotConnected, match="expired"):
        await run("who_am_i")


async def test_every_action_of_gmail(job, google):
    run, gmail = await Actions().open(job, google, "gmail"), google.gmail
    letter, message_id = EmailMessage(), f"<{'long' * 25}@initech.test>"
    letter["From"], letter["Subject"] = "bo@initech.test", "Renewal"
    letter.set_content("Grüße. The terms are attached.")
    letter.add_attachment(b"%PDF\xff", "application", "pdf", filename="terms.pdf")
    key = gmail.add(letter.as_bytes())
    assert run.account == (await run("who_am_i"))["emailAddress"] == "ada@company.test"
    assert (await run("search_threads", q="from:bo is:unread"))["threads"][0]["id"] == key
    (message,) = (await run("read_thread", id=key))["messages"]
    assert message == await run("read_message", id=key)
    text, attachment = (each["body"] for each in message["payload"]["parts"])
    assert text["data"] == "Grüße. The terms are attached.\n"
    assert await run("download_attachment", messageId=key, id=attachment["attachmentId"]) == b"%PDF\xff"

    reply = {"to": ["bo@initech.test"], "subject": "Re: Renewal", "in_reply_to": message_id}
    draft = (await run("create_draft", **reply, text="No", **{"message.threadId": key}))["id"]
    assert (await run("read_draft", id=draft))["message"]["threadId"] == key
    await run("replace_draft", id=draft, **reply, text="Yes")
    await run("delete_draft", id=(await run("create_draft", subject="Spare", text=""))["id"])
    assert [each["id"] for each in (await run("list_drafts"))["drafts"]] == [draft]
    await run("send_draft", id=draft)
    await run("send_message", **reply, text="Signed", threadId=key)
    sent = gmail.labelled("SENT")
    assert [each.get_content().strip() for each in sent] == ["Yes", "Signed"]
    assert dict(sent[1].raw_items())["In-Reply-To"] == message_id

    label = await run("create_label", name="Deals")
    assert label in (await run("list_labels"))["labels"]
    await run("label_thread", id=key, addLabelIds=[label["id"]], removeLabelIds=["INBOX", "UNREAD"])
    assert gmail.messages[key]["labelIds"] == [label["id"]]
    await run("trash_thread", id=key)
    assert (await run("search_messages", q="from:bo"), run.unused) == ({"resultSizeEstimate": 0}, set())


async def test_every_action_of_calendar(job, google):
    run, team = await Actions().open(job, google, "google-calendar"), "en.uk#team@group.calendar.google.com"
    google.calendar.add(team, summary="Offsite", start={"date": "2026-07-01"}, end={"date": "2026-07-02"})
    assert run.account == (await run("get_calendar"))["id"] == "ada@company.test"
    assert (await run("list_calendars"))["items"][1]["id"] == team
    meet = {"conferenceData.createRequest.requestId": "a1", "attendees": [{"email": "bo@company.test"}]}
    event = {"eventId": (await run("create_event", summary="Review", start=START, end=END, **meet))["id"]}
    assert google.requests[-1].query["sendUpdates"] == "all"
    await run("update_event", **event, location="Room 2")
    changed = await run("get_event", **event)
    assert (changed["summary"], changed["location"]) == ("Review", "Room 2")
    assert (await run("list_occurrences", **event))["items"] == [changed]
    day = {"timeMin": "2026-07-01T00:00:00+02:00", "timeMax": "2026-07-02T00:00:00+02:00"}
    busy = (await run("find_busy_times", items=[{"id": "primary"}], **day))["calendars"]["primary"]["busy"]
    assert busy == [{"start": START["dateTime"], "end": END["dateTime"]}]
    await run("move_event", **event, destination=team)
    listed = (await run("list_events", calendarId=team, **day))["items"]
    assert [each["summary"] for each in listed] == ["Offsite", "Review"]
    await run("delete_event", eventId=(await run("quick_add", text="Dentist at 10"))["id"])
    assert (google.calendar.calendars["ada@company.test"], run.unused) == ({}, set())


async def test_a_turn_drafts_an_email_and_saves_a_file_each_with_approval(job, google):
    await sign_in(job, google, "gmail", "google-drive")
    deck = b"%PDF" + bytes(range(256)) * 8000
    await (await job.files()).write("outputs/Q2 résumé.pdf", deck)
    text = "Grüße, Bo. " + "Revenue = 4.2 M, which is a line long enough to be folded. " * 3 + "\nAda"
    letter = {"to": ["bo@initech.test"], "bcc": ["cy@company.test"], "subject": "Q2 — 结果", "text": text}
    (drafting, saving), results = await play(
        job,
        ["once", "once"],
        call(
            "use_app",
            app="gmail",
            action="create_draft",
            arguments=letter | {"attachments": ["outputs/Q2 résumé.pdf"]},
        ),
        call(
            "use_app", app="google-drive", action="upload_file", arguments={"file": "outputs/Q2 résumé.pdf"}
        ),
        call("use_app", app="gmail", action="read_draft", arguments={"id": "r-0000000000000001"}),
    )
    assert [each.status for each in results] == ["ok"] * 3
    assert drafting.title == "Gmail: Save a draft, without sending it"
    assert drafting.detail.startswith(
        "To: bo@initech.test\nBcc: cy@company.test\nSubject: Q2 — 结果\n"
        f"Attached: Q2 résumé.pdf (2 MB)\n\n{text}\n\n[That is message.raw, decoded, of:]\nPOST "
    )
    (draft,) = google.gmail.labelled("DRAFT")
    assert [each.get_content() for each in draft.iter_attachments()] == [deck]
    assert ("Grüße, Bo." in results[2].text, google.gmail.labelled("SENT")) == (True, [])
    assert (saving.title, '{"name": "Q2 résumé.pdf"}' in saving.detail) == (
        "Google Drive: Save a new file",
        True,
    )
    (file,) = google.drive.files.values()
    assert (google.drive.contents[file["id"]] == deck, file["webViewLink"] in results[1].text) == (True, True)


def test_the_sdk_accepts_the_stand_in(web, google):
    import httplib2  # slow to import, so not while tests are being collected
    from google.oauth2.credentials import Credentials
    from google_auth_httplib2 import AuthorizedHttp
    from googleapiclient.discovery import build
    from googleapiclient.errors import HttpError
    from googleapiclient.http import MediaIoBaseDownload, MediaIoBaseUpload

    http = AuthorizedHttp(Credentials(google.token), httplib2.Http(ca_certs=web.env["SSL_CERT_FILE"]))
    files = build("drive", "v3", http=http).files()
    for name, resumable in (("a.csv", False), ("b.csv", True)):
        media = MediaIoBaseUpload(io.BytesIO(b"1,2"), "text/csv", resumable=resumable)
        key = files.create(body={"name": name}, media_body=media).execute()["id"]
    files.update(
        fileId=key, media_body=MediaIoBaseUpload(io.BytesIO(b"3"), "text/csv", resumable=True)
    ).execute()
    google.limited, request, names = 1, files.list(pageSize=1), []
    while request:
        request._sleep = lambda _: None
        page = request.execute(num_retries=1)
        names += [each["name"] for each in page["files"]]
        request = files.list_next(request, page)
    _, done = MediaIoBaseDownload(content := io.BytesIO(), files.get_media(fileId=key)).next_chunk()
    assert (names, done, content.getvalue()) == (["a.csv", "b.csv"], True, b"3")
    with pytest.raises(HttpError) as caught:
        files.get(fileId="gone").execute()
    assert (caught.value.status_code, caught.value.error_details[0]["reason"]) == (404, "notFound")
    used = {name for each in google.requests for name in recognised("google-drive", each)}
    assert used == {"upload_file", "replace_file", "search_files", "get_file"}


async def test_the_sdk_in_the_sandbox_meets_the_policy(job, google):
    google.drive.add("plan.txt", b"Grow")
    google.gmail.add(b"Subject: newer_than:7d\r\n\r\nThe terms")
    google.calendar.add("ada@company.test", summary="Review", start=START, end=END)
    await sign_in(job, google, *APPS)
    await job.runtime.apps.registry.change("gmail", policies={"send_message": "deny"})
    more = r"""
import base64
from googleapiclient.http import MediaInMemoryUpload
letter = b"To: bo@initech.test\r\nSubject: Hello\r\n\r\nFrom a program"
raw, users = {"raw": base64.urlsafe_b64encode(letter).decode()}, gmail.users()
for request in (
    users.drafts().create(userId="me", body={"message": raw}),
    drive.files().create(body={"name": "no.txt"}, media_body=MediaInMemoryUpload(b"No", "text/plain")),
    users.messages().send(userId="ada@company.test", body=raw),
    users.messages().send(userId="me", media_body=MediaInMemoryUpload(letter, "message/rfc822")),
):
    try:
        print(request.execute())
    except Exception as error:
        print(error.content)
"""
    cards, (result,) = await play(job, ["once", "reject"], await sdk_program(job, APPS, more))
    for said in ("plan.txt", "The terms", "Review", "DRAFT"):
        assert said in result.text
    assert result.text.count("An admin does not allow this in Gmail: Send an email") == 2
    assert [card.title.partition(":")[0] for card in cards] == ["Gmail", "Google Drive"]
    assert cards[0].detail.startswith("To: bo@initech.test\nSubject: Hello\n\nFrom a program\n")
    assert (len(google.gmail.drafts), google.gmail.labelled("SENT"), len(google.drive.files)) == (1, [], 1)
