"""A figure as PDF. Its text is outlines, so that it prints the same everywhere."""

import io
import zlib
from functools import cache

import pydyf

from phylomotif.arrays import Floats
from phylomotif.plots.figure import Figure
from phylomotif.plots.fonts import MIDDLE, glyph, text_width
from phylomotif.plots.marks import Area, Image, Line, Text, rgb

_STEPS = str.maketrans({"M": "%.2f %.2f m ", "L": "%.2f %.2f l ", "C": "%.2f " * 6 + "c "})
_GRID = 100  # units to a letter's size, so that two decimals are enough


def as_pdf(figure: Figure) -> bytes:
    left, top, width, height = figure.frame()
    document, images, states = pydyf.PDF(), pydyf.Dictionary(), pydyf.Dictionary()

    def stream(data: bytes, **entries: object) -> bytes:
        packed = pydyf.Stream([zlib.compress(data, 3)], {"Filter": "/FlateDecode", **entries})
        document.add_object(packed)
        return bytes(packed.reference)

    content = [f"1 0 0 -1 {-left} {top + height} cm 1 j"]
    for number, mark in enumerate(figure.marks):
        if isinstance(mark, Image):
            rows, columns, _ = mark.pixels.shape
            images[f"I{number}"] = stream(
                mark.pixels.tobytes(), Subtype="/Image", Width=columns, Height=rows,
                ColorSpace="/DeviceRGB", BitsPerComponent=8,
            )  # fmt: skip
            (x, y), (right, bottom) = mark.points
            content.append(
                f"q {right - x:f} 0 0 {y - bottom:f} {x:f} {bottom:f} cm /I{number} Do Q"
            )
        else:
            if isinstance(mark, Area):
                states[f"A{mark.opacity}"] = pydyf.Dictionary({"ca": mark.opacity})
            content.append(f"q {_colour(mark.colour)} {_operators(mark)} Q")
    page = {
        "Type": "/Page",
        "Parent": document.pages.reference,
        "MediaBox": pydyf.Array([0, 0, width, height]),
        "Contents": stream("\n".join(content).encode()),
        "Resources": pydyf.Dictionary({"ExtGState": states, "XObject": images}),
    }
    document.add_page(pydyf.Dictionary(page))
    document.write(file := io.BytesIO())
    return file.getvalue()


def _operators(mark: Area | Line | Text) -> str:
    if isinstance(mark, Area):
        return f"/A{mark.opacity} gs {_path(mark.points, mark.steps)}f"
    if isinstance(mark, Line):
        dashes = " ".join(f"{mark.width * length:g}" for length in mark.dashes)
        return f"[{dashes}] 0 d {mark.width} w {_path(*mark.steps())}S"
    (x, y), scale = mark.points, mark.size / _GRID
    turn = f"0 -{scale:g} -{scale:g} 0" if mark.is_upright else f"{scale:g} 0 0 -{scale:g}"
    before = mark.align * text_width(mark.text, _GRID, mark.is_bold)
    letters = " ".join([_letter(letter, mark.is_bold) for letter in mark.text])
    return f"{turn} {x:.2f} {y:.2f} cm 1 0 0 1 {-before:.1f} {-MIDDLE * _GRID:g} cm {letters}"


@cache
def _letter(letter: str, is_bold: bool) -> str:
    """Fill it, and move on by its width."""
    outline, width = glyph(letter, is_bold)
    shape = _path(_GRID * outline.points, outline.steps)
    return f"{shape and shape + 'f'} 1 0 0 1 {_GRID * width:.2f} 0 cm"


@cache
def _colour(colour: str) -> str:
    return "{0} rg {0} RG".format(" ".join(f"{share:.3f}" for share in rgb([colour])[0]))


def _path(points: Floats, steps: str) -> str:
    return steps.translate(_STEPS) % tuple(points.ravel().tolist())
