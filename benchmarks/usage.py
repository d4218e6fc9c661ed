"""Usage and notices at a company's size: python -m benchmarks.usage

1,000 users each use two of six models on every day of a year, and have 100 notices. The real server answers.
"""

import os
import random
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from datetime import timedelta
from pathlib import Path

from sqlalchemy import Connection, create_engine

from quor.accounts.tables import users
from quor.events import Spend
from quor.notices.tables import notices
from quor.store import new_id, now
from quor.usage import Meter
from quor.usage.tables import EACH_USER, EVERYONE, FIGURES, budgets, days, months
from tests.serving import Server

MODELS = [f"provider:model-{number}" for number in range(6)]


def fill(connection: Connection, first_id: str) -> None:
    ids = [first_id, *(new_id() for _ in range(999))]
    person = {"name": "", "role": "member", "operator": False, "created_at": now()}
    connection.execute(users.insert(), [{"id": id, "email": f"{id}@example.com", **person} for id in ids[1:]])
    dates = [now().date() - timedelta(days=back) for back in range(365)]
    everyone: dict[tuple, Counter] = defaultdict(Counter)
    for user_id in sorted(ids):
        rows, monthly = [], defaultdict(Counter)
        for day in dates:
            for model in random.sample(MODELS, 2):
                size = random.randint(1, 50)
                amounts = (size, size * 9000, size * 6000, size * 400, size * 10**7, 0)
                figures = dict(zip(FIGURES, amounts, strict=True))
                rows.append({"user_id": user_id, "day": day, "model": model, **figures})
                everyone[day, model].update(figures)
                monthly[day.replace(day=1), model].update(figures)
        connection.execute(days.insert(), rows)
        connection.execute(
            months.insert(),
            [
                {"user_id": user_id, "month": month, "model": m, **sums}
                for (month, m), sums in monthly.items()
            ],
        )
        notice = {"user_id": user_id, "title": "Done", "text": "Words " * 40, "link": "/", "read": False}
        connection.execute(
            notices.insert(),
            [{"id": new_id(), "key": new_id(), "created_at": now(), **notice} for _ in range(100)],
        )
    connection.execute(
        days.insert(),
        [
            {"user_id": EVERYONE, "day": day, "model": model, **sums}
            for (day, model), sums in everyone.items()
        ],
    )
    connection.execute(
        budgets.insert(), [{"subject": each, "dollars": 1e6} for each in (EVERYONE, EACH_USER)]
    )


def busy(server: Server) -> float:
    """Its processor seconds so far, which other work on the machine does not inflate."""
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Server() as server:
        os.environ["QUOR_HOME"] = home
        admin = server.start().user("admin")
        server.stop()
        with create_engine(f"sqlite:///{home}/quor.db").begin() as connection:
            fill(connection, admin.user.id)
            meter, began = Meter(None, admin.user.id), time.process_time()
            for _ in range(200):
                meter.charge(MODELS[0], Spend(input_tokens=1, cost=0.01), connection)
            print(f"Charging a request, with two budgets: {(time.process_time() - began) * 5:.1f} ms")
        server.start()
        year = f"?first={now() - timedelta(days=365):%Y-%m}"
        for path in (
            *(f"{each}{year}" for each in ("/usage", "/admin/usage", "/admin/usage/users")),
            *("/admin/usage", "/admin/budgets", "/admin/budgets/users", "/notices", "/notices/unread"),
        ):
            before = busy(server)
            times = [admin.get(path).raise_for_status().elapsed.total_seconds() * 1000 for _ in range(20)]
            work = (busy(server) - before) * 1000 / len(times)
            print(f"{path}: {statistics.median(times):.0f} ms (target 200), {work:.0f} ms of processor")
        export = admin.get(f"/admin/usage/export{year}")
        print(
            f"CSV, a year: {len(export.text.splitlines()):,} rows in {export.elapsed.total_seconds():.0f} s"
        )


if __name__ == "__main__":
    main()
