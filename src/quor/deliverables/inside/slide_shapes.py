"""Runs inside a sandbox: where a slide's shapes and their text end up, through groups and placeholders."""

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from lxml import etree
from pptx.opc.constants import RELATIONSHIP_TYPE

from quor.deliverables.inside.slide_text import (
    EMU,
    Box,
    Element,
    Line,
    Style,
    flow,
    found,
    inherited,
    moved,
    set_text,
    text_of,
)

Placing = Callable[[complex], complex]
MARGINAL = ("dt", "ftr", "sldNum", "hdr")
FILLS = ("solidFill", "gradFill", "blipFill", "pattFill", "noFill")


@dataclass(eq=False)
class Shape:
    element: Element
    kind: str
    name: str
    box: Box
    text: str = ""
    lines: list[Line] = field(default_factory=list)
    upright: bool = True
    filled: bool = False
    outlined: bool = False
    role: str | None = None
    """A placeholder's type."""
    prompt: str = ""
    """What its layout shows there."""


class Slide:
    def __init__(self, slide: Any, presentation: Any) -> None:
        self._slide = slide
        self._layout, self._master = slide.slide_layout.element, slide.slide_layout.slide_master.element
        self._defaults = found([presentation.element], "defaultTextStyle")
        theme = slide.slide_layout.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        scheme = found([etree.fromstring(theme.blob)], "themeElements/fontScheme")
        self._fonts = {
            short: inherited(found(scheme, f"{name}/latin"), "typeface", "Calibri")
            for short, name in (("+mj", "majorFont"), ("+mn", "minorFont"))
        }

    def shapes(self) -> list[Shape]:
        """From back to front."""
        return list(self._within(found([self._slide.element], "cSld/spTree")[0], lambda point: point))

    def backdrop(self) -> list[Shape]:
        """What the layout and the master draw behind them, such as a logo or a band at the foot."""
        shapes: list[Shape] = []
        for above, sheet in ((self._slide.element, self._layout), (self._layout, self._master)):
            if above.get("showMasterSp") in ("0", "false"):
                break
            shapes += self._within(found([sheet], "cSld/spTree")[0], lambda point: point)
        return [each for each in shapes if not each.role]

    def _within(self, group: Element, place: Placing) -> Iterator[Shape]:
        for element in group.iterchildren("{*}sp", "{*}pic", "{*}graphicFrame", "{*}grpSp"):
            names = found([element], "*/cNvPr")
            if inherited(names, "hidden", "0") in ("1", "true"):
                continue
            if element.tag.endswith("grpSp"):
                yield from self._within(element, _through(found([element], "grpSpPr/xfrm"), place))
            elif shape := self._shape(element, inherited(names, "name", ""), place):
                yield shape

    def _shape(self, element: Element, name: str, place: Placing) -> Shape | None:
        family, role = self._family(element)
        frames = [each for one in family for each in found([one], "spPr/xfrm") + found([one], "xfrm")]
        if not (frames := [each for each in frames if found([each], "ext")][:1]):
            return None
        corner, size = _point(frames, "off", "x", "y"), _point(frames, "ext", "cx", "cy")
        turn = _turn(frames)
        # A group stretches its shapes but not their text, so text is set in the size that results.
        middle = place(corner + size / 2)
        across, down = (place(corner + size / 2 + turn * step) - middle for step in (1, 1j))
        width, height = size.real * abs(across), size.imag * abs(down)
        turn = across / abs(across) if across else turn
        if (across.conjugate() * down).imag < 0:  # text is not mirrored with its group
            turn = -turn if turn.real < 0 else turn

        def on_slide(box: Box) -> Box:
            corners = [complex(x - width / 2, y - height / 2) for x in box[::2] for y in box[1::2]]
            xs, ys = zip(*(((at := middle + turn * each).real, at.imag) for each in corners), strict=True)
            return Box(min(xs), min(ys), max(xs), max(ys))

        kind = {"sp": "shape", "pic": "picture"}.get(etree.QName(element).localname, "graphic")
        shape = Shape(element, kind, name, on_slide(Box(0, 0, width, height)), role=role)
        shape.filled = _is_painted(found(family, "spPr"), found([element], "style/fillRef"))
        shape.outlined = _is_painted(found(family, "spPr/ln"), found([element], "style/lnRef"))
        shape.prompt = "".join(map(text_of, found(family[1:2], "txBody")))
        lines: list[Line] = []
        if tables := found([element], "graphic/graphicData/tbl"):
            lines, extent = self._table(tables[0])
            shape.kind, shape.box = "table", on_slide(extent)
            shape.text = " ".join(map(text_of, found(tables, "tr/tc/txBody"))).strip()
        elif found([element], "graphic/graphicData/chart"):
            shape.kind = "chart"
        elif (bodies := found([element], "txBody")) and (text := text_of(bodies[0])):
            shape.text, style = text, self._style(family, role)
            direction = inherited(style.bodies, "vert", "horz")
            if direction != "horz":
                width, height, turn = height, width, turn * (-1j if direction == "vert270" else 1j)
            warped = inherited(found(style.bodies, "prstTxWarp"), "prst", "textNoShape") != "textNoShape"
            if not warped and inherited(style.bodies, "rot", "0") == "0":
                lines = set_text(bodies[0], style, width, height)
        shape.lines = [line._replace(ink=on_slide(line.ink)) for line in lines]
        shape.upright = abs(turn.imag) < 0.02
        return shape

    def _family(self, element: Element) -> tuple[list[Element], str | None]:
        """A shape, then the placeholders of the layout and the master that it inherits from."""
        if not (own := found([element], "*/nvPr/ph")):
            return [element], None

        def matching(sheet: Element, key: Callable[[Element], str], wanted: str) -> list[Element]:
            return [each for each in found([sheet], "cSld/spTree/*/*/nvPr/ph") if key(each) == wanted][:1]

        layout = matching(self._layout, lambda each: each.get("idx", "0"), own[0].get("idx", "0"))
        layout = layout or matching(self._layout, _on_master, _on_master(own[0]))
        master = matching(self._master, _on_master, _on_master((layout or own)[0]))
        family = [each.getparent().getparent().getparent() for each in own + layout + master]
        return family, inherited(own + layout, "type", "obj")

    def _style(self, family: list[Element], role: str | None) -> Style:
        lists = found(family, "txBody/lstStyle")
        if role and role not in MARGINAL:  # the deck's defaults are for text boxes, and do not reach these
            lists += found(
                [self._master], f"txStyles/{'title' if role in ('title', 'ctrTitle') else 'body'}Style"
            )
        else:
            lists += self._defaults
        return Style(found(family, "txBody/bodyPr"), lists, self._fonts)

    def _table(self, table: Element) -> tuple[list[Line], Box]:
        """A row grows to hold its text, whatever height the file gives it."""
        edges = [0, *accumulate(int(each.get("w")) / EMU for each in found([table], "tblGrid/gridCol"))]
        style = Style([], found([self._master], "txStyles/otherStyle") + self._defaults, self._fonts)
        lines: list[Line] = []
        top = 0.0
        for row in found([table], "tr"):
            height, cells = int(row.get("h")) / EMU, []
            for column, cell in enumerate(found([row], "tc")[: len(edges) - 1]):
                merged = cell.get("hMerge") or cell.get("vMerge") or cell.get("rowSpan", "1") != "1"
                settings = found([cell], "tcPr")
                if merged or inherited(settings, "vert", "horz") != "horz" or not found([cell], "txBody"):
                    continue
                left, right = (int(inherited(settings, side, "91440")) / EMU for side in ("marL", "marR"))
                above, below = (int(inherited(settings, side, "45720")) / EMU for side in ("marT", "marB"))
                end = edges[min(column + int(cell.get("gridSpan", "1")), len(edges) - 1)]
                inked, depth = flow(found([cell], "txBody")[0], style, end - edges[column] - left - right)
                height = max(height, above + depth + below)
                anchor = {"ctr": 0.5, "b": 1}.get(inherited(settings, "anchor", "t"), 0)
                cells += [
                    (moved(each, edges[column] + left, above), anchor, above + depth + below)
                    for each in inked
                ]
            lines += [moved(line, 0, top + anchor * (height - depth)) for line, anchor, depth in cells]
            top += height
        return lines, Box(0, 0, edges[-1], top)


def _on_master(placeholder: Element) -> str:
    role = str(placeholder.get("type", "obj"))
    return "title" if role in ("title", "ctrTitle") else role if role in MARGINAL else "body"


def _is_painted(settings: list[Element], from_theme: list[Element]) -> bool:
    for each in (child for one in settings for child in one):
        if (name := etree.QName(each).localname) in FILLS:
            return name != "noFill" and inherited(found([each], "*/alpha"), "val", "") != "0"
    return inherited(from_theme, "idx", "0") != "0"


def _point(frames: list[Element], name: str, x: str, y: str) -> complex:
    given = found(frames, name)
    return complex(float(inherited(given, x, "0")), float(inherited(given, y, "0"))) / EMU


def _turn(frames: list[Element]) -> complex:
    return cmath.rect(1, math.radians(int(inherited(frames, "rot", "0")) / 60_000))


def _through(frames: list[Element], outer: Placing) -> Placing:
    """From the coordinates of a group's shapes to those of the slide."""
    corner, size = _point(frames, "off", "x", "y"), _point(frames, "ext", "cx", "cy")
    origin, extent = _point(frames, "chOff", "x", "y"), _point(frames, "chExt", "cx", "cy")
    flips = [-1 if inherited(frames, name, "0") in ("1", "true") else 1 for name in ("flipH", "flipV")]
    across = flips[0] * (size.real / extent.real if extent.real else 1)
    down = flips[1] * (size.imag / extent.imag if extent.imag else 1)

    def place(point: complex) -> complex:
        point -= origin + extent / 2
        return outer(corner + size / 2 + _turn(frames) * complex(point.real * across, point.imag * down))

    return place if extent else outer
