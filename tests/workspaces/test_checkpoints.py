import hashlib
import random
import shutil
from contextlib import aclosing

import pytest

from quor.sandbox import LimitExceeded, Limits, StartError, delete_storage
from quor.store import Blobs
from quor.workspaces import Scratch, Workspaces
from tests.databases import opened

NAMES = ["a", "b.txt", "photo (1).png", "報告", "-rf", "trailing ", "new\nline", "\udcff", "~", ".git", "*"]
DESCRIBE = r"""find . -mindepth 1 -printf '%y %m %p %l\0' | sort -z
find . -type f -print0 | sort -z | xargs -0r md5sum"""


@pytest.fixture
async def workspace(tmp_path):
    with opened() as database:
        workspaces = Workspaces(database, tmp_path, Scratch(tmp_path), Limits(disk=64 << 20))
        yield workspaces.get("w")
        await workspaces.close()


async def run(workspace, command):
    result = await (await workspace.sandbox()).run(command)
    assert result.status == 0, result.stderr
    return result.stdout


async def lose(workspace, tmp_path):
    await workspace.stop()
    await delete_storage(tmp_path / "workspaces/w")


async def grow(sandbox, folder, chance, depth=0):
    for name in chance.sample(NAMES, chance.randint(0 if depth else 4, 6)):
        path, kind = f"{folder}/{name}", chance.choice("ffdl" if depth < 3 else "fl")
        if kind == "f":
            content = chance.randbytes(chance.choice([0, 10, 300_000]))
            await sandbox.files.write(path, content, mode=chance.choice([0o644, 0o755, 0o400]))
        elif kind == "l":
            await sandbox.files.make_link(path, chance.choice([*NAMES, "/etc/passwd", "../.."]))
        else:
            await sandbox.files.make_folder(path)
            await grow(sandbox, path, chance, depth + 1)
            await sandbox.run(["chmod", chance.choice(["755", "700", "555"]), path])


@pytest.mark.parametrize("seed", range(5))
async def test_a_random_tree_comes_back_exactly(workspace, tmp_path, seed):
    await grow(await workspace.sandbox(), ".", random.Random(seed))
    before = await run(workspace, DESCRIBE)
    await workspace.checkpoint("s", 1)
    await lose(workspace, tmp_path)
    statuses = []
    workspace.on_status["test"] = lambda: statuses.append(workspace.status)
    assert await run(workspace, DESCRIBE) == before
    assert statuses == ["initializing", "restoring", "running"]


async def test_an_edit_that_keeps_the_size_and_the_date_is_noticed_and_the_rest_is_not_read(
    workspace, tmp_path, monkeypatch
):
    await run(workspace, "echo one > f; touch -d 2020-01-01 f; echo same > g; sleep 0.1")
    await workspace.checkpoint("s", 1)
    await run(workspace, "echo two > f; touch -d 2020-01-01 f")
    files, read = (await workspace.sandbox()).files, []
    stream = files.stream
    monkeypatch.setattr(files, "stream", lambda path: read.append(path) or stream(path))
    await workspace.checkpoint("s", 2)
    await lose(workspace, tmp_path)
    assert (await run(workspace, "cat f g"), read) == (b"two\nsame\n", ["./f"])


async def test_a_file_that_is_still_arriving_is_left_out(workspace):
    async def chunks():
        yield b"half"
        await run(workspace, "until ls -A | grep -q slow; do sleep 0.01; done")
        await workspace.checkpoint("s", 1)

    await (await workspace.sandbox()).files.write("slow", chunks())
    assert ([*await workspace.checkpoints.latest()], await run(workspace, "cat slow")) == (
        ["outputs"],
        b"half",
    )


async def test_a_tree_deleted_under_a_running_sandbox_comes_back(workspace, tmp_path):
    await run(workspace, "echo kept > f")
    await workspace.checkpoint("s", 1)
    sandbox = await workspace.sandbox()
    shutil.rmtree(tmp_path / "workspaces")
    await sandbox.usage()
    assert (sandbox.running, await run(workspace, "cat f")) == (False, b"kept\n")


async def test_rebuildable_folders_and_pipes_are_left_out(workspace, tmp_path):
    await run(workspace, "mkdir -p app/node_modules .venv; touch app/node_modules/x app/.cache; mkfifo pipe")
    await workspace.checkpoint("s", 1)
    await lose(workspace, tmp_path)
    assert (await run(workspace, "find . | sort")).split() == [b".", b"./app", b"./app/.cache", b"./outputs"]


async def test_sparse_files_cannot_fill_the_blob_store(workspace, tmp_path):
    await run(workspace, "for n in 1 2 3; do echo $n > $n; truncate -s 60M $n; done")
    with pytest.raises(LimitExceeded, match="disk limit"):
        await workspace.checkpoint("s", 1)
    assert sum(path.stat().st_size for path in (tmp_path / "blobs").rglob("*")) < 65 << 20


async def test_a_restore_that_is_cut_short_is_finished_at_the_next_start(workspace, tmp_path, monkeypatch):
    await run(workspace, "echo kept > f; ln -s f a-link")
    await workspace.checkpoint("s", 1)
    await lose(workspace, tmp_path)
    stream = Blobs.stream

    async def failing(self, digest):
        async with aclosing(stream(self, digest)) as chunks:
            async for chunk in chunks:
                if chunk == b"kept\n":
                    raise KeyError
                yield chunk

    with monkeypatch.context() as patch, pytest.raises(KeyError):  # noqa: PT012
        patch.setattr(Blobs, "stream", failing)
        await workspace.sandbox()
    assert await run(workspace, "cat a-link") == b"kept\n"


async def test_a_lost_blob_costs_its_file_and_a_damaged_manifest_its_checkpoint(
    job, quor_home, quor, tmp_path
):
    workspace = (await job.open()).workspace
    for seq, command in enumerate(("echo kept > a; echo gone > b", "echo later > c")):
        await run(workspace, command)
        await workspace.checkpoint("", seq)
    blobs, mark = quor_home / "blobs" / workspace.id, quor_home / "blobs/store.id"
    (blobs / await workspace.checkpoints.latest_manifest()).write_bytes(b"")
    (blobs / hashlib.sha256(b"gone\n").hexdigest()).unlink()
    assert "1 of those blobs are damaged" in quor("admin", "backup", tmp_path / "all", check=True).stderr
    await workspace.stop()
    await delete_storage(quor_home / "workspaces" / workspace.id)

    aside = mark.rename(tmp_path / "store.id")
    with pytest.raises(StartError, match="Check that disk"):
        await workspace.sandbox()
    aside.rename(mark)
    assert await run(workspace, "ls; cat a") == b"a\noutputs\nkept\n"
    assert workspace.losses.endswith("are lost: 'b'.")
    await workspace.checkpoint("", 2)
