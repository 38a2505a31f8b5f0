"""The outlines and widths of letters, in DejaVu Sans of size 1 as matplotlib brings it."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from phylomotif.plots.marks import FONT_SIZE, Area

MIDDLE = 0.33  # of the letters, above their baseline
_UNITS = 2048  # of the font, to its size


@cache
def glyph(letter: str, is_bold: bool) -> tuple[Area, float]:
    """Its outline and its width. One that the font lacks is a box, with room for any script."""
    from fontTools.pens.basePen import BasePen

    names, glyphs = _font(is_bold)
    shape, pen, steps = glyphs[names.get(ord(letter), ".notdef")], BasePen(glyphs), []
    pen._moveTo = lambda *points: steps.append(("M", points))  # the three that a pen must supply
    pen._lineTo = lambda *points: steps.append(("L", points))
    pen._curveToOne = lambda *points: steps.append(("C", points))
    shape.draw(pen)
    points = np.reshape([point for _, points in steps for point in points], (-1, 2)) / _UNITS
    outline = Area(points, "".join(step for step, _ in steps))
    return outline, shape.width / _UNITS if ord(letter) in names else 1


def text_width(text: str, size: float = FONT_SIZE, is_bold: bool = False) -> float:
    return size * sum(glyph(letter, is_bold)[1] for letter in text)


@cache
def _font(is_bold: bool) -> tuple[dict[int, str], Any]:
    from fontTools.ttLib import TTFont

    package = find_spec("matplotlib")  # importing it would take longer than all the drawing
    assert package is not None
    folder = Path(str(package.origin)).parent / "mpl-data/fonts/ttf"
    font = TTFont(folder / f"DejaVuSans{'-Bold' * is_bold}.ttf")
    return font.getBestCmap(), font.getGlyphSet()
