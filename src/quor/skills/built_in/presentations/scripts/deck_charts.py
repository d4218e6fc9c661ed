"""Native charts, whose data opens in Excel, in the theme's fonts and colours."""

import re
from typing import Any

import pandas as pd
import pptx.chart.xlsx
from deck_data import chart_frame, highlighted, waterfall
from deck_page import Page
from deck_style import Colour, drawing
from deck_template import Box, SlideError
from deck_text import Paragraph, count_lines, width_of
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_MARK
from pptx.enum.chart import XL_TICK_LABEL_POSITION as TICKS
from pptx.util import Pt
from xlsxwriter import Workbook

KINDS = {
    "column": "COLUMN_CLUSTERED", "bar": "BAR_CLUSTERED", "line": "LINE", "area": "AREA_STACKED",
    "stacked_column": "COLUMN_STACKED", "stacked_bar": "BAR_STACKED", "percent_column": "COLUMN_STACKED_100",
    "percent_bar": "BAR_STACKED_100", "waterfall": "COLUMN_STACKED", "pie": "PIE", "scatter": "XY_SCATTER",
}  # fmt: skip

# python-pptx would write a label that starts with "=" into the chart's workbook as a formula.
pptx.chart.xlsx.Workbook = lambda file, options: Workbook(
    file, {**options, "strings_to_formulas": False, "strings_to_urls": False}
)


def paint(item: Any, colour: Colour | None) -> None:
    item.format.fill.background()
    if colour:
        empty = item.format.fill._xPr.xpath("a:noFill")[0]
        empty.getparent().replace(empty, drawing(colour.fill))


def stroke(item: Any, colour: Colour, width: float) -> None:
    item.format.line.width = Pt(width)
    item.format.line.fill.background()
    line = item.format.line._ln
    line.replace(line[0], drawing(colour.fill))


def place(**fractions: float) -> str:
    inner = '<c:layoutTarget val="inner"/>' if "w" in fractions else ""
    sides = "".join(f'<c:{name} val="{value:.4f}"/>' for name, value in fractions.items())
    modes = '<c:xMode val="edge"/><c:yMode val="edge"/>'
    return f"<c:layout><c:manualLayout>{inner}{modes}{sides}</c:manualLayout></c:layout>"


class Chart:
    def __init__(
        self, page: Page, box: Box, kind: str, data: Any, highlight: Any, number_format: str
    ) -> None:
        if kind not in KINDS:
            raise SlideError(f"There is no chart kind {kind!r}. Use one of {', '.join(KINDS)}.")
        if "{" in number_format or not set(number_format) & set("0#"):
            raise SlideError("number_format is an Excel format, such as '#,##0', '0.0%' or '\"$\"0.0\"m\"'.")
        self.page, self.theme, self.box, self.kind = page, page.theme, box, kind
        self.format, self.size = number_format, round(13 * page.scale)
        self.frame = chart_frame(data, kind)
        self.series_marks, self.point_marks = highlighted(self.frame, highlight)
        self.slanted = 0.0
        """How much more height the category labels take, if they are too crowded to lie flat."""
        labels = self.frame.index
        if kind.endswith(("line", "area", "column")) and not isinstance(labels, pd.DatetimeIndex):
            widest = max(width_of(label, self.theme.font, self.size) for label in labels) + 6
            if widest * len(labels) > box.width * (0.7 if kind == "line" else 0.92):
                if labels.str.fullmatch(r"(19|20)\d\d").all() and labels.is_monotonic_increasing:
                    self.frame.index = pd.to_datetime(labels, format="%Y")  # a date axis skips years evenly
                elif not kind.endswith("column"):
                    self.slanted = widest * 0.7
        self.dated = isinstance(self.frame.index, pd.DatetimeIndex)
        self.sideways = kind.endswith("bar")
        self.stacked = kind.startswith(("stacked", "percent"))
        if kind == "waterfall":
            self.frame = waterfall(self.frame)

    def add(self, unit: str, description: str) -> None:
        self._check_room()
        shape = self.page.slide.shapes.add_chart(XL_CHART_TYPE[KINDS[self.kind]], *self.box.emu, self._data())
        self.page.seat(shape, "chart", description)
        self.native = chart = shape.chart
        for axis in chart._chartSpace.xpath(".//c:axId | .//c:crossAx"):  # the schema has no negative ids
            axis.set("val", axis.get("val").lstrip("-"))
        self._letter(chart.font, self.theme.muted)
        self._caption(unit)
        chart.has_legend = self.frame.shape[1] > 1 and self.kind != "waterfall"
        if chart.has_legend:
            chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
        chart.plots[0].vary_by_categories = self.kind == "pie"
        if self.kind != "pie":
            self._axes()

    def _data(self) -> Any:
        if self.kind == "scatter":
            data = XyChartData()
            for name, column in self.frame.items():
                series = data.add_series(name)
                for x, y in column.dropna().items():
                    series.add_data_point(float(x), float(y))
            return data
        data = CategoryChartData()
        data.categories = list(self.frame.index.date if self.dated else self.frame.index)
        for name, column in self.frame.items():
            data.add_series(name, [None if pd.isna(value) else float(value) for value in column])
        return data

    def _check_room(self) -> None:
        count = len(self.frame)
        if self.sideways and count > (most := int((self.box.height - 50) / (self.size * 1.45))):
            raise SlideError(f"{count} bars do not fit. Keep {most}, and sum the rest as 'Other' or say so.")
        if self.kind.endswith(("column", "waterfall")) and not self.dated:
            room, font = (self.box.width - 20) / count, self.theme.font
            for label in self.frame.index:
                if not label.isdigit() and count_lines(label, font, self.size - 2, False, room) > 3:
                    raise SlideError(
                        f"The label {label!r} does not fit under one of {count} columns. "
                        "Shorten the labels, show fewer, or use a bar chart."
                    )
            if any(count_lines(label, font, self.size, False, room - 3) > 3 for label in self.frame.index):
                self.size -= 2

    def _letter(self, font: Any, colour: Colour, bold: bool = False) -> None:
        font.size, font.bold = Pt(self.size), bold
        font._element.insert(0, drawing(colour.fill))
        font.name = self.theme.typeface

    def _caption(self, unit: str) -> None:
        text = self.page.styled([Paragraph(unit, size=self.size + 1, bold=True)])
        scale = text.fit(Box(0, 0, self.box.width * 0.8, self.size * 2), "The chart's unit", 11)
        text.write(self.native.chart_title.text_frame, scale)
        title = self.native.chart_title._element
        title.replace(title.xpath("c:layout")[0], drawing(place(x=0, y=0)))

    def colours(self) -> list[Colour]:
        theme, marks = self.theme, self.series_marks
        if not marks:
            return list(theme.accents)
        accents, greys = iter(theme.accents), iter(theme.greys)
        return [next(accents if name in marks else greys) for name in self.frame.columns]

    def _axes(self) -> None:
        across, up = self.native.category_axis, self.native.value_axis
        for axis in (across, up):
            axis.major_tick_mark = axis.minor_tick_mark = XL_TICK_MARK.NONE
            axis.tick_label_position = TICKS.LOW
        stroke(across, self.theme.grey, 1)
        up.format.line.fill.background()
        up.has_major_gridlines = True
        stroke(up.major_gridlines, self.theme.rule, 0.5)
        span = (self.frame.max().max() - self.frame.min().min()) * (100 if "%" in self.format else 1)
        whole = re.sub(r"0\.0+", "0", self.format) if span >= 12 and ',"' not in self.format else self.format
        up.tick_labels.number_format = "0%" if self.kind.startswith("percent") else whole
        if self.kind not in ("line", "scatter") and self.frame.min().min() >= 0:
            up.minimum_scale = 0  # a bar's length is its value
        if self.sideways:
            across.reverse_order = True
            up.tick_label_position = TICKS.HIGH
        if self.dated:
            self._calendar(across)
        elif self.slanted:
            across.tick_labels.font.size = Pt(self.size)
            across._element.xpath("c:txPr/a:bodyPr")[0].set("rot", str(-45 * 60_000))

    def _calendar(self, axis: Any) -> None:
        dates = self.frame.index
        step, span = dates.to_series().diff().min().days, (dates[-1] - dates[0]).days
        base = "years" if step >= 365 else "months" if step >= 28 else "days"
        if base == "years" or span > 1100:
            unit, days, shown = "years", 365, "yyyy"
        elif base == "months" or span > 100:
            unit, days, shown = "months", 30, "mmm yy"
        else:
            unit, days, shown = "days", 1, "d mmm"
        axis.tick_labels.number_format = shown
        every = int(span / days / (self.box.width / (self.size * len(shown)))) + 1
        old = axis._element.xpath("c:baseTimeUnit")[0]
        old.set("val", base)
        old.addnext(drawing(f'<c:majorTimeUnit val="{unit}"/>'))
        old.addnext(drawing(f'<c:majorUnit val="{every}"/>'))

    def label(self, series: Any, colour: Colour, position: Any = None, shown: str = "") -> Any:
        labels = series.data_labels
        labels.show_value, labels.number_format, labels.position = True, shown or self.format, position
        self._letter(labels.font, colour)
        return labels

    def label_point(
        self, series: Any, index: int, colour: Colour, position: Any, named: bool = False, shown: str = ""
    ) -> None:
        label = series.points[index].data_label
        self._letter(label.font, colour, bold=True)
        label.position = position
        element = label._dLbl
        code = drawing('<c:numFmt sourceLinked="0"/>')
        code.set("formatCode", shown or self.format)
        element.xpath("c:spPr")[0].addprevious(code)
        element.xpath("c:txPr/a:bodyPr")[0].set("wrap", "none")
        element.xpath("c:showSerName")[0].set("val", f"{named:d}")
        element.append(drawing("<c:separator> </c:separator>"))

    def digits(self) -> int:
        """About how many characters the longest value takes."""
        largest = self.frame.abs().max().max() * (100 if "%" in self.format else 1)
        return len(f"{largest:,.0f}") + len(re.sub(r'#,#*|["\\]', "", self.format.split(";")[0]))

    def without_scale(self) -> None:
        self.native.value_axis.visible = self.native.value_axis.has_major_gridlines = False
