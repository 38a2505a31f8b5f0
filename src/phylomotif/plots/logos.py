"""Sequence logos."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, BboxTransformFrom

from phylomotif.alphabet import BASES
from phylomotif.arrays import Floats
from phylomotif.model.matrices import information
from phylomotif.plots.style import BASE_COLOURS, panel, panels

HEIGHT = 64
HAIRLINE = 0.02  # on a scale of 2, a lower letter could not be seen


def letter_heights(matrix: Floats) -> Floats:
    """[position, base] each base's share of its position's information, in bits."""
    heights: Floats = matrix * information(matrix)[:, None]
    return heights


def letter_floors(heights: Floats) -> Floats:
    """Where each letter stands: the tallest outermost, and negative ones below the line."""
    ranks = np.argsort(abs(heights), kind="stable").argsort()
    is_inside = (ranks[:, None] < ranks[..., None]) & (heights[:, None] * heights[..., None] > 0)
    floors: Floats = (is_inside * heights[:, None]).sum(axis=2) + np.minimum(heights, 0)
    return floors


@cache
def unit_letter(letter: str) -> Path:
    """Its outline, stretched to fill the unit square."""
    font = FontProperties(family="DejaVu Sans", style="normal", weight="bold")
    outline = TextPath((0, 0), letter, size=100, prop=font)
    return BboxTransformFrom(outline.get_extents()).transform_path(outline)


def draw_letters(axes: Axes, heights: Floats, reach: float = 2) -> None:
    """`reach` is the height of the axes, in the same unit."""
    floors = letter_floors(heights)
    for base, (letter, colour) in enumerate(zip(BASES, BASE_COLOURS, strict=True)):
        places = (
            Affine2D.from_values(0.92, 0, 0, 0.98 * abs(height), at + 0.54, floors[at, base])
            for at, height in enumerate(heights[:, base])
            if abs(height) > HAIRLINE * reach / 2
        )
        if letters := list(map(unit_letter(letter).transformed, places)):
            shape = PathPatch(Path.make_compound_path(*letters), fc=colour, lw=0, snap=False)
            shape.set_in_layout(False)
            axes.add_artist(shape)  # add_patch would measure every curve, to set limits
    mark_positions(axes, len(heights))


def mark_positions(axes: Axes, width: int) -> None:
    """A motif's positions count from 1, as in logos in print."""
    step = 5 if width <= 40 else 10
    axes.set(xlim=(0.5, width + 0.5), xticks=[1, *range(step, width + 1, step)], xlabel="Position")


def without_positions(axes: Axes) -> None:
    """For axes that stand above others with the same positions."""
    axes.set(xticks=[], xlabel="")


def draw_logo(axes: Axes, matrix: Floats) -> None:
    draw_letters(axes, letter_heights(matrix))
    axes.set(ylim=(0, 2), yticks=[0, 1, 2], ylabel="Bits")


def logo_width(positions: int) -> float:
    """Letters are equally wide in all logos that fit across a page."""
    return min(14.4 * positions, 460)


def logo_figure(matrix: Floats) -> Figure:
    figure, axes = panel(logo_width(len(matrix)), HEIGHT)
    draw_logo(axes, matrix)
    return figure


def aligned_logos_figure(matrices: Sequence[Floats], titles: Sequence[str]) -> Figure:
    """Logos over the same positions, one under the other."""
    figure, rows = panels([logo_width(len(matrices[0]))], [46] * len(matrices), down=24)
    for axes, matrix, title in zip(rows, matrices, titles, strict=True):
        draw_logo(axes, matrix)
        axes.set_title(title, loc="left", pad=4)
    for axes in rows[:-1]:
        without_positions(axes)
    return figure
