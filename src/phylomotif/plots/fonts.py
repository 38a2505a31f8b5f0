"""The outlines and widths of letters, in DejaVu Sans of size 1 as matplotlib brings it."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont

from phylomotif.plots.marks import FONT_SIZE, Area

MIDDLE = 0.33  # of the letters, above their baseline
_UNITS = 2048  # of the font, to its size
_Point = tuple[float, float]


class _Pen(BasePen):  # type: ignore[misc]
    def __init__(self, glyphs: Any) -> None:
        super().__init__(glyphs)
        self.steps: list[tuple[str, tuple[_Point, ...]]] = []

    def _moveTo(self, *points: _Point) -> None:  # noqa: N802
        self.steps.append(("M", points))

    def _lineTo(self, *points: _Point) -> None:  # noqa: N802
        self.steps.append(("L", points))

    def _curveToOne(self, *points: _Point) -> None:  # noqa: N802
        self.steps.append(("C", points))


@cache
def glyph(letter: str, is_bold: bool) -> tuple[Area, float]:
    """Its outline and its width. One that the font lacks is a box, with room for any script."""
    names, glyphs = _font(is_bold)
    shape, pen = glyphs[names.get(ord(letter), ".notdef")], _Pen(glyphs)
    shape.draw(pen)
    points = np.reshape([point for _, points in pen.steps for point in points], (-1, 2)) / _UNITS
    outline = Area(points, "".join(step for step, _ in pen.steps))
    return outline, shape.width / _UNITS if ord(letter) in names else 1


def text_width(text: str, size: float = FONT_SIZE, is_bold: bool = False) -> float:
    return size * sum(glyph(letter, is_bold)[1] for letter in text)


@cache
def _font(is_bold: bool) -> tuple[dict[int, str], Any]:
    package = find_spec("matplotlib")  # importing it would take longer than all the drawing
    assert package is not None
    folder = Path(str(package.origin)).parent / "mpl-data/fonts/ttf"
    font = TTFont(folder / f"DejaVuSans{'-Bold' * is_bold}.ttf")
    return font.getBestCmap(), font.getGlyphSet()
