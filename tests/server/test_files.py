import io
import socket
import zipfile
from urllib.parse import quote, unquote

from tests.fakes.model import call, say

NAMES = ["photo (1).png", "a#b.txt", "報告.pdf", "-rf", "trailing ", 'a "b"; c%20.txt', "~"]


def prepare(session, model, command):
    model.script(call("bash", command=command), say("Done."))
    session.turn()
    assert session.stored("tool_result")[-1]["status"] == "ok"


def test_odd_names_attach_list_and_download_unchanged_and_twins_are_both_kept(session, model):
    names = [*NAMES, "a#b (2).txt"]
    for number, name in enumerate([*NAMES, "a#b.txt"]):
        assert session.attach(name, str(number).encode()).json()["path"] == f"attachments/{names[number]}"
    listed = session.get("folder", path="attachments").json()["entries"]
    assert sorted(entry["path"] for entry in listed) == sorted(f"attachments/{name}" for name in names)
    for number, name in enumerate(names):
        response = session.get(f"files/attachments/{quote(name)}")
        assert response.text == str(number)
        assert unquote(response.headers["content-disposition"]) == f"attachment; filename*=UTF-8''{name}"
    model.script(say("Seen."), say("Nothing new."))
    session.turn()
    session.turn()
    assert [len(event["attachments"]) for event in session.stored("user_message")] == [len(names), 0]


def test_each_upload_limit_is_named_and_leaves_nothing_behind(server, model):
    api = server.start(attachment_size="1M", attachment_total="1536K", attachment_count=3).user()
    session = api.session()
    for name, size, refusal in [
        ("too-big", (1 << 20) + 1, "1 MB for a file"),
        ("a", 1 << 20, None),
        ("too-much", (1 << 19) + 1, "1.5 MB for a session"),
        ("b", 1 << 19, None),
        ("c", 0, None),
        ("too-many", 0, "3 files"),
    ]:
        response = session.attach(name, b"x" * size)
        assert (response.status_code, (refusal or name) in response.text) == (413 if refusal else 200, True)
    api.ok("DELETE", f"{session.path}/attachments/{session.detail()['attachments'][0]['id']}")
    assert session.attach("../../d", b"x").json()["path"] == "attachments/d"
    listed = session.get("folder", path="attachments").json()["entries"]
    assert [entry["path"] for entry in listed] == ["attachments/b", "attachments/c", "attachments/d"]


def test_an_upload_is_refused_while_most_of_it_is_still_unsent(server, model):
    api = server.start(attachment_size="100K").user()
    head = (
        f"POST /api{api.session().path}/attachments HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: {api.headers['authorization']}\r\nContent-Length: {10**10}\r\n"
        "Content-Type: multipart/form-data; boundary=B\r\n\r\n"
        '--B\r\nContent-Disposition: form-data; name="file"; filename="big"\r\n\r\n'
    )
    with socket.create_connection(("127.0.0.1", server.port), 60) as connection:
        connection.sendall(head.encode() + b"x" * 200_000)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_upload_in_the_wrong_shape_says_how_to_send_one(session, api):
    multipart = {"Content-Type": "multipart/form-data; boundary=B"}
    cut = b'--B\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nhalf'
    for options in (
        {"json": {}},
        {"files": {"other": ("a", b"a")}},
        {"files": [("file", ("a", b"a")), ("file", ("b", b"b"))]},
        {"content": b"nonsense", "headers": multipart},
        {"content": cut, "headers": multipart},
    ):
        response = api.post(f"{session.path}/attachments", **options)
        assert (response.status_code, "field named `file`" in response.text) == (400, True)
    assert session.detail()["attachments"] == []


def test_files_are_never_active_content_and_never_the_hosts(session, model, tmp_path):
    (tmp_path / "secret").write_text("host")
    prepare(
        session, model, f"echo '<script>' > a.html; ln -s {tmp_path}/secret out; ln -s a.html in; mkfifo pipe"
    )
    response = session.get("files/a.html")
    assert response.headers["content-type"] == "application/octet-stream"
    assert response.headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in response.headers["content-security-policy"]
    assert session.get("files/in").text == "<script>\n"
    for path, status in [
        ("out", 404),
        ("%2E%2E/etc/passwd", 404),
        ("%2Fetc/passwd", 404),
        ("pipe", 400),
        ("outputs", 400),
    ]:
        assert session.get(f"files/{path}").status_code == status, path


def test_a_folder_downloads_as_a_zip_that_is_safe_to_extract(session, model):
    prepare(
        session,
        model,
        r"""cd outputs; mkdir -p empty d .git/hooks; seq 500000 > d/報告.txt; echo x > run; chmod +x run
        touch -d 1970-01-02 run; echo x > '..\..\up'; echo x > .git/hooks/h; ln -s /etc/passwd link""",
    )
    archive = zipfile.ZipFile(io.BytesIO(session.get("archive", path="outputs").content))
    assert sorted(archive.namelist()) == [".._.._up", "d/", "d/報告.txt", "empty/", "run"]
    assert archive.read("d/報告.txt").split() == [str(n).encode() for n in range(1, 500001)]
    assert archive.getinfo("run").external_attr >> 16 == 0o100755
    assert session.get("archive", path="nowhere").status_code == 404


def test_previews_say_when_they_are_cut_or_are_not_text(session, model):
    prepare(
        session, model, "seq 100000 > long; printf 'é' > short; head -c 9 /dev/zero > binary; echo no > a.pdf"
    )
    long, short, binary = (
        session.get("preview/text", path=name).json() for name in ("long", "short", "binary")
    )
    assert (long["cut"], long["text"].endswith("\n"), len(long["text"]) <= 256 * 1024) == (True, True, True)
    assert (short, binary) == ({"text": "é", "cut": False}, {"text": None, "cut": False})
    assert "a.pdf could not be shown" in session.get("preview/page", path="a.pdf").json()["detail"]


def test_fifty_thousand_files_come_a_page_at_a_time(session, model):
    prepare(session, model, "mkdir -p node_modules/z; cd node_modules; seq -w 50000 | xargs touch")
    first = session.get("folder", path="node_modules").json()
    last = session.get("folder", path="node_modules", offset=50000).json()
    assert (first["total"], len(first["entries"]), first["entries"][0]["path"]) == (
        50001,
        200,
        "node_modules/z",
    )
    assert [entry["path"] for entry in last["entries"]] == ["node_modules/50000"]
