"""Native tables: ruled rows, numbers to the right, and columns as wide as what they hold."""

import re
from typing import Any

import pandas as pd
from deck_page import Page
from deck_style import drawing
from deck_template import Box, SlideError
from deck_text import Paragraph, width_of
from pptx.enum.text import MSO_ANCHOR
from pptx.util import Pt

_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_FIGURE = re.compile(r"[^\w\s]{0,3}\s?(\d[\d\s.,]*\s?[^\d\s]{0,3})?")
_PAD = 8


def _cells(column: Any, pattern: str | None) -> list[str]:
    known = column.dropna()
    if pattern is None and pd.api.types.is_datetime64_any_dtype(column):
        pattern = "{:%Y-%m-%d}"
    elif pattern is None and pd.api.types.is_any_real_numeric_dtype(column):
        if (known % 1 == 0).all():
            pattern = "{:.0f}" if known.between(1900, 2100).all() else "{:,.0f}"
        else:
            pattern = "{:,.1f}" if known.abs().max() >= 10 else "{:,.2f}"
    cells = ["\N{EN DASH}" if pd.isna(value) else (pattern or "{}").format(value) for value in column]
    return [re.sub(r"^-(?=\d)", "\N{MINUS SIGN}", cell) for cell in cells]


def _grid(data: Any, formats: dict[str, str]) -> list[list[str]]:
    """By column, each with its heading first."""
    if isinstance(data, pd.Series | pd.DataFrame):
        frame = pd.DataFrame(data)
        if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
            frame = frame.reset_index(names=[name or "" for name in frame.index.names])
    elif isinstance(data, list) and data and all(len(row) == len(data[0]) for row in data):
        frame = pd.DataFrame(data[1:], columns=data[0])
    else:
        raise SlideError("A table is a DataFrame, or a list of rows of one length with the headings first.")
    if frame.empty:
        raise SlideError("The table has no rows. Check the filter or join before it.")
    for name, pattern in formats.items():
        if name not in frame.columns or "{" not in pattern:
            raise SlideError(
                f"formats maps columns, of {list(frame.columns)}, to patterns such as '{{:,.0f}}'."
            )
    return [[str(name), *_cells(column, formats.get(name))] for name, column in frame.items()]


def _widths(grid: list[list[str]], font: str, size: float, room: float) -> list[float] | None:
    def widest(texts: list[str]) -> float:
        return max((width_of(text, font, size, True) for text in texts), default=0) + 2 * _PAD + 1

    least = [widest(" ".join(column).split()) for column in grid]
    whole = [max(widest("\n".join(column).split("\n")), 1) for column in grid]
    if sum(whole) <= room:
        return [width + (room - sum(whole)) / len(grid) for width in whole]
    if sum(least) > room:
        return None
    share = (room - sum(least)) / (sum(whole) - sum(least))
    return [low + (high - low) * share for low, high in zip(least, whole, strict=True)]


def draw_table(page: Page, box: Box, data: Any, formats: dict[str, str], highlight: Any, total: bool) -> Any:
    grid, theme = _grid(data, formats), page.theme
    rows = list(zip(*grid, strict=True))
    wanted = [] if highlight is None else highlight if isinstance(highlight, list | tuple) else [highlight]
    marks = [str(each) for each in wanted]
    if missing := [mark for mark in marks if mark not in grid[0][1:]]:
        raise SlideError(f"highlight={missing[0]!r} is not in the first column, which has {grid[0][1:13]}.")
    aligns = ["r" if all(map(_FIGURE.fullmatch, column[1:])) else "l" for column in grid]
    aligns[0] = "l"

    def text(row: int, column: int, size: float) -> Any:
        bold = row == 0 or rows[row][0] in marks or (total and row == len(rows) - 1)
        colour = theme.emphasis if row == 0 else theme.ink
        paragraph = Paragraph(rows[row][column], size=size, bold=bold, colour=colour, align=aligns[column])
        return page.styled([paragraph])

    heights: list[float] = []
    for size in range(round(18 * page.scale), round(12 * page.scale) - 1, -1):
        if widths := _widths(grid, theme.font, size, box.width):
            heights = [
                max(text(row, n, size).height(width - 2 * _PAD) for n, width in enumerate(widths)) + 7
                for row in range(min(len(rows), 40))
            ]
            if sum(heights) <= box.height:
                break
    else:
        if not heights:
            raise SlideError(
                f"The table's {len(grid)} columns do not fit. Drop some, or shorten the longest words."
            )
        most = sum(sum(heights[: n + 1]) <= box.height for n in range(1, len(heights)))
        raise SlideError(
            f"Only {most} of the table's {len(rows) - 1} rows fit. Split it over slides, or cut it."
        )
    spare = min((box.height - sum(heights)) / len(rows), size * 1.9)
    shape = page.slide.shapes.add_table(len(rows), len(grid), *box.emu)
    table = shape.table
    table._tbl.tblPr[0].text, table.horz_banding, table.last_row = _NO_STYLE, False, total
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for number, row in enumerate(table.rows):
        row.height = Pt(heights[number] + spare)
        for n, cell in enumerate(row.cells):
            text(number, n, size).write(cell.text_frame)
            cell.margin_left = cell.margin_right = Pt(_PAD)
            cell.margin_top = cell.margin_bottom = Pt(3)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            properties = cell._tc.get_or_add_tcPr()
            properties.extend(drawing(f'<a:{side} w="0"><a:noFill/></a:{side}>') for side in ("lnL", "lnR"))
            for side, above in (("lnT", number - 1), ("lnB", number)):
                strong = above == 0 or (total and above == len(rows) - 2)
                fill = "<a:noFill/>" if above < 0 else (theme.emphasis if strong else theme.rule).fill
                properties.append(drawing(f'<a:{side} w="{Pt(1.5 if strong else 0.75)}">{fill}</a:{side}>'))
            marked = number and rows[number][0] in marks
            properties.append(drawing(theme.wash.fill if marked else "<a:noFill/>"))
    return shape
