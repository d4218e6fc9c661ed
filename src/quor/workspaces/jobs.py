"""Tells the user's processes in a sandbox from those that Quor keeps there."""

from collections.abc import Collection, Sequence

from quor.sandbox import RunningProcess

# By their command lines. A process that poses as one of these only lets its sandbox sleep sooner.
_OURS = {"quor.deliverables.inside.serve_app": "App preview", "/browser_daemon.py ": "The agent's browser"}


def purpose_of(process: RunningProcess) -> str | None:
    """What it is for, if it is Quor's own."""
    return next((purpose for mark, purpose in _OURS.items() if mark in process.command), None)


def with_descendants(roots: Collection[int], processes: Sequence[RunningProcess]) -> set[int]:
    found = set(roots)
    while more := {each.pid for each in processes if each.parent in found} - found:
        found |= more
    return found


def time_worked(processes: Sequence[RunningProcess]) -> float:
    """Processor seconds so far, without what previews and the browser spend on waiting."""
    ours = with_descendants([each.pid for each in processes if purpose_of(each)], processes)
    return sum(each.cpu_time + each.reaped_time for each in processes if each.pid not in ours)
