"""Opens a template, and works out what each layout is for from its placeholders, since names vary."""

import re
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from deck_master import plain_template
from pptx import Presentation
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.package import Package

POINT = 12700
ROLES = ("cover", "section", "content", "two_columns", "takeaway", "title_only")
_FURNITURE = ("dt", "ftr", "sldNum", "hdr")


class SlideError(Exception):
    """Says what is wrong and what to do, and needs no traceback."""


class Box(NamedTuple):
    """In points."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def emu(self) -> list[int]:
        return [round(length * POINT) for length in self]

    def columns(self, count: int, gap: float) -> list["Box"]:
        width = (self.width - gap * (count - 1)) / count
        return [self._replace(left=self.left + n * (width + gap), width=width) for n in range(count)]

    def clear_of(self, other: "Box") -> "Box":
        """Gives up the smallest strip that avoids `other`, unless that costs more than a quarter."""
        options = [
            self._replace(width=min(self.width, other.left - self.left)),
            self._replace(height=min(self.height, other.top - self.top)),
            self._replace(left=max(self.left, other.right), width=min(self.width, self.right - other.right)),
            self._replace(
                top=max(self.top, other.bottom), height=min(self.height, self.bottom - other.bottom)
            ),
        ]
        best = max(options, key=lambda box: box.width * box.height)
        return best if best.width * best.height > self.width * self.height * 0.75 else self

    def inset(self, across: float, down: float) -> "Box":
        return Box(self.left + across, self.top + down, self.width - 2 * across, self.height - 2 * down)


def box_of(shape: Any) -> Box:
    return Box(*((length or 0) / POINT for length in (shape.left, shape.top, shape.width, shape.height)))


def kind_of(placeholder: Any) -> str:
    return str(placeholder.element.ph.get("type", "obj"))


def open_file(path: Path) -> Any:
    """Also opens a .potx, which python-pptx's own entry point refuses, and makes it a presentation."""
    if not path.is_file():
        raise SlideError(
            f"There is no file {path}. Look for it with: find /library attachments -name '*.p?tx'"
        )
    try:
        with path.open("rb") as file:
            part = Package.open(file).main_document_part
        if part.content_type not in (CONTENT_TYPE.PML_TEMPLATE_MAIN, CONTENT_TYPE.PML_PRESENTATION_MAIN):
            raise ValueError(part.content_type)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
        raise SlideError(
            f"{path} is not a .pptx or .potx, or is damaged or encrypted. "
            "If it is a .ppt, .pptm or .odp, convert it first: soffice --headless --convert-to pptx FILE"
        ) from None
    part._content_type = part.__dict__["content_type"] = CONTENT_TYPE.PML_PRESENTATION_MAIN
    return part.presentation


def _drop_samples(presentation: Any) -> None:
    part = presentation.part
    for slide in presentation.element.xpath("p:sldIdLst/p:sldId"):
        slide.getparent().remove(slide)
    # Sections, shows, the outline view, the thumbnail and the statistics all speak of the old slides.
    for stale in presentation.element.xpath("p:custShowLst | p:extLst/p:ext[*[local-name()='sectionLst']]"):
        stale.getparent().remove(stale)
    kinds = RELATIONSHIP_TYPE
    for links in (part.rels, part.package._rels):
        for key, link in list(links.items()):
            if link.reltype in (kinds.SLIDE, kinds.VIEW_PROPS, kinds.THUMBNAIL, kinds.EXTENDED_PROPERTIES):
                links.pop(key)


class Layout:
    def __init__(self, number: int, native: Any, page: Box) -> None:
        self.number, self.native, self.name = number, native, native.name
        self.type = native.element.get("type", "cust")
        found = sorted(
            native.placeholders, key=lambda each: (round(box_of(each).top / 20), box_of(each).left)
        )
        self.title = next((each for each in found if kind_of(each) in ("title", "ctrTitle")), None)
        self.furniture = {kind_of(each): each for each in found if kind_of(each) in _FURNITURE}
        self.slots = [each for each in found if kind_of(each) not in ("title", "ctrTitle", *_FURNITURE)]
        self.texts = [each for each in self.slots if kind_of(each) in ("obj", "body", "subTitle")]
        large = [each for each in self.slots if box_of(each).height > page.height * 0.3]
        self.bodies = sorted(large, key=lambda each: box_of(each).left)
        low = [each for each in self.texts if box_of(each).top > page.height * 0.8]
        self.source = next((each for each in low if box_of(each).width > page.width * 0.4), None)
        self.headed = self.title is not None and box_of(self.title).top < page.height * 0.22
        inherited = [] if native.element.get("showMasterSp") in ("0", "false") else native.slide_master.shapes
        self.artwork = [each for each in (*native.shapes, *inherited) if not each.is_placeholder]
        self.vertical = bool(native.element.xpath(".//p:ph[@orient='vert']"))

    def clear(self, box: Box) -> Box:
        """Placeholders often run under a logo or a stamp, which only long content would reach."""
        for shape in self.artwork:
            if shape.element.xpath("descendant-or-self::p:pic | .//a:t"):
                box = box.clear_of(box_of(shape))
        return box


class Template:
    def __init__(
        self,
        path: Path | None,
        chosen: dict[str, int | str] | None = None,
        accent: str = "",
        keep: bool = False,
    ) -> None:
        self.accent = accent.removeprefix("#")
        if not re.fullmatch(r"(accent[1-6]|tx2|[0-9A-Fa-f]{6})?", self.accent):
            raise SlideError(f"The accent {accent!r} is not accent1 to accent6, tx2 or six hex digits.")
        self.presentation = open_file(path) if path else Presentation(plain_template())
        if not keep:
            _drop_samples(self.presentation)
        self.page = Box(0, 0, self.presentation.slide_width / POINT, self.presentation.slide_height / POINT)
        natives = [layout for master in self.presentation.slide_masters for layout in master.slide_layouts]
        self.layouts = [Layout(number, native, self.page) for number, native in enumerate(natives, 1)]
        if unknown := set(chosen or {}) - set(ROLES):
            raise SlideError(f"`layouts` has no role {min(unknown)!r}. The roles are {', '.join(ROLES)}.")
        self.roles = self._cast({role: self.layout(name) for role, name in (chosen or {}).items()})

    def layout(self, name: int | str) -> Layout:
        for layout in self.layouts:
            if name in (layout.number, layout.name):
                return layout
        names = ", ".join(f"{layout.number} {layout.name!r}" for layout in self.layouts)
        raise SlideError(f"The template has no layout {name!r}. Give a number or a name: {names}.")

    def _cast(self, roles: dict[str, Layout]) -> dict[str, Layout]:
        titled = [each for each in self.layouts if each.title is not None and not each.vertical]
        if not titled:
            raise SlideError(
                "No layout of this template has a title placeholder, so its design is on its slides. "
                "Edit a copy of it instead: see 'Edit an existing deck' in SKILL.md."
            )

        def is_cover(layout: Layout) -> bool:
            kinds = {kind_of(each) for each in (layout.title, *layout.slots)}
            return (
                layout.type == "title" or "ctrTitle" in kinds or ("subTitle" in kinds and not layout.headed)
            )

        def suits_content(layout: Layout) -> tuple[bool | int, ...]:
            one = len(layout.bodies) == 1
            wide = one and box_of(layout.bodies[0]).width > self.page.width * 0.6
            for_text = one and layout.bodies[0] in layout.texts
            return layout.headed, wide, for_text, layout.type in ("obj", "tx"), -len(layout.slots)

        inner = [each for each in titled if not is_cover(each) and each.type != "secHead"]
        content = roles.setdefault("content", max(inner or titled, key=suits_content))
        # The others should look like the content layout, so its master's come first.
        titled.sort(key=lambda each: each.native.slide_master != content.native.slide_master)
        alike = [each for each in inner if each.native.slide_master == content.native.slide_master]
        alike = sorted((each for each in alike if each.headed), key=lambda each: len(each.slots))
        openers = [each for each in titled if not each.headed and not each.bodies]
        cover = roles.setdefault("cover", next(filter(is_cover, titled), (openers or [content])[0]))
        dividers = [each for each in titled if each.type == "secHead"]
        roles.setdefault("section", [*dividers, *(each for each in openers if not is_cover(each)), cover][0])
        for layout in alike:
            if len(layout.bodies) == 2 and layout.bodies[1] in layout.texts:
                left, right = map(box_of, layout.bodies)
                if left.right <= right.left + 1 and left.width > right.width * 1.6:
                    roles.setdefault("takeaway", layout)
                elif left.right <= right.left + 1 and abs(left.width - right.width) < left.width * 0.15:
                    roles.setdefault("two_columns", layout)
            bare = all(slot == layout.source for slot in layout.slots)
            if bare and content.title is not None and box_of(layout.title) == box_of(content.title):
                roles.setdefault("title_only", layout)
        return {role: roles.get(role, content) for role in ROLES}

    def area(self, layout: Layout) -> Box:
        """Where content may go: what the layout's large placeholders cover, or else the content layout's."""
        boxes = [box_of(each) for each in layout.bodies or self.roles["content"].bodies]
        boxes = boxes or [self.page.inset(self.page.width * 0.06, self.page.height * 0.11)]
        left, top = min(box.left for box in boxes), min(box.top for box in boxes)
        right = min(max(box.right for box in boxes), self.page.width)
        bottom = min(max(box.bottom for box in boxes), self.page.height)
        if layout.headed:
            title = box_of(layout.title)
            if title.right > left + 10 and title.left < right - 10 and title.bottom < bottom - 100:
                top = max(top, title.bottom)
        return layout.clear(Box(left, top, right - left, bottom - top))
