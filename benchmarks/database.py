"""How many writes a second PostgreSQL takes from several servers, under the one lock and in lanes.

    .venv/bin/python -m benchmarks.database [--servers 3] [--seconds 5] [URL]

Each write is shaped like an event's: it reads a session's row and appends a kilobyte. With no URL it starts
the tests' PostgreSQL, with fsync on. A URL must name a database that holds nothing of value.
"""

import argparse
import asyncio
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from time import perf_counter, sleep, time

from sqlalchemy import select

from quor.events.log import events
from quor.sessions import Sessions
from quor.sessions.tables import sessions
from quor.store import Database
from tests.postgresql import PostgreSQL

SESSIONS = 8  # at work on each server


async def serve(place, lanes, start, seconds):
    def append(session_id, seq, connection):
        connection.scalar(select(sessions.c.holder).filter_by(id=session_id))
        row = {"session_id": session_id, "seq": seq, "type": "", "data": "x" * 1000}
        connection.execute(events.insert(), row)

    async def work(session_id):
        took = []
        while time() < start + seconds:
            began = perf_counter()
            await database.write(partial(append, session_id, len(took)), lane=session_id if lanes else None)
            took.append(perf_counter() - began)
        return took

    with closing(Database(place)) as database:
        made = [await Sessions(database).create(None, None, "auto", None) for _ in range(SESSIONS)]
        sleep(max(0, start - time()))
        return [each for took in await asyncio.gather(*(work(each.id) for each in made)) for each in took]


def server(*arguments):
    return asyncio.run(serve(*arguments))


def measure(name, place, servers, seconds, *, lanes=False):
    with ProcessPoolExecutor(servers) as pool:
        runs = [pool.submit(server, place, lanes, time() + 3, seconds) for _ in range(servers)]
        took = [each for run in runs for each in run.result()]
    print(
        f"{name}: {len(took) / seconds:,.0f} writes a second, median {statistics.median(took) * 1000:.0f} ms"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url", nargs="?")
    parser.add_argument("--servers", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=5)
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        measure("SQLite, one server", folder / "quor.db", 1, given.seconds)
        url = given.url or stack.enter_context(PostgreSQL(durable=True)).create()
        measure("PostgreSQL, one server", url, 1, given.seconds)
        measure(f"PostgreSQL, {given.servers} servers", url, given.servers, given.seconds)
        measure(
            f"PostgreSQL, {given.servers} servers, in lanes", url, given.servers, given.seconds, lanes=True
        )
