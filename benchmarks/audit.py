"""The audit page's searches in a log of a million entries: python -m benchmarks.audit [ENTRIES]

Through the real server. A search that matches nothing is the slowest, since it reads the whole log.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from sqlalchemy import create_engine

from quor.gateway.tables import audit
from quor.store import Database, new_id, now
from tests.serving import Server

_START = now() - timedelta(days=30)


def fill(path: Path, count: int) -> None:
    Database(path).close()
    with closing(create_engine(f"sqlite:///{path}").connect()) as connection:
        for first in range(0, count, 50_000):
            rows = [
                {
                    "id": f"{n:016x}" if n == count // 2 else new_id(),
                    "at": _START + timedelta(seconds=n),
                    "kind": "admin" if n % 5000 == 0 else "network",
                    "outcome": "noted" if n % 5000 == 0 else "blocked" if n % 50 == 1 else "allowed",
                    "user_id": f"user-{n // 100 % 1000}",
                    "session_id": f"session-{n // 100}",
                    "destination": f"host-{random.randrange(5000)}.example.com:443",
                }
                for n in range(first, min(first + 50_000, count))
            ]
            same = {"method": "GET", "path": "/a/page", "rule": "public web", "sent": 0, "received": 1000}
            connection.execute(audit.insert(), [row | same for row in rows])
        connection.commit()


def main(count: int) -> None:
    searches = {
        "The newest": {},
        "A page from the middle": {"before": f"{count // 2:016x}"},
        "One user": {"user_id": "user-7"},
        "One session": {"session_id": "session-7", "kind": "network", "outcome": "allowed"},
        "Admins' changes": {"kind": "admin"},
        "One day": {"since": _START.isoformat(), "until": (_START + timedelta(days=1)).isoformat()},
        "One host": {"destination": "host-77."},
        "A kind and outcome that match nothing": {"kind": "admin", "outcome": "allowed"},
        "A host that matches nothing": {"destination": "nowhere"},
    }
    with tempfile.TemporaryDirectory() as home, Server() as server:
        os.environ["QUOR_HOME"] = home
        fill(Path(home, "quor.db"), count)
        admin = server.start().user("admin")
        for name, wanted in searches.items():
            times = []
            for _ in range(7):
                began = time.perf_counter()
                found = admin.ok("GET", "/admin/audit", params={**wanted, "limit": 51})
                times.append(time.perf_counter() - began)
            print(f"{name}: {statistics.median(times) * 1000:.0f} ms, {len(found)} entries (target 200)")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
