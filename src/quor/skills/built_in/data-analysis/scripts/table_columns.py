"""Decides what each column holds from all of its cells, and converts it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from table_dates import ORDERS, is_span_of_years, read_date
from table_grid import Column, Rows, TableError, as_text
from table_numbers import ABSENT, ABSENT_IF_TYPED, ERRORS, is_number, read_number

Mask = NDArray[np.bool_]
_ALWAYS_TEXT = re.compile(r"(.*_)?(zip|postal|post|phone|telephone|fax|iban)(_?(code|number|no))?")
_IDENTIFIER = re.compile(r"(.*_)?(id|code|sku|ref|reference|no|nr|number|key|version|invoice|account)")
_DATE_NAME = re.compile(r"date|datum|day|month|year|timestamp|date_.*|.*(?<!_to)_date")
_CODE = re.compile(r"0\d+|\d{16,}|\+\d{9,}")
_MARKS = ".,"


@dataclass
class Field:
    """One column of the table. Its masks have one entry for each distinct cell."""

    name: str
    column: Column
    lines: Rows
    missing: set[str]
    notes: list[str]

    def mask(self, tests: Any) -> Mask:
        return np.fromiter(map(bool, tests), bool, len(self.column.values))

    def rows(self, mask: Mask) -> int:
        return int(mask[self.column.codes].sum())

    def example(self, mask: Mask) -> str:
        row = mask[self.column.codes].argmax()
        return f"line {self.lines[row]} has {as_text(self.column[row])[:60]!r}"

    def refuse(self, problem: str) -> TableError:
        return TableError(f"In column {self.name!r}, {problem}")

    @cached_property
    def present(self) -> Mask:
        absent = ABSENT_IF_TYPED | ERRORS | self.missing
        return self.mask(as_text(value).lower() not in absent for value in self.column.values)

    @cached_property
    def kind(self) -> str:
        """What most of a sample is. Conversion then holds every cell to that."""
        codes = self.column.codes[self.present[self.column.codes]]
        sample = [self.column.values[code] for code in codes[:: len(codes) // 500 + 1].tolist()]
        numbers, dates = sum(map(is_number, sample)), sum(bool(read_date(cell)) for cell in sample)
        if not sample or _ALWAYS_TEXT.fullmatch(self.name):
            return "text" if sample else "empty"
        if all(str(cell).lower() in ("true", "false") for cell in sample):
            return "boolean"
        if dates and 2 * dates >= len(sample) - numbers and 10 * dates >= len(sample):
            return (
                "text" if all(map(is_span_of_years, sample)) or _IDENTIFIER.fullmatch(self.name) else "date"
            )
        if 2 * numbers < len(sample):
            if 10 * numbers > len(sample) and not _IDENTIFIER.fullmatch(self.name):
                self.notes.append(f"WARNING: {self.name} is text, though some of it looks like numbers.")
            return "text"
        texts = [as_text(value) for value in self.column.values]
        if (coded := self.mask(map(_CODE.fullmatch, texts))).any():
            self.notes.append(f"{self.name} stays text, as an identifier: {self.example(coded)}.")
            return "text"
        if _IDENTIFIER.fullmatch(self.name):
            whole = self.mask(re.fullmatch(r"-?\d+(\.0)?", text) for text in texts)
            return "text" if (self.present & ~whole).any() else "number"
        return "number"

    @cached_property
    def readings(self) -> tuple[NDArray[np.float64], NDArray[np.intp], list[str]]:
        """Each cell with a decimal point and with a decimal comma, and its place in the list of units."""
        units = {"": 0}
        each = ((*r[:2], units.setdefault(r[2], len(units))) for r in map(read_number, self.column.values))
        table = np.fromiter(each, (float, 3), len(self.column.values))
        table[~self.present] = np.nan, np.nan, 0
        return table[:, :2], table[:, 2].astype(np.intp), list(units)

    def proves(self, mark: str) -> Mask:
        valid, at = ~np.isnan(self.readings[0]), _MARKS.index(mark)
        return np.asarray(valid[:, at] & ~valid[:, 1 - at])

    def require(self, valid: Mask, what: str) -> None:
        if (bad := self.present & ~valid).any():
            value = as_text(self.column[bad[self.column.codes].argmax()])[:60]
            raise self.refuse(
                f"{self.example(bad)}, which is not {what} (rows like it: {self.rows(bad):,}). Pass "
                f"missing={value!r} to blank it, or text={self.name!r} to clean the column yourself. "
                "If another table starts there, pass last= or header= a line number."
            )
        self.report_missing(~self.present)

    def report_missing(self, absent: Mask) -> None:
        spelled = absent & self.mask(value != "" for value in self.column.values)
        if spelled.any():
            words = sorted({as_text(self.column.values[at]) for at in np.flatnonzero(spelled)})
            warning = "WARNING: " if ERRORS & {word.lower() for word in words} else ""
            self.notes.append(
                f"{warning}{self.name}: read {words} as missing in {self.rows(spelled):,} rows."
            )

    def as_numbers(self, chosen: str | None, elsewhere: set[str]) -> Any:
        both, unit_codes, units = self.readings
        proven = [mark for mark in _MARKS if self.proves(mark).any()]
        if not chosen and len(proven) == 2:
            raise self.refuse(
                f"{self.example(self.proves('.'))} but {self.example(self.proves(','))}, so the decimal mark "
                f"varies. Pass text={self.name!r} and convert each kind yourself."
            )
        mark = chosen or "".join(proven)
        if not mark and (differs := abs(both[:, 0] - both[:, 1]) > 0).any():
            if len(elsewhere) != 1:
                point, comma = both[self.column.codes[differs[self.column.codes].argmax()]]
                raise self.refuse(
                    f'{self.example(differs)}, and nothing shows which mark is the decimal. Pass decimal="." '
                    f'for {point:.15g}, or decimal="," for {comma:.15g}.'
                )
            (mark,) = elsewhere
            self.notes.append(
                f"{self.name}: {self.example(differs)}; {mark!r} is the decimal in other columns."
            )
        elif mark == ",":
            self.notes.append(f"{self.name}: read with a decimal comma.")
        numbers = both[:, _MARKS.index(mark or ".")]
        self.require(np.isfinite(numbers), "a number")
        if len(units) > 2:
            raise self.refuse(
                f"{self.example(unit_codes == 1)} but {self.example(unit_codes == 2)}, so the unit varies. "
                f"Pass text={self.name!r} and convert them to one unit."
            )
        bare = self.present & (unit_codes == 0) & (numbers != 0)
        if "%" in units and (bare := bare & self.mask(isinstance(v, str) for v in self.column.values)).any():
            raise self.refuse(
                f"{self.example(unit_codes == 1)} but {self.example(bare)}, which may be a percentage or a "
                f"fraction. Pass text={self.name!r} and convert it yourself."
            )
        if len(units) == 2:
            what = (
                "percentages became fractions (5% is 0.05)" if "%" in units else f"values are in {units[1]}"
            )
            self.notes.append(f"{self.name}: {what}.")
        whole = bool(self.present.all() and (abs(numbers) < 2**53).all() and (numbers % 1 == 0).all())
        dates = self.as_counted_dates(numbers) if _DATE_NAME.fullmatch(self.name) else None
        return dates if dates is not None else numbers.astype(np.int64) if whole else numbers + 0.0

    def as_counted_dates(self, numbers: NDArray[np.float64]) -> Any:
        low, high = np.nanmin(numbers), np.nanmax(numbers)
        if low >= 10_000 and high < 80_000:
            self.notes.append(f"{self.name}: read as Excel's day numbers ({self.example(self.present)}).")
            return pd.to_datetime(numbers, unit="D", origin="1899-12-30").round("s").as_unit("us")
        if low >= 1900_01_01 and high < 2200_01_01:
            dates = pd.to_datetime([f"{number:.0f}" for number in numbers], format="%Y%m%d", errors="coerce")
            self.require(dates.notna(), "a date")
            return dates.as_unit("us")
        return None

    def as_dates(self, chosen: str | None) -> Any:
        values = self.column.values
        meant: dict[str, list[Any]] = {order: [None] * len(values) for order in ORDERS}
        for at in np.flatnonzero(self.present).tolist():
            readings = read_date(values[at])
            for order in ORDERS:
                meant[order][at] = readings.get(order) or readings.get("")
        valid = {order: self.mask(dates) for order, dates in meant.items()}
        fitting = [chosen] if chosen else [order for order in ORDERS if valid[order][self.present].all()]
        if "ymd" in fitting[1:] and not self.may_start_with_year():
            fitting.remove("ymd")
        if not fitting:
            self.require(valid["dmy"] | valid["mdy"] | valid["ymd"], "a date")
            raise self.refuse(
                f"{self.example(self.present & ~valid['mdy'])} but "
                f"{self.example(self.present & ~valid['dmy'])}, "
                f"so the order of day and month varies. Pass text={self.name!r} and convert it yourself."
            )
        dates = meant[fitting[0]]
        for other in fitting[1:]:
            if meant[other] != dates:
                differs = self.mask(a != b for a, b in zip(dates, meant[other], strict=True))
                at = self.column.codes[differs[self.column.codes].argmax()]
                ways = ", or ".join(f'dates="{order}" for {meant[order][at]:%-d %B %Y}' for order in fitting)
                raise self.refuse(
                    f"{self.example(differs)}, and no row shows which part is the day. Pass {ways}."
                )
        self.require(valid[fitting[0]], f"a date with the {ORDERS[fitting[0]]}" if chosen else "a date")
        if meant["dmy"] != meant["mdy"]:
            self.notes.append(f"{self.name}: dates were read {ORDERS[fitting[0]]}.")
        if (short := self.present & self.mask(not re.search(r"\d{4}", str(v)) for v in values)).any():
            self.notes.append(f"{self.name}: short years mean 1969 to 2068 ({self.example(short)}).")
        if (zoned := self.mask(date and date.tzinfo for date in dates)).any():
            if (local := self.present & ~zoned).any():
                raise self.refuse(
                    f"{self.example(zoned)} but {self.example(local)}, with no time zone. "
                    f"Pass text={self.name!r} and convert it yourself."
                )
            self.notes.append(f"{self.name}: times were converted to UTC, which may move one to another day.")
        return pd.DatetimeIndex(dates).as_unit("us")

    def may_start_with_year(self) -> bool:
        """31/01/24 could be in 2031, but only where the last part varies as much as the first."""
        parts = [re.split(r"\D+", str(value)) for value in self.column.values]
        first, last = (Counter(each[at] for each in parts if len(each) > 2) for at in (0, 2))
        return len(last) >= len(first)

    def as_booleans(self) -> Any:
        words = [str(value).lower() for value in self.column.values]
        self.require(self.mask(word in ("true", "false") for word in words), "true or false")
        truths = [{"true": True, "false": False}.get(word) for word in words]
        return pd.array(truths, "boolean")

    def as_texts(self, untouched: bool) -> Any:
        texts = [as_text(value) for value in self.column.values]
        spellings = {""} if untouched else ABSENT | ERRORS | self.missing
        absent = self.mask(text.lower() in spellings or (text == "NaN" and not untouched) for text in texts)
        self.report_missing(absent)
        if not untouched and (unsure := ~self.present & ~absent).any():
            self.notes.append(f"{self.name}: {self.example(unsure)}, kept as text; missing= would blank it.")
        return pd.array([None if gone else text for text, gone in zip(texts, absent, strict=True)], "str")

    def convert(self, as_is: bool, decimal: str | None, dates: str | None, marks: set[str]) -> Any:
        if as_is or self.kind == "text":
            distinct = self.as_texts(as_is)
        elif self.kind == "empty":
            self.report_missing(~self.present)
            distinct = np.full(len(self.present), np.nan)
        elif self.kind == "number":
            distinct = self.as_numbers(decimal, marks)
        else:
            distinct = self.as_dates(dates) if self.kind == "date" else self.as_booleans()
        return distinct.take(self.column.codes)
