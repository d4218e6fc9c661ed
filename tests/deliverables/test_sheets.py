import pytest

from quor.deliverables import Cell, SheetError, is_workbook, read_sheet

FORMATS = [
    ("1234.5", "General", "1234.5"),
    ("0.1 + 0.2", "General", "0.3"),
    ("1234567.891", "#,##0.00", "1,234,567.89"),
    ("2.675", "0.00", "2.68"),
    ("-1234.5", '"$"#,##0', "-$1,235"),
    ("-1234", "#,##0_);[Red](#,##0)", "(1,234)"),
    ("0", '#,##0;-#,##0;"none"', "none"),
    ("-0.01", "0.0", "0.0"),
    ("0.256", "+0.0%;-0.0%", "+25.6%"),
    ("1250000", '0.0,,"M"', "1.3M"),
    ("1500", '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "1.5K"),
    ("9.5", "#,##0.00\\ [$€-407]", "9.50 €"),
    ("42", "00000", "00042"),
    ("5551234567", "(000) 000-0000", "(555) 123-4567"),
    ("12345", "0.00E+00", "1.23E+04"),
    ("1.75", "# ?/?", "1 3/4"),
    ("0.5", "#.##", ".5"),
    ("datetime(2024, 3, 5)", "ddd d mmm yyyy", "Tue 5 Mar 2024"),
    ("datetime(2024, 3, 5, 14, 7)", "dd/mm/yy h:mm AM/PM", "05/03/24 2:07 PM"),
    ("timedelta(hours=30, minutes=5)", "[h]:mm:ss", "30:05:00"),
    ("True", "General", "TRUE"),
    ("'007'", "0.00", "007"),
]


async def make(sandbox, code):
    start = "from datetime import *\nimport openpyxl, xlsxwriter\nfrom openpyxl.styles import *\n"
    result = await sandbox.run(["python", "-c", start + code])
    assert result.status == 0, result.stderr.decode()


async def test_a_sheet_is_shown_as_excel_would_show_it(sandbox):
    cases = ", ".join(f"({value}, {form!r})" for value, form, _ in FORMATS)
    await make(
        sandbox,
        f"""
book = openpyxl.Workbook()
sheet = book.active
for row, (value, form) in enumerate([{cases}], 1):
    sheet.cell(row, 2, value).number_format = form
sheet["B1"].font = Font(bold=True, color=Color(theme=0))
sheet["B1"].fill = PatternFill("solid", fgColor="1F5FA8")
sheet.column_dimensions["B"].width = 24
sheet.add_chart(openpyxl.chart.BarChart())
book.create_sheet("Hidden").sheet_state = "hidden"
long = book.create_sheet("Long")
for row in range(230):
    long.append(range(60))
book.create_sheet("Empty")
book.save("book.xlsx")
""",
    )
    sheet = await read_sheet(sandbox, "book.xlsx")
    assert [row[1].text for row in sheet.rows] == [text for _, _, text in FORMATS]
    assert sheet.rows[0] == [
        Cell(),
        Cell(text="1234.5", bold=True, numeric=True, fill="#1f5fa8", color="#ffffff"),
    ]
    assert not sheet.rows[-1][1].numeric
    assert (sheet.names, sheet.widths, sheet.charts) == (["Sheet", "Long", "Empty"], [8.43, 24], 1)

    long = await read_sheet(sandbox, "book.xlsx", 2)
    assert (len(long.rows), len(long.rows[0]), long.row_count, long.column_count) == (200, 50, 230, 60)
    assert (await read_sheet(sandbox, "book.xlsx", 3)).rows == []
    with pytest.raises(SheetError, match="numbered 1 to 3"):
        await read_sheet(sandbox, "book.xlsx", 4)


async def test_formulas_are_calculated_only_where_the_file_holds_no_results(sandbox):
    await make(
        sandbox,
        """
for name, result in (("none", ""), ("zero", 0), ("stored", 99)):
    with xlsxwriter.Workbook(f"{name}.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 21)
        sheet.write_formula("B1", "=A1*2", book.add_format({"num_format": "0.0"}), result)
""",
    )
    for name, text in (("none", "42.0"), ("zero", "42.0"), ("stored", "99.0")):
        cell = (await read_sheet(sandbox, f"{name}.xlsx")).rows[0][1]
        assert (cell.text, cell.formula) == (text, "=A1*2")


async def test_what_cannot_be_shown_says_why(sandbox):
    assert is_workbook("outputs/Budget.XLSX")
    await sandbox.files.write("broken.xlsx", b"not a workbook")
    for path, reason in (
        ("broken.xlsx", "damaged"),
        ("gone.xlsx", "No such file"),
        ("a.csv", "not a workbook"),
    ):
        with pytest.raises(SheetError, match=reason):
            await read_sheet(sandbox, path)
