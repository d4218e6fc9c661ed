"""What `quor eval` prints. Progress goes to stderr, and the results to stdout."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from quor.cli.transcript import plain
from quor.evals import Evaluation, Proof, Results, Tally, Task, Trial

_MARKS = {"passed": ("✓", "green"), "failed": ("✗", "red"), "error": ("!", "yellow")}
_CAUSES = {"provider": "The provider failed. ", "broken task": "The task could not be run or checked. "}


class Scoreboard:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._out = Console(highlight=False, markup=False, emoji=False)
        self._aside = Console(highlight=False, markup=False, emoji=False, stderr=True, soft_wrap=True)
        if not self._out.is_terminal:
            self._out.width = 160  # a file has no edge to wrap at
        self._several_models = self._several_tries = False

    def status(self, text: str) -> None:
        self._aside.print(plain(text), style="dim")

    def show_tasks(self, tasks: Sequence[Task]) -> None:
        if self._as_json:
            listed = [
                {"name": e.name, "kind": e.kind, "folder": str(e.folder), "messages": e.messages}
                for e in tasks
            ]
            click.echo(json.dumps(listed, indent=2))
            return
        table = _table(["Task", "Kind", "Turns", "Prompt"])
        room = max(20, self._out.width - max(len(task.name) + len(task.kind) for task in tasks) - 18)
        for task in tasks:
            prompt = Text(plain(" ".join(task.messages[0].split())))
            prompt.truncate(room, overflow="ellipsis")
            table.add_row(plain(task.name), task.kind, str(len(task.messages)), prompt)
        self._out.print(table)

    @contextmanager
    def following(self, evaluation: Evaluation, tasks: Sequence[Task]) -> Iterator[None]:
        results, spinner = evaluation.results, Spinner("dots", style="cyan")
        rounds = results.planned // len(tasks)
        self._several_models, self._several_tries = (
            len(evaluation.models) > 1,
            rounds > len(evaluation.models),
        )
        self.status(
            f"{_count(len(tasks), 'task')} for {', '.join(evaluation.models)}: {results.planned} to try, "
            f"{results.jobs} at a time. Where prices are known, the caps add up to "
            f"${rounds * sum(task.caps.max_cost for task in tasks):,.2f}."
        )

        def progress() -> Spinner:
            running = plain(", ".join(evaluation.running))
            spinner.text = Text(f"{len(results.trials)} of {results.planned} done · {running}", "dim")
            return spinner

        with Live(console=self._aside, transient=True, get_renderable=progress, redirect_stdout=False):
            yield

    def show_trial(self, trial: Trial) -> None:
        facts = f" · {_count(trial.spend.steps, 'step')} · {_duration(trial.seconds)}"
        self._aside.print(Text.assemble(_MARKS[trial.outcome], " ", self._name(trial), (facts, "dim")))

    def show_results(self, results: Results, out: Path | None) -> None:
        if self._as_json:
            click.echo(results.model_dump_json(indent=2))
        elif results.trials:
            self._show_tables(results)
        if left := results.planned - len(results.trials):
            self.status(
                f"{left} of {results.planned} were not tried: it was stopped, or a provider kept failing."
            )
        if out and results.trials:
            self.status(f"The results, files and transcripts are in {out}.")

    def show_proof(self, proof: Proof) -> None:
        said = (
            f"{proof.right} right and {proof.wrong} wrong judged so" if proof.right else "has no right sample"
        )
        mark = _MARKS["failed" if proof.problems else "passed" if proof.right else "error"]
        console = self._aside if self._as_json else self._out
        for line in proof.problems or [said]:
            console.print(Text.assemble(mark, plain(f" {proof.task}: {line}")), soft_wrap=True)

    def show_proofs(self, proofs: Sequence[Proof]) -> None:
        if self._as_json:
            click.echo(json.dumps([proof.model_dump() for proof in proofs], indent=2))

    def _show_tables(self, results: Results) -> None:
        models = results.models
        for heading, rows in (
            ("Task", {model: each.tasks for model, each in models.items()}),
            ("Kind", {model: each.kinds | {"All": each.total} for model, each in models.items()}),
        ):
            table = _table(
                [heading, *["Model"] * self._several_models], ["Passed", "Steps", "Tokens", "Cost", "Time"]
            )
            names = dict.fromkeys(name for tallies in rows.values() for name in tallies)
            for name in sorted(names, key=lambda each: each == "All"):
                present = [(model, tallies[name]) for model, tallies in rows.items() if name in tallies]
                for place, (model, tally) in enumerate(present):
                    labels = [plain(name) * (not place), *[model] * self._several_models]
                    table.add_row(*labels, *_cells(tally), style="bold" if name == "All" else "")
            self._out.print("", table)
        self._out.print("Steps, tokens, cost and time are the means of a try.", style="dim")
        for outcome, heading in (("failed", "Failed"), ("error", "Not judged, and left out of the scores")):
            trials = [each for each in results.trials if each.outcome == outcome]
            if trials:
                self._out.print(f"\n{heading}", style="bold")
            for trial in trials:
                reason = plain(f": {_CAUSES.get(trial.cause or '', '')}{trial.reason}")
                self._out.print(
                    Text.assemble(_MARKS[outcome], " ", self._name(trial), reason), soft_wrap=True
                )
        self._out.print()
        for model, standing in models.items():
            self._out.print(Text.assemble((model, "bold"), _conclusion(standing.total)), soft_wrap=True)

    def _name(self, trial: Trial) -> str:
        number, model = f" #{trial.number}" * self._several_tries, f" ({trial.model})" * self._several_models
        return plain(f"{trial.task}{number}{model}")


def _table(words: Sequence[str], figures: Sequence[str] = ()) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in words:
        table.add_column(heading, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _cells(tally: Tally) -> list[str | Text]:
    judged, spend = tally.passed + tally.failed, tally.spend
    errors = (f" +{tally.errors}!" if judged else "error", "yellow") if tally.errors else ""
    if not judged:
        return [Text.assemble(errors)]
    colour = "red" if not tally.passed else "" if tally.failed else "green"
    return [
        Text.assemble((f"{tally.passed}/{judged}", colour), errors),
        f"{spend.steps / judged:.1f}".removesuffix(".0"),
        f"{(spend.input_tokens + spend.output_tokens) / judged:,.0f}",
        "unknown" if spend.cost is None else _dollars(spend.cost / judged),
        _duration(tally.seconds / judged),
    ]


def _conclusion(total: Tally) -> str:
    if total.score is None or total.interval is None:
        return " has no score: none of its tries could be judged."
    cost, (low, high) = total.spend.cost, total.interval
    spent = "at an unknown cost" if cost is None else f"for {_dollars(cost)}"
    each = f", or {_dollars(cost / total.passed)} a pass" if cost and total.passed else ""
    return f" scores {total.score:.0%} (95% interval {low:.0%} to {high:.0%}), {spent}{each}."


def _dollars(cost: float) -> str:
    return f"${cost:,.{4 if 0 < cost < 0.1 else 2}f}"


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
