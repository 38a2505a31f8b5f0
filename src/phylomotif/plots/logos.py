"""Sequence logos."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from phylomotif.alphabet import BASES
from phylomotif.arrays import Floats
from phylomotif.model.matrices import information
from phylomotif.plots.figure import TITLE_SIZE, Figure
from phylomotif.plots.fonts import glyph
from phylomotif.plots.marks import BASE_COLOURS, Area, Axis, Plot, Text, xy

HEIGHT = 72
_HAIRLINE = 0.01  # on a scale of 2, a lower letter could not be seen
_BITS = Axis(0, 2, {0: "0", 1: "1", 2: "2"}, "bits")


def letter_heights(matrix: Floats) -> Floats:
    """[position, base] each base's share of its position's information, in bits."""
    heights: Floats = matrix * information(matrix)[:, None]
    return heights


def logo_plot(matrix: Floats) -> Plot:
    return Plot(position_axis(len(matrix)), _BITS, stacked_letters(letter_heights(matrix)))


def stacked_letters(heights: Floats) -> list[Area]:
    """The letters of each position, tallest outermost; negative ones hang below the line."""
    ranks = np.argsort(abs(heights), kind="stable").argsort()
    is_inside = (ranks[:, None] < ranks[..., None]) & (heights[:, None] * heights[..., None] > 0)
    floors = (is_inside * heights[:, None]).sum(axis=2) + np.minimum(heights, 0)
    areas = []
    for base, (letter, colour) in enumerate(zip(BASES, BASE_COLOURS, strict=True)):
        shown, shape = np.flatnonzero(abs(heights[:, base]) > _HAIRLINE), _stretched(letter)
        sizes = xy(0.92, 0.98 * abs(heights[shown, base]))
        points = shape.points * sizes[:, None] + xy(shown + 0.54, floors[shown, base])[:, None]
        areas.append(Area(points.reshape(-1, 2), shape.steps * len(shown), colour))
    return areas


@cache
def _stretched(letter: str) -> Area:
    """To fill the unit square."""
    shape, _ = glyph(letter, is_bold=True)
    points = shape.points - shape.points.min(axis=0)
    return shape._replace(points=points / points.max(axis=0))


def position_axis(width: int) -> Axis:
    """A motif's positions count from 1, as in logos in print."""
    step = 1 if width <= 12 else 5 if width <= 40 else 10
    return Axis(0.5, width + 0.5, {at: str(at) for at in (1, *range(step, width + 1, step))})


def logo_width(positions: int) -> float:
    """Letters are equally wide in all logos that fit across a page."""
    return min(14.4 * positions, 460)


def logo_figure(matrix: Floats) -> Figure:
    return Figure().plot(logo_plot(matrix), 0, 0, logo_width(len(matrix)), HEIGHT)


def aligned_logos_figure(matrices: Sequence[Floats], titles: Sequence[str]) -> Figure:
    """Logos over the same positions, one under the other."""
    figure = Figure()
    for row, (matrix, title) in enumerate(zip(matrices, titles, strict=True)):
        plot, top = logo_plot(matrix), HEIGHT * row
        figure.plot(plot._replace(x=plot.x._replace(ticks={})), 0, top, logo_width(len(matrix)), 49)
        figure.put(Text((0, top - 8), title, size=TITLE_SIZE))
    return figure
