"""A schedule as its owner meets it, and a way to bring its time forward."""

from quor.notices.tables import notices
from quor.schedules.tables import schedules
from quor.store import now
from tests.databases import write
from tests.serving import Session, eventually

RARELY = "0 0 29 2 *"  # so that no test meets a time of its own
OPEN = ("waiting", "running")


def told(api):
    mine = notices.select().filter_by(user_id=api.user.id).order_by(notices.c.created_at)
    return [f"{row.title}: {row.text}" for row in write(lambda c: c.execute(mine).all())]


class Planned:
    def __init__(self, api, **plan):
        self.api = api
        self.id = api.ok(
            "POST", "/schedules", json={"name": "Report", "prompt": "Do it", "cron": RARELY} | plan
        )["id"]
        self.path = f"/schedules/{self.id}"

    def detail(self):
        return self.api.ok("GET", self.path)

    def runs(self):
        return self.api.ok("GET", f"{self.path}/runs")

    def stored(self):
        return write(lambda c: c.execute(schedules.select().filter_by(id=self.id)).one())

    def set(self, **values):
        write(lambda c: c.execute(schedules.update().filter_by(id=self.id).values(values)))

    def fire(self, due=None):
        """Makes it due, and returns the run that comes of that."""
        before = {run["id"] for run in self.runs()}
        self.set(next_run_at=due or now())
        return eventually(lambda: [run for run in self.runs() if run["id"] not in before])[0]

    def ended(self, run, *, besides=()):
        def found():
            return [
                each
                for each in self.runs()
                if each["id"] == run["id"] and each["status"] not in (*OPEN, *besides)
            ]

        return eventually(found)[0]

    def session(self, run):
        return Session(self.api, run["session_id"])
