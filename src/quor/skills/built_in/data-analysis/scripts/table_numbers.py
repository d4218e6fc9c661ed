"""Numbers and missing values, as people spell them."""

import re
import unicodedata
from functools import lru_cache

_DASHES = "\u2212\u2013\u2014\u2010\u2012"
ABSENT = {"", "n/a", "#n/a", "null", "(null)", "<na>", "\\n", "-", "--", *_DASHES}
# These may be names or answers, so they mean "missing" only among numbers and dates.
ABSENT_IF_TYPED = ABSENT | {
    "na",
    "n.a.",
    "n.a",
    "nan",
    "nat",
    "none",
    "nil",
    "missing",
    "?",
    ".",
    "..",
    "...",
}
ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
_CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|[ACRS])?\$|[€£¥₹₩₽₺₪฿₫₱₦]|kr\.?|zł|Kč|USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|INR|SEK|NOK|"
    r"DKK|PLN|CZK|BRL|MXN|ZAR|SGD|HKD|KRW"
)
_MEASURE = r"%|[mk]?g|[mck]m|m[lL]|lbs?|°[CF]?|[kMG]Wh?|ms|km/h|m/s|mph|pcs|hrs?|min|days?|(?<= )[mlLhst]"
_SPELLED = re.compile(
    rf"(?P<a>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<b>[-+(]?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)"
    rf"(?P<power>[eE][-+]?\d+)?(?P<c>[-)]?) ?(?P<after>{_CURRENCY}|{_MEASURE})? ?(?P<d>[-)]?)",
    re.ASCII,
)
_GROUPED = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{group}' ])\d{{3}}(\2\d{{3}})*|[1-9]\d?(,\d\d)+,\d{{3}})(\{mark}\d+)?"
    )
    for mark, group in (".,", ",.")
}
_TYPOGRAPHY = str.maketrans({**dict.fromkeys(_DASHES, "-"), "\u2019": "'"})
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
NAN = float("nan")
Reading = tuple[float, float, str]
NO_NUMBER: Reading = (NAN, NAN, "")


def read_number(cell: str | float) -> Reading:
    """Its value with a decimal point, its value with a decimal comma, and its unit. NaN where it has none."""
    if not isinstance(cell, str):
        return cell, cell, ""
    if not cell.isascii():
        if any(unicodedata.category(letter) == "No" for letter in cell):  # 10² is not 102
            return NO_NUMBER
        cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    elif cell.isdigit():
        return float(cell), float(cell), ""
    if not (found := _SPELLED.fullmatch(cell)):
        return NO_NUMBER
    first, before, second, digits, power, third, after, fourth = found.groups("")
    sign = _SIGNS.get(first + second + third + fourth)
    if sign is None or (before and after and not re.fullmatch(_CURRENCY, after)):  # $5 m may be millions
        return NO_NUMBER
    shift = f"e{int(power[1:5] or 0) - 2}" if after == "%" else power
    point = comma = NAN
    if _GROUPED["."].fullmatch(digits):
        point = sign * float(digits.replace(",", "").replace(" ", "").replace("'", "") + shift)
    if _GROUPED[","].fullmatch(digits) and digits.count(",") < 2:
        comma = sign * float(
            digits.replace(".", "").replace(" ", "").replace("'", "").replace(",", ".") + shift
        )
    return point, comma, before + after


def is_number(cell: str | float) -> bool:
    point, comma, _ = read_number(cell)
    return point == point or comma == comma


@lru_cache(maxsize=256)
def is_unit(cell: str) -> bool:
    """Whether a cell under a column's name could say what the column is measured in."""
    words = r"[(\[].+[)\]]|in .+|units?|count|percent|thousands?|millions?|'?000s|[mlhstk]"
    return bool(re.fullmatch(f"{_CURRENCY}|{_MEASURE}|{words}", cell, re.IGNORECASE))
