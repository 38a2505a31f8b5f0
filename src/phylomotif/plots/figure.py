"""Plots laid out on a sheet, with their axes and legends. The sheet is as large as they need."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.plots.fonts import text_width
from phylomotif.plots.marks import FONT_SIZE, GREY, WHITE, Area, Line, Mark, Plot, Text, strokes, xy

TITLE_SIZE = FONT_SIZE + 1
_MARGIN, _TICK, _KEY, _LEGEND_ROW = 4, 3.5, 14, 13
# Each marker's corners: how far they lie from its centre in turn, and the first's angle.
_MARKERS: dict[str, tuple[list[float], int]] = {
    "o": ([1] * 24, 0), "s": ([1.35] * 4, 45), "D": ([1.4] * 4, 0), "^": ([1.4] * 3, -90),
    "v": ([1.4] * 3, 90), "p": ([1.25] * 5, -90), "*": ([1.3, 0.5] * 5, -90),
}  # fmt: skip


class Figure:
    """Places are in points from anywhere, to the right and downwards."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []  # a line here has no markers
        self._extents: list[Floats] = []

    def frame(self) -> list[float]:
        """The left, top, width and height of the sheet."""
        points = np.vstack(self._extents)
        points = points[np.isfinite(points).all(axis=1)]
        low, high = np.floor(points.min(axis=0)) - _MARGIN, np.ceil(points.max(axis=0)) + _MARGIN
        return [*low.tolist(), *(high - low).tolist()]

    def put(self, *marks: Mark) -> Self:
        for mark in marks:
            if isinstance(mark, Line) and mark.marker:
                self.put(mark._replace(marker=""), _markers(mark, mark.size, mark.colour))
                self.put(*[_markers(mark, mark.size - 1.8, WHITE)] * mark.is_open)
            elif isinstance(mark, Text):
                self._put_text(mark)
            elif len(mark.points) and not (isinstance(mark, Line) and not mark.width):
                self.marks.append(mark)
                self._extents.append(mark.points)
        return self

    def _put_text(self, mark: Text) -> None:
        text = "".join(letter if letter.isprintable() else " " for letter in mark.text)
        width = text_width(text, mark.size, mark.is_bold)
        box = xy(width * (np.arange(2) - mark.align), [-mark.size / 2, mark.size / 2])
        self.marks.append(mark._replace(text=text))
        self._extents.append((box[:, ::-1] if mark.is_upright else box) + mark.points)

    def plot(self, plot: Plot, left: float, top: float, width: float, height: float) -> Self:
        x, y, bottom = plot.x, plot.y, top + height
        scale = np.array([width / (x.end - x.start), height / (y.start - y.end)])
        shift = (left, bottom) - scale * (x.start, y.start)
        if x.ticks is not None:
            places = scale[0] * np.array([*x.ticks]) + shift[0]
            self.put(Line(xy([left, left + width], bottom)))
            self.put(Line(strokes(places, bottom, places, bottom + _TICK)))
            for place, text in zip(places, x.ticks.values(), strict=True):
                self.put(*[Text((place, bottom + 11), text, 0.5)] * bool(text))
        if y.ticks is not None:
            places = scale[1] * np.array([*y.ticks]) + shift[1]
            self.put(Line(xy(left, [top, bottom])))
            self.put(Line(strokes(left, places, left - _TICK, places)))
            for place, text in zip(places, y.ticks.values(), strict=True):
                self.put(Text((left - 7, place), text, 1))
        if x.title:
            below = bottom + (24 if x.ticks else 10)
            self.put(Text((left + width / 2, below), x.title, 0.5, TITLE_SIZE))
        if y.title:
            beside = left - 16 - max(map(text_width, (y.ticks or {}).values()), default=0)
            self.put(Text((beside, top + height / 2), y.title, 0.5, TITLE_SIZE, is_upright=True))
        return self.put(*(mark._replace(points=scale * mark.points + shift) for mark in plot.marks))

    def legend(self, marks: Iterable[Mark], left: float, bottom: float, width: float) -> Self:
        """The marks that have names: in one row, or in columns if that would be too wide."""
        keys = {mark.name: mark for mark in marks if isinstance(mark, Area | Line) and mark.name}
        widths = np.array([_KEY + 14 + text_width(name) for name in keys])
        across = len(keys)
        if widths.sum() > width:
            widths[:], across = widths.max(), max(int(width / widths.max()), 1)
        for index, (name, mark) in enumerate(keys.items()):
            x = left + widths[: index % across].sum()
            y = bottom - _LEGEND_ROW * ((len(keys) - 1) // across - index // across)
            if isinstance(mark, Line):
                self.put(mark._replace(points=xy([x, x + _KEY], y), marker=""))
                self.put(mark._replace(points=xy(x + _KEY / 2, y), width=0))
            else:
                self.put(Area.boxes(x + 2.6, y - 3.4, _KEY - 2.2, 6.8)._replace(colour=GREY))
                self.put(Area.boxes(x + 3, y - 3, _KEY - 3, 6)._replace(colour=mark.colour))
            self.put(Text((x + _KEY + 4, y), name))
        return self


def _markers(line: Line, size: float, colour: str) -> Area:
    radii, first = _MARKERS[line.marker]
    angles = np.radians(first + 360 * np.arange(len(radii)) / len(radii))
    corners = size / 2 * xy(radii * np.cos(angles), radii * np.sin(angles))
    centres, _ = line.steps()
    steps = "M".ljust(len(radii), "L") * len(centres)
    return Area((centres[:, None] + corners).reshape(-1, 2), steps, colour, opacity=line.opacity)
