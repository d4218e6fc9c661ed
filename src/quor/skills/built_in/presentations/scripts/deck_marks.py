"""The bars, lines, dots and slices of each kind of chart, with their colours and labels."""

from itertools import pairwise
from typing import Any

from deck_charts import Chart, paint, place, stroke
from deck_style import drawing
from deck_text import Paragraph, width_of
from pptx.enum.chart import XL_LABEL_POSITION as AT
from pptx.enum.chart import XL_MARKER_STYLE


def draw_marks(chart: Chart) -> None:
    drawers = {"line": _lines, "scatter": _dots, "area": _areas, "waterfall": _bridge, "pie": _pie}
    drawers.get(chart.kind, _bars)(chart)


def _bars(chart: Chart) -> None:
    plot, frame, theme = chart.native.plots[0], chart.frame, chart.theme
    plot.gap_width, plot.overlap = 50, 100 if chart.stacked else -5
    bars = len(frame) * (1 if chart.stacked else frame.shape[1])
    digits = chart.digits()
    if chart.sideways:
        labelled = chart.box.height / bars > chart.size * 1.5
    else:
        labelled = chart.box.width / bars > chart.size * digits * (0.8 if chart.stacked else 0.56)
    # A label on a sliver of a stack would cover its neighbours.
    totals = frame.abs().sum(axis=1)
    shares = frame.abs().div(totals if chart.kind.startswith("percent") else totals.max(), axis=0)
    least = chart.size * (digits * 0.7 / chart.box.width if chart.sideways else 1.6 / chart.box.height)
    for series, colour, (name, _) in zip(plot.series, chart.colours(), frame.items(), strict=False):
        series.invert_if_negative = False
        dimmed = bool(chart.point_marks) and frame.shape[1] == 1
        paint(series, theme.grey if dimmed else colour)
        for index in range(len(frame)) if chart.point_marks else ():
            if dimmed == (index in chart.point_marks):
                paint(series.points[index], colour if dimmed else colour.faded(45))
        if labelled and chart.stacked:
            labels = chart.label(series, theme.on(colour))._element
            for index in reversed(range(len(frame))):
                if not shares[name].iloc[index] > least:
                    labels.insert(0, drawing(f'<c:dLbl><c:idx val="{index}"/><c:delete val="1"/></c:dLbl>'))
        elif labelled:
            chart.label(series, theme.ink, AT.OUTSIDE_END)
        for index in chart.point_marks if dimmed and not chart.stacked else ():
            chart.label_point(series, index, theme.ink, AT.OUTSIDE_END)
        if not labelled:
            _label_no_others(series)
    for point in plot._element.xpath("c:ser/c:dPt/c:idx"):  # or PowerPoint draws negative ones hollow
        point.addnext(drawing('<c:invertIfNegative val="0"/>'))
    if labelled and not chart.kind.startswith("stacked"):
        chart.without_scale()


def _label_no_others(series: Any) -> None:
    for flag in series._element.xpath("c:dLbls/*[starts-with(local-name(), 'show')]"):
        flag.set("val", "0")


def _bridge(chart: Chart) -> None:
    plot, theme = chart.native.plots[0], chart.theme
    plot.gap_width, plot.overlap = 40, 100
    unseen, *seen = plot.series
    paint(unseen, None)
    plain, tallest = chart.format.split(";")[0].lstrip("+"), chart.frame.sum(axis=1).max()
    looks = ((theme.grey, ""), (theme.accents[0], '"+"'), (theme.accents[1], '"\N{MINUS SIGN}"'))
    for series, (colour, sign) in zip(seen, looks, strict=True):
        paint(series, colour)
        chart.label(series, theme.on(colour), shown=sign + plain)
        for index, value in enumerate(series.values):
            if value is not None and value < tallest * 0.07:  # too thin to hold its label: lift that
                chart.label_point(series, index, theme.ink, None, shown=sign + plain)
                lift = (
                    '<c:layout><c:manualLayout><c:x val="0"/><c:y val="-0.055"/></c:manualLayout></c:layout>'
                )
                series.points[index].data_label._dLbl.insert(1, drawing(lift))
    chart.without_scale()


def _lines(chart: Chart) -> None:
    frame, theme = chart.frame, chart.theme
    ends = sorted(frame.ffill().iloc[-1])
    span = frame.max().max() - min(0, frame.min().min())
    apart = all(high - low > span * 0.08 for low, high in pairwise(ends))
    several = frame.shape[1] > 1
    longest = max(
        width_of(f"{name} " * several + "0" * (chart.digits() + 2), theme.font, chart.size, True)
        for name in frame
    )
    direct = apart and longest < chart.box.width * 0.33
    for series, colour, (name, column) in zip(
        chart.native.series, chart.colours(), frame.items(), strict=False
    ):
        series.smooth = False
        quiet = bool(chart.series_marks) and name not in chart.series_marks
        stroke(series, theme.grey if quiet and direct else colour, 1.75 if quiet else 2.75)
        last = int(column.notna().to_numpy().nonzero()[0][-1])
        for index in [] if quiet else chart.point_marks:
            marker = series.points[index].marker
            marker.style, marker.size = XL_MARKER_STYLE.CIRCLE, 9
            paint(marker, colour)
            stroke(series.points[index], colour, 2.75)
            if index != last or not direct:
                low = column.iloc[index] < column.mean()
                chart.label_point(series, index, theme.ink, AT.BELOW if low else AT.ABOVE)
        if direct:
            chart.label_point(series, last, theme.muted if quiet else theme.ink, AT.RIGHT, named=several)
        _label_no_others(series)
    if direct:
        chart.native.has_legend = False
        left = width_of("0" * (chart.digits() + 1), theme.font, chart.size) / chart.box.width
        area = chart.native._chartSpace.chart.plotArea
        for old in area.xpath("c:layout"):
            area.remove(old)
        area.insert(
            0,
            drawing(
                place(
                    x=left,
                    y=3 * chart.size / chart.box.height,
                    w=1 - left - longest / chart.box.width,
                    h=1 - (5.5 * chart.size + chart.slanted) / chart.box.height,
                )
            ),
        )


def _areas(chart: Chart) -> None:
    for series, colour in zip(chart.native.series, chart.colours(), strict=False):
        paint(series, colour)


def _dots(chart: Chart) -> None:
    for series, colour in zip(chart.native.series, chart.colours(), strict=False):
        series.marker.style, series.marker.size = XL_MARKER_STYLE.CIRCLE, 8 if len(chart.frame) < 80 else 4
        paint(series.marker, colour)
        series.marker.format.line.fill.background()
    name = Paragraph(str(chart.frame.index.name), size=chart.size, colour=chart.theme.muted)
    chart.page.styled([name]).write(chart.native.category_axis.axis_title.text_frame)


def _pie(chart: Chart) -> None:
    series, shades = chart.native.series[0], iter(chart.theme.greys)
    for index, colour in zip(range(len(chart.frame)), chart.theme.accents, strict=False):
        quiet = chart.point_marks and index not in chart.point_marks
        colour = chart.theme.accent if len(chart.point_marks) == 1 else colour
        paint(series.points[index], next(shades) if quiet else colour)
    labels = chart.label(series, chart.theme.ink, AT.OUTSIDE_END)
    labels.show_category_name = True
    labels._element.xpath("c:showBubbleSize")[0].addnext(drawing("<c:separator> </c:separator>"))
    # The last slices are usually thin; at the side their labels stack, where at the top they collide.
    chart.native.plots[0]._element.append(drawing('<c:firstSliceAng val="100"/>'))
