"""The styles of a document: the house ones, or a template's with those that it lacks added."""

import io
import re
import sys
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Mm

INK, MUTED, RULE, TINT, ACCENT = "1B2430", "5B6675", "D9DEE5", "F3F5F8", "1F5FA8"
PAPER = {"letter": (Inches(8.5), Inches(11)), "a4": (Mm(210), Mm(297))}
TABLE = "Report Table"


class Look(NamedTuple):
    """Sizes are in points."""

    size: float | None = None
    before: float = 0
    after: float = 0
    colour: str | None = None
    bold: bool = False
    keep_with_next: bool = False
    line: float = 1
    box: str = ""
    """Borders and shading, as XML."""
    rest: str = ""
    """What follows the spacing, as XML."""


def xml(text: str) -> Any:
    return parse_xml(re.sub(r"^<[\w:]+", rf"\g<0> {nsdecls('w')}", text))


def edge(side: str, colour: str, points: float, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{points * 8:.0f}" w:space="{space}" w:color="{colour}"/>'


def shade(colour: str) -> str:
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{colour}"/>'


def padding(vertical: int, horizontal: int) -> str:
    sides = {"top": vertical, "left": horizontal, "bottom": vertical, "right": horizontal}
    inner = "".join(f'<w:{side} w:w="{points * 20}" w:type="dxa"/>' for side, points in sides.items())
    return f"<w:tblCellMar>{inner}</w:tblCellMar>"


def looks(accent: str) -> dict[str, Look]:
    def panel(bar: str) -> str:
        sides = edge("top", TINT, 0.5, 7) + edge("left", bar, 2.5, 9) + edge("bottom", TINT, 0.5, 7)
        return f"<w:pBdr>{sides}{edge('right', TINT, 0.5, 9)}</w:pBdr>{shade(TINT)}"

    def heading(level: int, size: float, before: float, colour: str) -> Look:
        return Look(size, before, 4, colour, True, True, rest=f'<w:outlineLvl w:val="{level - 1}"/>')

    inset = '<w:ind w:left="230" w:right="190"/>'
    bar = f"<w:pBdr>{edge('left', RULE, 2, 9)}</w:pBdr>"
    return {
        "Body Text": Look(after=7, line=1.1),
        "First Paragraph": Look(after=7, line=1.1),
        "Compact": Look(after=3, line=1.1),
        "Title": Look(24, 0, 5, INK, True, True, 0.92),
        "Subtitle": Look(13, 0, 6, MUTED, keep_with_next=True),
        "Author": Look(10, 0, 0, MUTED),
        "Date": Look(10, 0, 0, MUTED),
        "Heading 1": heading(1, 15, 16, accent),
        "Heading 2": heading(2, 12, 12, INK),
        **{f"Heading {level}": heading(level, 11, 9, MUTED) for level in range(3, 7)},
        "Block Text": Look(None, 4, 8, MUTED, line=1.1, box=bar, rest=inset),
        "Callout": Look(None, 8, 8, line=1.1, box=panel(accent), rest=inset),
        "Source Code": Look(9, 6, 10, box=panel(TINT), rest=inset),
        "Divider": Look(4, 0, 10, box=f"<w:pBdr>{edge('bottom', RULE, 0.75)}</w:pBdr>"),
        "Figure": Look(None, 10, 10),
        "Image Caption": Look(9.5, 0, 10, MUTED),
        "Table Caption": Look(10.5, 10, 4, bold=True, keep_with_next=True),
        "Source Note": Look(9, 5, 10, MUTED),
        "Table Text": Look(10),
        "Table Heading": Look(10, bold=True, keep_with_next=True),
        "Key Figure": Look(22, 0, 0, accent, True, True),
        "Key Label": Look(9.5, 0, 2, MUTED),
        "Footnote Text": Look(8.5, 0, 2, MUTED),
        "TOC Heading": Look(12, 14, 4, INK, True, True),
        "toc 1": Look(after=2),
        "toc 2": Look(None, 0, 2, MUTED, rest='<w:ind w:left="240"/>'),
        "Footer": Look(8.5, colour=MUTED),
    }


def definitions(accent: str, normal: str) -> dict[str, tuple[str, str]]:
    """Each style's type and properties, by its name."""
    styles = {}
    for name, look in looks(accent).items():
        keeping = "<w:keepNext/>" * look.keep_with_next + "<w:keepLines/>" * (name == "Callout")
        spacing = f'w:before="{look.before * 20:.0f}" w:after="{look.after * 20:.0f}"'
        spacing = f'<w:spacing {spacing} w:line="{look.line * 240:.0f}" w:lineRule="auto"/>'
        letters = "<w:b/>" * look.bold + (f'<w:color w:val="{look.colour}"/>' if look.colour else "")
        letters += f'<w:sz w:val="{look.size * 2:.0f}"/>' if look.size else ""
        following = '<w:next w:val="BodyText"/>' * name.startswith("Heading")
        styles[name] = (
            "paragraph",
            f'<w:basedOn w:val="{normal}"/>{following}<w:qFormat/>'
            f"<w:pPr>{keeping}{look.box}{spacing}{look.rest}</w:pPr><w:rPr>{letters}</w:rPr>",
        )
    for name, letters in {
        "Hyperlink": f'<w:color w:val="{accent}"/><w:u w:val="single"/>',
        "Footnote Reference": '<w:vertAlign w:val="superscript"/>',
        "Verbatim Char": '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/><w:sz w:val="18"/>',
    }.items():
        styles[name] = ("character", f"<w:rPr>{letters}</w:rPr>")
    styles[TABLE] = (
        "table",
        f"<w:tblPr><w:tblBorders>{edge('bottom', RULE, 0.5)}{edge('insideH', RULE, 0.5)}</w:tblBorders>"
        f'{padding(3, 6)}</w:tblPr><w:tblStylePr w:type="firstRow"><w:tcPr>'
        f"<w:tcBorders>{edge('bottom', accent, 1)}</w:tcBorders>{shade(TINT)}</w:tcPr></w:tblStylePr>",
    )
    return styles


def by_name(document: Any) -> dict[str, Any]:
    """Word ignores case in a style's name, and translates its id."""
    return {style.name.lower(): style for style in document.styles if style.name}


def add_styles(document: Any, accent: str, *, replace: bool) -> None:
    present = by_name(document)
    normal = present["normal"].style_id if "normal" in present else "Normal"
    for name, (kind, properties) in definitions(accent, normal).items():
        if name.lower() in present:
            if not replace:
                continue
            present[name.lower()].delete()
        head = f'<w:style w:type="{kind}" w:styleId="{name.replace(" ", "")}"><w:name w:val="{name}"/>'
        document.styles.element.append(xml(f"{head}{properties}</w:style>"))


def house(base: Path, paper: str) -> Any:
    document = docx.Document(base)
    styles = document.styles.element
    defaults = (
        '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/>'
        f'<w:color w:val="{INK}"/><w:sz w:val="22"/><w:lang w:val="en-US"/></w:rPr></w:rPrDefault>'
        "<w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault></w:docDefaults>"
    )
    styles.replace(styles.find(qn("w:docDefaults")), xml(defaults))
    add_styles(document, ACCENT, replace=True)
    page = document.sections[0]
    page.page_width, page.page_height = PAPER[paper]
    page.left_margin = page.right_margin = Inches(1)
    page.top_margin = page.bottom_margin = Inches(0.9)
    page.header_distance = page.footer_distance = Inches(0.45)
    page.gutter = 0
    return document


def leave_compatibility_mode(document: Any) -> None:
    """Or Word lays it out as its 2007 edition did, with tables that hang into the margin."""
    settings = document.settings.element
    if settings.find(qn("w:compat")) is None:
        mode = 'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"'
        later = ("w:docVars", "w:rsids", "m:mathPr", "w:themeFontLang", "w:clrSchemeMapping")
        settings.insert_element_before(xml(f"<w:compat><w:compatSetting {mode}/></w:compat>"), *later)


def from_template(path: Path) -> Any:
    copy = io.BytesIO()
    try:
        with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
            for name in source.namelist():
                content = source.read(name)
                if name == "[Content_Types].xml":  # All that sets a .dotx apart, and python-docx refuses it.
                    content = content.replace(b".template.main+xml", b".document.main+xml")
                target.writestr(name, content)
        document = docx.Document(copy)
    except (zipfile.BadZipFile, KeyError, ValueError):
        sys.exit(f"{path} is not a .docx or .dotx file. Convert it with `soffice --convert-to docx`.")
    heading = by_name(document).get("heading 1")
    colours = heading.element.xpath("w:rPr/w:color/@w:val") if heading else []
    add_styles(document, colours[0] if colours else INK, replace=False)
    return document
