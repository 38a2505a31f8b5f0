"""The figures of an evaluation: values side by side, and lines."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.plots.figure import Figure
from phylomotif.plots.marks import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    PALE,
    PURPLE,
    SKY,
    VERMILION,
    Axis,
    Line,
    Plot,
    shortened,
    strokes,
    xy,
)

_ROW, _PANEL = 16.5, 166
_COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)
_MARKERS = "osD^vp"
_DASHES = ((), (3.7, 1.6), (6.4, 1.6, 1, 1.6), (1, 1.65))


class Series(NamedTuple):
    name: str
    values: Floats  # NaN where there is none
    errors: Floats | None = None
    x: Floats | None = None  # among lines, a series without these is one level across the panel


class Panel(NamedTuple):
    measure: str
    series: Sequence[Series]
    against: str = ""
    chance: tuple[float, float] | None = None  # what guessing gives, at x = 0 and 1


def dots_figure(
    rows: Sequence[str], panels: Sequence[Panel], from_zero: bool = False, like: Sequence[str] = ()
) -> Figure:
    """A row for each name, with a dot and error bar for each series.

    `like` names the series of another figure, whose looks they keep in this one.
    """
    looks, plots = _looks(panels, like), list[Plot]()
    for panel in panels:
        marks = [Line(strokes(0, -0.5, 0, len(rows) - 0.5))] * from_zero
        for index, (name, values, errors, _) in enumerate(panel.series):
            ys = np.arange(len(rows)) + 0.6 * ((index + 0.5) / len(panel.series) - 0.5)
            if errors is not None:
                bars = strokes(values - errors, ys, values + errors, ys)
                marks.append(Line(bars, looks[name].colour, 1.2))
            marks.append(looks[name]._replace(points=xy(values, ys), width=0))
        x, between = _fitted(marks, 0, panel.measure), np.arange(1, len(rows)) - 0.5
        names = {} if plots else {float(row): shortened(name, 40) for row, name in enumerate(rows)}
        rules = Line(strokes(x.start, between, x.end, between), PALE, 0.4)
        plots.append(Plot(x, Axis(len(rows) - 0.5, -0.5, names), [rules, *marks]))
    height = len(rows) * max(_ROW, 6.5 * len(panels[0].series)) + 7
    return _in_a_row(plots, 216 if panels[1:] else 324, height, gap=22)


def lines_figure(panels: Sequence[Panel]) -> Figure:
    looks = _looks(panels)
    return _in_a_row([_lines_plot(panel, looks) for panel in panels], _PANEL, _PANEL, gap=62)


def _lines_plot(panel: Panel, looks: dict[str, Line]) -> Plot:
    marks = [Line(xy([0, 1], panel.chance), PALE, 0.8)] if panel.chance else []
    for name, values, errors, xs in panel.series:
        if xs is not None and errors is not None:
            bars = strokes(xs, values - errors, xs, values + errors)
            marks.append(Line(bars, looks[name].colour, 1.2))
        if xs is not None:
            marker = "" if errors is None else looks[name].marker
            marks.append(looks[name]._replace(points=xy(xs, values), marker=marker))
    if panel.chance:
        return Plot(Axis.numbered(0, 1, panel.against), Axis.numbered(0, 1, panel.measure), marks)
    x = _fitted(marks, 0, panel.against)
    for name, values, _, xs in panel.series:
        if xs is None:
            marks.append(looks[name]._replace(points=xy([x.start, x.end], values[0]), marker=""))
    return Plot(x, _fitted(marks, 1, panel.measure), marks)


def _looks(panels: Sequence[Panel], like: Sequence[str] = ()) -> dict[str, Line]:
    """Series differ in marker and dashes as well as colour, for print in grey."""
    names = dict.fromkeys([*like, *(series.name for panel in panels for series in panel.series)])
    return {
        name: Line(xy([], []), colour, 1.2, dashes, marker, 5, name=shortened(name, 48))
        for name, colour, dashes, marker in zip(
            names, cycle(_COLOURS), cycle(_DASHES), cycle(_MARKERS)
        )
    }


def _fitted(lines: Sequence[Line], dimension: int, title: str) -> Axis:
    """An axis that holds all their points, with a margin."""
    values = np.concatenate([line.points[:, dimension] for line in lines])
    known = values[np.isfinite(values)].tolist()
    low, high = min(known, default=0), max(known, default=0)
    margin = 0.05 * (high - low if high - low > 1e-9 * abs(high) else abs(high) or 1)
    return Axis.numbered(low - margin, high + margin, title, 6)


def _in_a_row(plots: Sequence[Plot], width: float, height: float, gap: float) -> Figure:
    figure = Figure()
    for index, plot in enumerate(plots):
        figure.plot(plot, index * (width + gap), 0, width, height)
    marks = (mark for plot in plots for mark in plot.marks)
    return figure.legend(marks, 0, -16, len(plots) * (width + gap))
