"""The figures of an evaluation: values side by side, and lines."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from phylomotif.arrays import Floats
from phylomotif.plots import style

_ROW, _PANEL = 16.5, 150
_COLOURS = (
    style.BLUE, style.VERMILION, style.GREEN, style.PURPLE, style.ORANGE, style.SKY, style.INK
)  # fmt: skip
_MARKERS, _DASHES = "osD^vp", ("-", "--", "-.", ":")
_Looks = dict[str, dict[str, Any]]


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
    noun: str,
    rows: Sequence[str],
    panels: Sequence[Panel],
    from_zero: bool = False,
    like: Sequence[str] = (),
) -> Figure:
    """A row for each name, with a dot and error bar for each series. `noun` says what a row is.

    `like` names the series of another figure, whose looks they keep in this one.
    """
    looks: _Looks = {name: look | {"ls": ""} for name, look in _looks(panels, like).items()}
    height = len(rows) * max(_ROW, 6.5 * len(panels[0].series)) + 7
    figure, cells = style.panels([200 if panels[1:] else 320] * len(panels), [height], 22)
    for axes, panel in zip(cells, panels, strict=True):
        if from_zero:
            axes.axvline(0, color=style.INK, lw=0.6)
        for index, (name, values, errors, _) in enumerate(panel.series):
            ys = np.arange(len(rows)) + 0.6 * ((index + 0.5) / len(panel.series) - 0.5)
            axes.errorbar(values, ys, xerr=errors, **looks[name])
        between = np.arange(1, len(rows)) - 0.5
        axes.hlines(between, 0, 1, style.PALE, lw=0.4, transform=axes.get_yaxis_transform())
        axes.set(ylim=(len(rows) - 0.5, -0.5), yticks=[], xlabel=panel.measure)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    cells[0].set_yticks(range(len(rows)), [style.shortened(name, 40) for name in rows])
    cells[0].set_ylabel(noun)
    _legend(cells[0], panels, looks)
    return figure


def lines_figure(panels: Sequence[Panel]) -> Figure:
    looks = _looks(panels)
    if all(series.errors is None for panel in panels for series in panel.series):
        looks = {name: look | {"marker": ""} for name, look in looks.items()}
    figure, cells = style.panels([_PANEL] * len(panels), [_PANEL], 58)
    for axes, panel in zip(cells, panels, strict=True):
        if panel.chance:
            axes.plot([0, 1], panel.chance, color=style.PALE, lw=0.8)
            axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        for name, values, errors, xs in panel.series:
            if xs is None:
                axes.axhline(values[0], **looks[name]).set_marker("")
            else:
                axes.errorbar(xs, values, errors, **looks[name])
        axes.set(xlabel=panel.against, ylabel=panel.measure)
    _legend(cells[0], panels, looks)
    return figure


def _looks(panels: Sequence[Panel], like: Sequence[str] = ()) -> _Looks:
    """Series differ in marker and dashes as well as colour, for print in grey."""
    names = dict.fromkeys([*like, *(series.name for panel in panels for series in panel.series)])
    return {
        name: {"color": colour, "ls": dashes, "marker": marker, "lw": 1.2, "ms": 4}
        for name, colour, dashes, marker in zip(
            names, cycle(_COLOURS), cycle(_DASHES), cycle(_MARKERS)
        )
    }


def _legend(axes: Axes, panels: Sequence[Panel], looks: _Looks) -> None:
    shown = {series.name: series for panel in panels for series in panel.series}
    keys = [Line2D([], [], label=style.shortened(name, 48), **looks[name]) for name in shown]
    for key, series in zip(keys, shown.values(), strict=True):
        if series.x is None and key.get_linestyle() != "None":  # a level
            key.set_marker("")
    style.legend_above(axes, keys, 2 if max(map(len, shown)) > 16 else 4)
