"""One logo a species, each beside its difference from the reference's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from phylomotif.arrays import Bools, Floats
from phylomotif.plots.logos import draw_letters, draw_logo, logo_width, without_positions
from phylomotif.plots.style import GREY, INK, panels, shortened

_LOGO, _DOWN, _ACROSS = 37, 14, 62


class SpeciesLogo(NamedTuple):
    species: str
    note: str  # a second line under the name
    matrix: Floats
    differences: Floats | None = None  # [position, base] signed letters; the reference has none
    significant: Bools | None = None  # [position]


def species_figure(logos: Sequence[SpeciesLogo]) -> Figure:
    width = float(np.clip(logo_width(len(logos[0].matrix)), 158, 220))
    figure, cells = panels([width] * 2, [_LOGO] * len(logos), _ACROSS, _DOWN)
    stacks = [abs(logo.differences).sum(axis=1) for logo in logos if logo.differences is not None]
    reach = max(float(np.ceil(50 * np.max(stacks)) / 100), 0.02)  # half a stack is above zero
    for logo, left, right in zip(logos, cells[::2], cells[1::2], strict=True):
        draw_logo(left, logo.matrix)
        left.set_yticks([0, 2])
        weight = "bold" if logo is logos[0] else "normal"
        name, x = shortened(logo.species, 22), -34 / width
        left.text(x, 0.55, name, ha="right", size=9, weight=weight, transform=left.transAxes)
        left.text(x, 0.22, logo.note, ha="right", size=7.5, color=GREY, transform=left.transAxes)
        if logo.differences is None:
            right.set_axis_off()
            continue
        draw_letters(right, logo.differences, 2 * reach)
        right.axhline(0, color=GREY, lw=0.4)
        right.set(ylim=(-reach, reach), yticks=[-reach, reach], ylabel="Bits")
        if logo.significant is not None and logo.significant.any():
            marked = np.flatnonzero(logo.significant) + 1
            right.plot(marked, [1.15 * reach] * len(marked), "*", color=INK, ms=4, clip_on=False)
    for axes in cells[:-2]:
        without_positions(axes)
    cells[0].set_title("Motif")
    cells[3].set_title("Difference from the first", pad=12)
    return figure
