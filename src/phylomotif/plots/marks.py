"""What a plot is made of. Sizes and widths are in points, of which an inch has 72."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from phylomotif.arrays import Bytes, Floats

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, INK, GREY, PALE = "#CC79A7", "#56B4E9", "#222222", "#767676", "#D0D0D0"
WHITE = "#FFFFFF"
BASE_COLOURS = (GREEN, BLUE, ORANGE, VERMILION)
FONT_SIZE = 8


class Area(NamedTuple):
    points: Floats  # [point, (x, y)]
    steps: str  # M moves to a point, L draws a line to one, and C a curve by two points to a third
    colour: str = INK
    name: str = ""  # in the legend
    opacity: float = 1

    @classmethod
    def boxes(cls, x: ArrayLike, y: ArrayLike, width: ArrayLike, height: ArrayLike) -> Self:
        right, top = np.add(x, width), np.add(y, height)
        points = xy(x, y, right, y, right, top, x, top)
        return cls(points, "MLLL" * (len(points) // 4))


class Line(NamedTuple):
    points: Floats  # one that is not finite breaks it
    colour: str = INK
    width: float = 0.6  # 0 leaves only the markers
    dashes: tuple[float, ...] = ()  # in widths
    marker: str = ""  # as matplotlib calls it
    size: float = 4  # of a marker
    is_open: bool = False
    name: str = ""
    opacity: float = 1

    def steps(self) -> tuple[Floats, str]:
        """As an area has them."""
        known = np.isfinite(self.points.sum(axis=1))
        return self.points[known], "".join(np.where(np.append(False, known[:-1]), "L", "M")[known])


class Text(NamedTuple):
    points: Floats | tuple[float, float]  # one, which is level with the middle of the letters
    text: str
    align: float = 0  # the share of it that lies before that point
    size: float = FONT_SIZE
    colour: str = INK
    is_bold: bool = False
    is_upright: bool = False


class Image(NamedTuple):
    points: Floats  # its upper left corner, and its lower right
    pixels: Bytes  # [row, column, (red, green, blue)]


Mark = Area | Line | Text | Image


class Axis(NamedTuple):
    start: float
    end: float
    ticks: Mapping[float, str] | None = None  # without any, it is not drawn
    title: str = ""

    @classmethod
    def numbered(cls, start: float, end: float, title: str, most: float = 5) -> Self:
        """With ticks at round numbers, in at most so many steps."""
        power = 10.0 ** math.floor(math.log10((end - start) / most))
        step = next(n * power for n in (1, 2, 5, 10) if n * power * most >= end - start - 1e-12)
        values = step * np.arange(math.ceil(start / step), math.floor(end / step) + 1)
        style = f".{max(-math.floor(math.log10(step) + 1e-9), 0)}f"
        return cls(start, end, {v: format(v, style).replace("-", "−") for v in values}, title)


class Plot(NamedTuple):
    x: Axis
    y: Axis
    marks: Sequence[Mark]


def xy(*coordinates: ArrayLike) -> Floats:
    """Points from x, y, x, y and so on. Each may be an array, to repeat the pattern."""
    return np.stack(np.broadcast_arrays(*coordinates), axis=-1, dtype=float).reshape(-1, 2)


def strokes(*coordinates: ArrayLike) -> Floats:
    """As `xy`, with a break after each repeat."""
    return xy(*coordinates, np.nan, np.nan)


def shortened(text: str, longest: int) -> str:
    """A user's text, cut in its middle to fit."""
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


def rgb(colours: Iterable[str]) -> Floats:
    """[colour, (red, green, blue)] from 0 to 1."""
    return np.array([[part / 255 for part in bytes.fromhex(colour[1:])] for colour in colours])
