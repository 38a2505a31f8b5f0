"""Sites as coloured alignments."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phylomotif.alphabet import BASES
from phylomotif.plots.figure import Figure
from phylomotif.plots.fonts import text_width
from phylomotif.plots.marks import BASE_COLOURS, GREY, INK, Area, Text, shortened

_CELL, _ROW, _GAP, _TITLE, _PAGE = 9, 11.5, 22, 29, 690


class SiteBlock(NamedTuple):
    title: str
    rows: Sequence[str]  # one for each species, the reference first
    notes: Sequence[str] = ()  # a word to the right of each row


def alignments_figure(species: Sequence[str], blocks: Sequence[SiteBlock]) -> Figure:
    """Sites side by side, in as many lines as they need."""
    names = [shortened(name, 24) for name in species]
    pitch = _CELL * max(len(blocks[0].rows[0]), 12) + _GAP
    fitting = max(int((_PAGE - max(map(text_width, names))) / pitch), 1)
    across = math.ceil(len(blocks) / math.ceil(len(blocks) / fitting))  # lines of equal length
    figure = Figure()
    for index, (title, rows, notes) in enumerate(blocks):
        left, top = index % across * pitch, index // across * (_ROW * len(species) + _TITLE)
        if title:
            figure.put(Text((left, top - 13), shortened(title, int((pitch - 9) / 4.75)), size=7.5))
        for row, name in enumerate(names if left == 0 else ()):
            figure.put(Text((-5, top + _ROW * row), name, 1, is_bold=not row))
        for row, note in enumerate(notes):
            figure.put(Text((left + _CELL * len(rows[0]) + 5, top + _ROW * row), note, colour=GREY))
        _put_cells(figure, np.array([list(row.upper()) for row in rows]), left, top)
    return figure


def _put_cells(figure: Figure, letters: NDArray[np.str_], left: float, top: float) -> None:
    """A base is coloured where it equals the reference's, so differences stand out as white."""
    for base, colour in zip(BASES, BASE_COLOURS, strict=True):
        rows, columns = np.nonzero((letters == base) & (letters[0] == base))
        cells = Area.boxes(left + _CELL * columns, top + _ROW * (rows - 0.5), _CELL, _ROW)
        figure.put(cells._replace(colour=colour, opacity=0.5))
    for row, line in enumerate(letters.tolist()):
        for column, letter in enumerate(line):
            middle = left + _CELL * (column + 0.5), top + _ROW * row
            figure.put(Text(middle, letter, 0.5, colour=INK if letter in BASES else GREY))
