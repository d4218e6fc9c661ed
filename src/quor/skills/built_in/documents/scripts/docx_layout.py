"""What styles cannot do: column widths, the strip of key figures, caption numbers and the footer."""

import itertools
import re
from typing import Any

from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml.ns import qn
from docx.shape import InlineShape
from docx.shared import Emu, Inches, Pt
from docx.table import Table
from docx_styles import RULE, TABLE, TINT, by_name, edge, padding, shade, xml

NUMBER = re.compile(r"[-+\u2212\u2013(~<>≈± ]*([A-Z]{0,3}[$€£¥₹] ?)?[-\u2212]?\d[\d.,'\s]*[^\d\s]{0,4}\)?")
NO_VALUE = {"", "-", "\u2013", "—", "n/a"}


def finish(document: Any) -> None:
    styles, (width, height) = by_name(document), text_area(document)
    for table in document.tables:
        set_table(table, width, styles)
    for picture in document.element.xpath("//wp:inline"):
        fit_picture(picture, width, height)
    names = {style.style_id: name for name, style in styles.items()}
    blocks = [
        ("table" if isinstance(block, Table) else names.get(block._p.style, ""), block)
        for block in document.iter_inner_content()
    ]
    number_captions(blocks)
    space_out(blocks)
    for is_strip, group in itertools.groupby(blocks, lambda each: each[0] in ("key figure", "key label")):
        if is_strip:
            set_key_figures(document, [block for _, block in group], width)
    if not document.element.xpath("//w:footerReference"):
        set_footer(document.sections[-1], document.core_properties.title, width, styles["footer"])


def text_area(document: Any) -> tuple[int, int]:
    page = document.sections[-1]
    width = (page.page_width or Inches(8.5)) - (page.left_margin or 0) - (page.right_margin or 0)
    return width, (page.page_height or Inches(11)) - (page.top_margin or 0) - (page.bottom_margin or 0)


def fit_picture(picture: Any, width: int, height: int) -> None:
    if cells := picture.xpath("ancestor::w:tc"):
        width = max(Pt(12), cells[-1].width - Pt(12))
    shape = InlineShape(picture)
    scale = min(1, width / (shape.width or 1), 0.85 * height / (shape.height or 1))
    shape.width, shape.height = int(shape.width * scale), int(shape.height * scale)
    for side in "TBLR":  # left unsaid, LibreOffice pushes the picture into the margin
        picture.set(f"dist{side}", "0")


def add_field(paragraph: Any, code: str, shown: str) -> None:
    field = xml(f'<w:fldSimple w:instr="{code}"><w:r><w:t>{shown}</w:t></w:r></w:fldSimple>')
    paragraph._p.append(field)


def number_captions(blocks: list[tuple[str, Any]]) -> None:
    for style, label in (("table caption", "Table"), ("image caption", "Figure")):
        for number, caption in enumerate((block for name, block in blocks if name == style), 1):
            text = caption._p[1:]
            caption.add_run(f"{label} ")
            add_field(caption, f"SEQ {label} \\* ARABIC", str(number))
            caption.add_run(". ")
            caption._p.extend(text)


def space_out(blocks: list[tuple[str, Any]]) -> None:
    opening = ("title", "subtitle", "author", "date")
    for (name, block), (next_name, following) in itertools.pairwise(blocks):
        if name == "author" and next_name == "date":
            block.add_run("  ·  ")
            following._p[1:1] = block._p[1:]
            block._p.getparent().remove(block._p)
        elif name in opening and next_name not in opening:
            block.paragraph_format.space_after = Pt(14)
        elif name == "figure" and next_name in ("image caption", "source note"):
            block.paragraph_format.keep_with_next = True
        elif name == "table" and next_name == "source note":
            for paragraph in block.rows[-1].cells[0].paragraphs:
                paragraph.paragraph_format.keep_with_next = True
        elif name == next_name == "table":  # Word would join them
            block._tbl.addnext(xml("<w:p/>"))
        elif name in ("table", "key label") and next_name not in ("table", "key figure"):
            if not next_name.startswith("heading"):
                following.paragraph_format.space_before = Pt(14)
        elif name == "compact" and next_name != "compact":
            block.paragraph_format.space_after = Pt(8)
        if name == "first paragraph" and next_name == "figure":
            block.paragraph_format.keep_with_next = True
        if next_name == "callout" and name not in ("callout", "table", "key label"):
            block.paragraph_format.space_after = Pt(12)


def set_table(table: Any, width: int, styles: dict[str, Any]) -> None:
    table.style = styles[TABLE.lower()]
    rows = [row.cells for row in table.rows]
    columns = list(zip(*rows, strict=True))
    texts = [[cell.text.strip() for cell in column] for column in columns]
    headed = bool(table._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader"))
    # A picture is given the room of a long word.
    pictured = [any(cell._tc.xpath(".//wp:inline") for cell in column) for column in columns]
    widths = share_width([[*text, "x" * 22 * has] for text, has in zip(texts, pictured, strict=True)], width)
    set_widths(table, widths)
    for index, (column, text, each) in enumerate(zip(columns, texts, widths, strict=True)):
        values = [value for value in text[headed:] if value not in NO_VALUE]
        # The first column names the rows, even when it holds years.
        numeric = index > 0 and values and all(map(NUMBER.fullmatch, values))
        for number, cell in enumerate(column):
            cell.width = Emu(each)
            for paragraph in cell.paragraphs:
                paragraph._p.style = styles[
                    "table heading" if headed and not number else "table text"
                ].style_id
                if numeric and paragraph.alignment != WD_ALIGN_PARAGRAPH.CENTER:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                elif not index and all(re.fullmatch(r"\d{4}", value) for value in values):
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.LEFT
                if len(rows) <= 12 and number < len(rows) - 1:  # a short table stays on one page
                    paragraph.paragraph_format.keep_with_next = True
    for row in table.rows:
        row._tr.get_or_add_trPr().insert(0, xml("<w:cantSplit/>"))


def share_width(columns: list[list[str]], width: int) -> list[int]:
    """Each column gets room for its longest word, and the rest goes to those with more to say."""

    def room(letters: int) -> int:
        return int(Pt(14 + 5.4 * letters))

    least = [room(min(22, max(map(len, " ".join(column).split()), default=1))) for column in columns]
    most = [
        max(low, room(min(70, max(map(len, column))))) for low, column in zip(least, columns, strict=True)
    ]
    if sum(most) <= width:
        return [each + (width - sum(most)) // len(most) for each in most]
    if sum(least) >= width:
        return [each * width // sum(least) for each in least]
    share = (width - sum(least)) / (sum(most) - sum(least))
    return [int(low + (high - low) * share) for low, high in zip(least, most, strict=True)]


def set_widths(table: Any, widths: list[int]) -> None:
    table.autofit = False
    table.alignment = WD_TABLE_ALIGNMENT.CENTER  # in an older template it would hang into the margin
    whole = table._tbl.tblPr.find(qn("w:tblW"))
    whole.set(qn("w:type"), "dxa")
    whole.set(qn("w:w"), str(Emu(sum(widths)).twips))
    for column, each in zip(table.columns, widths, strict=False):
        column.width = Emu(each)


def set_key_figures(document: Any, paragraphs: list[Any], width: int) -> None:
    count = len(paragraphs) // 2
    strip = document.add_table(1, count)
    set_widths(strip, [width // count] * count)
    layout = strip._tbl.tblPr.find(qn("w:tblLayout"))
    layout.addprevious(xml(f"<w:tblBorders>{edge('insideV', 'FFFFFF', 6)}</w:tblBorders>"))
    layout.addnext(xml(padding(7, 10)))
    strip.rows[0]._tr.get_or_add_trPr().append(xml("<w:cantSplit/>"))
    paragraphs[0]._p.addprevious(strip._tbl)
    for cell, figure, label in zip(strip.rows[0].cells, paragraphs[::2], paragraphs[1::2], strict=True):
        cell._tc.get_or_add_tcPr().append(xml(shade(TINT)))
        cell._tc.clear_content()
        cell._tc.extend([figure._p, label._p])
    if strip._tbl.getnext().tag == qn("w:tbl"):
        strip._tbl.addnext(xml("<w:p/>"))


def set_footer(page: Any, title: str, width: int, style: Any) -> None:
    footer = page.footer.paragraphs[0]
    footer.style = style
    footer._p.pPr.append(xml(f"<w:pBdr>{edge('top', RULE, 0.5, 6)}</w:pBdr>"))
    footer.paragraph_format.tab_stops.add_tab_stop(Emu(width), WD_TAB_ALIGNMENT.RIGHT)
    footer.add_run(f"{title if len(title) <= 100 else title[:99] + '…'}\t")
    add_field(footer, "PAGE", "1")
    footer.add_run(" / ")
    add_field(footer, "NUMPAGES", "1")
