"""Reads a CSV or Excel table as people save them, says what it did, and stops rather than guess.

As a command it prints a profile: table_reader.py FILE [option=value ...], with the options of read_table.
"""

import inspect
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from table_columns import Field
from table_dates import ORDERS
from table_grid import WORKBOOKS, Grid, Rows, TableError, from_text, from_workbook, gather
from table_layout import as_name, listed, read_header, without_remarks, without_totals
from table_profile import profile

__all__ = ["TableError", "read_table"]
Choice = str | dict[str, str] | None


def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
    sep: str | None = None,
    header: int | None = None,
    last: int | None = None,
    decimal: Choice = None,
    dates: Choice = None,
    text: str | Sequence[str] = (),
    missing: str | Sequence[str] = (),
    totals: str | None = None,
) -> Any:
    """A DataFrame with names in lower_snake_case. Its `attrs` hold the source, headings and notes."""
    path, notes = Path(path), list[str]()
    try:
        for option, value, allowed in (
            ("decimal", decimal, [".", ","]),
            ("dates", dates, list(ORDERS)),
            ("totals", totals, ["drop", "keep"]),
        ):
            if set(value.values() if isinstance(value, dict) else [value]) - {*allowed, None}:
                raise TableError(f"{option}= takes one of {allowed}, not {value!r}.")
        if sep is not None and len(sep) != 1:
            raise TableError(f"sep= takes one character, not {sep!r}.")
        if not path.is_file():
            raise TableError("There is no such file.")
        is_workbook = path.suffix.lower() in WORKBOOKS
        grid = gather(
            from_workbook(path, sheet, notes) if is_workbook else from_text(path, encoding, sep, notes)
        )
        headings, rows = read_header(grid, filled_rows(grid, last), header, notes)
        if (gaps := np.setdiff1d(np.arange(rows[0], rows[-1]), rows, True) if rows.size else rows).size:
            notes.append(f"Left out the empty {listed(grid.lines[gaps])}.")
        rows = without_totals(grid, without_remarks(grid, headings, rows, notes), totals, notes)
        fields, titles = named_fields(
            grid, headings, rows, {word.lower() for word in several(missing)}, notes
        )
        frame = converted(fields, {as_name(name) for name in several(text)}, decimal, dates)
    except TableError as error:
        raise TableError(f"{path}: {error}") from None
    frame.attrs.update(source=str(path), headings=titles, notes=notes)
    print(f"{path}: {len(frame):,} rows, {frame.shape[1]} columns.", *notes, sep="\n  ")
    return frame


def several(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else [str(each) for each in given]


def filled_rows(grid: Grid, last: int | None) -> Rows:
    filled = np.zeros(len(grid.lines), bool)
    for column in grid.columns:
        filled |= column.where(value not in ("", "-") for value in column.values)
    if not (rows := np.flatnonzero(filled if last is None else filled & (grid.lines <= last))).size:
        raise TableError("It is empty. Ask for the file again.")
    return rows


def named_fields(
    grid: Grid, headings: list[str], rows: Rows, missing: set[str], notes: list[str]
) -> tuple[dict[str, Field], dict[str, str]]:
    fields, titles, lines = dict[str, Field](), dict[str, str](), grid.lines[rows]
    named = max((at + 1 for at, heading in enumerate(headings) if heading), default=0)
    if not rows.size:
        notes.append("WARNING: there are no rows under the header.")
    if (short := lines[grid.lengths[rows] < named]).size:
        notes.append(f"WARNING: too few fields on {listed(short)}; the last columns were read as missing.")
    for at, heading in enumerate(headings):
        column = grid.columns[at].take(rows)
        if not heading and all(value == "" for value in column.values):
            continue
        name = wanted = as_name(heading) or f"column_{len(fields) + 1}"
        while name in fields:
            name = f"{name}_{at + 1}"
        if name != wanted or not heading:
            notes.append(f"Column {at + 1} has no name of its own, and is called {name}.")
        fields[name], titles[name] = Field(name, column, lines, missing, notes), heading
    return fields, titles


def converted(fields: dict[str, Field], text: set[str], decimal: Choice, dates: Choice) -> Any:
    def by_column(choice: Choice) -> dict[str, str | None]:
        if isinstance(choice, dict):
            return {as_name(name): value for name, value in choice.items()}
        return dict.fromkeys(fields, choice)

    marks, orders = by_column(decimal), by_column(dates)
    if unknown := {*text, *marks, *orders} - set(fields):
        raise TableError(f"It has no column {min(unknown)!r}. Its columns are {list(fields)}.")
    numeric = [field for name, field in fields.items() if name not in text and field.kind == "number"]
    proven = {mark for mark in ".," for field in numeric if field.proves(mark).any()}
    columns = {n: f.convert(n in text, marks.get(n), orders.get(n), proven) for n, f in fields.items()}
    return pd.DataFrame(columns, copy=False)


def main(arguments: list[str]) -> None:
    known = list(inspect.signature(read_table).parameters)[1:]
    options: dict[str, Any] = {}
    if not arguments or arguments[0] in ("-h", "--help"):
        sys.exit(f"Usage: table_reader.py FILE [option=value ...], where the options are {', '.join(known)}.")
    for name, _, value in (argument.partition("=") for argument in arguments[1:]):
        if name not in known or not value or (name in ("header", "last") and not value.isdecimal()):
            sys.exit(
                f"Cannot use {name}={value}. Give option=value, where the options are {', '.join(known)}."
            )
        if name in ("text", "missing"):
            options.setdefault(name, []).append(value)
        else:
            options[name] = int(value) if name in ("header", "last") else value.replace("\\t", "\t")
    try:
        print(profile(read_table(arguments[0], **options)))
    except TableError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
