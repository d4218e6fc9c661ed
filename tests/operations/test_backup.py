import gzip
import io
import json
import sqlite3
import stat
import subprocess
import tarfile
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import JSON, Boolean, Date, DateTime, LargeBinary, null

from quor import operations
from quor.errors import QuorError
from quor.store import Database, StoreError, metadata, now, open_store
from quor.store.rows import reflect_tables
from quor.store.upgrading import known_revisions
from tests.databases import all_rows, new_postgresql, on_postgresql
from tests.fakes.model import call, hang, say
from tests.launching import start_quor
from tests.serving import Session, eventually

SKILL = "---\nname: kit\ndescription: A kit.\n---\nUse the kit."


@pytest.fixture
def move(monkeypatch, tmp_path):
    """Turns to an empty deployment, by default on the same kind of database, and gives its home."""
    with ExitStack() as stack:

        def move(name="second", *, postgresql=None):
            if on_postgresql() if postgresql is None else postgresql:
                stack.enter_context(new_postgresql(monkeypatch))
            else:
                monkeypatch.delenv("QUOR_DATABASE_URL", raising=False)
            monkeypatch.setenv("QUOR_HOME", str(tmp_path / name))
            return tmp_path / name

        yield move


def test_a_backup_taken_while_the_server_works_restores_everything(
    server, model, quor, quor_home, tmp_path, move
):
    api = server.start(embedding_model="none").user("admin")
    done, doomed, running = api.session(), api.session(), api.session()
    make = "head -c 2M /dev/urandom > noise; echo '<p>Hi' > outputs/a.html"
    model.script(call("bash", command=make), say("Made."), call("bash", command=make), say("Made."))
    done.turn(), doomed.turn()
    noise = {each.id: each.get("files/noise").content for each in (done, doomed)}
    share = api.ok("POST", f"{done.path}/shares?path=outputs/a.html", json={"scope": "private"})
    api.ok("POST", "/library", files={"file": ("logo.txt", b"A logo")})
    skill = api.ok("POST", "/skills/from-text", json={"text": SKILL})
    source = f"/knowledge/sources/{api.ok('POST', '/knowledge/sources', json={'kind': 'uploads'})['id']}"
    api.ok("POST", f"{source}/files", files={"file": ("leave.txt", b"Sabbaticals last a year.")})
    eventually(lambda: api.ok("GET", source)["documents"])
    directory = f"/directories/{api.ok('POST', '/directories', json={'name': 'Mine'})['id']}"
    api.ok("POST", f"{directory}/files", files={"file": ("notes.txt", b"From the file panel")})
    api.ok("POST", "/my-sandbox/stop")  # no turn has seen that edit
    model.script(call("bash", command="echo begun"), hang("Think"))
    running.send()
    running.until("text_delta", "Think")

    # Nobody reads the pipe yet, so the backup stalls among the blobs while a session is deleted.
    with start_quor("admin", "backup", "-", stdout=subprocess.PIPE) as backup:
        start = backup.stdout.read(1000)
        api.ok("DELETE", doomed.path)
        api.ok("DELETE", "/library/files/logo.txt")
        assert list(quor_home.glob("blobs/library/*/*/*"))
        (tmp_path / "piped").write_bytes(start + backup.stdout.read())
    assert backup.returncode == 0
    assert not list(quor_home.glob("blobs/library/*/*/*"))
    assert "Quor is running" in quor("admin", "restore", "piped").stderr
    assert "no keys" in quor("admin", "backup", "bare", "--without-keys").stderr
    assert stat.S_IMODE((tmp_path / "bare").stat().st_mode) == 0o600
    with tarfile.open(tmp_path / "bare") as bare:
        assert "secret.keys" not in bare.getnames()
    server.stop(9)
    assert "not empty" in quor("admin", "restore", "piped").stderr

    home = move()
    quor("admin", "restore", "piped", check=True)
    assert (home / "secret.keys").read_bytes() == (quor_home / "secret.keys").read_bytes()
    model.script(say("Carried on."))
    server.start(embedding_model="none")
    assert running.until("turn_finished")["status"] == "completed"
    assert {each.id: each.get("files/noise").content for each in (done, doomed)} == noise
    assert Session(api, done.id).until("turn_finished") == done.events[-1]
    assert api.get(f"{directory}/files/notes.txt").content == b"From the file panel"
    assert api.get("/library/files/logo.txt").content == b"A logo"
    assert api.ok("GET", f"/skills/{skill['id']}/files/SKILL.md")["text"] == SKILL
    assert [hit["path"] for hit in api.ok("GET", "/knowledge/search?query=sabbatical")["hits"]] == [
        "leave.txt"
    ]
    assert [each["id"] for each in api.ok("GET", "/shares")] == [share["id"]]
    kept, restored = ({each.relative_to(at) for each in at.glob("blobs/*/**/*")} for at in (quor_home, home))
    assert {each for each in kept if (quor_home / each).is_file()} <= restored
    api.ok("POST", f"{done.path}/undo")
    assert done.get("files/noise").status_code == 404


def sample(column):
    """A value of its type. Every key is "1", so each row has what it points at."""
    kind = getattr(column.type, "impl_instance", column.type)
    if isinstance(kind, JSON):
        return null() if column.nullable else {"a": [None, 1.5, "é\ud800"]}
    values = {DateTime: now(), Date: now().date(), LargeBinary: bytes(range(256)), Boolean: True}
    return next(
        (each for type_, each in values.items() if isinstance(kind, type_)), None
    ) or kind.python_type(1)


OF_THE_STORE = {
    "blob_store",
    "blob_holds",
    "blob_deletions",
    "key_check",
}  # these are acted on, not only copied


@pytest.fixture
async def packed(quor_home):
    """A backup of a row in every table."""

    def fill(connection):
        for table in (each for each in metadata.sorted_tables if each.name not in OF_THE_STORE):
            connection.execute(table.delete())
            connection.execute(table.insert().values({column: sample(column) for column in table.c}))

    async with open_store() as (database, vault):
        await vault.require_fit(database)
        await database.write(fill)
    await operations.back_up(file := io.BytesIO(), keys=True)
    return file.getvalue()


def repacked(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as tar:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(content or b"")
            header.type, header.linkname = (
                (tarfile.SYMTYPE, "x") if content is None else (tarfile.REGTYPE, "")
            )
            tar.addfile(header, io.BytesIO(content or b""))
    return file.getvalue()


async def test_every_table_comes_back_and_a_bad_archive_leaves_nothing(packed, tmp_path, move):
    before, home = all_rows(), move()
    with tarfile.open(fileobj=io.BytesIO(packed)) as tar:
        members = {each.name: tar.extractfile(each).read() for each in tar if each.name != "end"}
    later = json.dumps(json.loads(members["manifest.json"]) | {"revision": "9999"}).encode()
    for bad, reason in [
        (b"", "damaged"),
        (b"Not a backup", "damaged"),
        (gzip.compress(b"Not a backup" * 99), "damaged"),
        (packed[:-4], "ends early"),
        (packed[:-8] + bytes(4) + packed[-4:], "CRC"),
        (repacked(members), "ends early"),
        (repacked(members | {"manifest.json": later}), "later release"),
        (repacked(members | {"tables/users/0.jsonl": b"[1]"}), "does not fit"),
        (repacked(members | {f"blobs/../../{'0' * 64}": b""}), "never does"),
        (repacked(members | {str(tmp_path / "escaped"): b""}), "never does"),
        (repacked(members | {f"blobs/a/{'0' * 64}": None}), "never does"),
    ]:
        with pytest.raises(QuorError, match=reason):
            await operations.restore(io.BytesIO(bad))
        assert [each.name for each in home.iterdir()] == ["quor.lock"]
    await operations.restore(io.BytesIO(packed))
    assert all_rows() == before
    assert {name for name, rows in before.items() if not rows} < OF_THE_STORE


async def test_every_table_goes_into_postgresql_and_comes_back_out(packed, move, monkeypatch, tmp_path):
    before = all_rows()
    move(postgresql=True)
    await operations.restore(io.BytesIO(packed))
    assert all_rows() == before
    await operations.back_up(again := io.BytesIO(), keys=True)
    monkeypatch.setenv("QUOR_HOME", str(tmp_path / "same database"))
    with pytest.raises(QuorError, match="has been used already"):
        await operations.restore(io.BytesIO(packed))
    move("third", postgresql=False)
    await operations.restore(io.BytesIO(again.getvalue()))
    assert all_rows() == before


def test_a_backup_that_fails_leaves_the_last_one_alone(tmp_path):
    (folder := tmp_path / "backups").mkdir()
    (folder / "nightly").write_text("Yesterday's")

    def fail():
        with operations.whole_or_absent(folder / "nightly") as file:
            file.write(b"Half")
            raise OSError("No space")

    with pytest.raises(OSError, match="No space"):
        fail()
    assert [each.read_text() for each in folder.iterdir()] == ["Yesterday's"]


async def test_an_upgrade_keeps_copies_to_go_back_to_and_an_old_backup_is_upgraded(quor_home, tmp_path):
    path, revisions = tmp_path / "quor.db", known_revisions()[::-1]
    moment = "2026-01-01T00:00:00"
    row = {"id": "s", "workspace_id": "w", "title": "Old", "model": "m", "status": "idle"}
    with closing(Database(path, "0001")) as database:
        (old,) = await database.read(lambda connection: reflect_tables(connection, ["sessions"]))
        await database.execute(old.insert().values(**row, created_at=now(), updated_at=now()))
    (tmp_path / "backups").write_text("In the way")
    with pytest.raises(StoreError, match="was not upgraded"):
        Database(path)
    (tmp_path / "backups").unlink()
    for revision in (*revisions[1:4], None, None):
        Database(path, revision).close()
    copies = sorted((tmp_path / "backups").iterdir())
    assert [each.name for each in copies] == [f"quor-{each}.db" for each in revisions[1:4]]
    with closing(sqlite3.connect(copies[-1])) as copy:
        assert copy.execute("SELECT version_num, title FROM alembic_version, sessions").fetchall() == [
            (revisions[3], "Old")
        ]

    manifest = {"format": 1, "release": "0", "revision": "0001", "made_at": moment, "keys": False}
    members = {
        "manifest.json": manifest,
        "tables/sessions/0.jsonl": row | dict.fromkeys(("created_at", "updated_at"), moment),
    }
    await operations.restore(
        io.BytesIO(repacked({k: json.dumps(v).encode() for k, v in members.items()} | {"end": b""}))
    )
    assert [each["title"] for each in all_rows()["sessions"]] == ["Old"]


async def test_edits_between_turns_are_checkpointed_but_are_no_step_of_undo(job):
    await job.use("bash", command="echo turn > a")
    files, workspace = await job.files(), job.workspace
    await files.write("edit", b"By hand")
    await workspace.save_edits(quiet_for=3600)
    assert "edit" not in await workspace.checkpoints.latest()
    await workspace.save_edits(quiet_for=1e-9)
    assert "edit" in await workspace.checkpoints.latest()
    await job.runtime.undoing.undo(job.session, None, None)
    assert ({"a", "edit"} & (await workspace.checkpoints.latest()).keys(), await files.read("edit")) == (
        {"edit"},
        b"By hand",
    )
