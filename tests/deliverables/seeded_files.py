"""Runs inside a sandbox: makes files with one defect each, and good ones that come close to a defect.

Prints each file's name with the place and some words of the finding that it deserves, or null."""

import datetime
import json
import zipfile
from pathlib import Path

import docx
import openpyxl
import xlsxwriter
from PIL import Image, ImageDraw
from pptx import Presentation
from pptx.util import Inches, Pt
from reportlab.pdfgen.canvas import Canvas

EXPECTED = {}
SENTENCE = "Rainfall in November was three times that of July. "
SVG = '<svg xmlns="http://www.w3.org/2000/svg">{}</svg>'


def named(name, *defect):
    EXPECTED[name] = defect or None
    return name


def inches(*lengths):
    return map(Inches, lengths)


def slide(deck, layout=5, title="November is the wettest month"):
    made = deck.slides.add_slide(deck.slide_layouts[layout])
    made.shapes.title.text = title
    return made.shapes


def text(shapes, words, *box, wrap=True):
    frame = shapes.add_textbox(*inches(*box)).text_frame
    frame.text, frame.word_wrap = words, wrap
    return frame


def table(shapes, rows, words):
    for cell in shapes.add_table(rows, 3, *inches(0.5, 2, 9, 4)).table.iter_cells():
        cell.text = words


def bullets(deck, count):
    frame = slide(deck, 1).placeholders[1].text_frame
    frame.text = "\n".join([SENTENCE] * count)
    return frame


def card(deck, words):
    slide(deck).add_shape(1, *inches(1, 3, 3, 1)).text = words


def deck(name, build, *defect):
    build(made := Presentation())
    made.save(named(name, *defect))


def near_misses(deck):
    bullets(deck, 4)
    for paragraph in bullets(deck, 14).paragraphs:
        paragraph.runs[0].font.size = Pt(16)
    fit = bullets(deck, 10)._bodyPr
    fit.append(fit.makeelement(fit.tag.replace("bodyPr", "normAutofit"), fontScale="62500"))
    card(deck, SENTENCE)
    table(slide(deck), 8, "12.5")
    shapes = slide(deck)
    shapes.add_picture("photograph.jpg", *inches(6, 3, 6, 6))
    shapes.add_shape(9, *inches(-1, 6, 3, 3))
    text(shapes, "A label wider than its box", 1, 2, 1, 0.3, wrap=False)
    text(shapes, "Left", 1, 3, 4, 2)
    text(shapes, "Their boxes overlap", 2, 4, 4, 1)


def harmless(deck):
    text(slide(deck), SENTENCE * 5, 1, 2, 4, 0.5)
    slide(deck, 2)
    slide(deck, 0, "Thank you")
    slide(deck, 1).add_picture("photograph.jpg", *inches(0.5, 1.7, 9, 5.1))
    shapes = slide(deck)
    title = shapes.title
    title.left, title.top, title.width, title.height = inches(0, -2, 9, 1)
    text(shapes, f"Rain = ({' ' * 40}) mm", 1, 2, 6, 0.5)
    text(shapes, "November", 2.2, 2, 2, 0.5)
    # With no size in the master, bullets are 18 pt, whatever the deck's default for text boxes is.
    del deck.slide_master.element.xpath("//p:bodyStyle/a:lvl2pPr/a:defRPr")[0].attrib["sz"]
    deck.element.xpath("//a:lvl2pPr/a:defRPr")[0].set("sz", "4000")
    for paragraph in bullets(deck, 10).paragraphs:
        paragraph.level = 1


def onto_a_picture(deck):
    shapes = slide(deck)
    text(shapes, SENTENCE * 5, 1, 2, 4, 0.5)
    shapes.add_picture("figure.png", *inches(1, 3, 4, 3))


def onto_the_masters_band(deck):
    shapes = slide(deck)
    text(shapes, SENTENCE * 5, 1, 4, 4, 0.5)
    deck.slide_master.shapes._spTree.append(shapes.add_shape(1, *inches(0, 5.5, 10, 2))._element)


def workbook(name, cells, *defect, width=None):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Summary"
    for address, value in {"A1": 10, "A2": 0, "A3": "text", **cells}.items():
        sheet[address] = value
    if width:
        sheet.column_dimensions["B"].width = width
    book.save(named(name, *defect))


def document(name, words, *defect, page_break=False):
    made = docx.Document()
    made.add_paragraph(words)
    if page_break:
        made.add_page_break()
    made.save(named(name, *defect))


def pdf(name, pages, *defect):
    canvas = Canvas(named(name, *defect))
    for number, words in enumerate(pages, 1):
        canvas.drawString(72, 700, words)
        canvas.drawString(300, 30, str(number) if any(pages) else "")
        canvas.showPage()
    canvas.save()


def write(name, content, *defect):
    Path(named(name, *defect)).write_bytes(content.encode() if isinstance(content, str) else content)


figure = Image.new("RGB", (400, 300), "white")
figure.save(named("blank.png", "", "blank"))
ImageDraw.Draw(figure).line((10, 290, 390, 10), "navy", 6)
figure.save(named("figure.png"))
Image.linear_gradient("L").save(named("photograph.jpg"))
logo = Image.new("RGBA", (50, 50), (255, 255, 255, 0))
logo.paste("white", (10, 10, 40, 40))
logo.save(named("white-logo.png"))
write("cut.png", Path("figure.png").read_bytes()[:400], "", "damaged")
write("circle.svg", SVG.format('<circle r="9"/>'))
write("blank.svg", SVG.format('<defs><circle r="9"/></defs>'), "", "blank")
write("ampersand.svg", SVG.format("<text>R&D</text>"), "", "not well-formed")
write("notes.md", "![a](figure.png) [b](https://example.com) [c](#top)\n\n```\n![d](none.png)\n```\n")
write("lost-image.md", "# Rain\n\n![a](none.png)\n", "line 3", "none.png does not exist")
write("empty.docx", "", "", "empty")

FIRST = "slide 1"
deck("near-misses.pptx", near_misses)
deck("harmless.pptx", harmless)
deck("onto-a-picture.pptx", onto_a_picture, FIRST, "past the bottom of its box")
deck("onto-a-band.pptx", onto_the_masters_band, FIRST, "past the bottom of its box")
deck("bullets.pptx", lambda d: bullets(d, 12), FIRST, "off the bottom")
deck("card.pptx", lambda d: card(d, SENTENCE * 4), FIRST, "of its box")
deck("one-line.pptx", lambda d: text(slide(d), SENTENCE * 3, 1, 3, 8, 1, wrap=False), FIRST, "of the slide")
deck("table.pptx", lambda d: table(slide(d), 8, SENTENCE * 2), FIRST, "rows grow")
deck("outside.pptx", lambda d: text(slide(d), SENTENCE, 11, 3, 2, 1), FIRST, "outside the slide")
deck("figure.pptx", lambda d: slide(d).add_picture("figure.png", *inches(5, 3, 8, 6)), FIRST, "off the right")
deck("placeholder.pptx", lambda d: slide(d, 1), FIRST, "is empty")
deck("cover.pptx", lambda d: slide(d, 0), FIRST, "is empty")
deck("prompt.pptx", lambda d: slide(d, title="Click to add title"), FIRST, "Template text")
deck("overlap.pptx", lambda d: text(slide(d), SENTENCE, 2, 0.7, 6, 1), FIRST, "printed over")
write("cut.pptx", Path("card.pptx").read_bytes()[:9000], "", "cut short")

NOON = datetime.datetime.fromisoformat("2024-11-30T12:00")
workbook("sound.xlsx", {"B1": "=IFERROR(A1/A2,0)", "B2": "=NA()", "B3": NOON}, width=20)
workbook("newer.xlsx", {"B1": "=_xlfn.GROUPBY(A1:A2,A1:A2,_xleta.SUM)", "B2": "=B1+1"})
workbook("misspelt.xlsx", {"B1": "=B2", "B2": "=SUMM(A1:A2)"}, "Summary!B2", "#NAME? (and 1 more cell")
workbook("narrow.xlsx", {"B1": NOON}, "Summary!B1", "#####")
with xlsxwriter.Workbook(named("stale.xlsx", "Summary!B1", "#DIV/0! (and 212 more cells")) as book:
    book.add_worksheet("Summary").write_column("B1", ["=1/A1"] * 213)
with xlsxwriter.Workbook(named("from-excel.xlsx")) as book:
    book.add_worksheet().write_formula("B1", '=SUM(LEFT("1+"),".5")', value=1.5)
with zipfile.ZipFile("from-excel.xlsx", "a") as package:
    package.writestr("xl/calcChain.xml", "<calcChain/>")

document("report.docx", SENTENCE * 90)
document("blank.docx", "", "", "blank")
document("stray-page.docx", SENTENCE, "page 2", "last page is blank", page_break=True)
write("text.docx", SENTENCE, "", "not a .docx file")
pdf("report.pdf", [SENTENCE, "", "End."])
pdf("blank.pdf", ["", ""], "", "Every page is blank")
pdf("stray-page.pdf", [SENTENCE, ""], "page 2", "last page is blank")
write("cut.pdf", Path("report.pdf").read_bytes()[:600], "", "does not open")

print(json.dumps(EXPECTED))
