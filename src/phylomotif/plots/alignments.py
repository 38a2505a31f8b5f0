"""Sites as coloured alignments."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from phylomotif.alphabet import MISSING, encode
from phylomotif.plots.canvas import BASE_COLOURS, GREY, INK, LETTER_WIDTH, label, place

_CELL, _ROW, _GAP, _TITLE = 0.125, 0.16, 0.3, 0.4  # inches
_PAGE = 9.6
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) - 0.5


class SiteBlock(NamedTuple):
    title: str
    rows: Sequence[str]  # one for each species, the reference first
    notes: Sequence[str] = ()  # a word to the right of each row


def alignments_figure(species: Sequence[str], blocks: Sequence[SiteBlock]) -> Figure:
    """Sites side by side, in as many lines as they need."""
    names = [label(name, 24) for name in species]
    margin = LETTER_WIDTH * max(map(len, names)) + 0.2
    columns = max(len(blocks[0].rows[0]), 12) + _GAP / _CELL
    columns += LETTER_WIDTH * max(map(len, blocks[0].notes), default=0) / _CELL
    across = min(max(int((_PAGE - margin) / (columns * _CELL)), 1), len(blocks))
    down = math.ceil(len(blocks) / across)
    across = math.ceil(len(blocks) / down)
    title_rows = _TITLE / _ROW if blocks[0].title else 0.5
    rows = len(species) + title_rows
    width, height = across * columns * _CELL, down * rows * _ROW
    figure = Figure((margin + width, height + 0.05))
    axes = place(figure, margin, 0, width, height)
    axes.set(xlim=(-0.5, across * columns - 0.5), ylim=(down * rows - 0.5, -0.5))
    axes.set_axis_off()
    corners = [
        (index % across * columns, index // across * rows + title_rows)
        for index in range(len(blocks))
    ]
    for (left, top), block in zip(corners, blocks, strict=True):
        room = int((columns - 1) * _CELL / 0.066)
        axes.text(left - 0.5, top - 0.8, label(block.title, room), size=7.5, color=INK)
        for row, name in enumerate(names if left == 0 else ()):
            weight = "normal" if row else "bold"
            axes.text(-1.1, top + row, name, ha="right", va="center", size=8, weight=weight)
        for row, note in enumerate(block.notes):
            axes.text(left + len(block.rows[0]), top + row, note, va="center", size=8, color=GREY)
    _draw_cells(axes, blocks, corners)
    return figure


def _draw_cells(
    axes: Axes, blocks: Sequence[SiteBlock], corners: Sequence[tuple[float, float]]
) -> None:
    """A base is coloured where it equals the reference's, so differences stand out as white."""
    letters: dict[str, list[tuple[float, float]]] = {}
    squares: list[list[Path]] = [[] for _ in BASE_COLOURS]
    for (left, top), block in zip(corners, blocks, strict=True):
        codes = np.array([encode(np.frombuffer(row.encode(), np.uint8)) for row in block.rows])
        for (row, column), code in np.ndenumerate(codes):
            point = (left + column, top + row)
            letters.setdefault(block.rows[row][column].upper(), []).append(point)
            if code == codes[0, column] != MISSING:
                squares[code].append(Path(_SQUARE + point, closed=True))
    for paths, colour in zip(squares, BASE_COLOURS, strict=True):
        tint = tuple(0.5 + 0.5 * np.array(to_rgb(colour)))
        axes.add_artist(PathPatch(Path.make_compound_path(*paths), facecolor=tint, linewidth=0))
    for letter, points in sorted(letters.items()):
        shape = TextPath(
            (-0.3, -0.36), letter, size=1, prop=FontProperties(family="DejaVu Sans Mono")
        )
        size = 2 * 8.5 * np.abs(shape.vertices).max()  # a marker is scaled by its farthest point
        colour = INK if letter in "ACGT" else GREY
        xs, ys = zip(*points, strict=True)
        axes.plot(xs, ys, linestyle="", marker=shape, markersize=size, mew=0, color=colour)
