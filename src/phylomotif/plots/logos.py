"""Sequence logos. All of a logo's letters are four shapes, so it is drawn in milliseconds."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from phylomotif.alphabet import BASES
from phylomotif.arrays import Floats
from phylomotif.model.matrices import information
from phylomotif.plots.canvas import BASE_COLOURS, FONT_SIZE, place

_HAIRLINE = 0.01  # on a scale of 2, a lower letter could not be seen


@cache
def glyph(letter: str) -> Path:
    """A letter's outline, stretched to fill the unit square."""
    path = TextPath(
        (0, 0), letter, size=1, prop=FontProperties(family="DejaVu Sans", weight="bold")
    )
    box = path.get_extents()
    return Path((path.vertices - box.min) / box.size, path.codes)


def letter_heights(matrix: Floats) -> Floats:
    """[position, base] each base's share of its position's information, in bits."""
    heights: Floats = matrix * information(matrix)[:, None]
    return heights


def draw_logo(axes: Axes, matrix: Floats) -> None:
    draw_letters(axes, letter_heights(matrix))
    axes.set(ylim=(0, 2), yticks=[0, 1, 2], ylabel="bits")
    number_positions(axes, len(matrix))


def draw_letters(axes: Axes, heights: Floats, baseline: float = 0) -> None:
    """Stack the letters of each position, tallest outermost; negative ones hang below the line."""
    outlines: list[list[Path]] = [[] for _ in BASES]
    for position, row in enumerate(heights, 1):
        above = below = baseline
        for base in np.argsort(abs(row), kind="stable"):
            height = abs(row[base])
            if row[base] > 0:
                floor, above = above, above + height
            else:
                floor = below = below - height
            if height > _HAIRLINE:
                shape = glyph(BASES[base])
                corner = (position - 0.46, floor)
                points = np.asarray(shape.vertices) * (0.92, 0.98 * height) + corner
                outlines[base].append(Path(points, shape.codes))
    for paths, colour in zip(outlines, BASE_COLOURS, strict=True):
        if paths:
            outline = Path.make_compound_path(*paths)
            axes.add_artist(PathPatch(outline, facecolor=colour, linewidth=0, snap=False))


def number_positions(axes: Axes, width: int) -> None:
    """Number a motif's positions from 1, as logos in print do."""
    axes.set_xlim(0.5, width + 0.5)
    step = 5 if width <= 40 else 10
    axes.set_xticks(range(1, width + 1) if width <= 12 else [1, *range(step, width + 1, step)])


def logo_width(positions: int) -> float:
    """Inches, so that letters are equally wide in all logos that fit across a page."""
    return min(0.2 * positions, 6.4)


def logo_figure(matrix: Floats) -> Figure:
    width = logo_width(len(matrix))
    figure = Figure((width + 0.6, 1.35))
    draw_logo(place(figure, 0.45, 0.1, width, 1.0), matrix)
    return figure


def aligned_logos_figure(matrices: Sequence[Floats], titles: Sequence[str]) -> Figure:
    """Logos over the same positions, one under the other."""
    width = logo_width(len(matrices[0]))
    figure = Figure((max(width + 0.6, 4.0), len(matrices) + 0.05))
    for row, (matrix, title) in enumerate(zip(matrices, titles, strict=True)):
        axes = place(figure, 0.45, row + 0.25, width, 0.68)
        draw_logo(axes, matrix)
        axes.set_xticks([])
        axes.set_title(title, loc="left", fontsize=FONT_SIZE, pad=3, parse_math=False)
    return figure
