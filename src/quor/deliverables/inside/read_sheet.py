"""Runs inside a sandbox, with the toolkit: read_sheet.py PATH NUMBER prints the start of a sheet as JSON."""

import colorsys
import fcntl
import hashlib
import json
import posixpath
import re
import shutil
import subprocess
import sys
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import openpyxl
from openpyxl.styles.colors import COLOR_INDEX
from openpyxl.utils.datetime import to_excel

ROWS, COLUMNS, LONGEST = 200, 50, 1000
CACHE = Path.home() / ".quor/sheets"
ALWAYS_RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item></oor:items>"""
TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE)
CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)]")
DIGITS = ("0", "#", "?")
# Formats that Excel stores by number alone, and that openpyxl spells otherwise than Excel shows them.
BUILT_IN = {
    "mm-dd-yy": "yyyy-mm-dd",
    "m/d/yy h:mm": "yyyy-mm-dd h:mm",
    '_("$"* #,##0.00_)_("$"* \\(#,##0.00\\)_("$"* "-"??_)_(@_)': '"$"#,##0.00;"$"(#,##0.00);"$"-',
}


def literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def general(number: float) -> str:
    if abs(number) >= 1e11:
        return f"{number:.6G}"
    return f"{number:.{11 if abs(number) >= 1e10 else 10}G}"


def as_moment(value: datetime | date | time | timedelta, tokens: list[str]) -> str:
    places = tokens.count("0")
    seconds = round(to_excel(value) * 86400, places)
    day = value if isinstance(value, date) else date(1900, 1, 1)
    codes = [token.lower() for token in tokens]
    hour, minute, second = int(seconds // 3600 % 24), int(seconds // 60 % 60), int(seconds % 60)
    units = [
        (at, code.strip("[")[0]) for at, code in enumerate(codes) if re.fullmatch(r"\[?[ymdhs]+]?", code)
    ]
    decimals = iter(f"{seconds:.{places}f}".partition(".")[2])
    parts = [next(decimals) if token == "0" else literal(token) for token in tokens]
    for order, (at, unit) in enumerate(units):
        code = codes[at]
        before, after = units[order - 1][1] if order else "", "".join(u for _, u in units[order + 1 :][:1])
        if code[0] == "[":
            parts[at] = f"{int(seconds // {'h': 3600, 'm': 60}.get(unit, 1)):0{len(code) - 2}}"
        elif unit == "y":
            parts[at] = f"{day:%Y}" if len(code) > 2 else f"{day:%y}"
        elif len(code) > 2:
            name = f"{day:%B}" if unit == "m" else f"{day:%A}"
            parts[at] = name[: {3: 3, 5: 1}.get(len(code))]
        else:
            clock = (hour % 12 or 12) if "am/pm" in codes else hour
            month = minute if before == "h" or after == "s" else day.month
            parts[at] = f"{ {'m': month, 'd': day.day, 'h': clock, 's': second}[unit]:0{len(code)}}"
    if "am/pm" in codes:
        parts[codes.index("am/pm")] = "AM" if hour < 12 else "PM"
    return "".join(parts)


def as_digits(number: float, tokens: list[str]) -> str:
    """A number that is not negative, poured into the placeholders of one section of a format."""
    slots = [at for at, token in enumerate(tokens) if token in DIGITS]
    if not slots:
        return "".join(general(number) if t.lower() in ("general", "@") else literal(t) for t in tokens)
    if fraction := re.search(r"\?/(\?+|\d+)", "".join(tokens)):
        whole, bottom = int(number), fraction[1]
        near = Fraction(number - whole).limit_denominator(10 ** len(bottom) - 1)
        part = f"{round((number - whole) * int(bottom))}/{bottom}" if bottom.isdigit() else f"{near}"
        return f"{whole or ''} {part}" if near.denominator > 1 else str(round(number))
    for at, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            power, step = Decimal(number).adjusted(), tokens[:at].count("#") + 1
            power -= power % step
            return f"{as_digits(number / 10**power, tokens[:at])}E{power:+0{tokens[at:].count('0') + 1}}"
    point = tokens.index(".") if "." in tokens else len(tokens)
    left, right = [at for at in slots if at < point], [at for at in slots if at > point]
    commas = [at for at, token in enumerate(tokens) if token == "," and at > slots[0]]
    thousands = sum(at > slots[-1] or (bool(left) and left[-1] < at < point) for at in commas)
    exact = Decimal(f"{number:.15g}").scaleb(2 * tokens.count("%") - 3 * thousands)
    rounded = exact.quantize(Decimal(1).scaleb(-len(right)), ROUND_HALF_UP, Context(prec=400))
    integer, _, decimals = f"{rounded:f}".partition(".")
    integer = integer.lstrip("0").zfill(sum(tokens[at] == "0" for at in left))
    decimals = decimals.rstrip("0").ljust(sum(tokens[at] == "0" for at in right), "0")
    if integer and len(commas) > thousands:
        integer = f"{int(integer):,}"
    parts = ["" if at in slots or at in commas else literal(token) for at, token in enumerate(tokens)]
    for at in reversed(left[1:]):
        integer, parts[at] = integer[:-1], integer[-1:]
    first = left[0] if left else point
    parts[first] = integer + parts[first]
    for at, digit in zip(right, decimals, strict=False):
        parts[at] = digit
    return "".join(parts)


def displayed(value: Any, form: str) -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(BUILT_IN.get(form, form)):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if isinstance(value, str):
        tokens = sections[-1] if "@" in sections[-1] or len(sections) == 4 else ["@"]
        return "".join(value if token == "@" else literal(token) for token in tokens)
    if not isinstance(value, int | float):
        return as_moment(value, sections[0])
    tests = [CONDITION.search("".join(section)) for section in sections]
    if any(tests):
        relations = ["<" if value < float(t[2]) else ">" if value > float(t[2]) else "=" for t in tests if t]
        chosen = next((n for n, test in enumerate(tests) if not test or relations[n] in test[1]), 0)
        signed = value < 0 and not (chosen == 0 and "<" in "".join(sections[0])) and chosen != 1
    else:
        chosen = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
        signed = value < 0 and chosen == 0
    text = as_digits(abs(value), sections[chosen]).strip()
    return f"-{text}" if signed and re.search("[1-9]", text) else text


def theme_colors(book: Any) -> list[str]:
    scheme = ElementTree.fromstring(book.loaded_theme or "<none/>").iterfind(".//{*}clrScheme/*/*")
    colors = [color.get("lastClr") or color.get("val", "") for color in scheme]
    return colors[1::-1] + colors[3:1:-1] + colors[4:]  # cells count light before dark


def as_hex(color: Any, theme: list[str]) -> str | None:
    if color is None or color.type == "auto":
        return None
    palette = theme if color.type == "theme" else COLOR_INDEX[:64]
    code = color.value if color.type == "rgb" else "".join(palette[color.value : color.value + 1])
    if not re.fullmatch("[0-9A-Fa-f]{6,8}", code):
        return None
    hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(code[-6:])))
    light += color.tint * (light if color.tint < 0 else 1 - light)
    return "#" + bytes(round(part * 255) for part in colorsys.hls_to_rgb(hue, light, saturation)).hex()


def recalculated(path: Path) -> Path:
    """The last few are kept, so that turning to another sheet does not start LibreOffice again."""
    with path.open("rb") as file:
        folder = CACHE / "books" / hashlib.file_digest(file, "sha256").hexdigest()
    if not shutil.which("soffice"):
        sys.exit("It needs LibreOffice, which is not installed on this machine. Download it instead.")
    (CACHE / "user").mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # a second LibreOffice would hand its job to the first, and exit
        if not any(folder.glob("*.xlsx")):
            for old in sorted(CACHE.glob("books/*"), key=lambda each: each.stat().st_mtime)[:-4]:
                shutil.rmtree(old)
            (CACHE / "user/registrymodifications.xcu").write_text(ALWAYS_RECALCULATE)
            office = ["soffice", f"-env:UserInstallation={CACHE.as_uri()}", "--headless"]
            subprocess.run([*office, "--convert-to", "xlsx", "--outdir", folder, path], capture_output=True)
    return next(folder.glob("*.xlsx"), None) or sys.exit("LibreOffice could not open it; it may be damaged.")


def corner(sheet: Any) -> list[Any]:
    return list(sheet.iter_rows(max_row=ROWS, max_col=COLUMNS))


def extent(sheet: Any) -> tuple[int, int]:
    """A long sheet is taken at its word. Others are counted, since some programs state no size, or A1."""
    stated = (sheet.max_row or 0, sheet.max_column or 0)
    sheet.reset_dimensions()
    height = width = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if filled := [at for at, value in enumerate(row, 1) if value is not None]:
            height, width = number, max(width, filled[-1])
        if 5000 < height <= stated[0]:
            return stated
    return height, width


def column_widths(archive: zipfile.ZipFile, part: str) -> list[float]:
    widths = [8.43] * COLUMNS
    for _, element in ElementTree.iterparse(archive.open(part), ["start"]):
        tag, given = element.tag.rpartition("}")[2], element.attrib
        if tag == "sheetData":
            break
        if tag == "sheetFormatPr":
            widths = [float(given.get("defaultColWidth", 8.43))] * COLUMNS
        if tag == "col":
            for at in islice(range(COLUMNS), int(given["min"]) - 1, int(given["max"])):
                widths[at] = 0 if given.get("hidden") in ("1", "true") else float(given.get("width", 8.43))
    return [round(min(width, 255), 2) for width in widths]


def related(archive: zipfile.ZipFile, part: str, kind: str) -> list[str]:
    folder, name = posixpath.split(part)
    if (listing := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return []
    links = [link.attrib for link in ElementTree.fromstring(archive.read(listing))]
    targets = [link["Target"] for link in links if link["Type"].endswith(kind)]
    return [posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets]


def describe(cell: Any, value: Any, theme: list[str]) -> dict[str, Any]:
    if cell.font is None:
        return {}
    fields = {
        "text": displayed(value, cell.number_format)[:LONGEST],
        "formula": cell.data_type == "f" and (getattr(cell.value, "text", cell.value) or "=")[:LONGEST],
        "bold": cell.font.b,
        "numeric": not isinstance(value, str | bool | None),
        "fill": getattr(cell.fill, "patternType", None) == "solid" and as_hex(cell.fill.fgColor, theme),
        "color": as_hex(cell.font.color, theme),
    }
    return {name: field for name, field in fields.items() if field}


def read(path: Path, number: int) -> dict[str, Any]:
    book = openpyxl.load_workbook(path, read_only=True)
    names = [name for name in book.sheetnames if book[name].sheet_state == "visible"]
    if not 1 <= number <= len(names):
        sys.exit(f"Its sheets are numbered 1 to {len(names)}.")
    name = names[number - 1]
    if (sheet := book[name]) in book.chartsheets:
        return {"names": names, "rows": [], "row_count": 0, "column_count": 0, "widths": [], "charts": 1}

    def results(source: Path) -> dict[str, Any]:
        rows = corner(openpyxl.load_workbook(source, read_only=True, data_only=True)[name])
        return {cell.coordinate: cell for row in rows for cell in row if cell.font}

    height, width = extent(sheet)
    cells = [row[:width] for row in corner(sheet)[:height]]
    formulas = [cell.coordinate for row in cells for cell in row if cell.data_type == "f"]
    stored = results(path) if formulas else {}
    # Libraries that cannot calculate store nothing, or 0 throughout. A result of "" has the type of text.
    absent = any(stored[at].value is None and stored[at].data_type == "n" for at in formulas)
    if formulas and (absent or all(stored[at].value == 0 for at in formulas)):
        stored |= results(recalculated(path))
    theme = theme_colors(book)
    rows = [
        [describe(c, (stored[c.coordinate] if c.data_type == "f" else c).value, theme) for c in row]
        for row in cells
    ]
    archive, part = zipfile.ZipFile(path), sheet._worksheet_path
    charts = sum(len(related(archive, drawing, "/chart")) for drawing in related(archive, part, "/drawing"))
    sizes = {"row_count": height, "column_count": width, "widths": column_widths(archive, part)[:width]}
    return {"names": names, "rows": rows, "charts": charts, **sizes}


def main(path: Path, number: int) -> None:
    if not path.is_file():
        sys.exit("No such file.")
    try:
        sheet = read(recalculated(path) if path.suffix.lower() in (".xls", ".ods") else path, number)
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError):
        sys.exit("It is damaged, locked with a password, or not a workbook. Save it again from Excel.")
    json.dump(sheet, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), int(sys.argv[2]))
