"""Runs inside a sandbox: how wide text is in the font that its reader will see."""

import re
import subprocess
import unicodedata
from functools import cache
from typing import NamedTuple

from PIL import ImageFont

SAME_METRICS = {
    "calibri": "carlito",
    "calibri light": "carlito",
    "cambria": "caladea",
    "arial": "liberation sans",
    "helvetica": "liberation sans",
    "arial narrow": "liberation sans narrow",
    "times new roman": "liberation serif",
    "courier new": "liberation mono",
}
NARROW = re.compile("narrow|cond|compress|bebas|oswald|anton|amatic|gothic no|agency|script|kaffeesatz|dosis")
EM = 1000


class Font(NamedTuple):
    family: str
    size: float
    bold: bool = False
    italic: bool = False
    spacing: float = 0

    def width(self, text: str) -> float:
        """In points. Where the font is not installed it errs on the narrow side, so a doubt is no finding."""
        return _ems(self.family.lower(), self.bold, self.italic, text) * self.size + self.spacing * len(text)


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


@cache
def _ems(family: str, bold: bool, italic: bool, text: str) -> float:
    face, share = _face(family, bold, italic)
    drawn = "".join(each for each in text if each < "\u0530" or "\u1e00" <= each < "\u2200")
    others = (each for each in text if each not in drawn and unicodedata.category(each) not in ("Mn", "Cf"))
    return float(face.getlength(drawn)) / EM * share + sum(1 if is_wide(each) else 0.4 for each in others)


@cache
def _face(family: str, bold: bool, italic: bool) -> tuple[ImageFont.FreeTypeFont, float]:
    name = SAME_METRICS.get(family, family)
    pattern = re.sub(r"[-:,\\]", r"\\\g<0>", name) + ":bold" * bold + ":italic" * italic
    command = ["fc-match", "--format", "%{family}\n%{file}", "--", pattern]
    found, _, file = subprocess.run(command, capture_output=True, text=True, check=True).stdout.partition(
        "\n"
    )
    if name in found.lower().split(","):
        return ImageFont.truetype(file, EM), 1
    if name == "carlito":
        return ImageFont.truetype(file, EM), 0.75  # what is left may be as wide as DejaVu Sans
    face, share = _face("carlito", bold, italic)  # among the narrowest of the usual text faces
    return face, share * (0.7 if NARROW.search(family) else 0.97)
