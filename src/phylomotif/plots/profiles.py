"""A logo with what else is known of each position below it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats
from phylomotif.plots.figure import Figure
from phylomotif.plots.logos import HEIGHT, logo_plot, logo_width, position_axis
from phylomotif.plots.marks import BLUE, GREY, VERMILION, Area, Axis, Line, Mark, Plot, xy

_PANEL, _GAP = 54, 25


class Profile(NamedTuple):
    order: int
    bits: Floats  # [position] mutual information; NaN where it is not defined
    significant: Bools  # [position]


def profile_figure(matrix: Floats, profiles: Sequence[Profile], rates: Floats | None) -> Figure:
    plots = [logo_plot(matrix)]
    plots += [dependencies_plot(profiles)] if profiles else []
    plots += [] if rates is None else [rates_plot(rates)]
    figure, width, top = Figure(), max(logo_width(len(matrix)), 173), 0
    for index, plot in enumerate(plots):
        x, height = plot.x._replace(title="Position"), _PANEL if index else HEIGHT
        if index < len(plots) - 1:
            x = plot.x._replace(ticks=dict.fromkeys(x.ticks or (), ""))
        figure.plot(plot._replace(x=x), 0, top, width, height).legend(
            plot.marks, 0, top - 9, np.inf
        )
        top += height + _GAP
    return figure


def dependencies_plot(profiles: Sequence[Profile]) -> Plot:
    """Mutual information by position; a marker is filled where it is significant."""
    marks, keys = [], [Line(xy([], []), width=0, marker="o", size=5, name="significant")]
    for order, bits, significant in reversed(profiles):
        # The two often coincide, so the first order is smaller and lies on top.
        colour, marker, size = (BLUE, "o", 4.2) if order == 1 else (VERMILION, "s", 6.2)
        line = Line(xy(np.arange(1, len(bits) + 1), bits), colour, 1, marker=marker, size=size)
        name = "with the base before" if order == 1 else f"with the {order} before"
        marks += [
            line._replace(is_open=True),
            line._replace(points=line.points[significant], width=0),
        ]
        keys.insert(0, line._replace(points=xy([], []), is_open=True, name=name))
    highest = max(np.nan_to_num(profile.bits).max() for profile in profiles)
    y = Axis.numbered(0, max(1.15 * highest, 0.1), "MI (bits)", 3)
    return Plot(position_axis(len(profiles[0].bits)), y, marks + keys)


def rates_plot(rates: Floats) -> Plot:
    """Each position's rate multiplier, as a bar that goes up or down from 1."""
    logs, x = np.log2(np.clip(rates, 1 / 64, 64)), position_axis(len(rates))
    marks: list[Mark] = [
        Area.boxes(np.flatnonzero(ours) + 0.65, 0, 0.7, logs[ours])._replace(colour=colour)
        for ours, colour in ((logs < 0, BLUE), (logs >= 0, GREY))
    ]
    reach = max(int(np.ceil(np.abs(logs).max())), 1)
    y = Axis(-reach, reach, {-reach: f"1/{2**reach}", 0: "1", reach: f"{2**reach}"}, "Rate")
    return Plot(x, y, [*marks, Line(xy([x.start, x.end], 0))])
