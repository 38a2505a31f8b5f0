"""Logos for tables of thousands of motifs, whose figures would take minutes.

The browser places the letters when a row is shown, with the outlines and heights of plots/logos.py.
"""

import numpy as np
from matplotlib.path import Path

from phylomotif.alphabet import BASES
from phylomotif.arrays import Floats
from phylomotif.plots import logos
from phylomotif.plots.style import BASE_COLOURS

_STEPS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}


def letters() -> list[tuple[str, str]]:
    """Each base's outline and colour."""
    return list(zip(map(_outline, BASES), BASE_COLOURS, strict=True))


def stacks(matrix: Floats) -> list[int]:
    """The width, then each letter's position, base, floor and height, in hundredths of a bit."""
    heights = logos.letter_heights(matrix)
    shown = np.nonzero(heights > logos.HAIRLINE)
    sizes = np.rint(100 * np.array([logos.letter_floors(heights)[shown], heights[shown]]))
    return [len(matrix), *np.vstack([shown, sizes]).T.astype(int).ravel().tolist()]


def _outline(base: str) -> str:
    """As an SVG path."""
    steps = logos.unit_letter(base).iter_segments(simplify=False)
    return "".join(
        _STEPS[code] + " ".join(f"{value:.3f}" for value in points) if code in _STEPS else "Z"
        for points, code in steps
    )
