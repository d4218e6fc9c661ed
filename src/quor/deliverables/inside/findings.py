"""Runs inside a sandbox: gathers what a check finds, and prints it within the bounds of a `Report`."""

import json
import sys

MOST = 20


class Unreadable(Exception):
    """The reader would see nothing, so there is no more to check. Its text is the finding."""


class Findings:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, str], list[tuple[str, str]]] = {}
        self._skipped: dict[str, None] = {}

    def __bool__(self) -> bool:
        return bool(self._groups)

    def add(self, place: str, problem: str, *, like: str = "", unit: str = "place") -> None:
        """Findings with the same `like`, or else the same problem, are told as one."""
        self._groups.setdefault((like or problem, unit), []).append((place, problem))

    def skip(self, reason: str) -> None:
        self._skipped[reason] = None

    def print(self) -> None:
        told = [_as_one(list(dict.fromkeys(group)), unit) for (_, unit), group in self._groups.items()]
        if len(told) > MOST:
            told[MOST - 1 :] = [("", f"There are {len(told) - MOST + 1:,} more findings.")]
        report = {
            "findings": [{"place": cut(place, 100), "problem": cut(problem, 400)} for place, problem in told],
            "skipped": cut(" ".join(self._skipped), 600),
        }
        sys.stdout.buffer.write(json.dumps(report, ensure_ascii=False).encode(errors="replace"))


def _as_one(group: list[tuple[str, str]], unit: str) -> tuple[str, str]:
    (place, problem), *others = group
    if not others:
        return place, problem
    places = list(dict.fromkeys(each for each, _ in others if each and each != place))
    named = f": {', '.join(places[:4])}{', …' * (len(places) > 4)}" if places else ""
    more = f"and {len(others):,} more {unit}{'s' * (len(others) > 1)}{named}"
    return place, f"{cut(problem, 280).removesuffix('.')} ({more})."


def cut(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def quoted(text: str) -> str:
    return f'"{cut(text, 40)}"'
