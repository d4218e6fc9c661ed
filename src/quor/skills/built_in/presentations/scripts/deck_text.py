"""Measures text with the font that will draw it, and writes it at a size that fits or not at all."""

import re
import subprocess
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from deck_style import Colour, Inherited, Theme, drawing
from deck_template import POINT, Box, SlideError
from PIL import ImageFont
from pptx.util import Pt

_SLACK = 1.03  # PowerPoint and LibreOffice do not break lines at quite the same place
_WORDS = re.compile(r"[\u2e80-\ud7ff\uff00-\uffef]|[^ \u2e80-\ud7ff\uff00-\uffef]+| ")


@dataclass(frozen=True)
class Paragraph:
    """What is None comes from the placeholder."""

    text: str
    level: int = 0
    size: float | None = None
    bold: bool | None = None
    colour: Colour | None = None
    bullet: bool | None = None
    before: float | None = None
    align: str | None = None


@cache
def _font(family: str, bold: bool) -> Any:
    pattern = re.sub(r"([-:,\\])", r"\\\1", family) + (":bold" if bold else "")
    found = subprocess.run(["fc-match", "-f", "%{file}", "--", pattern], capture_output=True, text=True)
    return ImageFont.truetype(found.stdout, 200)


def width_of(text: str, family: str, size: float, bold: bool = False) -> float:
    narrow = "".join(each for each in text if unicodedata.east_asian_width(each) not in "WF")
    return float(_font(family, bold).getlength(narrow) / 200 + len(text) - len(narrow)) * size * _SLACK


def _runs(text: str) -> list[tuple[str, bool]]:
    return [(part, n % 2 == 1) for n, part in enumerate(re.split(r"\*\*(.+?)\*\*", text)) if part]


def count_lines(text: str, family: str, size: float, bold: bool, room: float, tracking: float = 0) -> float:
    """Infinite when one word is wider than the room, since it would be broken in the middle."""
    lines = 0
    for line in text.split("\n"):
        lines, used = lines + 1, 0.0
        for run, strong in _runs(line):
            for word in _WORDS.findall(run):
                width = width_of(word, family, size, bold or strong) + tracking * len(word)
                if width > room and "/" not in word:
                    return float("inf")
                if used + width > room and word != " ":
                    more, used = divmod(width, room)
                    lines += 1 + int(more)
                else:
                    used += width
    return lines


class Text:
    """Paragraphs bound for a placeholder, or with no `inherited`, for a text box without margins."""

    def __init__(self, paragraphs: list[Paragraph], theme: Theme, inherited: Inherited | None = None) -> None:
        self.paragraphs, self.theme, self.inherited = paragraphs, theme, inherited

    def _size(self, paragraph: Paragraph, scale: float) -> float:
        size = paragraph.size or (self.inherited.size(paragraph.level) if self.inherited else 18)
        return size if scale == 1 else max(round(size * scale), min(size, 12))

    def height(self, width: float, scale: float = 1) -> float:
        style = self.inherited
        total = style.inset("t") + style.inset("b") if style else 0
        for number, paragraph in enumerate(self.paragraphs):
            text, level, size = paragraph.text, paragraph.level, self._size(paragraph, scale)
            family, bold, tracking = self.theme.font, bool(paragraph.bold), 0.0
            indent, before = 18.0 * (level + 1) * bool(paragraph.bullet), paragraph.before
            if style:
                face = style.get(level, "a:defRPr/a:latin/@typeface", "+mn-lt")
                family = self.theme.fonts.get(face, face)
                bold = bold or style.get(level, "a:defRPr/@b") in ("1", "true")
                text = text if style.get(level, "a:defRPr/@cap", "none") == "none" else text.upper()
                tracking = int(style.get(level, "a:defRPr/@spc", 0)) / 100
                indent = 0 if paragraph.bullet is False else int(style.get(level, "@marL", 0)) / POINT
                indent += style.inset("l") + style.inset("r")
            line = size * max(1.2, sum(_font(family, bold).getmetrics()) / 200)
            if style:
                before = style.spacing(level, "spcBef", line, 0) if before is None else before
                total += style.spacing(level, "spcAft", line, 0) * (number < len(self.paragraphs) - 1)
                line = style.spacing(level, "lnSpc", line, line)
            total += (before or 0) * bool(number) + line * count_lines(
                text, family, size, bold, width - indent, tracking
            )
        return total

    def fit(self, box: Box, what: str, smallest: float) -> float:
        """The largest scale, up to 1, at which it fits with its main text no smaller than `smallest`."""
        main = self.paragraphs[-1 if self.paragraphs[-1].level == 0 else 0]
        size = self._size(main, 1)
        scales = [1, *(points / size for points in range(int(size) - 1, int(smallest) - 1, -1))]
        if self.inherited:  # some placeholders are drawn less tall than the one line they are meant for
            box = box._replace(height=max(box.height, self._shortened(1).height(10_000, scales[-1])))
        for scale in scales:
            if self.height(box.width, scale) <= box.height:
                return scale
        length = sum(len(each.text) for each in self.paragraphs)
        low, high = 0, length
        while high - low > 1:
            middle = (low + high) // 2
            fits = self._shortened(middle).height(box.width, scales[-1]) <= box.height
            low, high = (middle, high) if fits else (low, middle)
        raise SlideError(
            f"{what} does not fit, even at {self._size(main, scales[-1]):.0f} pt. Cut at least "
            f"{length - low} of its {length} characters, or move some to the notes or to another slide."
        )

    def _shortened(self, length: int) -> "Text":
        kept = []
        for paragraph in self.paragraphs:
            if length > 0:
                kept.append(replace(paragraph, text=paragraph.text[:length]))
            length -= len(paragraph.text)
        return Text(kept, self.theme, self.inherited)

    def write(self, frame: Any, scale: float = 1) -> None:
        frame.text, frame.word_wrap = "", True
        for number, paragraph in enumerate(self.paragraphs):
            target = frame.add_paragraph() if number else frame.paragraphs[0]
            self._arrange(target, paragraph if number else replace(paragraph, before=None))
            for row, line in enumerate(paragraph.text.split("\n")):
                if row:
                    target.add_line_break()
                for text, strong in _runs(line):
                    run = target.add_run()
                    run.text = text
                    self._dress(run.font, replace(paragraph, bold=strong or paragraph.bold), scale)
            if not paragraph.text:  # an empty cell is still as tall as its font
                size = round(self._size(paragraph, scale) * 100)
                target._p.append(drawing(f'<a:endParaRPr sz="{size}"/>'))

    def _arrange(self, target: Any, paragraph: Paragraph) -> None:
        target.level = paragraph.level
        if paragraph.before is not None:
            target.space_before = Pt(paragraph.before)
        properties = target._p.get_or_add_pPr()
        if align := paragraph.align or (None if self.inherited else "l"):
            properties.set("algn", align)
        if paragraph.bullet is False:
            properties.attrib.update({"marL": "0", "indent": "0"})
            properties.append(drawing("<a:buNone/>"))
        elif paragraph.bullet and not self.inherited:
            properties.attrib.update({"marL": str(Pt(18 * (paragraph.level + 1))), "indent": str(-Pt(18))})
            properties.append(drawing('<a:buChar char="•"/>'))

    def _dress(self, font: Any, paragraph: Paragraph, scale: float) -> None:
        font.bold = paragraph.bold
        if scale != 1 or paragraph.size or not self.inherited:
            font.size = Pt(self._size(paragraph, scale))
        if colour := paragraph.colour or (None if self.inherited else self.theme.ink):
            font._element.append(drawing(colour.fill))
        if not self.inherited:
            font.name = self.theme.typeface


def points(items: Any, level: int = 0) -> list[Paragraph]:
    """A string is one point, and a list within a list holds the points below the one before it."""
    paragraphs = []
    for item in [items] if isinstance(items, str) else items:
        if isinstance(item, list | tuple):
            paragraphs += points(item, min(level + 1, 4))
        elif str(item).strip():
            paragraphs.append(Paragraph(str(item), level, bullet=True))
    return paragraphs
