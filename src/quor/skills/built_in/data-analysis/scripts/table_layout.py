"""Finds the table in a grid: its header, and which rows under that are data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from table_dates import read_date
from table_grid import Grid, Rows, TableError, as_text
from table_numbers import ABSENT_IF_TYPED, is_number, is_unit, read_number

_TOTAL = r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt(?:summe)?|totale|totaal|合计|合計|итого"
_TOTAL_ALONE = re.compile(rf"(?:{_TOTAL}):?", re.IGNORECASE)
_TOTAL_WITHIN = re.compile(rf"(?:{_TOTAL})\b.{{0,60}}|.{{0,60}} (?:{_TOTAL}):?|all|overall", re.IGNORECASE)
_REMARK = re.compile(r"(sources?|notes?)\b.*:|(generated|exported|printed) |[*©]|# |```|\(?\d+ rows", re.I)


def as_name(heading: str) -> str:
    heading = unicodedata.normalize("NFKC", heading).lower().replace("%", " pct ")
    kept = (
        c if unicodedata.category(c)[0] in "LNM" or unicodedata.category(c) == "Sc" else " " for c in heading
    )
    return "_".join("".join(kept).split())


def listed(lines: Rows | Sequence[int]) -> str:
    more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{more}"


def quoted(row: Sequence[str | float]) -> str:
    return repr(" | ".join(as_text(cell) for cell in row if cell != "")[:120])


def is_typed(cell: str | float) -> bool:
    return is_number(cell) or bool(read_date(cell))


def is_period(cell: str | float) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", as_text(cell)) or read_date(cell))


def find_header(grid: Grid, rows: Rows) -> int:
    """The first row that names most of the columns in use below it, as an index into `rows`."""
    sample = [grid.row(row) for row in rows[:200]]
    filled = np.array([[cell != "" for cell in row] for row in sample])
    for at, row in enumerate(sample[:-1]):
        used = filled[at + 1 :].mean(axis=0) > 0.5
        first = as_text(row[filled[at].argmax()])
        remark = first.startswith(("# ", "```")) and filled[at].sum() < max(used.sum(), 2)
        label = first.endswith(":") and filled[at].sum() <= 2
        unnamed = used & ~filled[at]
        corner = unnamed.sum() == 1 and unnamed[used.argmax()] and used.sum() > 2
        if remark or label or not (corner or unnamed.sum() <= used.sum() / 4):
            continue
        # A block of details is as wide as a narrow table, but an empty row and a row of names follow it.
        for later in range(at + 1, min(at + 12, len(sample) - 1)):
            apart = grid.lines[rows[later]] > grid.lines[rows[later - 1]] + 1
            if apart and used.sum() <= 2 and later < len(sample) / 2 and filled[later].sum() == used.sum():
                cells = [as_text(cell).lower() for cell in sample[later] if cell != ""]
                names = not any(is_typed(cell) or cell in ABSENT_IF_TYPED for cell in cells)
                if names and any(map(is_typed, sample[later + 1])) and sample[later] != row:
                    return later
        return at
    return int(filled.sum(axis=1).argmax())


def read_header(grid: Grid, rows: Rows, line: int | None, notes: list[str]) -> tuple[list[str], Rows]:
    """The headings, and the rows below them."""
    if line == 0:
        return [""] * len(grid.columns), rows
    if line is not None and line not in grid.lines[rows]:
        raise TableError(f"Line {line} is empty or past the end, so it cannot be the header.")
    at = find_header(grid, rows) if line is None else int(np.searchsorted(grid.lines[rows], line))
    headings = [as_text(cell) for cell in grid.row(rows[at])]
    below = [grid.row(row) for row in rows[at + 1 : at + 40]]
    typed = [n for n in range(len(headings)) if 2 * sum(is_typed(r[n]) for r in below[1:]) > len(below[1:])]
    end = at + 1
    if typed and not any(map(is_typed, below[0])):
        second = [as_text(cell) for cell in below[0]]
        said = [second[n] for n in typed if second[n].lower() not in ABSENT_IF_TYPED]
        rest = [c for n, c in enumerate(second) if n not in typed and c.lower() not in ABSENT_IF_TYPED]
        grouped = len(set(headings)) < len(headings) or "" in headings
        if said and all(map(is_unit, said + rest)):
            units = ", ".join(
                f"{h} in {unit}" for h, unit in zip(headings, second, strict=True) if is_unit(unit)
            )
            notes.append(f"Line {grid.lines[rows[end]]} gives units: {units}.")
            end += 1
        elif line is None and grouped and len(said) == len(typed) and second != headings:
            at, end, headings = (
                at + 1,
                end + 1,
                [low or top for top, low in zip(headings, second, strict=True)],
            )
    if at and (repeated := {name for name, times in Counter(headings).items() if name and times > 1}):
        group = ""
        for n, cell in enumerate(grid.row(rows[at - 1])):
            group = as_text(cell) or group
            headings[n] = f"{group} {headings[n]}" if headings[n] in repeated else headings[n]
    odd = [heading for heading in headings if is_typed(heading)]
    dated = [n for n, heading in enumerate(headings) if is_period(heading)]
    periods = len(dated) == len(odd) and not any(all(is_period(r[n]) for r in below) for n in dated if below)
    if line is None and odd and not periods:
        number = grid.lines[rows[at]]
        raise TableError(
            f"Line {number} should name the columns, but {odd[0]!r} looks like data. Pass header={number} "
            'if it does, header=0 if no line does, or sep=";" if this is one column with commas in it.'
        )
    if at:
        above = "; ".join(quoted(grid.row(row)) for row in rows[: min(at, 6)])
        notes.append(f"The header is line {grid.lines[rows[at]]}. Left out above it: {above}.")
    beyond = rows[end:][grid.lengths[rows[end:]] > grid.lengths[rows[at]]]
    for column in grid.columns[grid.lengths[rows[at]] :]:
        if (spilled := beyond[column.where(v != "" for v in column.values)[beyond]]).size:
            raise TableError(
                f"Line {grid.lines[spilled[0]]} has more fields than the header: "
                f"{quoted(grid.row(spilled[0]))}. If a value holds the separator, quote it in a copy of the "
                "file; otherwise pass sep= or header=."
            )
    return headings, rows[end:]


def without_remarks(grid: Grid, headings: list[str], rows: Rows, notes: list[str]) -> Rows:
    """Leaves out the header where it is repeated, and notes under the table."""
    again = rows
    for column, heading in zip(grid.columns, headings, strict=True):
        left = column.take(again)
        again = again[left.where(as_text(v).lower() == heading.lower() for v in left.values)]
    if again.size:
        notes.append(f"Left out the repeated header on {listed(grid.lines[again])}.")
        rows = np.setdiff1d(rows, again, assume_unique=True)
    end, wide = len(rows), sum(map(bool, headings)) > 1
    for at in range(len(rows) - 1, max(len(rows) - 30, 0), -1):
        cells = [as_text(cell) for cell in grid.row(rows[at]) if cell != ""]
        apart = grid.lines[rows[at]] > grid.lines[rows[at - 1]] + 1
        if len(cells) > 1 and not (_REMARK.match(cells[0]) and len(cells) < sum(map(bool, headings))):
            break
        if _REMARK.match(cells[0]) or (wide and apart and len(cells[0].split()) > 3):
            end = at
    for row in rows[end:]:
        notes.append(f"Left out the note on line {grid.lines[row]}: {quoted(grid.row(row))}.")
    return rows[:end]


def is_total(cell: str) -> bool:
    return (cell[:1].isalpha() or cell[-1:].isalpha()) and bool(_TOTAL_WITHIN.fullmatch(cell))


def adds_up(grid: Grid, row: np.intp, parts: Rows, cache: dict[int, np.ndarray]) -> bool:
    """Whether some number in the row is the sum of those in `parts`, give or take their rounding."""
    for at, column in enumerate(grid.columns):
        if len(parts) == 0 or not is_number(column[row]):
            continue
        if at not in cache:
            cache[at] = np.fromiter(
                (read_number(v)[:2] for v in column.values), (float, 2), len(column.values)
            )
        stated, numbers = cache[at][column.codes[row]], cache[at][column.codes[parts]]
        slack = np.minimum(len(parts) / 2, abs(stated) / 1000)
        if ((abs(np.nansum(numbers, axis=0) - stated) <= slack) & (stated != 0)).any():
            return True
    return False


def without_totals(grid: Grid, rows: Rows, choice: str | None, notes: list[str]) -> Rows:
    """A word alone does not make a total, since firms and categories are called Total too."""
    if choice == "keep" or len(rows) < 2:
        return rows
    labels = np.full(len(grid.lines), "", object)
    for column in reversed(grid.columns):
        marks = column.where(isinstance(v, str) and is_total(v) for v in column.values)
        labels[marks] = [column.values[code] for code in column.codes[marks].tolist()]
    sample = [grid.row(row) for row in rows[:-1][:50]]
    usual = [n for n in range(len(grid.columns)) if sum(r[n] != "" for r in sample) > 0.7 * len(sample)]
    words = [n for n in usual if 2 * sum(is_number(r[n]) for r in sample) < len(sample)]
    candidates = np.flatnonzero(labels[rows] != "").tolist()
    if (
        words
        and len(rows) > 3
        and not labels[rows[-1]]
        and all(grid.columns[n][rows[-1]] == "" for n in words)
    ):
        candidates.append(len(rows) - 1)
    keep, start, doubtful = np.ones(len(rows), bool), 0, list[int]()
    cache: dict[int, np.ndarray] = {}
    for at in candidates:
        row, label, last = rows[at], labels[rows[at]], at == len(rows) - 1
        alone = bool(_TOTAL_ALONE.fullmatch(label))
        gaps = any(grid.columns[n][row] in ("", label) and n not in words for n in usual) or any(
            grid.columns[n][row] == "" for n in words
        )
        # A full row is a record, unless its label is all the text that records have.
        possible = gaps or alone or len(words) <= 1
        near = rows[start:at] if last or gaps or at - start < 1000 else rows[:0]
        summed = possible and (len(near) > 1 or gaps) and adds_up(grid, row, near, cache)
        summed = summed or (possible and last and at > 1 and adds_up(grid, row, rows[:at][keep[:at]], cache))
        if summed or (alone and choice == "drop"):
            keep[at], start = False, at + 1
        elif alone and (gaps or (last and not doubtful)):
            raise TableError(
                f"Line {grid.lines[row]} says {label!r} but is not the sum of the rows above, so some "
                'may be missing. Pass totals="drop" to leave it out, or totals="keep" if it is data.'
            )
        elif alone or (label and possible and (last or at == 0) and (labels == label).sum() == 1):
            doubtful.append(row)
    if not keep.all():
        shown = quoted(grid.row(rows[~keep][-1]))
        notes.append(f"Left out the totals on {listed(grid.lines[rows[~keep]])}: {shown}.")
    if doubtful:
        notes.append(
            f"WARNING: kept {labels[doubtful[0]]!r} on {listed(grid.lines[doubtful])} as data. "
            "If it totals other rows, filter it out before you add anything up."
        )
    return rows[keep]
