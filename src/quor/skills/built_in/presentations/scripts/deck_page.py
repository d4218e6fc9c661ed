"""One slide being filled: its placeholders, its free area, and the lines at its foot."""

from typing import Any

from deck_style import Colour, Inherited, Theme, drawing
from deck_template import Box, Layout, SlideError, Template, box_of, kind_of
from deck_text import Paragraph, Text
from pptx.enum.shapes import MSO_SHAPE, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn


class Page:
    def __init__(self, template: Template, layout: Layout) -> None:
        self.template, self.layout, self.theme = template, layout, Theme(layout, template.accent)
        self.slide = template.presentation.slides.add_slide(layout.native)
        self.area = template.area(layout)
        self.scale = max(0.8, min(template.page.height / 540, template.page.width / 720))
        """For sizes of our own choosing: 16:9 templates run from 405 to 1080 points tall."""
        self._unused = {each.placeholder_format.idx: each for each in self.slide.placeholders}

    def is_free(self, slot: Any) -> bool:
        return slot is not None and slot.placeholder_format.idx in self._unused

    def within_area(self, slot: Any) -> Box:
        box, area = box_of(slot), self.area
        left = max(box.left, area.left)
        return Box(left, area.top, min(box.right, area.right) - left, area.height)

    def styled(self, paragraphs: list[Paragraph], slot: Any = None) -> Text:
        return Text(paragraphs, self.theme, None if slot is None else Inherited(self.theme, slot))

    def frame(self, box: Box, slot: Any = None, *, anchor: str = "top") -> Any:
        """The text frame of a layout's placeholder `slot`, moved only if need be, or else of a new box."""
        if slot is None:
            frame = self.slide.shapes.add_textbox(*box.emu).text_frame
            frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
            frame.auto_size, frame.vertical_anchor = MSO_AUTO_SIZE.NONE, MSO_ANCHOR[anchor.upper()]
            return frame
        shape = self._unused.pop(slot.placeholder_format.idx)
        if box.emu != box_of(slot).emu:
            shape.left, shape.top, shape.width, shape.height = box.emu
        return shape.text_frame

    def write(
        self, what: str, paragraphs: list[Paragraph], box: Box, slot: Any = None, smallest: float = 14
    ) -> None:
        if paragraphs:
            slot = slot if slot in self.layout.texts and self.is_free(slot) else None
            text = self.styled(paragraphs, slot)
            text.write(self.frame(box, slot), text.fit(box, what, smallest * self.scale))

    def text(self, text: str, box: Box, *, size: float = 16, **style: Any) -> None:
        """A fitted text box. `style` is any of bold, colour and align ("l", "ctr" or "r")."""
        self.write(f"The text {text[:30]!r}", [Paragraph(text, size=size, **style)], Box(*box), smallest=12)

    def shape(self, box: Box, colour: Colour, kind: str = "rectangle") -> Any:
        shape = self.slide.shapes.add_shape(MSO_SHAPE[kind.upper()], *Box(*box).emu)
        shape.element.remove(shape.element.xpath("p:style")[0])  # it would bring the theme's shadows
        shape.element.spPr.extend([drawing(colour.fill), drawing("<a:ln><a:noFill/></a:ln>")])
        return shape

    def seat(self, shape: Any, kind: str, description: str) -> None:
        """Makes a chart, table or picture the content of the placeholder meant for it, if there is one."""
        shape.element.xpath("*/p:cNvPr")[0].set("descr", " ".join(description.split()))
        for slot in self.layout.bodies[:1]:
            if kind_of(slot) in ("obj", kind) and self.is_free(slot):
                empty = self._unused.pop(slot.placeholder_format.idx).element
                shape.element.xpath("*/p:nvPr")[0].insert(0, empty.ph)
                empty.addprevious(shape.element)
                empty.getparent().remove(empty)

    def fill(self, number: int, content: Any) -> None:
        slots = {each.placeholder_format.idx: each for each in self.layout.slots}
        if not self.is_free(slots.get(number)):
            raise SlideError(
                f"Layout {self.layout.name!r} has no placeholder {number}, only {sorted(slots)}."
            )
        slot = slots[number]
        if kind_of(slot) == "pic":
            self._unused.pop(number).insert_picture(str(content))
        elif slot in self.layout.texts:
            lines = content if isinstance(content, list) else [content]
            paragraphs = [Paragraph(str(line)) for line in lines]
            self.write(f"The text for placeholder {number}", paragraphs, box_of(slot), slot, smallest=11)
        else:
            raise SlideError(
                f"Placeholder {number} takes no text. Pass this layout to deck.chart or deck.table."
            )

    def cite(self, source: str) -> None:
        slot = self.layout.source
        if self.is_free(slot):
            self.write("The source", [Paragraph(source, bullet=False)], box_of(slot), slot, smallest=9)
            return
        line = [Paragraph(source, size=10, colour=self.theme.muted)]
        height = min(self.styled(line).height(self.area.width - 14) + 1, 27)
        box = self.area._replace(top=self.area.bottom - height, height=height).inset(self.margin, 0)
        self.write("The source", line, box, smallest=13)
        self.area = self.area._replace(height=self.area.height - height - 8)

    @property
    def margin(self) -> float:
        """What lines our own shapes up with the text in the template's placeholders."""
        return min(7.2, Inherited(self.theme, next(iter(self.layout.bodies), None)).inset("l"))

    def add_notes(self, notes: str) -> None:
        sheet, presentation = self.slide.notes_slide, self.template.presentation
        if sheet.notes_placeholder is None:  # the template's notes master has none to copy
            sheet.shapes._spTree.add_placeholder(99, "Notes", PP_PLACEHOLDER.BODY, "horz", "full", 1)
        sheet.notes_text_frame.text = notes
        if not presentation.element.xpath("p:notesMasterIdLst"):  # python-pptx adds one without listing it
            key = presentation.part.relate_to(presentation.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
            listing = drawing("<p:notesMasterIdLst><p:notesMasterId/></p:notesMasterIdLst>")
            listing[0].set(qn("r:id"), key)
            presentation.element.sldMasterIdLst.addnext(listing)

    def add_furniture(self, footer: str, number: int) -> None:
        """Footers and numbers show only on slides that have their own copy of the layout's placeholder."""
        page, furniture = self.template.page, self.layout.furniture
        if footer and (slot := furniture.get("ftr")) is not None:
            text = self.styled([Paragraph(footer)], slot)
            text.write(self._copy(slot), text.fit(box_of(slot), "The footer in deck.yaml", 8))
        size = ""
        if "sldNum" in furniture:
            frame = self._copy(furniture["sldNum"])
        elif any(each.element.xpath(".//a:fld[@type='slidenum']") for each in self.layout.artwork):
            return
        else:
            frame = self.frame(Box(page.width - 64, page.height - 24, 44, 16))
            frame.word_wrap = True
            frame.paragraphs[0]._p.get_or_add_pPr().set("algn", "r")
            size = f'<a:rPr sz="1000">{self.theme.muted.fill}</a:rPr>'
        field = f'<a:fld id="{{7B1C52E0-3A64-4D19-9E57-0C8A41F6D2B3}}" type="slidenum">{size}'
        frame.paragraphs[0]._p.append(drawing(f"{field}<a:t>{number}</a:t></a:fld>"))

    def _copy(self, slot: Any) -> Any:
        self.slide.shapes.clone_placeholder(slot)
        return self.slide.shapes[-1].text_frame

    def finish(self) -> None:
        """Removes placeholders left empty, and has a screen reader come to the footer and number last."""
        for shape in self.slide.element.xpath(".//p:sp[.//p:ph[@type='ftr' or @type='sldNum']]"):
            shape.getparent().insert_element_before(shape, "p:extLst")
        for shape in self._unused.values():
            element = shape.element
            if element is not None and element.getparent() is not None and not element.xpath(".//a:t"):
                element.getparent().remove(element)
