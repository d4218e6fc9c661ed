"""Runs inside a sandbox: numbers and dates that Excel shows as ##### because their column is too narrow."""

import datetime
import re
from collections.abc import Iterator
from typing import Any

from quor.deliverables.inside.slide_fonts import Font

DEFAULT_WIDTH = 9.14
"""In digits of the workbook's font, padding included, as a file states widths."""
DATE_PART = re.compile(r"am/pm|y+|m+|d+|h+|s+", re.IGNORECASE)
TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|(_).|\*.|\[[^\]]*\]|(.)')


def too_narrow(sheet: Any, cells: list[tuple[Any, object]]) -> Iterator[tuple[Any, float]]:
    """Of cells with their values: those that do not fit, each with a width that would do."""
    normal = sheet.parent._fonts[0]
    # Excel counts a digit in whole pixels.
    digit = round(Font(normal.name or "Calibri", normal.sz or 11).width("0") * 4 / 3) * 3 / 4
    default = sheet.sheet_format.defaultColWidth or (sheet.sheet_format.baseColWidth or 8) + DEFAULT_WIDTH - 8
    widths = {
        column: 0 if each.hidden else each.width
        for each in sheet.column_dimensions.values()
        for column in range(each.min or 1, (each.max or 0) + 1)
    }
    merged = {(each.min_row, each.min_col) for each in sheet.merged_cells.ranges}
    for cell, value in cells:
        width = widths.get(cell.column, default)
        if width < 1 or (cell.row, cell.column) in merged or not (text := shown(value, cell.number_format)):
            continue
        font = Font(cell.font.name or "Calibri", cell.font.sz or 11, bool(cell.font.b))
        needed = font.width(re.sub(r"\d", "0", text)) / digit
        if needed > width * 1.03 and not (cell.alignment.shrink_to_fit or cell.alignment.text_rotation):
            yield cell, needed + 2


def shown(value: object, form: str) -> str:
    """Text no wider than Excel's, or none where Excel would round the number or let it spill over."""
    dated = isinstance(value, datetime.date | datetime.time)
    if not dated and (isinstance(value, bool) or not isinstance(value, int | float)):
        return ""
    if re.search(r"general|@|\[[<>=]|\[\$-(F|x-sys)|E[+-]", form, re.IGNORECASE):
        return ""
    sections = form.split(";")
    sign = (2 if value == 0 else int(value < 0)) if isinstance(value, int | float) else 0
    tokens = TOKEN.findall(sections[sign] if sign < len(sections) else sections[0])
    literal = "".join(
        quoted + escaped + currency + " " * len(pad) for quoted, escaped, currency, pad, _ in tokens
    )
    code = "".join(token[-1] for token in tokens)
    if not isinstance(value, int | float):
        if form == "mm-dd-yy":  # openpyxl's name for the reader's own short date
            code = "m/d/yyyy"
        return literal + DATE_PART.sub(lambda part: "0" * len(part[0]), code)
    if not (digits := re.search(r"[#0?][#0?,]*(\.[#0?]*)?,*", code)) or "/" in code:
        return ""
    pattern = digits[0].rstrip(",")
    number = abs(value) * 100 ** code.count("%") / 1000 ** (len(digits[0]) - len(pattern))
    figure = f"{number:{',' * (',' in pattern)}.{pattern.partition('.')[2].count('0')}f}"
    return literal + "-" * (sign == 1 and len(sections) == 1) + code.replace(digits[0], figure, 1)
