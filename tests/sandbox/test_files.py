"""Files and storage, and what may be copied in and out."""

import os
import subprocess
import tracemalloc

import pytest

from quor.errors import QuorError
from quor.sandbox import (
    FileError,
    Inputs,
    LimitExceeded,
    Limits,
    Sandbox,
    StartError,
    copy_out,
    delete_storage,
)

NAMES = ["photo (1).png", "a#b.txt", "報告.pdf", "-rf", "trailing ", "new\nline", os.fsdecode(b"latin\xe9")]


@pytest.mark.parametrize("name", NAMES, ids=ascii)
async def test_an_odd_name_survives_the_round_trip(sandbox, tmp_path, name):
    (tmp_path / name).write_bytes(b"\xff\r\n")
    [path] = await Inputs([tmp_path / name]).copy_to(sandbox)
    assert [entry.path for entry in await sandbox.files.list("attachments")] == [name]
    assert await sandbox.files.read(path) == b"\xff\r\n"
    await copy_out(sandbox, "attachments", tmp_path / "out")
    assert (tmp_path / "out" / name).read_bytes() == b"\xff\r\n"


async def test_large_files_and_output_pass_in_flat_memory(sandbox):
    sizes = []

    async def content():
        for _ in range(200):
            yield bytes(1 << 20)

    async def count(_, data):
        sizes.append(len(data))

    tracemalloc.start()
    try:
        await sandbox.files.write("large", content())
        assert sum([len(chunk) async for chunk in sandbox.files.stream("large")]) == 200 << 20
        await sandbox.run("head -c 2G /dev/zero", on_output=count)
        assert sum(sizes) == 2 << 30
        assert tracemalloc.get_traced_memory()[1] < 16 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("path", "reason"), [("no", "No such"), (".", "directory"), ("fifo", "Not a regular")]
)
async def test_what_cannot_be_read_says_why(sandbox, path, reason):
    await sandbox.run("mkfifo fifo")
    with pytest.raises(FileError, match=reason):
        await sandbox.files.read(path)


async def test_a_write_that_does_not_fit_leaves_the_old_file(place):
    async with Sandbox(Limits(disk=1 << 20), storage=place) as sandbox:
        await sandbox.files.write("file", b"old")
        with pytest.raises(LimitExceeded, match="disk limit of 1 MB"):
            await sandbox.files.write("file", bytes(2 << 20))
        assert await sandbox.files.read("file") == b"old"
        assert [entry.path for entry in await sandbox.files.list()] == ["file"]


async def test_storage_lasts_and_is_deleted_without_following_links(storage, tmp_path):
    (tmp_path / "precious").mkdir()
    (tmp_path / "precious/file").touch()
    async with Sandbox(storage=storage) as sandbox:
        await sandbox.run(
            f"echo a > a; echo b > ~/b; touch /tmp/c; ln -s {tmp_path}/precious link; chmod 0 ."
        )
    async with Sandbox(storage=storage) as sandbox:
        assert (await sandbox.run("cat a ~/b; ls /tmp; mkdir -p x/y; chmod 0 x")).text == "a\nb\n"
    await delete_storage(storage)
    assert not storage.exists()
    assert (tmp_path / "precious/file").exists()
    with pytest.raises(StartError, match="holds other files"):
        await Sandbox(storage=tmp_path / "precious").start()


async def test_a_repository_comes_without_what_git_ignores_or_links_point_to(sandbox, tmp_path):
    repository = tmp_path / "repository"
    subprocess.run(["git", "init", "-q", repository], check=True)
    (tmp_path / "secret").write_text("secret")
    (repository / "link").symlink_to(tmp_path / "secret")
    (repository / ".env").write_text("secret")
    (repository / ".gitignore").write_text(".env")
    await Inputs(repository=repository).copy_to(sandbox)
    result = await sandbox.run("cat .gitignore .env link")
    assert (result.text, result.stderr.count(b"No such file")) == (".env", 2)


async def test_links_devices_and_hooks_stay_inside(sandbox, tmp_path):
    await sandbox.run(
        "mkdir -p .git/hooks a/.GIT hooks; touch {.git/hooks,a/.GIT,hooks}/run; chmod 6755 hooks/run;"
        "ln -s /etc/passwd link; mkfifo fifo"
    )
    export = await copy_out(sandbox, ".", tmp_path / "out")
    assert sorted(export.skipped) == [".git", "a/.GIT", "fifo", "link"]
    assert sorted(path.name for path in (tmp_path / "out").rglob("*")) == ["a", "hooks", "run"]
    assert (tmp_path / "out/hooks/run").stat().st_mode & 0o7100 == 0o100


async def test_a_link_in_the_destination_is_not_followed(sandbox, tmp_path):
    for name in ("out", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "out/a").symlink_to(tmp_path / "elsewhere")
    await sandbox.files.write("a/file", b"")
    with pytest.raises(QuorError, match="a link or a file is in the way"):
        await copy_out(sandbox, ".", tmp_path / "out")
    assert not list((tmp_path / "elsewhere").iterdir())
    (tmp_path / "out/a").unlink()
    assert (await copy_out(sandbox, ".", tmp_path / "out")).written == [tmp_path / "out/a/file"]


async def test_a_locked_file_does_not_cost_the_others(sandbox, tmp_path):
    await sandbox.run("mkdir a; touch b c; chmod 0 a b")
    with pytest.raises(QuorError, match="but 2 unreadable"):
        await copy_out(sandbox, ".", tmp_path / "out")
    assert (tmp_path / "out/c").exists()


async def test_a_sparse_file_cannot_fill_the_hosts_disk(tmp_path):
    async with Sandbox(Limits(disk=1 << 20)) as sandbox:
        await sandbox.run("truncate -s 1K a; truncate -s 50M b")
        with pytest.raises(LimitExceeded, match="disk limit"):
            await copy_out(sandbox, ".", tmp_path / "out")
    assert os.listdir(tmp_path / "out") == ["a"]
