"""A template or deck in words: its theme, its layouts, and what is on its slides."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from deck_style import Inherited, Theme
from deck_template import Template, box_of, kind_of, open_file


def _where(shape: Any) -> str:
    return "at {:.0f},{:.0f} size {:.0f}x{:.0f}".format(*box_of(shape))


def _words(shape: Any, most: int) -> str:
    text = " / ".join(shape.text_frame.text.splitlines()) if shape.has_text_frame else ""
    return f" {text[:most] + '…' * (len(text) > most)!r}" if text.strip() else ""


def describe_layouts(template: Template) -> Iterator[str]:
    theme = Theme(template.roles["content"])
    yield f"Slides are {template.page.width:.0f}x{template.page.height:.0f} points."
    yield f"Fonts: headings {theme.fonts['+mj-lt']}, body {theme.font}."
    names = ["bg1", "tx1", "bg2", "tx2", *(f"accent{number}" for number in range(1, 7))]
    yield "Colours: " + ", ".join(f"{name} #{theme.hex(name)}" for name in names)
    yield "Layouts, each with its placeholders by the number that fill= takes:"
    for layout in template.layouts:
        roles = [role for role, chosen in template.roles.items() if chosen is layout]
        yield f"{layout.number}. {layout.name!r}" + (f"  <- used for {', '.join(roles)}" if roles else "")
        theme = Theme(layout)
        for slot in filter(None, (layout.title, *layout.slots)):
            size = f"{Inherited(theme, slot).size():g} pt"
            number = slot.placeholder_format.idx
            yield f"    {number}: {kind_of(slot)} {_where(slot)}, {size}{_words(slot, 40)}"
        if "ftr" in layout.furniture and roles and (footer := _words(layout.furniture["ftr"], 80)):
            yield f"    its footer reads{footer}"


def _shapes(shapes: Any, indent: str) -> Iterator[str]:
    for shape in shapes:
        kind = "chart" if getattr(shape, "has_chart", False) else shape.element.tag.rpartition("}")[2]
        kind = (
            "table"
            if getattr(shape, "has_table", False)
            else {"sp": "shape", "grpSp": "group"}.get(kind, kind)
        )
        yield f"{indent}id {shape.shape_id}: {kind} {shape.name!r} {_where(shape)}{_words(shape, 200)}"
        if kind == "group":
            yield from _shapes(shape.shapes, indent + "  ")


def describe_slides(path: Path) -> Iterator[str]:
    for number, slide in enumerate(open_file(path).slides, 1):
        yield f"Slide {number}, on {slide.slide_layout.name!r}"
        yield from _shapes(slide.shapes, "    ")
        if slide.has_notes_slide and slide.notes_slide.notes_placeholder is not None:
            yield f"    notes:{_words(slide.notes_slide.notes_placeholder, 400)}"


def layout_samples(template: Template, path: Path) -> None:
    """One slide for each layout, with every placeholder showing its number."""
    for layout in template.layouts:
        for shape in template.presentation.slides.add_slide(layout.native).placeholders:
            title = kind_of(shape) in ("title", "ctrTitle")
            shape.text = layout.name if title else f"{shape.placeholder_format.idx}: {kind_of(shape)}"
    template.presentation.save(str(path))
