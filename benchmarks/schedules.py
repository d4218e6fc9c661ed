"""Schedules that are all due at once, across kills: python -m benchmarks.schedules [COUNT]

The real server, database and sandboxes, with a stand-in model that answers at once. The server gets SIGKILL
while it is firing them, and again while it is running them.
"""

import signal
import statistics
import sys
import time
from collections import Counter
from contextlib import closing
from datetime import timedelta

from sqlalchemy import create_engine, func, select

from benchmarks.server import deployment
from quor.events.log import events
from quor.folders import data_folder
from quor.notices.tables import notices
from quor.schedules.tables import runs, schedules
from quor.sessions.tables import sessions
from quor.store import now

EACH = 50


def main(count: int) -> None:
    with deployment(0, "") as server:
        server.start()
        for first in range(0, count, EACH):
            api = server.user()
            for number in range(first, min(first + EACH, count)):
                api.ok(
                    "POST", "/schedules", json={"name": f"No. {number}", "prompt": "Go", "cron": "@yearly"}
                )
        engine = create_engine(f"sqlite:///{data_folder() / 'quor.db'}", connect_args={"timeout": 60})
        with closing(engine.connect()) as connection:

            def runs_that_are(*statuses: str) -> int:
                return connection.scalar(select(func.count()).where(runs.c.status.in_(statuses))) or 0

            def wait_for(least: int, *statuses: str, pause: float) -> None:
                while runs_that_are(*statuses) < least:
                    time.sleep(pause)

            opened, ended = ("waiting", "running", "completed"), ("completed", "failed", "stopped", "skipped")
            due = now() + timedelta(seconds=2)
            connection.execute(schedules.update().values(next_run_at=due))
            connection.commit()
            wait_for(count // 3, *opened, pause=0.005)
            server.stop(signal.SIGKILL)
            print(f"Killed with {runs_that_are(*opened)} of {count} fired", flush=True)
            server.start()
            wait_for(count, *opened, pause=0.1)
            print(f"All fired {(now() - due).total_seconds():.1f} s after they were due, restart included")
            wait_for(count // 10, *ended, pause=0.5)
            server.stop(signal.SIGKILL)
            print(
                f"Killed with {runs_that_are(*ended)} ended and {runs_that_are('running')} running",
                flush=True,
            )
            person, waits = server.start().user(), []
            while runs_that_are(*ended) < count:
                began = time.perf_counter()
                assert person.session().turn()["status"] == "completed"
                waits.append(time.perf_counter() - began)
                time.sleep(10)
            print(f"All ended {(now() - due).total_seconds():.0f} s after they were due")
            print(f"A person's turn: median {statistics.median(waits):.1f} s, longest {max(waits):.1f} s")

            of_runs = sessions.c.schedule_id.is_not(None)
            logged = select(sessions.c.schedule_id).join(events).where(of_runs)
            tallies = {
                "runs": select(runs.c.schedule_id),
                "completed runs": select(runs.c.schedule_id).filter_by(status="completed"),
                "sessions": select(sessions.c.schedule_id).where(of_runs),
                "prompts": logged.where(events.c.type == "user_message"),
                "finished turns": logged.where(events.c.type == "turn_finished"),
                "notices": select(notices.c.title),
            }
            once = {
                name: sum(n == 1 for n in Counter(connection.scalars(query)).values())
                for name, query in tallies.items()
            }
            print("Schedules with exactly one of:", ", ".join(f"{name} {n}" for name, n in once.items()))
            assert set(once.values()) == {count}


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
