"""What a layout's text inherits from its master and theme, and the colours that can be read on it."""

import colorsys
from typing import Any, NamedTuple

from deck_master import THEME
from deck_template import POINT, Layout, kind_of
from lxml import etree
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, nsmap

_NAMESPACES = nsmap("a", "p")


def first(elements: list[Any], path: str, default: Any = None) -> Any:
    """The first match in a chain of inheritance, which runs from the particular to the general."""
    search = etree.XPath(path, namespaces=_NAMESPACES)
    return next((match for element in elements for match in search(element)), default)


def drawing(xml: str) -> Any:
    return parse_xml(f"<root {nsdecls('a', 'c', 'p')}>{xml}</root>")[0]


class Colour(NamedTuple):
    """A theme colour's name or six hex digits. Names keep the deck in step with its theme."""

    value: str
    changes: str = ""

    @property
    def fill(self) -> str:
        tag = "srgbClr" if set(self.value) <= set("0123456789ABCDEFabcdef") else "schemeClr"
        return f'<a:solidFill><a:{tag} val="{self.value}">{self.changes}</a:{tag}></a:solidFill>'

    def shaded(self, keep: int, add: int = 0) -> "Colour":
        return Colour(self.value, f'<a:lumMod val="{keep * 1000}"/><a:lumOff val="{add * 1000}"/>')

    def faded(self, percent: int) -> "Colour":
        return Colour(self.value, f'{self.changes}<a:alpha val="{percent * 1000}"/>')


def _colour(element: Any) -> Colour | None:
    if element is None or etree.QName(element).localname not in ("schemeClr", "srgbClr", "sysClr"):
        return None
    changes = [(etree.QName(change).localname, change.get("val")) for change in element]
    kept = "".join(f'<a:{name} val="{value}"/>' for name, value in changes if name in ("lumMod", "lumOff"))
    return Colour(element.get("lastClr") or element.get("val"), kept)


def contrast(one: float, other: float) -> float:
    return (max(one, other) + 0.05) / (min(one, other) + 0.05)


class Theme:
    def __init__(self, layout: Layout, accent: str = "") -> None:
        self.layout, self.master = layout, layout.native.slide_master
        self.xml = etree.fromstring(self.master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
        self.fonts = {
            key: str(first([self.xml], f".//a:{name}/a:latin/@typeface", "Calibri"))
            for key, name in (("+mj-lt", "majorFont"), ("+mn-lt", "minorFont"))
        }
        self._canvases = [layout.native.element, self.master.element]
        body = Inherited(self, next((each for each in layout.bodies if each in layout.texts), None))
        self.typeface = str(body.get(0, "a:defRPr/a:latin/@typeface", "+mn-lt"))
        self.ink = body.colour
        dark = self.luminance(self.ink) > 0.4
        background = first(self._canvases, "p:cSld/p:bg", self.xml)
        behind = self.luminance(_colour(first([background], "p:*/a:solidFill/*")) or Colour("bg1"))
        if contrast(behind, self.luminance(self.ink)) < 2:  # the real background is a picture or a shape
            behind = 0 if dark else 1
        behind = max(behind, 0.03)
        accents = [Colour(f"accent{number}") for number in range(1, 7)]
        accents.sort(key=lambda each: contrast(self.luminance(each), behind) < (4 if dark else 1.6))
        accents.sort(key=lambda each: self._is_grey(each) and contrast(self.luminance(each), behind) < 7)
        self.accents = list(dict.fromkeys([Colour(accent), *accents] if accent else accents))
        self.accent = self.accents[0]
        self.emphasis = (
            self.accent if contrast(self.luminance(self.accent), behind) >= (4.5 if dark else 3) else self.ink
        )
        self._black, self._white = sorted((Colour("tx1"), Colour("bg1")), key=self.luminance)
        self.muted, self.tint = self.ink.faded(75), self.ink.faded(10 if dark else 6)
        shades = (35, 58, 42, 76, 30, 88) if dark else (85, 70, 85, 52, 92, 36)
        self.rule, *self.greys = (self._white.shaded(percent) for percent in shades)
        if self.xml.get("name") == THEME:
            self.muted, self.rule, self.tint = Colour("tx2"), Colour("D9DEE5"), Colour("bg2")
            self.greys = [
                Colour("accent6").shaded(*each) for each in ((65, 35), (35, 65), (90, 0), (18, 82), (60, 0))
            ]
        self.grey = self.greys[0]
        self.wash = self.accent.shaded(50) if dark else self.accent.shaded(14, 86)

    def hex(self, name: str) -> str:
        mapped = first(
            self._canvases, f"(p:clrMapOvr/a:overrideClrMapping | p:clrMap)/@*[name()='{name}']", name
        )
        found = f".//a:clrScheme/*[local-name()='{mapped}']"
        return str(first([self.xml], f"{found}/a:srgbClr/@val | {found}/a:sysClr/@lastClr", name))

    def _is_grey(self, colour: Colour) -> bool:
        """Such an accent could not stand out from what a highlight dims."""
        channels = bytes.fromhex(self.hex(colour.value))
        return max(channels) - min(channels) < 20

    def luminance(self, colour: Colour) -> float:
        hue, light, saturation = colorsys.rgb_to_hls(
            *(n / 255 for n in bytes.fromhex(self.hex(colour.value)))
        )
        fill = [drawing(colour.fill)]
        light *= int(first(fill, ".//a:lumMod/@val", 100_000)) / 100_000
        light += int(first(fill, ".//a:lumOff/@val", 0)) / 100_000
        red, green, blue = colorsys.hls_to_rgb(hue, min(max(light, 0), 1), saturation)
        return float(0.2126 * abs(red) ** 2.2 + 0.7152 * abs(green) ** 2.2 + 0.0722 * abs(blue) ** 2.2)

    def on(self, colour: Colour) -> Colour:
        """The text colour for a shape filled with `colour`."""
        return self._white if self.luminance(colour) < 0.27 else self._black

    @property
    def font(self) -> str:
        return self.fonts.get(self.typeface, self.typeface)


class Inherited:
    """The text properties of one of a layout's placeholders, or with none, of the master's body text."""

    def __init__(self, theme: Theme, placeholder: Any) -> None:
        self.theme = theme
        kind = "body" if placeholder is None else kind_of(placeholder)
        kind = {"ctrTitle": "title", "title": "title", "ftr": "ftr", "sldNum": "sldNum"}.get(kind, "body")
        parents = [each for each in theme.master.placeholders if kind_of(each) == kind][:1]
        self._shapes = [each.element for each in (placeholder, *parents) if each is not None]
        styles = [first([shape], "p:txBody/a:lstStyle") for shape in self._shapes]
        general = f"p:txStyles/p:{kind if kind in ('title', 'body') else 'other'}Style"
        self._styles = [
            each for each in (*styles, first([theme.master.element], general)) if each is not None
        ]

    def get(self, level: int, path: str, default: Any = None) -> Any:
        return first(self._styles, f"a:lvl{level + 1}pPr/{path}", default)

    def inset(self, side: str) -> float:
        default = 91440 if side in "lr" else 45720
        return int(first(self._shapes, f"p:txBody/a:bodyPr/@{side}Ins", default)) / POINT

    def size(self, level: int = 0) -> float:
        return int(self.get(level, "a:defRPr/@sz", 1800)) / 100

    def spacing(self, level: int, name: str, line: float, default: float) -> float:
        given = self.get(level, f"a:{name}/*")
        if given is None:
            return default
        return int(given.get("val")) / 100 * (line / 1000 if given.tag.endswith("Pct") else 1)

    @property
    def colour(self) -> Colour:
        return _colour(self.get(0, "a:defRPr/a:solidFill/*")) or Colour("tx1")
