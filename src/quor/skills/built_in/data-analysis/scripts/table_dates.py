"""Dates and times, as people spell them."""

import calendar
import re
from datetime import UTC, datetime, timedelta

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
} | {"sept": 9}
_CLOCK = re.compile(
    r"(?:T|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s?([ap]m)? ?(Z|UTC|GMT|[-+]\d\d:?\d\d)?$", re.I
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?", re.ASCII)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_NUMERIC = re.compile(r"(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)", re.ASCII)
_YEAR = r"(?P<y>(?:1[6-9]|2[01])\d\d)"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_PLAIN = [
    re.compile(pattern)
    for pattern in (
        rf"{_DAY}\.?[- /]?(?P<m>[a-z]+)\.?,?[- /]?(?P<y>\d{{4}}|\d\d)",
        rf"(?P<m>[a-z]+)\.?[- /]{_DAY},?[- /](?P<y>\d{{4}}|\d\d)",
        rf"{_YEAR}[- /](?P<m>[a-z]+)(?:[- /]{_DAY})?",
        rf"{_YEAR}年(?P<m>\d\d?)月(?P<d>\d\d?)日",
        rf"(?P<m>[a-z]+)\.?,?[- /]{_YEAR}",
        rf"(?P<m>\d\d?)/{_YEAR}",
        rf"{_YEAR}[-/](?P<m>\d\d)",
    )
]


def _fields(text: str) -> dict[str, dict[str, str]]:
    if found := _NUMERIC.fullmatch(text):
        first, mark, middle, last = found.groups()
        if len(first) == 4:
            return {"": {"y": first, "m": middle, "d": last}}
        if len(last) < 4 and mark == "." and len(text) < 8:  # a version, or a numbered heading
            return {}
        return {order: dict(zip(order, (first, middle, last), strict=True)) for order in ORDERS}
    return next(({"": found.groupdict("1")} for form in _PLAIN if (found := form.fullmatch(text))), {})


def read_date(cell: str | float) -> dict[str, datetime]:
    """What the cell means in each order of day, month and year that fits; under "" if that is plain."""
    if not isinstance(cell, str) or not 6 <= len(cell) <= 50:
        return {}
    try:
        if _ISO.fullmatch(cell):
            return {"": datetime.fromisoformat(cell)}
    except ValueError:
        return {}
    time, zone = timedelta(), None
    if clock := _CLOCK.search(cell):
        hour, minute, second, half, offset = clock.groups("")
        if int(hour) > (12 if half else 24) or int(minute) > 59:
            return {}
        hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
        time = timedelta(hours=hours, minutes=int(minute), seconds=float(second.replace(",", ".") or 0))
        cell, zone = cell[: clock.start()], UTC if offset else None
        if offset[:1] in ("+", "-"):
            time -= timedelta(hours=int(offset[:3]), minutes=int(offset[0] + offset[-2:]))
    readings = {}
    for order, parts in _fields(_WEEKDAY.sub("", cell.lower())).items():
        year, month = int(parts["y"]), int(parts["m"]) if parts["m"].isdigit() else _MONTHS.get(parts["m"], 0)
        if len(parts["y"]) == 2:
            year += 2000 if year < 69 else 1900
        try:
            if year >= 1000:
                readings[order] = datetime(year, month, int(parts.get("d", 1)), tzinfo=zone) + time
        except (ValueError, OverflowError):
            continue
    return readings


def is_span_of_years(cell: str | float) -> bool:
    """Such as 2011-12, which is more often a financial year than December."""
    found = re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", str(cell))
    return bool(found and (int(found[1]) + 1) % 100 == int(found[2]))
