"""Where sites lie in their regions."""

from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from phylomotif.arrays import Floats
from phylomotif.plots.style import INK, SKY, legend_above, panel


class Histogram(NamedTuple):
    edges: Floats
    found: Floats
    expected: Floats  # if the sites lay anywhere in their regions
    origin: str  # what distances count from
    counted: str = "Sites"

    @classmethod
    def of(cls, distances: Floats, spans: Floats, origin: str) -> Self:
        """`spans` is [region, 2]: the least and greatest distance that a site there could have."""
        low = min(distances.min(), np.median(spans[:, 0]))
        high = max(distances.max(), np.median(spans[:, 1]))
        bins = 2 * int(np.clip(np.sqrt(len(distances)), 3, 15)) + 1
        step = np.ceil((high - low + 1) / bins)  # whole bases, or bins would be uneven
        first, last = np.floor((np.array([low, high]) + 0.25) / step + 0.5)
        edges = step * (np.arange(first, last + 2) - 0.5) - 0.25  # one bin is centred on 0
        found = np.histogram(distances, edges)[0].astype(float)
        return cls(edges, found, len(distances) * expected_shares(spans, edges), origin)


def expected_shares(spans: Floats, edges: Floats) -> Floats:
    """The share of sites in each bin, if each region has one, anywhere in its span."""
    low, size = spans[:, 0] - 0.5, spans[:, 1] - spans[:, 0] + 1
    return np.diff([np.clip((edge - low) / size, 0, 1).mean() for edge in edges])


def positions_figure(histogram: Histogram) -> Figure:
    figure, axes = panel(270, 105)
    draw_positions(axes, histogram)
    return figure


def draw_positions(axes: Axes, histogram: Histogram) -> None:
    edges, found, expected, origin, counted = histogram
    bars = axes.stairs(found, edges, fill=True, color=SKY, label="found")
    line = axes.stairs(
        expected, edges, baseline=None, color=INK, lw=1, ls="--", label="if placed at random"
    )
    axes.set(xlim=edges[[0, -1]], xlabel=f"Distance from {origin} (bp)", ylabel=counted)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    legend_above(axes, [bars, line])
