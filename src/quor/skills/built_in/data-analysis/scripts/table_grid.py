"""The cells of a CSV or Excel file, before any of them has a meaning."""

import csv
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Record = tuple[int, list[Any]]
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SEPARATORS = "\t;|,"  # a comma wins no tie, since it is also found in numbers and names
MOST_COLUMNS = 16_384


class TableError(ValueError):
    """The file cannot be read without a guess. The message says which option settles it."""


@dataclass
class Column:
    """Each distinct cell is held, and later parsed, once. Numbers from a workbook are floats."""

    values: list[str | float]
    codes: NDArray[np.int32]

    def take(self, rows: Rows) -> "Column":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Column([self.values[code] for code in used.tolist()], codes.astype(np.int32))

    def where(self, tests: Iterable[object]) -> NDArray[np.bool_]:
        """Spreads one answer for each distinct cell over the rows."""
        return np.fromiter(map(bool, tests), bool, len(self.values))[self.codes]

    def __getitem__(self, row: int | np.intp) -> str | float:
        return self.values[int(self.codes[row])]


@dataclass
class Grid:
    columns: list[Column]
    lines: Rows
    """Each row's line in the file, or its number in the sheet."""
    lengths: Rows

    def row(self, row: int | np.intp) -> list[str | float]:
        return [column[row] for column in self.columns]


def as_text(cell: str | float) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def tidy(cell: Any) -> str | float:
    if isinstance(cell, str):
        cell = cell.strip()
        if cell[:2] == '="' and cell[-1] == '"':  # how exports keep Excel from dropping zeros
            cell = cell[2:-1]
        return cell if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\xa0", " ")
    return float(cell) if isinstance(cell, int | float) else str(cell)


def gather(records: Iterator[Record]) -> Grid:
    known: list[defaultdict[Any, int]] = []
    codes: list[list[NDArray[np.int32]]] = []
    lines, lengths, height = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)], 0
    while batch := list(islice(records, 500)):
        lines.append(np.array([line for line, _ in batch]))
        lengths.append(np.array([len(row) for _, row in batch]))
        if lengths[-1].max() > MOST_COLUMNS:
            raise TableError(f"Line {lines[-1][lengths[-1].argmax()]} has over {MOST_COLUMNS:,} fields.")
        while len(known) < lengths[-1].max():
            known.append(defaultdict(count(1).__next__, {"": 0}))
            codes.append([np.zeros(height, np.int32)])
        across = zip_longest(*(row for _, row in batch), fillvalue="")
        for seen, parts, cells in zip_longest(known, codes, across, fillvalue=[""] * len(batch)):
            parts.append(np.fromiter(map(seen.__getitem__, cells), np.int32, len(batch)))  # type: ignore
        height += len(batch)
    columns = [Column([tidy(v) for v in known.pop(0)], np.concatenate(parts)) for parts in codes]
    return Grid(columns, np.concatenate(lines), np.concatenate(lengths))


def agreement(lines: list[str], separator: str) -> int:
    """How many of these lines the separator splits into one and the same number of fields."""
    widths: Counter[int] = Counter()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    for _ in lines:
        try:
            widths[len(next(reader, []))] += 1
        except csv.Error:
            widths[1] += 1
    best = max((times for width, times in widths.items() if width > 1), default=0)
    return best if best * 4 >= widths[1] or best > 1 + widths[1] / 10 else 0


def from_text(path: Path, encoding: str, separator: str | None, notes: list[str]) -> Iterator[Record]:
    csv.field_size_limit(2**30)
    line = 0
    try:
        with path.open(encoding=encoding, newline="") as file:
            start = list(islice(file, 200))
            file.seek(0)
            if stated := re.fullmatch(r'"?sep=(.)"?\s*', "".join(start[:1]), re.IGNORECASE):
                line = len([file.readline()])
            sep = separator or (stated[1] if stated else max(SEPARATORS, key=lambda s: agreement(start, s)))
            if sep != "," and (separator or stated or agreement(start, sep)):
                notes.append(f"Fields are separated by {sep!r}.")
            reader, skipped = csv.reader(file, delimiter=sep, skipinitialspace=True, strict=True), line
            for row in reader:
                yield line + 1, row
                line = skipped + reader.line_num
    except (UnicodeError, LookupError):
        raise TableError(
            f'It is not {encoding} text. Name its encoding, such as encoding="cp1252" or encoding="utf-16".'
        ) from None
    except csv.Error as error:
        raise TableError(
            f"Line {line + 1} has a quotation mark out of place ({error}). Mend that line in a copy, "
            'or name the right separator, such as sep=";".'
        ) from None


def hidden_from_calamine(path: Path, name: str, notes: list[str]) -> dict[int, int]:
    """It reads errors and uncalculated formulas as empty, and 00042 as 42. Returns each column's padding."""
    import openpyxl  # slow to import, and CSV files do not need it

    sheet = openpyxl.load_workbook(path, read_only=True)[name]
    errors, rest = 0, b""
    with zipfile.ZipFile(path).open(sheet._worksheet_path) as part:
        while block := part.read(2**22):
            cells, _, rest = (rest + block).rpartition(b"</row>")
            errors += cells.count(b' t="e"')
            blank = rb'<c r="(\w+)"(?: s="\d+")?(?: t="n")?><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
            if b"<f" in cells and (found := re.search(blank, cells)):
                raise TableError(
                    f"The formula in {found[1].decode()} has no stored result. Read a copy made by "
                    f"`python /skills/spreadsheets/scripts/recalculate.py '{path}' --store work/copy.xlsx`."
                )
    if errors:
        notes.append(f"WARNING: {errors:,} cells hold an error such as #DIV/0!, and were read as missing.")
    return {
        cell.column - 1: len(cell.number_format)
        for row in sheet.iter_rows(max_row=100)
        for cell in row
        if cell.value is not None and re.fullmatch("00+", cell.number_format)
    }


def from_workbook(path: Path, wanted: str | None, notes: list[str]) -> Iterator[Record]:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_path(path)
        visible = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
        if wanted is not None and wanted not in book.sheet_names:
            raise TableError(f"It has no sheet {wanted!r}. Pass sheet= one of {book.sheet_names}.")
        sheets = map(book.get_sheet_by_name, visible if wanted is None else [wanted])
        sheet = None
        for each in sheets:  # a cover sheet is one row or one column
            if each.start and (sheet is None or min(each.height, each.width) > 1):
                sheet = each
                if min(each.height, each.width) > 1:
                    break
        if sheet is None:
            return
    except calamine.CalamineError as error:
        raise TableError(f"It is damaged, locked or not a workbook ({error}). Ask for it again.") from None
    if wanted is None and (others := [name for name in visible if name != sheet.name]):
        notes.append(f"WARNING: read the sheet {sheet.name!r} only. Pass sheet= for {others}.")
    padding = hidden_from_calamine(path, sheet.name, notes) if path.suffix.lower() in WORKBOOKS[:2] else {}
    merged = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        if bottom > top:
            merged[top].append((left, bottom))
    if merged:
        notes.append("A label that is merged down several rows was given to each of them.")
    carried: list[tuple[int, int, str]] = []
    for number, cells in enumerate(sheet.iter_rows()):
        # True would otherwise be one key with 1.
        row = [""] * sheet.start[1] + [str(cell) if type(cell) is bool else cell for cell in cells]
        for at, width in padding.items():
            if at < len(row) and isinstance(row[at], int | float) and row[at] % 1 == 0:
                row[at] = f"{int(row[at]):0{width}}"
        if merged:
            carried = [each for each in carried if each[1] >= number]
            carried += [(at, end, row[at]) for at, end in merged.get(number, []) if at < len(row)]
            for at, _, label in carried:
                row[at] = row[at] if isinstance(label, int | float) else label  # an amount counts once
        yield number + 1, row
