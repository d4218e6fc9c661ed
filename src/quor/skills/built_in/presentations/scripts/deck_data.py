"""Turns what was passed for a chart into a frame that it can show truthfully, or says why it cannot."""

from typing import Any

import pandas as pd
from deck_template import SlideError

_MOST_SERIES = 6  # a theme has six accents


def chart_frame(data: Any, kind: str) -> Any:
    if isinstance(data, dict) and not any(isinstance(each, dict | pd.Series) for each in data.values()):
        data = pd.Series(data)
    frame = data.to_frame(data.name or "Value") if isinstance(data, pd.Series) else pd.DataFrame(data).copy()
    if frame.empty or frame.isna().all().any():
        raise SlideError(
            "The chart's data, or one series of it, is empty. Check the filter or join before it."
        )
    if frame.index.nlevels > 1 or frame.columns.nlevels > 1:
        raise SlideError("The chart's data has several levels of labels. Use .unstack() or pick one column.")
    for name, column in frame.items():
        if not pd.api.types.is_numeric_dtype(column) or column.isin([float("inf"), float("-inf")]).any():
            raise SlideError(
                f"The series {name!r} is not all finite numbers. Categories belong in the index: "
                "use .set_index() for them, and pd.to_numeric() for values."
            )
    frame = frame.astype(float).rename(columns=str)
    if frame.shape[1] > _MOST_SERIES or frame.columns.has_duplicates:
        raise SlideError(
            f"A chart shows up to {_MOST_SERIES} series, each with its own name. Group or drop some."
        )
    if kind in ("pie", "waterfall") and (frame.shape[1] > 1 or frame.isna().any().any()):
        raise SlideError(f"A {kind} chart takes one series, with no gaps.")
    if kind == "pie" and (len(frame) > _MOST_SERIES or frame.min().min() < 0):
        raise SlideError(f"A pie shows up to {_MOST_SERIES} parts, none negative. Use a bar chart.")
    if kind == "scatter":
        if not pd.api.types.is_numeric_dtype(frame.index) or not frame.index.name or frame.index.hasnans:
            raise SlideError("A scatter chart takes x from a named index of numbers: use .set_index('x').")
        return frame
    if frame.index.has_duplicates:
        raise SlideError(f"The category {frame.index[frame.index.duplicated()][0]} repeats. Aggregate first.")
    if isinstance(frame.index, pd.DatetimeIndex):
        if not (frame.index == frame.index.normalize()).all():
            raise SlideError("A date axis has no times of day. Resample by day, or label with .strftime().")
        if len(frame) > 1 and kind.endswith(("line", "area", "column")):
            return frame.sort_index()
    frame.index = frame.index.astype(str)
    return frame


def highlighted(frame: Any, highlight: Any) -> tuple[list[str], list[int]]:
    """The series, and the positions of the categories, that `highlight` names."""
    series, positions = [], []
    labels = list(frame.index.astype(str))
    wanted = [] if highlight is None else highlight if isinstance(highlight, list | tuple) else [highlight]
    for name in (str(each).removesuffix(" 00:00:00") for each in wanted):
        if name in frame.columns:
            series.append(name)
        elif name in labels:
            positions.append(labels.index(name))
        else:
            raise SlideError(
                f"highlight={name!r} is neither a series {list(frame.columns)} nor a category, "
                f"such as {labels[:12]}."
            )
    return list(dict.fromkeys(series)), positions


def waterfall(frame: Any) -> Any:
    """From a start, changes and an end, the stacks that draw them: an unseen base, totals, rises, falls."""
    values = frame.iloc[:, 0]
    if len(values) < 3:
        raise SlideError("A waterfall takes a starting total, one or more changes, and a closing total.")
    levels, changes = values.iloc[:-1].cumsum(), values.iloc[1:-1]
    if abs(levels.iloc[-1] - values.iloc[-1]) > 0.002 * values.abs().max():
        raise SlideError(
            f"The waterfall does not add up: its start and changes come to {levels.iloc[-1]:g}, "
            f"and its last value is {values.iloc[-1]:g}. Add the missing step."
        )
    if levels.min() < 0:
        raise SlideError(
            "This waterfall goes below zero, which it cannot draw. Use a column chart of the changes."
        )
    stacks = {
        "Base": levels.rolling(2).min(),
        "Total": values.iloc[[0, -1]],
        "Rise": changes[changes >= 0],
        "Fall": -changes[changes < 0],
    }
    return pd.DataFrame({name: stack.reindex(values.index) for name, stack in stacks.items()})
