"""Checkpoints in a bucket, beside those in a folder: python -m benchmarks.s3 [FILES [MEGABYTES]]

The bucket is on a SeaweedFS that this starts, so the figures leave out a network's delay.
"""

import asyncio
import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path

from quor.sandbox import Limits, delete_storage
from quor.store import open_store
from quor.store.blobs import open_blobs
from quor.workspaces import Scratch, Workspaces
from tests.buckets import Bucket, seaweedfs

MAKE = "for d in $(seq {}); do mkdir d$d; for f in $(seq 100); do echo $d $f > d$d/f$f.txt; done; done"
EDIT = "for f in $(seq 10); do date +%N >> d1/f$f.txt; done; sleep 0.1"


async def timed(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


def peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


async def measure(home: Path, files: int, megabytes: int) -> None:
    async with open_store() as (database, _):
        blobs = await open_blobs(database, home)
        workspaces = Workspaces(database, home, Scratch(home), Limits(), blobs)
        workspace = workspaces.get("w")
        sandbox = await workspace.sandbox()
        await sandbox.run(f"{MAKE.format(files // 100)}; sleep 1")
        print(f"  First checkpoint of {files:,} files: {await timed(workspace.checkpoint('s', 0)):.1f} s")
        times = []
        for number in range(1, 10):
            await sandbox.run(EDIT)
            times.append(await timed(workspace.checkpoint("s", number)))
        print(f"  With 10 changed: {statistics.median(times) * 1000:.0f} ms")
        fork, latest = workspaces.get("fork").checkpoints, await workspace.checkpoints.latest_manifest()
        print(f"  Fork: {await timed(fork.copy_contents(workspace.checkpoints, {latest})):.1f} s")
        await workspace.stop()
        await delete_storage(home / "workspaces/w")
        print(f"  Restore of the lost workspace: {await timed(workspace.sandbox()):.1f} s")
        print(f"  Deletion: {await timed(workspace.delete()):.1f} s")

        async def noise():
            for _ in range(megabytes):
                yield os.urandom(1 << 20)

        async def drain(digest: str) -> None:
            async for _ in (blobs / "large").stream(digest):
                pass

        before, putting = peak(), asyncio.create_task((blobs / "large").put(noise()))
        up = await timed(putting)
        down = await timed(drain(putting.result()))
        print(f"  {megabytes:,} MB: {up:.1f} s up, {down:.1f} s down, peak memory +{peak() - before} MB")


if __name__ == "__main__":
    files, megabytes = [*map(int, sys.argv[1:]), *(5000, 500)[len(sys.argv) - 1 :]]
    with seaweedfs() as endpoint:
        for title, settings in {"A folder": {"QUOR_BLOBS_URL": ""}, "A bucket": Bucket(endpoint).env}.items():
            with tempfile.TemporaryDirectory() as folder:
                os.environ.update(settings, QUOR_HOME=folder, QUOR_DATABASE_URL="")
                print(title)
                asyncio.run(measure(Path(folder), files, megabytes))
