"""Time and peak memory of a backup, a restore and retention's queries, at two sizes of deployment.

.venv/bin/python -m benchmarks.backup
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from quor.events.log import events
from quor.organization import RetentionPolicy
from quor.runtime import open_runtime
from quor.sessions.tables import sessions
from quor.settings import load_settings
from quor.store import Blobs, now, open_store
from quor.workspaces.checkpoints import checkpoints

EVENTS, CHECKPOINTS = 100, 10  # for each session
# A child's peak memory counts its parent's at the fork, so the command reports its own.
MEASURED = """
import atexit, re, sys
from quor.cli import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
main()
"""


async def fill(home: Path, count: int) -> None:
    async def noise(megabytes: float):
        for _ in range(int(megabytes * 256)):
            yield os.urandom(4096)

    def insert(connection):
        for number in range(count):
            name, at = f"{number:016x}", now() - timedelta(days=number % 365)
            facts = {"title": "A job", "status": "idle", "created_at": at, "updated_at": at}
            connection.execute(sessions.insert(), {"id": name, "workspace_id": name, **facts})
            said = (
                {"seq": seq, "data": json.dumps({"text": os.urandom(100).hex()})} for seq in range(EVENTS)
            )
            connection.execute(events.insert(), [{"session_id": name, "type": "notice", **e} for e in said])
            row = {"workspace_id": name, "session_id": name, "manifest": "0" * 64}
            taken = [
                {"id": f"{name}{seq}", "seq": seq, "created_at": at - timedelta(minutes=seq), **row}
                for seq in range(CHECKPOINTS)
            ]
            connection.execute(checkpoints.insert(), taken)

    async with open_store() as (database, _):
        await database.write(insert)
    for number in range(count):
        await Blobs(home / "blobs" / f"{number:016x}").put(noise(1 / 256))
    await Blobs(home / "blobs/library/large").put(noise(count / 50))


async def measure(home: Path, *arguments: object) -> str:
    began = time.monotonic()
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", MEASURED, "admin", *map(str, arguments)),
        env=os.environ | {"QUOR_HOME": str(home)},
        stdout=asyncio.subprocess.PIPE,
    )
    peak, _ = await child.communicate()
    assert child.returncode == 0
    return f"{arguments[0]}: {time.monotonic() - began:.1f} s, {int(peak) // 1024} MB of memory"


async def main() -> None:
    for count in (1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            home, file = Path(folder, "home"), Path(folder, "backup")
            os.environ["QUOR_HOME"] = str(home)
            await fill(home, count)
            print(f"{count:,} sessions, {count * EVENTS:,} events, a blob of {count // 50} MB")
            print(await measure(home, "backup", file), f"({file.stat().st_size >> 20} MB)")
            print(await measure(Path(folder, "second"), "restore", file))
            async with open_runtime(load_settings()) as runtime:
                began = time.monotonic()
                effect = await runtime.retention.effect(RetentionPolicy(sessions=180, checkpoints=90))
                print(f"what retention would delete: {(time.monotonic() - began) * 1000:.0f} ms ({effect})")


if __name__ == "__main__":
    asyncio.run(main())
