"""Sites as coloured alignments."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from phylomotif.alphabet import BASES
from phylomotif.arrays import grouped
from phylomotif.plots.style import BASE_COLOURS, GREY, INK, panel, shortened

_CELL, _ROW, _GAP, _TITLE, _PAGE = 9, 11.5, 22, 29, 520
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (_CELL / 2, _ROW / 2)


class SiteBlock(NamedTuple):
    title: str
    rows: Sequence[str]  # one for each species, the reference first
    notes: Sequence[str] = ()  # a word to the right of each row


def alignments_figure(species: Sequence[str], blocks: Sequence[SiteBlock]) -> Figure:
    """Sites side by side, in as many lines as they need. The axes count in points."""
    length, line = len(blocks[0].rows[0]), _ROW * len(species) + _TITLE
    pitch = _CELL * max(length, 16) + _GAP
    lines = math.ceil(len(blocks) / max(_PAGE // pitch, 1))
    across = math.ceil(len(blocks) / lines)  # lines of equal length
    width, height = pitch * (across - 1) + _CELL * length, line * lines - _TITLE
    figure, axes = panel(width, height)
    axes.set(xlim=(0, width), ylim=(height - _ROW / 2, -_ROW / 2))
    axes.set_axis_off()
    cells = []
    for index, (title, rows, notes) in enumerate(blocks):
        left, ys = index % across * pitch, index // across * line + _ROW * np.arange(len(rows))
        if title:
            axes.text(left, ys[0] - 10, shortened(title, int((pitch - 9) / 4.75)), size=7.5)
        for y, name in zip(ys, species if left == 0 else (), strict=False):
            weight = "bold" if y == ys[0] else "normal"
            axes.text(-5, y, shortened(name, 24), ha="right", va="center", weight=weight)
        for y, note in zip(ys, notes, strict=False):
            axes.text(left + _CELL * length + 5, y, note, va="center", color=GREY)
        for y, row in zip(ys, rows, strict=True):
            for at, (letter, first) in enumerate(zip(row.upper(), rows[0].upper(), strict=False)):
                cells.append((letter, (left + _CELL * (at + 0.5), y, letter == first)))
    # A text for each letter would be thousands of artists.
    for letter, places in grouped(cells).items():
        centres, is_same = np.array(places)[:, :2], np.array(places)[:, 2] > 0
        if letter in BASES and is_same.any():  # so that differences stand out as white
            squares = Path.make_compound_path_from_polys(centres[is_same, None] + _SQUARE)
            colour = BASE_COLOURS[BASES.index(letter)]
            axes.add_artist(PathPatch(squares, fc=colour, lw=0, alpha=0.5))
        shapes = PathCollection(
            [_outline(letter)], [1], offsets=centres, offset_transform=axes.transData, lw=0,
            facecolor=INK if letter in BASES else GREY, transform=Affine2D(), zorder=2,
        )  # fmt: skip
        axes.add_collection(shapes, autolim=False).set_in_layout(False)
    return figure


@cache
def _outline(letter: str) -> Path:
    """In points from its middle."""
    outline = TextPath((0, -2.9), letter, size=8)
    box = outline.get_extents()
    return outline.transformed(Affine2D().translate(-(box.x0 + box.x1) / 2, 0))
