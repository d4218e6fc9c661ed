"""Quor's own time for one step of a long turn: python -m benchmarks.agent

A real `quor run` works against a model that answers at once with a command that prints one line. A step
is the time from one request's arrival to the next one's, so it holds all that Quor does: reading the
reply, logging, the command itself, and building and sending the next request.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time

from tests.fakes.model import ScriptedModel, call, say

STEPS, RUNS, AROUND = 206, 5, 5


class TimedModel(ScriptedModel):
    def __init__(self) -> None:
        super().__init__()
        self.arrivals: list[float] = []

    def next_step(self, body: bytes) -> object:
        self.arrivals.append(time.perf_counter())
        return super().next_step(body)


def step_times() -> list[float]:
    with TimedModel() as model, tempfile.TemporaryDirectory() as home:
        model.script(*(call("bash", command=f"printf '%0200d\\n' {n}") for n in range(STEPS)), say("Done."))
        environment = {**os.environ, **model.env, "QUOR_HOME": home}
        command = [sys.executable, "-m", "quor", "run", "Count", "--json"]
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        return [later - earlier for earlier, later in itertools.pairwise(model.arrivals)]


def main() -> None:
    runs = [step_times() for _ in range(RUNS)]
    early, late = (
        statistics.median(each for run in runs for each in run[step - AROUND : step + AROUND])
        for step in (10, 200)
    )
    print(
        f"step 10: {early * 1000:.1f} ms; step 200: {late * 1000:.1f} ms; ratio {late / early:.2f} (target 2)"
    )


if __name__ == "__main__":
    main()
