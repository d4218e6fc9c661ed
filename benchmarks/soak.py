"""Does the server grow under a steady load? python -m benchmarks.soak [--minutes 30] [--plant-leaks]

The real server, database and sandboxes; the model and the web are stand-ins on loopback. In each round of
30 s or more, three users share out the stories in soak_load.py and delete their sessions, and then the quiet
server is measured. The first fifth of the rounds is warm-up. The medians of the first and last thirds of the
rest are compared. It exits 1 if anything grew past its allowance, a story failed, or the server logged.
"""

import argparse
import os
import re
import resource
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from benchmarks.soak_load import STORIES, Load, Resident
from tests.fakes.model import ScriptedModel
from tests.fakes.web import Web
from tests.processes import descendants
from tests.serving import Client, Server, Session

ROUND_SECONDS = 30
KEPT = ("audit", "usage_days", "usage_months", "preview_passes")
"""Tables that outlast a session on purpose: until retention ends, for good, and for a day."""
ALLOWANCES = {
    "server memory, MB": 5,
    "Python's blocks, thousands": 10,  # far finer than megabytes
    "sandbox memory, MB": 2,
    "descriptors": 2,  # one to three connections to the model are kept, as many as were last in use at once
    "threads": 1,  # pools start theirs on demand, up to a bound
    "asyncio tasks": 0,
    "processes": 0,
    "cgroups": 0,
    "temporary files": 0,
    "files in QUOR_HOME": 0,
    "their size, KB": 32,  # the resident's shell keeps a history
    "rows": 0,
    "their size in the database, KB": 32,
    "free pages, KB": 512,
    "write-ahead log, KB": 4200,  # SQLite lets it reach 1,000 pages
}
# Run by the server's Python as it starts. Each session then leaves something of each kind behind.
PLANTED = """
import sys
if "serve" in sys.orig_argv:
    import asyncio, os, subprocess, tempfile, threading
    from quor.sessions import Worker
    delete, kept = Worker.delete, []
    async def leaking(self, session_id):
        kept.extend([os.urandom(1 << 20), asyncio.create_task(asyncio.Event().wait()), tempfile.mkstemp()])
        kept.append([object() for _ in range(2000)])
        kept.append(subprocess.Popen("cat", stdin=subprocess.PIPE))
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        with open(f"{os.environ['QUOR_HOME']}/{session_id}", "wb") as file:
            file.write(bytes(1 << 16))
        await delete(self, session_id)
    Worker.delete = leaking
"""


def gauges(admin: Client) -> dict[str, str]:
    return dict(re.findall(r"^(\w+) (\S+)$", admin.get("/admin/metrics").text, re.MULTILINE))


def memory(pid: int) -> float:
    """Megabytes that it allocated. PSS would rise whenever another user of the same libraries ended."""
    sizes = psutil.Process(pid).memory_info()
    return (sizes.rss - sizes.shared) / 2**20


def measure(server: Server, admin: Client, folder: Path) -> dict[str, float]:
    pid, home = server.process.pid, folder / "home"
    figures, beneath = gauges(admin), descendants(pid)
    stored = [each for each in home.rglob("*") if not each.name.startswith("quor.db")]
    own_groups = [each.split(":", 2)[1:] for each in Path(f"/proc/{pid}/cgroup").read_text().splitlines()]
    return {
        "server memory, MB": memory(pid),
        "Python's blocks, thousands": float(figures["python_allocated_blocks"]) / 1000,
        "sandbox memory, MB": sum(map(memory, beneath)),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "threads": psutil.Process(pid).num_threads(),
        "asyncio tasks": float(figures["quor_tasks"]),
        "processes": len(beneath),
        "cgroups": sum(
            len(list(Path(f"/sys/fs/cgroup/{name}{path}").glob(f"quor-{pid}-*"))) for name, path in own_groups
        ),
        "temporary files": len(list((folder / "tmp").rglob("*"))),
        "files in QUOR_HOME": len(stored),
        "their size, KB": sum(each.lstat().st_size for each in stored) / 1024,
        "write-ahead log, KB": (home / "quor.db-wal").stat().st_size / 1024,
        **measure_database(home / "quor.db"),
    }


def measure_database(path: Path) -> dict[str, float]:
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        by_table = "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY 1"
        sizes = dict(database.execute(by_table))
        rows = {name: database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in sizes}
        [(free,)] = database.execute(
            "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
        )
    return {
        "rows": sum(count for name, count in rows.items() if name not in KEPT),
        "their size in the database, KB": sum(size for name, size in sizes.items() if name not in KEPT)
        / 1024,
        "free pages, KB": free / 1024,
        **{f"{name}, rows": rows[name] for name in KEPT},
        "those four tables, KB": sum(sizes[name] for name in KEPT) / 1024,
    }


def quiet_point(server: Server, admin: Client, folder: Path) -> dict[str, float]:
    """After the server's next collection: the least of a few samples, or a timer's work would count."""
    samples, before = [], gauges(admin)["python_allocated_blocks"]
    for _ in range(45):
        if gauges(admin)["python_allocated_blocks"] != before:
            break
        time.sleep(0.5)
    while len(samples) < 3:
        time.sleep(1)
        with suppress(FileNotFoundError, psutil.NoSuchProcess):
            samples.append(measure(server, admin, folder))
    return {name: min(each[name] for each in samples) for name in samples[0]}


def judge(points: list[dict[str, float]]) -> list[str]:
    """Prints the comparison, and returns what grew."""
    steady = points[max(1, len(points) // 5) :]
    third, grown = max(1, len(steady) // 3), []
    print(f"\n{'':32}{'early':>10}{'late':>10}{'growth':>10}{'allowed':>10}")
    for name in sorted(points[0], key=lambda name: name not in ALLOWANCES):
        early, late = (
            statistics.median(each[name] for each in part) for part in (steady[:third], steady[-third:])
        )
        if grew := late - early > ALLOWANCES.get(name, float("inf")):
            grown.append(name)
        allowed = ALLOWANCES.get(name, "kept")
        print(f"{name:32}{early:10.1f}{late:10.1f}{late - early:+10.1f}{allowed:>10}{'  GREW' * grew}")
    return grown


def attempt(story: Callable[..., None], *arguments: object) -> str:
    try:
        story(*arguments)
    except Exception as error:
        print(f"{story.__qualname__} failed: {error!r:.1000}", flush=True)
        return "failed"
    return "passed"


def play(load: Load, api: Client, story: Callable[[Load, Session], None]) -> str:
    session = api.session()
    outcome = attempt(story, load, session)
    api.ok("DELETE", session.path)
    return outcome


def cores_used(server: Server, seconds: float) -> float:
    """By the server, its sandboxes that have ended, and this process."""
    ticks = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    own = resource.getrusage(resource.RUSAGE_SELF)
    return (sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + own.ru_utime + own.ru_stime) / seconds


def soak(minutes: float, plant_leaks: bool) -> bool:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model, web, server = map(stack.enter_context, (ScriptedModel(), Web(folder), Server()))
        (folder / "tmp").mkdir()
        os.environ.update(model.env | web.env, QUOR_HOME=f"{folder}/home", TMPDIR=f"{folder}/tmp")
        if plant_leaks:
            (folder / "sitecustomize.py").write_text(PLANTED)
            os.environ["PYTHONPATH"] = os.pathsep.join([str(folder), *sys.path])
        load, web.pages["*"] = Load(server, web.origin), "page"
        model.respond = load.respond
        admin = server.start(log=folder / "log", sandbox_idle=4).user("admin")
        admin.ok("PUT", "/admin/policy", json={"private_services": [f"127.0.0.1:{web.port}"]})
        users = [server.user() for _ in range(3)]
        resident = stack.enter_context(closing(Resident(load, admin.session())))
        pool = stack.enter_context(ThreadPoolExecutor(len(users)))
        began, points, outcomes = time.monotonic(), [], Counter[str]()
        while time.monotonic() - began < minutes * 60 or len(points) < 3:
            due = time.monotonic() + ROUND_SECONDS
            playing = [pool.submit(play, load, users[n % len(users)], each) for n, each in enumerate(STORIES)]
            outcomes[attempt(resident.use)] += 1
            outcomes.update(each.result() for each in playing)
            points.append(point := quiet_point(server, admin, folder))
            if len(points) == 1:
                print("Columns:", "; ".join(point))
            print(
                f"{time.monotonic() - began:5.0f} s:", *(f"{each:.5g}" for each in point.values()), flush=True
            )
            time.sleep(max(0, due - time.monotonic()))
        seconds, logged = time.monotonic() - began, (folder / "log").read_text()
        grown = judge(points)
        requests = re.findall(
            r"^quor_http_requests_total\S+ (\S+)", admin.get("/admin/metrics").text, re.MULTILINE
        )
        print(
            f"\n{seconds / 60:.0f} minutes, {len(points)} rounds, {cores_used(server, seconds):.2f} cores: "
            f"{outcomes['passed']} stories passed and {outcomes['failed']} failed; "
            f"{sum(map(float, requests)):.0f} requests to the server, {len(model.paths)} to the model, "
            f"{len(web.visits)} through the gateway"
        )
        print(f"The server logged:\n{logged[:5000]}" if logged else "The server logged nothing.")
        print(f"Grew: {'; '.join(grown)}." if grown else "Nothing grew past its allowance.")
        return not (grown or logged or outcomes["failed"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--plant-leaks", action="store_true", help="make the server leak, to see this fail")
    sys.exit(not soak(**vars(parser.parse_args())))
