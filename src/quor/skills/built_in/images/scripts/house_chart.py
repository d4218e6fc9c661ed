"""Matplotlib charts in the house style: `start` one, draw on its axes, and `finish` it."""

import itertools
import logging
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib import font_manager, ticker
from matplotlib.container import BarContainer

INK, MUTED, RULE, TINT = "#1B2430", "#5B6675", "#D9DEE5", "#F3F5F8"
COLOURS = ACCENT, ORANGE, TEAL, RED, PURPLE, GREY = (
    "#1F5FA8", "#E08A1E", "#2A9D8F", "#C8453B", "#7A5BA6", "#8A94A3",
)  # fmt: skip
SIZES = {"page": (6.5, 3.3), "short": (6.5, 2.5), "tall": (6.5, 4.6), "slide": (8, 4.0)}

_FONTS = ("Calibri", "Carlito", "DejaVu Sans", "Droid Sans Fallback")
_STYLE = {
    "font.family": [name for name in _FONTS if name in font_manager.get_font_names()],
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,  # or "$5 to $10" is set as a formula
    "axes.prop_cycle": mpl.cycler(color=COLOURS),
    "axes.edgecolor": GREY,
    "axes.labelcolor": MUTED,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.xmargin": 0.02,
    **{f"axes.spines.{side}": False for side in ("left", "top", "right")},
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "ytick.left": False,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "date.converter": "concise",
}


def start(size: str | tuple[float, float] = "page", **grid: Any) -> Any:
    """The axes of a new chart. With `ncols` or `nrows`, an array of them."""
    mpl.rcParams.update(_STYLE)
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # the last font has no bold
    return plt.subplots(figsize=SIZES[size] if isinstance(size, str) else size, layout="constrained", **grid)[
        1
    ]


def label_lines(axes: Any, form: str = "{name}") -> None:
    """Names each line at its end, in place of a legend. `form` may use {name} and {value}."""
    axes.figure.canvas.draw()
    ends = []
    for line in axes.get_lines():
        points = [(x, y) for x, y in line.get_xydata() if y == y]  # NaN differs from itself
        if points and not line.get_label().startswith("_"):
            height = axes.transData.transform(points[-1])[1] * 72 / axes.figure.dpi
            ends.append((height, points[-1], line))
    if not ends:
        raise ValueError("No line has a name. Give each plot() a label=.")
    floor = float("-inf")
    for height, point, line in sorted(ends, key=lambda end: end[0]):
        floor = max(height, floor + 14)
        text = form.format(name=line.get_label(), value=point[1])
        place = {"xytext": (5, floor - height), "textcoords": "offset points", "va": "center"}
        axes.annotate(text, point, color=line.get_color(), weight="bold", **place)
    if axes.get_legend():
        axes.get_legend().remove()


def label_bars(axes: Any, form: str = "{:,.0f}") -> None:
    """Writes each bar's value at its end, and drops the scale that this replaces."""
    for bars in (each for each in axes.containers if isinstance(each, BarContainer)):
        axes.bar_label(bars, fmt=lambda value: form.format(value).replace("-", "\u2212"), padding=3)
        lying = bars.orientation == "horizontal"
        (axes.xaxis if lying else axes.yaxis).set_ticks([])
        axes.margins(**{"x" if lying else "y": 0.14})
        axes.spines["bottom"].set_visible(not lying)
        axes.tick_params(length=0, labelcolor=INK)
    axes.grid(False)


def finish(path: str | Path, *, title: str, units: str, source: str) -> None:
    """Saves the current chart. Pass "" for a title or a source that the slide around it already gives."""
    figure = plt.gcf()
    width, height = figure.get_size_inches() * 72
    top = bottom = 0.0
    for text, size, style in ((title, 12.5, {"weight": "bold"}), (units, 10, {"color": MUTED})):
        if text:
            top += _write(figure, 1 - (top + 2) / height, text, size=size, va="top", **style) + 4
    if source:
        bottom = _write(figure, 2 / height, f"Source: {source}", size=8.5, color=MUTED, va="bottom") + 8
    figure.get_layout_engine().set(rect=(0, bottom / height, 1 - 2 / width, 1 - (top + bottom + 4) / height))
    for axes in figure.axes:
        _tidy_numbers(axes.xaxis)
        _tidy_numbers(axes.yaxis)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=220)
    figure.canvas.draw()  # saving left the text measured at another resolution
    for axes in figure.axes:
        if _crowded(axes):
            print(f"{path}: the labels along the bottom overlap. Use barh(), or fewer or shorter labels.")
    plt.close(figure)


def _write(figure: Any, y: float, text: str, **style: Any) -> float:
    """Its height in points, once wrapped."""
    written = figure.text(0.002, y, text, wrap=True, **style)
    return float(written.get_window_extent().height * 72 / figure.dpi)


def _crowded(axes: Any) -> bool:
    low, high = sorted(axes.get_xlim())
    shown = [each for each in axes.get_xticklabels() if low <= each.get_position()[0] <= high]
    boxes = [each.get_window_extent() for each in shown if each.get_text() and not each.get_rotation()]
    return any(one.overlaps(other) for one, other in itertools.pairwise(boxes))


def _tidy_numbers(axis: Any) -> None:
    """Thousands get separators and never an exponent; years get neither, and no halves."""
    if type(axis.get_major_formatter()) is not ticker.ScalarFormatter:
        return
    low, high = sorted(axis.get_data_interval())
    if axis.axis_name == "x" and 1800 <= low <= high <= 2200:
        if isinstance(axis.get_major_locator(), ticker.AutoLocator):
            axis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    elif max(-low, high) >= 1000:
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.12g}"))
