"""A checkpoint of 10,000 files with 10 changed, beside git: python -m benchmarks.checkpoint"""

import asyncio
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from quor.sandbox import Limits
from quor.store import Database
from quor.workspaces import Scratch, Workspaces

ROUNDS = 15
MAKE = "for d in $(seq 100); do mkdir d$d; for f in $(seq 100); do echo $d $f > d$d/f$f.txt; done; done"
EDIT = "for d in $(seq 10); do date +%N >> d$d/f1.txt; done; sleep 0.1"
COMMIT = "git add -A && git -c user.name=B -c user.email=b@example.com -c gc.auto=0 commit -qm Edit"


def host(script: str, folder: Path) -> float:
    began = time.perf_counter()
    subprocess.run(script, shell=True, check=True, cwd=folder, env={"PATH": os.environ["PATH"]})
    return time.perf_counter() - began


async def measure(home: Path) -> None:
    (repository := home / "repository").mkdir()
    host(f"git init -qb main; {MAKE}; sleep 1; {COMMIT}", repository)
    with closing(Database(home / "quor.db")) as database:
        workspaces = Workspaces(database, home, Scratch(home), Limits())
        workspace = workspaces.get("w")
        sandbox = await workspace.sandbox()
        await sandbox.run(f"{MAKE}; sleep 1")
        began = time.perf_counter()
        await workspace.checkpoint("s", 0)
        print(f"The first checkpoint: {time.perf_counter() - began:.1f} s")
        ours, theirs = [], []
        for number in range(1, ROUNDS + 1):
            host(EDIT, repository)
            theirs.append(host(COMMIT, repository))
            await sandbox.run(EDIT)
            began = time.perf_counter()
            await workspace.checkpoint("s", number)
            ours.append(time.perf_counter() - began)
        await workspaces.close()
    mine, git = statistics.median(ours), statistics.median(theirs)
    print(f"Checkpoint {mine * 1000:.0f} ms, git {git * 1000:.0f} ms: {mine / git:.1f} times (target 3)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder)))
