"""One contract, for blobs in a folder and in a bucket on a real server."""

import asyncio
import hashlib
import os
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest

from quor.store import Blobs, now, sweep_blobs
from quor.store.blobs import sets
from quor.store.blobs.folder import FolderStore

LARGE = 11 << 20  # three parts on the way up, and three ranges on the way down
SOON = timedelta(minutes=1)


async def chunks(content):
    for at in range(0, len(content), 100_000):
        yield content[at : at + 100_000]


async def read(blobs, digest):
    return b"".join([chunk async for chunk in blobs.stream(digest)])


async def listed(blobs):
    return {(each.name, each.digest) async for each in blobs.store.every_blob()}


@pytest.fixture(params=["folder", "bucket"])
def kind(request):
    if request.param == "bucket":
        request.getfixturevalue("bucket")


@pytest.fixture
async def blobs(kind, process):
    return await process()


async def test_a_blob_of_any_size_is_whole_or_absent(blobs):
    own, digests = blobs / "w", set()
    for content in (b"", b"small", os.urandom(4 << 20), os.urandom(LARGE)):
        digest = await own.put(chunks(content))
        assert digest == await own.put(chunks(content)) == hashlib.sha256(content).hexdigest()
        assert await read(own, digest) == content
        async with own.local(digest) as path:
            assert (path, path.read_bytes(), own.size(digest)) == (own.path(digest), content, len(content))
        with pytest.raises(FileNotFoundError):
            await read(blobs / "another", digest)
        digests.add(("w", digest))

    async def failing():
        yield os.urandom(LARGE)
        raise KeyError

    with pytest.raises(KeyError):
        await own.put(failing())
    assert await listed(blobs) == digests


async def test_sets_are_copied_collected_swept_and_deleted_apart(blobs, monkeypatch):
    source, fork, nested = blobs / "a", blobs / "ab", blobs / "library" / "user" / "upload"
    kept, dropped = [await source.put(chunks(content)) for content in (b"kept", b"dropped")]
    await fork.adopt(source, [kept, dropped])
    with pytest.raises(FileNotFoundError):
        await fork.adopt(source, ["0" * 64])
    await source.delete_all()
    await source.delete_all()
    async with fork.deleting() as allowed:
        await fork.keep_only({kept}, now() - SOON)
        assert (allowed, await listed(blobs)) == (True, {("ab", kept), ("ab", dropped)})
        await fork.keep_only({kept}, now() + SOON)
    assert (await listed(blobs), await read(fork, kept)) == ({("ab", kept)}, b"kept")

    for each in (nested, blobs / "library" / "user" / "orphan"):
        await each.put(chunks(b"kept"))
    await sweep_blobs(blobs / "library" / "user", {"upload"})
    assert len(await listed(blobs)) == 3, "its row may be on the way"
    monkeypatch.setattr(sets, "_ABANDONED", -SOON)
    await sweep_blobs(blobs / "library" / "user", {"upload"})
    await sweep_blobs(blobs, {"library"})
    assert await listed(blobs) == {("library/user/upload", kept)}
    async with nested.local(kept) as path:
        pass
    await (blobs / "library" / "user").delete_all()
    assert (await listed(blobs), path.exists()) == (set(), False)


async def test_a_backup_in_one_process_and_deletions_in_another_wait_for_each_other(blobs, process):
    other, digest = await process(), await (blobs / "w").put(chunks(b"kept"))
    async with AsyncExitStack() as backup:
        async with (other / "w").deleting():
            beginning = asyncio.create_task(backup.enter_async_context(blobs.store.keeping()))
            assert not (await asyncio.wait([beginning], timeout=0.3))[0]
        await beginning
        await (other / "w").delete_all()
        await other.store.tidy()
        async with (other / "w").deleting() as allowed:
            assert (allowed, await read(blobs / "w", digest)) == (False, b"kept")
    assert await listed(blobs) == set()


async def test_a_blob_in_a_folder_is_flushed_with_the_way_to_it_unless_that_is_waived(tmp_path, monkeypatch):
    flushed, blobs = [], Blobs(FolderStore(tmp_path)) / "library"
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.append(os.fstat(descriptor).st_ino))
    path = blobs.path(await blobs.put(chunks(b"An upload")))
    await blobs.put(chunks(b"One of a checkpoint's many"), flush=False)
    assert flushed == [each.stat().st_ino for each in (path, path.parent, tmp_path)]
