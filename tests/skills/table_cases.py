"""Runs inside a sandbox, so that many cases share one import of pandas. Prints those that went wrong."""

import contextlib
import csv
import io
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

import openpyxl
import pandas as pd

sys.path.append("/skills/data-analysis/scripts")
from table_join import join
from table_profile import profile
from table_reader import TableError, read_table

# A file, part of its refusal, the option that settles it, and the last column then.
AMBIGUOUS = [
    ("a,b\nx,1.234\n", "line 2 has '1.234'", {"decimal": ","}, [1234]),
    ('a,b\nx,"1,234"\n', 'decimal="." for 1234', {"decimal": "."}, [1234]),
    ("a,b\nx,01/02/2024\n", 'dates="dmy" for 1 February', {"dates": "dmy"}, [pd.Timestamp("2024-02-01")]),
    ("a,b\nx,13/02/2024\ny,02/13/2024\n", "month varies", {"text": "b"}, ["13/02/2024", "02/13/2024"]),
    ("a;b\nx;1.5\ny;2,5\n", "decimal mark varies", {"text": "b"}, ["1.5", "2,5"]),
    ("a,b\nx,$5\ny,€6\n", "unit varies", {"text": "b"}, ["$5", "€6"]),
    ("a,b\nx,5%\ny,6\n", "line 3 has '6'", {"text": "b"}, ["5%", "6"]),
    ("a,b\nx,1\ny,2\nz,tbd\n", "line 4 has 'tbd'", {"missing": "tbd"}, [1, 2]),
    ("a,b\nx,1\ny,2\nTotal,9\n", "Line 4 says 'Total'", {"totals": "keep"}, [1, 2, 9]),
    ("x,1\ny,2\n", "header=0", {"header": 0}, [1, 2]),
    ("a,b\nx,1\ny,2\nz,3,4\n", "Line 4 has more fields", {"last": 3}, [1, 2]),
    ("a,b\n1,é\n".encode("cp1252"), "encoding=", {"encoding": "cp1252"}, ["é"]),
]
PLAIN = [
    ("a,b\n1,NA\n2,None\n3,EU\n", ["NA", "None", "EU"]),
    ("a,b\nx,12345678901234567890\n", ["12345678901234567890"]),
    ("a,b\nx,2010-11\ny,2011-12\n", ["2010-11", "2011-12"]),
    ("a,b\nShell,1\nBP,2\nTotal Energies,7\n", [1, 2, 7]),
    ("a,b\nx,1\ny,2\nSubtotal,3\nz,4\nw,5\nSubtotal,9\nGrand total,12\n", [1, 2, 4, 5]),
    ("a,2023,2024\nx,1,2\ny,3,4\n", [2, 4]),
    ("a,b\n,-\nx,1\n\nSource: the ledger\n", [1]),
]


def read(content, **options):
    Path("t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table("t.csv", **options)


def refusal(action, *arguments):
    try:
        action(*arguments)
    except TableError as error:
        return str(error)
    return "accepted"


def any_spelling_gives_the_same_frame(seed):
    pick = (chance := random.Random(seed)).choice
    point, group = pick([(".", ""), (".", ","), (",", "."), (",", "\xa0"), (".", "'")])
    money, minus = pick(["{}", "${}", "{} €", "CHF {}"]), pick(["-{}", "({})", "{}-", "\u2212{}"])
    day = pick(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"])
    absent, case = pick(["", "n/a", "NULL", "-", "NA"]), pick([str.upper, str.title, str.lower])

    def amount(value):
        digits = f"{abs(value):,.2f}".translate({ord(","): group, ord("."): point})
        return (minus if value < 0 else "{}").format(money.format(digits))

    start, names = pd.Timestamp("2024-01-25").to_pydatetime(), ["id", "firm", "day", "net amount", "rate"]
    records = [
        (
            f"{n:04}",
            pick(["Acme, Inc.", 'A "B"; C', "Müller"]),
            start + timedelta(days=9 * n),
            chance.randint(-(10**7), 10**8) / 100,
            None if n == 2 else chance.randint(1, 99) / 100,
        )
        for n in range(chance.randint(4, 12))
    ]
    header = list(map(case, names))
    rows = [[i, f, d.strftime(day), amount(a), f"{r:.0%}" if r else absent] for i, f, d, a, r in records]
    rows += pick([[], [["Total", "", "", amount(sum(record[3] for record in records)), ""]]])
    rows.insert(2, pick([[], header, [""] * 5]))
    margin = pick([[], [""]])
    rows = [margin + row for row in [*pick([[], [["Sales, 2024"], []]]), header, *rows]]
    if seed % 10:
        csv.writer(text := io.StringIO(), delimiter=pick(",;\t|")).writerows(rows)
        frame = read(text.getvalue())
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save("t.xlsx")
        frame = read_table("t.xlsx")
    expected = pd.DataFrame(records, columns=[name.replace(" ", "_") for name in names])
    pd.testing.assert_frame_equal(frame, expected, check_exact=True)


def an_option_settles_what_is_ambiguous(case):
    content, message, options, values = case
    assert message in refusal(read, content)
    assert list(read(content, **options).iloc[:, -1].dropna()) == values


def lookalikes_are_told_apart(case):
    assert list(read(case[0]).iloc[:, -1]) == case[1]


def workbooks_keep_zeros_and_hide_no_formula(_):
    book = openpyxl.Workbook()
    book.active["A1"] = "Cover"
    sheet = book.create_sheet()
    sheet.append(["a", "b", "c"])
    sheet.append([42, 1.234, datetime.fromisoformat("2024-02-01")])
    sheet["A2"].number_format = "00000"
    book.save("t.xlsx")
    assert list(read_table("t.xlsx").iloc[0]) == ["00042", 1.234, pd.Timestamp("2024-02-01")]
    sheet["B2"] = "=1+1"
    book.save("t.xlsx")
    assert "B2 has no stored result" in refusal(read_table, "t.xlsx")


def joins_and_profiles_say_what_could_mislead(_):
    left, right = pd.DataFrame({"k": ["a", "B", None]}), pd.DataFrame({"k": ["a", "a", "b", None]})
    assert "several right rows and become 2" in refusal(join, left, right, "k")
    assert "text='k'" in refusal(join, left, pd.DataFrame({"k": [1]}), "k")
    joined = join(left, right, "k", how="inner", many=True)
    assert list(joined.k) == ["a", "a"]
    assert "2 of 3 left rows have no match and were dropped" in joined.attrs["notes"][1]
    assert "letter case" in joined.attrs["notes"][-1]
    told = profile(read("m,r\n2024-01-01,North\n2024-02-01,north\n2024-04-01,South\n"))
    for caution in ("1 of 4 months, first 2024-03", "ends part-way through the year", "['North', 'north']"):
        assert caution in told


for check, cases in (
    (any_spelling_gives_the_same_frame, range(int(sys.argv[1]))),
    (an_option_settles_what_is_ambiguous, AMBIGUOUS),
    (lookalikes_are_told_apart, PLAIN),
    (workbooks_keep_zeros_and_hide_no_formula, [None]),
    (joins_and_profiles_say_what_could_mislead, [None]),
):
    for case in cases:
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                check(case)
        except Exception as error:
            print(check.__name__, case, repr(error)[:300])
print("Done")
