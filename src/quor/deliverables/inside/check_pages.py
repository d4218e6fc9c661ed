"""Runs inside a sandbox: documents and PDFs that do not open, are blank, or end in a blank page."""

from pathlib import Path

import docx
import pypdfium2

from quor.deliverables.inside.check_picture import is_blank
from quor.deliverables.inside.findings import Findings, Unreadable
from quor.deliverables.inside.office import as_pdf
from quor.deliverables.inside.office_package import Sealed, verify

MARGIN = 0.09
"""The share of a page's height, at its top and at its foot, where running heads and page numbers are."""


def check_document(path: Path, findings: Findings) -> None:
    verify(path, "wordprocessingml")
    pdf = as_pdf(path)
    check_pdf(pdf, findings)
    if not findings and _ends_in_a_break(path):  # LibreOffice draws no page after it
        place = f"page {len(pypdfium2.PdfDocument(pdf)) + 1}"
        findings.add(
            place, "The document ends in a page break, so in Word its last page is blank; remove it."
        )


def _ends_in_a_break(path: Path) -> bool:
    last = docx.Document(str(path)).element.xpath(
        "(//w:t[normalize-space()] | //w:drawing | //w:pict | //w:object | //w:tc | //m:t | //w:altChunk"
        " | //w:br[@w:type='page'])[last()]"
    )
    return any(each.tag.endswith("}br") for each in last)


def check_pdf(path: Path, findings: Findings) -> None:
    try:
        document = pypdfium2.PdfDocument(path)
        document.init_forms()
        count = last = len(document)
        while last and _is_empty(document[last - 1], MARGIN if last > 1 else 0):
            last -= 1
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Sealed("It has a password, so it was not checked.") from None
        raise Unreadable("The file does not open: it is cut short, has no pages, or is not a PDF.") from None
    if not last:
        raise Unreadable("Every page is blank." if count > 1 else "Its only page is blank.")
    if last < count:
        pages = "The last page is" if last == count - 1 else f"The last {count - last} pages are"
        findings.add(f"page {last + 1}", f"{pages} blank; remove the page break or empty lines at the end.")


def _is_empty(page: pypdfium2.PdfPage, margin: float) -> bool:
    picture = page.render(scale=800 / max(page.get_size())).to_pil()
    edge = round(picture.height * margin)
    body = picture.crop((0, edge, picture.width, picture.height - edge))
    if (
        margin and len(page.get_textpage().get_text_bounded()) > 200
    ):  # a body that narrow margins put up there
        return False
    # A back cover in one colour is meant.
    return is_blank(body) and (not margin or body.convert("L").getpixel((0, 0)) > 240)
