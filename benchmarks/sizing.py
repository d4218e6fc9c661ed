"""What one step of a turn costs a cluster: python -m benchmarks.sizing

Two real servers with their own homes, so that each command is followed by a checkpoint, on PostgreSQL and S3.
The stand-in model answers at once, and each command writes a small file and prints 2 kB.
"""

import os
import re
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from tests.buckets import Bucket, seaweedfs
from tests.cluster.fleet import Fleet, obey, through
from tests.databases import sql
from tests.fakes.model import ScriptedModel
from tests.postgresql import PostgreSQL

SESSIONS, STEPS, MB = 10, 20, 1 << 20
JOB = "\n".join(f"head -c 1500 /dev/urandom | base64 | tee {step}.txt" for step in range(STEPS))


def worked(processes: list[psutil.Process]) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes)


def memory(processes: list[psutil.Process]) -> float:
    return sum(each.memory_full_info().pss for each in processes) / MB


def measure(fleet: Fleet, postgres: PostgreSQL) -> None:
    postmaster = psutil.Process(int((postgres.folder / "data/postmaster.pid").read_text().split()[0]))
    servers = [fleet.start(home) for home in "ab"]
    ours = [psutil.Process(each.process.pid) for each in servers]

    def work(count: int) -> None:
        sessions = [through(servers[number % 2], servers[0].api.session()) for number in range(count)]
        with ThreadPoolExecutor(count) as threads:
            assert {each["status"] for each in threads.map(lambda each: each.turn(JOB), sessions)} == {
                "completed"
            }

    def counters() -> list[float]:
        ((size,),) = sql("SELECT pg_database_size(current_database())")
        database = worked(postmaster.children()) + sum(
            postmaster.cpu_times()[2:4]
        )  # and those that have ended
        return [time.monotonic(), worked(ours), database, size]

    def change(action) -> list[float]:
        before = counters()
        action()
        return [after - each for after, each in zip(counters(), before, strict=True)]

    work(4)  # the first turn loads the model's libraries
    resting = memory(ours)
    seconds, server, database, *_ = change(lambda: time.sleep(10))
    print(f"A server at rest: {resting / 2:.0f} MB, {server / seconds / 2:.3f} cores", end="")
    print(f", and {database / seconds / 2:.3f} of the database's")
    seconds, *costs = change(lambda: work(SESSIONS))
    server, database, size = (each / (SESSIONS * STEPS) for each in costs)
    print(
        f"A step: {server * 1000:.0f} ms of a server's processor, {database * 1000:.0f} ms of the database's"
    )
    print(f"A step adds {size / 1000:.1f} kB to the database")
    print(f"Steps a second, with everything on this machine: {SESSIONS * STEPS / seconds:.1f}")
    print(f"An open sandbox: {(memory(ours) - resting) / SESSIONS:.1f} MB of the server process's memory")
    postgres.run("ALTER SYSTEM SET log_statement = 'all'")  # last, since it costs time
    postgres.run("SELECT pg_reload_conf()")
    work(4)
    locks = Counter(re.findall(r"SELECT pg_advisory_xact_lock(_shared)?\(", postgres.log))
    alone, in_lanes = (locks[kind] / 4 / STEPS for kind in ("", "_shared"))
    print(f"A step makes {alone:.1f} writes alone, and {in_lanes:.1f} in lanes")


def main() -> None:
    with (
        PostgreSQL(durable=True) as postgres,
        seaweedfs() as endpoint,
        ScriptedModel() as model,
        tempfile.TemporaryDirectory() as folder,
    ):
        model.respond = obey
        os.environ.update(model.env | Bucket(endpoint).env, QUOR_DATABASE_URL=postgres.create())
        with Fleet(Path(folder)) as fleet:
            measure(fleet, postgres)


if __name__ == "__main__":
    main()
