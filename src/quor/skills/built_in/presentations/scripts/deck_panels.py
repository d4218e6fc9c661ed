"""Rows of equal panels: key figures, and the steps of a timeline. Text in a row shrinks as one."""

from typing import Any

from deck_page import Page
from deck_style import drawing
from deck_template import Box, SlideError
from deck_text import Paragraph, Text
from pptx.enum.shapes import MSO_CONNECTOR
from pptx.util import Pt


def _triples(items: Any, what: str, form: str, most: int) -> list[list[str]]:
    if not 1 <= len(items) <= most:
        raise SlideError(f"A slide holds 1 to {most} {what}, not {len(items)}. Split it, or use a table.")
    for item in items:
        if not isinstance(item, list | tuple) or len(item) not in (2, 3):
            raise SlideError(f"Each of the {what} is {form}, and the last part is optional; got {item!r}.")
        if not all(isinstance(part, str) for part in item):
            raise SlideError(
                f"Format each part of {item!r} as text, with its unit, such as f'{{share:.0%}}'."
            )
    return [[*item, ""][:3] for item in items]


def _scale(texts: list[Text], box: Box, smallest: float) -> float:
    return min(text.fit(box, f"The text {text.paragraphs[0].text[:30]!r}", smallest) for text in texts)


def _captions(page: Page, items: list[list[str]]) -> list[Text]:
    captions = []
    for _, label, detail in items:
        more = Paragraph(detail, size=16 * page.scale, colour=page.theme.muted, before=5)
        captions.append(
            page.styled([Paragraph(label, size=19 * page.scale, bold=True), *[more] * bool(detail)])
        )
    return captions


def _headlines(page: Page, items: list[list[str]], size: float) -> list[Text]:
    whole = [item[0].replace(" ", "\N{NO-BREAK SPACE}") for item in items]
    return [
        page.styled([Paragraph(text, size=size, bold=True, colour=page.theme.emphasis)]) for text in whole
    ]


def draw_figures(page: Page, area: Box, figures: Any) -> None:
    items = _triples(figures, "figures", "(value, label, detail)", 6)
    lines, pad = 1 if len(items) <= 4 else 2, (20 if area.width > 700 else 12) * page.scale
    size = round((50 if lines == 1 else 36) * page.scale)
    cells = area._replace(height=(area.height - 16 * (lines - 1)) / lines).columns(
        -(-len(items) // lines), 16
    )
    inner = cells[0].inset(pad, pad)
    values, captions = _headlines(page, items, size), _captions(page, items)
    value_scale = _scale(values, inner._replace(height=size * 1.4), 20)
    rise = size * value_scale * 1.4
    scale = _scale(captions, inner._replace(height=inner.height - rise), 12)
    below = max(caption.height(inner.width, scale) for caption in captions)
    height = min(cells[0].height, rise + below + 3.4 * pad)
    top = area.top + (area.height - height * lines - 16 * (lines - 1)) * 0.3
    for number, (value, caption) in enumerate(zip(values, captions, strict=True)):
        line, place = divmod(number, len(cells))
        card = cells[place]._replace(top=top + line * (height + 16), height=height)
        page.shape(card, page.theme.tint)
        inner = card.inset(pad, (height - rise - below) / 2)
        value.write(page.frame(inner._replace(height=rise)), value_scale)
        caption.write(page.frame(inner._replace(top=inner.top + rise, height=below + 2)), scale)


def draw_steps(page: Page, area: Box, steps: Any, highlight: str | None) -> None:
    items, theme = _triples(steps, "steps", "(when, heading, detail)", 6), page.theme
    if highlight is not None and highlight not in [item[0] for item in items]:
        raise SlideError(f"highlight={highlight!r} is not one of {[item[0] for item in items]}.")
    cells, size = area.columns(len(items), 22), round(24 * page.scale)
    whens, captions = _headlines(page, items, size), _captions(page, items)
    when_scale = _scale(whens, cells[0]._replace(height=size * 1.5), 12)
    rise = size * 3.3
    scale = _scale(captions, cells[0]._replace(height=area.height - rise), 12)
    below = max(caption.height(cells[0].width, scale) for caption in captions)
    top = area.top + (area.height - rise - below) * 0.35
    level = top + size * 2.2
    ends = (Pt(length) for length in (area.left, level, area.right, level))
    line = page.slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *ends).element
    line.remove(line.xpath("p:style")[0])
    line.spPr.append(drawing(f'<a:ln w="{Pt(2)}">{theme.grey.fill}<a:tailEnd type="triangle"/></a:ln>'))
    for item, cell, when, caption in zip(items, cells, whens, captions, strict=True):
        marked = item[0] == highlight
        radius = (11 if marked else 7) * page.scale
        dot = Box(cell.left, level - radius, 2 * radius, 2 * radius)
        when.write(page.frame(cell._replace(top=top, height=size * 1.5), anchor="bottom"), when_scale)
        page.shape(dot, theme.accents[marked], "oval")
        caption.write(page.frame(cell._replace(top=top + rise, height=below + 2)), scale)
