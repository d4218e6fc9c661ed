"""The processes beneath one that a test or a benchmark started."""

from contextlib import suppress
from pathlib import Path


def descendants(pid):
    """Parents come before their children."""
    found = []
    with suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, children.read_text().split()):
                found += [child, *descendants(child)]
    return found


def guest_of(server, session):
    """The first process of that session's sandbox."""
    workspace = session.detail()["workspace_id"]
    for pid in descendants(server.process.pid):
        with suppress(OSError):
            if f"/{workspace}/" in Path(f"/proc/{pid}/mountinfo").read_text():
                return pid
    raise AssertionError("the session has no sandbox")
