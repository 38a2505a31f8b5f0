"""Where sites lie about the summit."""

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.plots.figure import Figure
from phylomotif.plots.marks import SKY, Area, Axis, Line, Plot, xy


def positions_figure(plot: Plot) -> Figure:
    return Figure().plot(plot, 0, 0, 288, 112).legend(plot.marks, 125, -9, np.inf)


def positions_plot(distances: Floats, spans: Floats, has_summits: bool) -> Plot:
    """`spans` is [region, 2]: the least and greatest distance that a site there could have."""
    reach = max(float(np.abs(distances).max()), float(np.median(np.abs(spans).max(axis=1))), 1)
    bins_a_side = int(np.clip(np.sqrt(len(distances)), 3, 15))
    step = np.ceil((reach + 1) / (bins_a_side + 0.5))  # whole bases, or bins would be uneven
    edges = step * (np.arange(-bins_a_side, bins_a_side + 2) - 0.5) - 0.25
    found = np.histogram(distances, edges)[0]
    expected = len(distances) * expected_shares(spans, edges)
    bars = Area.boxes(edges[:-1], 0, step, found)._replace(colour=SKY, name="found")
    stairs = xy(edges[:-1], expected, edges[1:], expected)
    line = Line(stairs, width=1, dashes=(3.7, 1.6), name="if placed at random")
    origin = "the summit" if has_summits else "the region's middle"
    x = Axis.numbered(edges[0], edges[-1], f"Distance from {origin} (bp)", 8)
    highest = 1.05 * max(found.max(), expected.max())
    return Plot(x, Axis.numbered(0, highest, "Sites", min(highest, 4)), [bars, line])


def expected_shares(spans: Floats, edges: Floats) -> Floats:
    """The share of sites in each bin, if each region has one, anywhere in its span."""
    low, size = spans[:, 0] - 0.5, spans[:, 1] - spans[:, 0] + 1
    return np.diff([np.clip((edge - low) / size, 0, 1).mean() for edge in edges])
