"""A table of contents that is right when it is opened. Word's own stays empty until someone updates it."""

from pathlib import Path
from typing import Any

import pypdfium2
from docx.enum.text import WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.shared import Emu
from docx_layout import text_area
from docx_styles import by_name, xml


def field_mark(kind: str) -> Any:
    return xml(f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>')


def add_contents(document: Any, title: str) -> list[tuple[str, Any]]:
    """Goes before the first heading. Gives each heading's text, and the run that awaits its page number."""
    styles = by_name(document)
    levels = {styles[f"heading {level}"].style_id: level for level in (1, 2)}
    headings = [paragraph for paragraph in document.paragraphs if paragraph._p.style in levels]
    if not headings:
        return []
    headings[0].insert_paragraph_before(title, styles["toc heading"])
    entries, numbers = [], []
    for index, heading in enumerate(headings):
        name, number = f"_Toc{9_000_000 + index}", 800_000 + index
        heading._p.insert(1, xml(f'<w:bookmarkStart w:id="{number}" w:name="{name}"/>'))
        heading._p.append(xml(f'<w:bookmarkEnd w:id="{number}"/>'))
        entry = headings[0].insert_paragraph_before(style=styles[f"toc {levels[heading._p.style]}"])
        stop = Emu(text_area(document)[0])
        entry.paragraph_format.tab_stops.add_tab_stop(stop, WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
        words, page = entry.add_run(f"{heading.text}\t"), entry.add_run("0")
        entry._p.append(link := xml(f'<w:hyperlink w:anchor="{name}"/>'))
        link.extend([words._r, page._r])
        entries.append(entry._p)
        numbers.append((heading.text, page))
    code = xml(r'<w:r><w:instrText>TOC \o "1-2" \h \z</w:instrText></w:r>')
    entries[0][1:1] = [field_mark("begin"), code, field_mark("separate")]
    entries[-1].append(field_mark("end"))
    return numbers


def number_contents(numbers: list[tuple[str, Any]], pdf: Path) -> None:
    """The PDF's outline has the headings in order, among others and perhaps with a template's numbering."""
    outline = iter(pypdfium2.PdfDocument(pdf).get_toc())
    for text, run in numbers:
        wanted = "".join(text.split())
        mark = next((each for each in outline if wanted in "".join(each.get_title().split())), None)
        run.text = str(mark.get_dest().get_index() + 1) if mark else ""
