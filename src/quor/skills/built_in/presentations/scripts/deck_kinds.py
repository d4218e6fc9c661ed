"""`deck`, as a slide's file sees it: one method for each kind of slide."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from deck_charts import Chart
from deck_marks import draw_marks
from deck_page import Page
from deck_panels import draw_figures, draw_steps
from deck_style import Inherited
from deck_tables import draw_table
from deck_template import Box, SlideError, Template, box_of
from deck_text import Paragraph, Text, points
from PIL import Image
from pptx.enum.text import MSO_ANCHOR


class Deck:
    def __init__(self, template: Template, footer: str = "", source_label: str = "Source") -> None:
        self.template, self.footer, self.source_label = template, footer, source_label
        self.pages: list[Page] = []
        self._titles: list[tuple[Text, Any, float, float]] = []

    def _page(
        self,
        role: str,
        title: str,
        *,
        source: str = "",
        notes: str = "",
        layout: int | str | None = None,
        fill: dict[int, Any] | None = None,
        **unknown: Any,
    ) -> Page:
        if unknown:
            raise SlideError(
                f"This kind of slide takes no {min(unknown)}=. SKILL.md lists what each one takes."
            )
        if not isinstance(title, str) or not title.strip():
            raise SlideError("Every slide takes its title first, as text.")
        page = Page(
            self.template, self.template.roles[role] if layout is None else self.template.layout(layout)
        )
        if (slot := page.layout.title) is not None:
            box = box_of(slot) if role in ("cover", "section") else page.layout.clear(box_of(slot))
            text, frame = page.styled([Paragraph(title)], slot), page.frame(box, slot)
            scale, size = (
                text.fit(box, "The title", 20 * page.scale),
                Inherited(page.theme, slot).size(),
            )
            text.write(frame, scale)
            if role not in ("cover", "section"):
                self._titles.append((text, frame, size, scale))
        for index, content in (fill or {}).items():
            page.fill(index, content)
        if source:
            page.cite(f"{self.source_label}: {source.removeprefix(f'{self.source_label}: ')}")
        if notes:
            page.add_notes(notes)
        number = len(self.template.presentation.slides)
        if number == 1:
            self.template.presentation.core_properties.title = title[:255]
        self.pages.append(page)
        if role != "cover" and (role != "section" or "sldNum" in page.layout.furniture):
            page.add_furniture(self.footer, number)
        return page

    def _opener(self, role: str, title: str, lines: list[str], common: dict[str, Any]) -> Page:
        page = self._page(role, title, **common)
        slots = list(filter(page.is_free, page.layout.texts))[: len(lines)]
        if not slots:
            above = page.area if page.layout.title is None else box_of(page.layout.title)
            top = above.bottom + 6
            box = Box(above.left, top, above.width, min(90, self.template.page.height - top - 10))
            style = Inherited(page.theme, page.layout.title)
            look = Paragraph("", colour=style.colour, align=style.get(0, "@algn"))
            paragraphs = [replace(look, text=line) for line in lines if line]
            page.write("The subtitle", paragraphs, box.inset(style.inset("l"), 0))
        for number, slot in enumerate(slots):
            mine = lines[number:] if slot == slots[-1] else [lines[number]]
            paragraphs = [Paragraph(line, bullet=False) for line in mine if line]
            page.write("The subtitle or byline", paragraphs, box_of(slot), slot, smallest=12)
        return page

    def title(self, title: str, subtitle: str = "", byline: str = "", **common: Any) -> Page:
        return self._opener("cover", title, [subtitle, byline], common)

    def section(self, title: str, subtitle: str = "", **common: Any) -> Page:
        return self._opener("section", title, [subtitle], common)

    def closing(self, title: str, subtitle: str = "", byline: str = "", **common: Any) -> Page:
        return self._opener("cover", title, [subtitle, byline], common)

    def bullets(self, title: str, items: Any, **common: Any) -> Page:
        if not points(items):
            raise SlideError("The list of bullets is empty.")
        page = self._page("content", title, **common)
        slot = next((each for each in page.layout.bodies if each in page.layout.texts), None)
        if slot is None:
            spaced = [replace(each, before=4 if each.level else 12) for each in points(items)]
            page.write("The list", spaced, page.area.inset(page.margin, 0))
        else:
            page.write("The list", points(items), page.area, slot)
        return page

    def columns(self, title: str, left: Any, right: Any, **common: Any) -> Page:
        page = self._page("two_columns", title, **common)
        slots: list[Any] = page.layout.bodies
        if len(slots) == 2 and all(slot in page.layout.texts for slot in slots):
            boxes = [page.within_area(slot) for slot in slots]
        else:
            slots, boxes = [None, None], page.area.inset(page.margin, 0).columns(2, 32)
        texts = []
        for side, slot in zip((left, right), slots, strict=True):
            if not isinstance(side, list | tuple) or len(side) != 2 or not isinstance(side[0], str):
                raise SlideError("Each column is (heading, [points]).")
            heading = Paragraph(side[0], bold=True, colour=page.theme.emphasis, bullet=False)
            body = [each if slot else replace(each, before=8) for each in points(side[1])]
            texts.append(page.styled([heading, *body], slot))
        names = ("The left column", "The right column")
        scale = min(
            text.fit(box, name, 14 * page.scale) for text, box, name in zip(texts, boxes, names, strict=True)
        )
        for text, box, slot in zip(texts, boxes, slots, strict=True):
            frame = page.frame(box, slot)
            frame.vertical_anchor = MSO_ANCHOR.TOP  # so that the headings line up
            text.write(frame, scale)
        return page

    def _exhibit(self, title: str, takeaway: Any, common: dict[str, Any]) -> tuple[Page, Box]:
        """A slide with its takeaway at the right, and the room that is left."""
        page = self._page("takeaway" if takeaway else "content", title, **common)
        area = page.area.inset(page.margin, 0)
        if not takeaway:
            return page, area
        paragraphs = [replace(each, bullet=False) for each in points(takeaway)]
        if len(page.layout.bodies) == 2 and (slot := page.layout.bodies[1]) in page.layout.texts:
            side = page.within_area(slot)
        else:
            slot, side = None, area._replace(left=area.right - area.width * 0.27, width=area.width * 0.27)
            paragraphs = [replace(each, size=round(16 * page.scale), before=12) for each in paragraphs]
        page.write("The takeaway", paragraphs, side, slot, smallest=13)
        page.shape(Box(side.left - 16, side.top, 0.75, side.height), page.theme.rule)
        return page, area._replace(width=side.left - 36 - area.left)

    def _banner(self, title: str, takeaway: str, common: dict[str, Any]) -> tuple[Page, Box]:
        """A slide with its takeaway along the bottom, and the room that is left."""
        page = self._page("title_only", title, **common)
        area = page.area.inset(page.margin, 0)
        if not takeaway:
            return page, area
        paragraphs = [replace(each, bullet=False, size=round(19 * page.scale)) for each in points(takeaway)]
        height = area.height * 0.22
        page.write("The takeaway", paragraphs, area._replace(top=area.bottom - height, height=height))
        return page, area._replace(height=area.height - height - 10)

    def figures(self, title: str, figures: Any, *, source: str, takeaway: str = "", **common: Any) -> Page:
        page, box = self._banner(title, takeaway, {**common, "source": source})
        draw_figures(page, box, figures)
        return page

    def steps(
        self, title: str, steps: Any, *, highlight: str | None = None, takeaway: str = "", **common: Any
    ) -> Page:
        page, box = self._banner(title, takeaway, common)
        draw_steps(page, box, steps, highlight)
        return page

    def chart(
        self,
        title: str,
        data: Any,
        *,
        unit: str,
        source: str,
        kind: str = "column",
        number_format: str = "#,##0",
        highlight: Any = None,
        takeaway: Any = None,
        **common: Any,
    ) -> Page:
        page, box = self._exhibit(title, takeaway, {**common, "source": source})
        chart = Chart(page, box, kind, data, highlight, number_format)
        chart.add(unit, f"Chart of {unit}. {title}")
        draw_marks(chart)
        return page

    def table(
        self,
        title: str,
        data: Any,
        *,
        formats: dict[str, str] | None = None,
        highlight: Any = None,
        total: bool = False,
        takeaway: Any = None,
        **common: Any,
    ) -> Page:
        page, box = self._exhibit(title, takeaway, common)
        page.seat(draw_table(page, box, data, formats or {}, highlight, total), "tbl", f"Table. {title}")
        return page

    def picture(self, title: str, path: str, *, alt: str, takeaway: Any = None, **common: Any) -> Page:
        try:
            with Image.open(path, formats=["PNG", "JPEG", "GIF"]) as image:
                across, down = image.size
        except OSError:
            raise SlideError(f"{path} is missing, or is not a PNG, JPEG or GIF. Convert it first.") from None
        page, box = self._exhibit(title, takeaway, common)
        scale = min(box.width / across, box.height / down)
        box = box.inset((box.width - across * scale) / 2, (box.height - down * scale) / 2)
        page.seat(page.slide.shapes.add_picture(str(path), *box.emu), "pic", alt)
        return page

    def quote(self, title: str, words: str, speaker: str, **common: Any) -> Page:
        page = self._page("title_only", title, **common)
        box = page.area.inset(page.area.width * 0.09, 0)
        quoted = Paragraph(f"“{words.strip('“”')}”", size=round(30 * page.scale))
        credit = Paragraph(speaker, size=round(18 * page.scale), colour=page.theme.muted, before=16)
        text = page.styled([quoted, credit])
        scale = text.fit(box, "The quotation", 12)
        height = text.height(box.width, scale)
        box = box._replace(top=box.top + (box.height - height) * 0.35, height=height)
        page.shape(box._replace(left=box.left - 26, width=4), page.theme.accent)
        text.write(page.frame(box), scale)
        return page

    def custom(self, title: str, **common: Any) -> Page:
        return self._page("title_only", title, **common)

    def save(self, path: Path) -> None:
        # Titles that change size from slide to slide look careless, so all take the smallest.
        shrunk = [size * scale for _, _, size, scale in self._titles if scale < 1]
        for text, frame, size, _ in self._titles:
            if shrunk and min(shrunk) < size:
                text.write(frame, min(shrunk) / size)
        for page in self.pages:
            page.finish()
        presentation = self.template.presentation
        presentation.core_properties.last_modified_by = ""
        path.parent.mkdir(parents=True, exist_ok=True)
        presentation.save(str(path))
