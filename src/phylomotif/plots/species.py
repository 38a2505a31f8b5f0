"""One logo a species, each beside its difference from the reference's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats
from phylomotif.plots.figure import TITLE_SIZE, Figure
from phylomotif.plots.logos import letter_heights, logo_width, position_axis, stacked_letters
from phylomotif.plots.marks import GREY, Axis, Line, Plot, Text, shortened, xy

_LOGO, _ROW, _GAP = 37, 46, 47


class SpeciesLogo(NamedTuple):
    species: str
    note: str  # a second line under the name
    matrix: Floats
    differences: Floats | None = None  # [position, base] signed letters; the reference has none
    significant: Bools | None = None  # [position]


def species_figure(logos: Sequence[SpeciesLogo]) -> Figure:
    x = position_axis(len(logos[0].matrix))
    figure, width = Figure(), float(np.clip(logo_width(len(logos[0].matrix)), 158, 260))
    stacks = [abs(logo.differences).sum(axis=1) for logo in logos if logo.differences is not None]
    reach = max(float(np.ceil(50 * np.max(stacks)) / 100), 0.02)  # half a stack is above zero
    zero = Line(xy([x.start, x.end], 0), GREY, 0.4)
    for row, logo in enumerate(logos):
        # The first logo of a column has the scale that all share, and the last the positions.
        top, own_x = _ROW * row, x if row == len(logos) - 1 else x._replace(ticks=None)
        y = Axis(0, 2, None if row else {0: "0", 2: "2"})
        letters = stacked_letters(letter_heights(logo.matrix))
        figure.plot(Plot(own_x, y, [*letters, zero]), 0, top, width, _LOGO)
        name = Text((-18, top + 13), shortened(logo.species, 22), 1, TITLE_SIZE, is_bold=not row)
        figure.put(name, Text((-18, top + 25), logo.note, 1, 7.5, GREY))
        if logo.differences is not None:
            y = Axis(-1, 1, {-1: f"−{reach:g}", 1: f"{reach:g}"} if row == 1 else None)
            marked = np.flatnonzero(() if logo.significant is None else logo.significant) + 1
            stars = Line(xy(marked, 1.15), width=0, marker="*", size=5.5)
            plot = Plot(own_x, y, [*stacked_letters(logo.differences / reach), zero, stars])
            figure.plot(plot, width + _GAP, top, width, _LOGO)
    for left, title in ((0, "Motif (bits)"), (width + _GAP, "Difference from the first (bits)")):
        figure.put(Text((left + width / 2, -13), title, 0.5, TITLE_SIZE))
    return figure
