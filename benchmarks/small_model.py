"""Gives a small model everyday jobs through `quor run`, and checks what it hands back against the data.

    .venv/bin/python benchmarks/small_model.py [--model embedded:NAME] [--tries N] [--keep DIR] [JOB…]

The checks find missing files, and figures that are wrong or invented. They cannot tell whether a chart is
well drawn or a sentence is true: use --keep and look.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

EXAMPLES = Path(__file__).parent.parent / "examples"
WEATHER, POWER, EMPLOYMENT = "seattle-weather.csv", "iowa-electricity.csv", "us-employment.csv"
MOST_STEPS = 4

Row = dict[str, str]
Check = Callable[[Path, str], str | None]
"""Takes the outputs and the last reply; returns what is wrong."""


def rows(file: str) -> list[Row]:
    with (EXAMPLES / file).open() as lines:
        return list(csv.DictReader(lines))


def grouped(file: str, key: Callable[[Row], str], column: str, *summaries: Callable) -> list[list[float]]:
    """One series for each fair reading of the goal, such as totals or averages."""
    groups = defaultdict(list)
    for row in rows(file):
        groups[key(row)].append(float(row[column]))
    return [[summary(values) for values in groups.values()] for summary in summaries]


def near(written: str, figure: float) -> bool:
    """Rounded to no worse than a tenth, or a part in a thousand."""
    return abs(float(written.replace(",", "")) - figure) <= max(0.051, figure / 1000)


def holds(text: str, figures: Iterable[float]) -> bool:
    written = re.findall(r"\d[\d,]*(?:\.\d+)?(?:e\+\d+)?", text)
    return all(any(near(each, figure) for each in written) for figure in figures)


def invented(text: str, figures: list[float]) -> list[str]:
    """Numbers that are none of the figures, but for short whole ones, which may be years or counts."""
    written = re.findall(r"\d[\d,]*\.\d+(?:e\+\d+)?|\d+(?=%)|\d[\d,]{4,}\d|\d{5,}", text)
    return [each for each in written if not any(near(each, figure) for figure in figures)]


def read(file: Path) -> str:
    if file.suffix not in (".xlsx", ".docx"):
        text = file.read_text(errors="replace")
        return text.replace(",", " ") if file.suffix == ".csv" else text
    with zipfile.ZipFile(file) as archive:
        parts = [name for name in archive.namelist() if re.search(r"sheet\d+\.xml$|document\.xml$", name)]
        return re.sub(r"<[^>]*>", " ", " ".join(archive.read(name).decode() for name in parts))


def chart(outputs: Path, _: str) -> str | None:
    return None if any(outputs.glob("*.png")) else "no chart"


def plots(column: str) -> Check:
    def check(outputs: Path, _: str) -> str | None:
        events = json.loads((outputs.parent / "events.json").read_text())
        script = [str(event["arguments"]) for event in events if event["type"] == "tool_call"][-1]
        return None if re.search(rf"""[.'"]{column}\\?['"\].]""", script) else f"{column} is not plotted"

    return check


def document(suffixes: str, readings: list[list[float]]) -> Check:
    def check(outputs: Path, _: str) -> str | None:
        texts = [read(file) for file in outputs.glob("*.*") if file.suffix in suffixes.split()]
        if not texts:
            return f"no {suffixes} file"
        if not any(holds(text, series) for text in texts for series in readings):
            return "wrong figures"
        strays = invented(" ".join(texts), [figure for series in readings for figure in series])
        return f"figures not from the data: {', '.join(strays[:3])}" if strays else None

    return check


def answer(*figures: float, words: str = "") -> Check:
    return lambda _, reply: None if holds(reply, figures) and re.search(words, reply) else "wrong answer"


@dataclass(frozen=True)
class Job:
    goal: str
    attachment: str | None
    checks: tuple[Check, ...]


REPORT = ".md .txt .html .docx"
YEARS = len({row["date"][:4] for row in rows(WEATHER)})
RAIN = grouped(WEATHER, lambda row: row["date"][5:7], "precipitation", mean, sum, lambda v: sum(v) / YEARS)

# The prompt and the adapter were tuned on these.
TUNED = {
    "rainfall": Job(
        "Write a one-page report on how Seattle's rainfall varies by month, with a chart",
        WEATHER,
        (chart, document(REPORT, RAIN)),
    ),
    "sources": Job(
        "Write a short report comparing Iowa's sources of electricity, with a chart",
        POWER,
        (chart, document(REPORT, grouped(POWER, lambda row: row["source"], "net_generation", mean, sum))),
    ),
    "construction": Job(
        "Draw a line chart of construction jobs over time", EMPLOYMENT, (chart, plots("construction"))
    ),
    "spreadsheet": Job(
        "Make an Excel spreadsheet of the average maximum temperature for each kind of weather",
        WEATHER,
        (document(".xlsx", grouped(WEATHER, lambda row: row["weather"], "temp_max", mean)),),
    ),
    "snow": Job(
        "On how many days was the weather snow?",
        WEATHER,
        (answer(sum(row["weather"] == "snow" for row in rows(WEATHER))),),
    ),
}

# Nothing was changed to suit these. Once something is, move the job up and write a new one.
HELD_OUT = {
    "factories": Job(
        "Write a report on how manufacturing employment changed from year to year, with a chart",
        EMPLOYMENT,
        (chart, document(REPORT, grouped(EMPLOYMENT, lambda row: row["month"][:4], "manufacturing", mean))),
    ),
    "totals": Job(
        "Save a CSV file with the total generation in each year",
        POWER,
        (document(".csv", grouped(POWER, lambda row: row["year"], "net_generation", sum)),),
    ),
    "wind": Job(
        "What was the highest wind speed, and on which date?",
        WEATHER,
        (
            answer(
                max(float(row["wind"]) for row in rows(WEATHER)), words="2012-12-17|December 17|17 December"
            ),
        ),
    ),
    "squares": Job(
        "What is the sum of the squares of the numbers from 1 to 250?",
        None,
        (answer(sum(number**2 for number in range(1, 251))),),
    ),
    "capital": Job("What is the capital of Australia?", None, (answer(words="Canberra"),)),
}


def attempt(job: Job, model: str, folder: Path) -> tuple[str | None, int]:
    """What was wrong, if anything, and the number of steps."""
    outputs = folder / "outputs"
    folder.mkdir(parents=True)
    command = [sys.executable, "-m", "quor", "run", job.goal, "--json", "--model", model]
    command += ["--out", str(outputs), "--max-steps", str(MOST_STEPS)]
    command += ["--attach", str(EXAMPLES / job.attachment)] if job.attachment else []
    with tempfile.TemporaryDirectory() as home:
        run = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"QUOR_HOME": home})
    events = [event for event in map(json.loads, run.stdout.splitlines()) if event.get("seq")]
    (folder / "events.json").write_text(json.dumps(events, indent=1))
    replies = [event["text"] for event in events if event["type"] == "assistant_message"]
    if run.returncode:
        return (run.stderr.strip() or f"status {run.returncode}").splitlines()[-1], len(replies)
    return next(filter(None, (check(outputs, replies[-1]) for check in job.checks)), None), len(replies)


def main() -> None:
    jobs = TUNED | HELD_OUT
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(jobs)}; all by default")
    parser.add_argument("--model", default="embedded:SmolLM2-1.7B-Instruct")
    parser.add_argument("--tries", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder for each try's outputs and events")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(jobs):
        parser.error(f"no such job: {', '.join(unknown)}")

    print("| Job | Tuned on | Result | Steps | Seconds |\n|---|---|---|---|---|")
    faults = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.jobs or jobs:
            for number in range(1, options.tries + 1):
                start = time.monotonic()
                fault, steps = attempt(
                    jobs[name], options.model, Path(options.keep or scratch, f"{name}-{number}")
                )
                faults.append(fault)
                cells = (
                    name,
                    "yes" if name in TUNED else "no",
                    fault or "pass",
                    steps,
                    round(time.monotonic() - start),
                )
                print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print(f"\n{faults.count(None)} of {len(faults)} passed with {options.model}")


if __name__ == "__main__":
    main()
