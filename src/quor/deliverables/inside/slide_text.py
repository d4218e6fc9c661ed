"""Runs inside a sandbox: sets a shape's text in lines, as PowerPoint does on opening the file.

LibreOffice's drawing would not do: it shrinks text that PowerPoint shrinks only once somebody edits it.
All lengths are in points."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from quor.deliverables.inside.slide_fonts import Font

Element = Any
EMU = 12700
LEADING = 1.2
CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
# A line may end after each of these.
PIECE = re.compile(rf"\n|[{CJK}] *|[^ \t\n{CJK}–—-]+[–—-]*[ \t]*|[–—-]+[ \t]*|[ \t]+")  # noqa: RUF001


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def within(self, other: "Box") -> "Box":
        """The part that both cover; a side is negative if there is none."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def meets(self, other: "Box", by: float) -> bool:
        both = self.within(other)
        return min(both.width, both.height) > by

    def beyond(self, other: "Box") -> tuple[float, str]:
        """How far it reaches out of the other at the most, and on which side."""
        return max(
            (other.left - self.left, "left"),
            (other.top - self.top, "top"),
            (self.right - other.right, "right"),
            (self.bottom - other.bottom, "bottom"),
        )


class Line(NamedTuple):
    ink: Box
    size: float
    gapped: bool = False
    """A run of spaces leaves room in it, where something else may be meant to stand."""


class Style(NamedTuple):
    """Where a shape's settings come from, the nearest first."""

    bodies: list[Element]
    lists: list[Element]
    theme_fonts: dict[str, str]


def inherited(elements: list[Element], attribute: str, default: str) -> str:
    return str(next((each.get(attribute) for each in elements if each.get(attribute) is not None), default))


def found(elements: list[Element], path: str) -> list[Element]:
    """`path` is local names with slashes between them."""
    path = "/".join(f"{{*}}{name}" for name in path.split("/"))
    return [child for each in elements for child in each.iterfind(path)]


def text_of(body: Element) -> str:
    paragraphs = found([body], "p")
    return " ".join("".join(t.text or " " for t in each.iter("{*}t", "{*}br")) for each in paragraphs).strip()


def share(value: str) -> float:
    return float(value[:-1]) / 100 if value.endswith("%") else float(value) / 100_000


def set_text(body: Element, style: Style, width: float, height: float) -> list[Line]:
    """The lines that have ink, measured from the top left corner of a shape of this size."""
    left, right = (int(inherited(style.bodies, side, "91440")) / EMU for side in ("lIns", "rIns"))
    top, bottom = (int(inherited(style.bodies, side, "45720")) / EMU for side in ("tIns", "bIns"))
    columns = int(inherited(style.bodies, "numCol", "1"))
    wraps = inherited(style.bodies, "wrap", "square") != "none"
    lines, depth = flow(body, style, (width - left - right) / columns, wraps)
    room = height - top - bottom
    if columns > 1:  # those before the last are full, and so cannot overflow
        before = room * (columns - 1)
        lines = [moved(line, (width - left - right) * (1 - 1 / columns), -before) for line in lines]
        lines, depth = [line for line in lines if line.ink.top >= 0], max(room, depth - before)
    down = {"ctr": 0.5, "b": 1}.get(inherited(style.bodies, "anchor", "t"), 0) * (room - depth)
    return [moved(line, left, top + down) for line in lines]


def moved(line: Line, across: float, down: float) -> Line:
    left, top, right, bottom = line.ink
    return line._replace(ink=Box(left + across, top + down, right + across, bottom + down))


def flow(body: Element, style: Style, width: float, wraps: bool = True) -> tuple[list[Line], float]:
    """The lines that have ink, and the depth of all of them."""
    fit = [each for body in style.bodies for each in body if each.tag.lower().endswith("autofit")][:1]
    scale, squeeze = share(inherited(fit, "fontScale", "100%")), share(inherited(fit, "lnSpcReduction", "0"))
    lines: list[Line] = []
    depth = after = 0.0
    for paragraph in found([body], "p"):
        settings = found([paragraph], "pPr")
        settings += found(style.lists, f"lvl{int(inherited(settings, 'lvl', '0')) + 1}pPr")
        margin, indent = (int(inherited(settings, name, "0")) / EMU for name in ("marL", "indent"))
        marks = [each for one in settings for each in one if re.search("}bu(None|Char|Auto|Blip)", each.tag)]
        first = margin if marks and not marks[0].tag.endswith("None") else max(0, margin + indent)
        align = {"ctr": 0.5, "r": 1}.get(inherited(settings, "algn", "l"), 0)
        words = list(_words(paragraph, found(settings, "defRPr"), style.theme_fonts, scale))
        rows = list(_rows(words, width - first, width - margin, wraps))
        if depth:
            depth += after + _space(settings, "spcBef", rows[0].size, 0)
        for number, row in enumerate(rows):
            pitch = _space(settings, "lnSpc", row.size, 1) * (1 - squeeze)
            start = margin if number else first
            start += align * (width - start - row.inked)
            depth += pitch
            if row.inked:  # from the top of a capital to the baseline
                base = depth - 0.22 * min(pitch, row.size * LEADING)
                ink = Box(start + row.lead, base - 0.66 * row.size, start + row.inked, base)
                lines.append(Line(ink, row.size, "    " in row.text.strip()))
        after = _space(settings, "spcAft", rows[-1].size, 0)
    return lines, depth


def _space(settings: list[Element], name: str, size: float, default: float) -> float:
    given = [child for each in found(settings, name) for child in each][:1]
    if given and given[0].tag.endswith("spcPts"):
        return int(given[0].get("val")) / 100
    return (share(given[0].get("val")) if given else default) * size * LEADING


def _words(
    paragraph: Element, defaults: list[Element], theme_fonts: dict[str, str], scale: float
) -> Iterator[list[tuple[str, Font]]]:
    """Each is what must stay on one line, which may be in several runs."""

    def font(settings: list[Element]) -> Font:
        family = inherited(found(settings, "latin"), "typeface", "+mn-lt")
        size = int(inherited(settings, "sz", "1800")) / 100 * scale
        size *= 1 if share(inherited(settings, "baseline", "0")) == 0 else 2 / 3
        bold, italic = (inherited(settings, name, "0") in ("1", "true") for name in "bi")
        spacing = int(inherited(settings, "spc", "0")) / 100
        return Font(theme_fonts.get(family[:3], family), size, bold, italic, spacing)

    word: list[tuple[str, Font]] = []
    text = "\n"
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        settings = found([run], "rPr") + defaults
        text = "\n" if run.tag.endswith("}br") else run.findtext("{*}t") or ""
        if run.get("type") == "slidenum":  # whose stored text may be a stand-in
            text = "0"
        face = font(settings)
        for piece in PIECE.findall(text.upper() if inherited(settings, "cap", "") == "all" else text):
            if word and (piece == "\n" or re.search(rf"[ \t\n{CJK}–—-]$", word[-1][0])):  # noqa: RUF001
                yield word
                word = []
            word.append((piece, face))
    if word:
        yield word
    if not word or word[-1][0] == "\n":  # an empty line still has a height
        yield [("", font(found([paragraph], "endParaRPr") + defaults))]


@dataclass
class _Row:
    used: float = 0
    lead: float = 0
    """Spaces before the first letter."""
    inked: float = 0
    text: str = ""
    sizes: list[float] = field(default_factory=list)

    @property
    def size(self) -> float:
        return max(self.sizes)


def _rows(words: list[list[tuple[str, Font]]], first: float, later: float, wraps: bool) -> Iterator[_Row]:
    row, room = _Row(), first
    words = words[::-1]
    while words:
        word = words.pop()
        text = "".join(piece for piece, _ in word)
        if text == "\n":
            row.sizes = row.sizes or [word[0][1].size]
            yield row
            row, room = _Row(), later
            continue
        full = sum(font.width(piece.replace("\t", "    ")) for piece, font in word)
        inked = full - word[-1][1].width(text[len(text.rstrip()) :].replace("\t", "    "))
        if wraps and text.strip() and row.used + inked > room * 1.01 + 0.5:
            if row.used:
                yield row
                row, room = _Row(), later
            if inked > room * 1.01 + 0.5 and len(text.strip()) > 1:  # it is broken wherever the line ends
                words += [[(letter, font)] for piece, font in word for letter in piece][::-1]
                continue
        if text.strip():
            row.lead = row.lead if row.inked else row.used
            row.inked = row.used + inked
        row.used += full
        row.text += text
        row.sizes += [font.size for _, font in word]
    yield row
