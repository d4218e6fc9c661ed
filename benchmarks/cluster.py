"""Three servers, one killed and one frozen past its lease: python -m benchmarks.cluster [SESSIONS]

Real servers, each with its own QUOR_HOME, on a real PostgreSQL and S3 server, with a stand-in model. Every
command tells a witness outside the workspaces that it ran, and adds a line to a file. Every session is
followed through a random server, and through another when that one fails. Exits 1 if anything was lost.
"""

import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx2

from tests.buckets import Bucket, seaweedfs
from tests.cluster.fleet import Fleet, freeze, names, obey, thaw, through
from tests.databases import sql
from tests.fakes.model import ScriptedModel
from tests.postgresql import PostgreSQL
from tests.serving import Server, Session, eventually

STEPS = 6
PATIENCE = 900
_AT_WORK = """SELECT count(*) FROM sessions s JOIN placements p USING (workspace_id)
WHERE p.server_id = :name AND s.turn_open"""


def follow(session: Session, servers: list[Server]) -> int:
    """Returns how often it had to connect again. It keeps every event that comes, in order or not."""
    deadline, attempts = time.monotonic() + PATIENCE, 0
    while time.monotonic() < deadline:
        headers = {"Last-Event-ID": str(session.events[-1]["seq"] if session.events else 0)}
        api, path = random.choice(servers).api, f"{session.path}/events"
        # A stream has a heartbeat every 10 s.
        with suppress(httpx2.TransportError), api.stream("GET", path, headers=headers, timeout=15) as answer:
            for line in answer.iter_lines():
                if line.startswith("data: ") and "seq" in (event := json.loads(line[6:])):
                    session.events.append(event)
                if session.stored("turn_finished") or time.monotonic() > deadline:
                    return attempts
        attempts += 1
        time.sleep(0.2)
    return attempts


def trial(fleet: Fleet, count: int) -> bool:
    servers = killed, frozen, steady = [
        fleet.start(home, lease_seconds=20, max_turns=count) for home in "abc"
    ]
    witness, sessions = fleet.witness, [steady.api.session() for _ in range(count)]
    began = time.monotonic()

    def note(text: str) -> None:
        print(f"{time.monotonic() - began:6.1f} s  {text}", flush=True)

    def send(number: int) -> None:
        steps = (
            f"{witness.tell(f'{number}-{step}')} && echo {step} >> log; sleep 2" for step in range(STEPS)
        )
        through(servers[number % 3], sessions[number]).send("\n".join(steps))

    with ThreadPoolExecutor(count) as threads, ThreadPoolExecutor(count) as senders:
        following = [threads.submit(follow, session, servers) for session in sessions]
        list(senders.map(send, range(count)))
        eventually(lambda: len(witness.heard) >= count * STEPS // 4, PATIENCE)
        open_on = [sql(_AT_WORK, name=names(server)[0])[0][0] for server in servers]
        killed.stop(signal.SIGKILL)
        freeze(frozen)
        note(f"killed one with {open_on[0]} turns open, and froze one with {open_on[1]}; {open_on[2]} left")
        while names(killed) or names(frozen):
            time.sleep(0.5)
        note("both leases have run out")
        time.sleep(5)
        thaw(frozen)
        note("the frozen one has woken, and joined under a new name")
        reconnections = sum(each.result() for each in following)
    note("all followers are done")

    endings = Counter(each["status"] for session in sessions for each in session.stored("turn_finished"))
    for ending in (each for session in sessions for each in session.stored("turn_finished")):
        if ending["status"] != "completed":
            print(f"A turn ended as {ending['status']}: {ending['reason']}")
    stored = dict(sql("SELECT session_id, count(*) FROM events GROUP BY session_id"))
    seen = {session.id: [each["seq"] for each in session.events] for session in sessions}
    missed = sum(seqs != list(range(1, stored[key] + 1)) for key, seqs in seen.items())
    twice = sum(times > 1 for times in witness.heard.values())
    results: Counter[str] = Counter()
    unwitnessed = unsaved = 0
    for number, session in enumerate(sessions):
        statuses = [each["status"] for each in session.stored("tool_result")]
        results.update(statuses)
        done = {str(step) for step, status in enumerate(statuses) if status == "ok"}
        lines = session.get("files/log").text.split()
        twice += len(lines) - len(set(lines))
        unsaved += len(done - set(lines))
        unwitnessed += sum(f"{number}-{step}" not in witness.heard for step in done)
    moved = sum(bool(session.stored("workspace_moved")) for session in sessions)
    print(f"Turns: {dict(endings)} of {count}; {moved} moved to another server")
    print(f"Commands: {dict(results)} of {count * STEPS}; the witness heard {len(witness.heard)}")
    print(
        f"Ran twice: {twice}. Reported done but not witnessed: {unwitnessed}; but not in the files: {unsaved}"
    )
    print(f"Events: {sum(stored.values())} stored. Followers reconnected {reconnections} times")
    print(f"Followers who missed one, or saw one twice or out of order: {missed}")
    whole = endings == {"completed": count} and results.total() == count * STEPS
    return whole and all(open_on[:2]) and not (twice or missed or unwitnessed or unsaved)


def main(count: int) -> None:
    with (
        PostgreSQL(durable=True) as postgres,
        seaweedfs() as endpoint,
        ScriptedModel() as model,
        tempfile.TemporaryDirectory() as folder,
    ):
        model.respond = obey
        os.environ.update(model.env | Bucket(endpoint).env, QUOR_DATABASE_URL=postgres.create())
        with Fleet(Path(folder)) as fleet:
            passed = trial(fleet, count)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
