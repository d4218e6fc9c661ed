"""Cuts a document into passages. They do not overlap, so in order they are the whole text."""

import math
import re
from collections.abc import Iterable, Iterator

from quor.knowledge.extraction import Section

LONGEST = 1400  # characters: about as much as a small embedding model takes in
_BREAKS = [re.compile(each) for each in (r"\n\s*\n", r"\n", r"[.!?。]\s", r"\s")]


def cut(sections: Iterable[Section]) -> list[Section]:
    """A passage stays within its page, slide, sheet or heading."""
    return [Section(place=each.place, text=text) for each in sections for text in _pieces(each.text)]


def to_embed(title: str, text: str) -> str:
    """A passage from the middle of a document often does not say what it is about."""
    return text if title in text[: len(title) + 10] else f"{title}\n{text}"


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while (left := len(text) - start) > 0:
        end = len(text)
        if left > LONGEST:  # pieces of one size, so that the last is not a scrap
            even = left // math.ceil(left / LONGEST)
            end = _break_near(text, start + even, start + even * 2 // 3, start + min(LONGEST, even * 4 // 3))
        if piece := text[start:end].strip("\n").rstrip():
            yield piece
        start = end


def _break_near(text: str, best: int, first: int, last: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, first, last)]:
            return min(ends, key=lambda end: abs(end - best))
    return best
