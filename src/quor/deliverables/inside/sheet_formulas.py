"""Runs inside a sandbox: recalculates a workbook, and follows formulas to the cells that they read."""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.formula import Tokenizer
from openpyxl.utils import range_boundaries

from quor.deliverables.inside.office import convert

Address = tuple[str, int, int]
"""A sheet's name, a row and a column."""
Area = tuple[str, range, range]

# LibreOffice believes a stored result, and calculates the formulas that have none.
STORED = re.compile(rb"(</(?:\w+:)?f>|<(?:\w+:)?f\b[^<>]*/>)\s*<((?:\w+:)?v)\b[^<>]*>[^<]*</\2>")
CELLS = re.compile(r"[A-Z]{1,3}\d+(:[A-Z]{1,3}\d+)?|[A-Z]{1,3}:[A-Z]{1,3}|\d+:\d+", re.IGNORECASE)


def recalculated(path: Path) -> Any:
    """A read-only workbook of fresh results."""
    with tempfile.TemporaryDirectory() as scratch:
        bare = Path(scratch, f"bare{path.suffix}")
        with zipfile.ZipFile(path) as source, zipfile.ZipFile(bare, "w") as copy:
            for name in source.namelist():
                content = source.read(name)
                copy.writestr(name, STORED.sub(rb"\1", content) if "/worksheets/" in name else content)
        return openpyxl.load_workbook(convert(bare, "xlsx", Path(scratch)), data_only=True, read_only=True)


def areas(book: Any, sheet: str, formula: str) -> Iterator[Area | None]:
    """What a formula reads. None stands for cells that cannot be told without calculating it."""
    for token in Tokenizer(formula).items:
        if token.type == "FUNC" and token.value.upper().startswith(("INDIRECT(", "OFFSET(")):
            yield None
        elif token.subtype == "RANGE":
            name = book.defined_names.get(token.value)
            where, _, cells = (name.value if name else token.value).replace("$", "").rpartition("!")
            titles = {each.lower(): each for each in book.sheetnames}
            title = titles.get(where.strip("'").replace("''", "'").lower()) if where else sheet
            if title and CELLS.fullmatch(cells):
                left, top, right, bottom = range_boundaries(cells)
                yield (
                    title,
                    range(top or 1, (bottom or 1 << 20) + 1),
                    range(left or 1, (right or 1 << 14) + 1),
                )
            else:
                yield None


def holds(area: Area, cells: set[Address]) -> bool:
    sheet, rows, columns = area
    if len(rows) * len(columns) < len(cells):
        return any((sheet, row, column) in cells for row in rows for column in columns)
    return any(where == sheet and row in rows and column in columns for where, row, column in cells)
