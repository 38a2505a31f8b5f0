"""A figure as SVG. Its text stays text, to edit in a drawing program."""

import base64
import io
from html import escape

from phylomotif.arrays import Floats
from phylomotif.plots.figure import Figure
from phylomotif.plots.fonts import MIDDLE
from phylomotif.plots.marks import Area, Image, Line, Mark

_STEPS = str.maketrans({"M": "M%.2f %.2f", "L": "L%.2f %.2f", "C": "C" + "%.2f " * 6})
_ANCHORS = {0: "start", 0.5: "middle", 1: "end"}


def as_svg(figure: Figure) -> bytes:
    left, top, width, height = figure.frame()
    return "\n".join([
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}pt" height="{height}pt" viewBox="{left} {top} {width} {height}" '
        'font-family="DejaVu Sans, Arial, Helvetica, sans-serif" stroke-linejoin="round">',
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="white"/>',
        *map(_element, figure.marks),
        "</svg>\n",
    ]).encode()  # fmt: skip


def _element(mark: Mark) -> str:
    if isinstance(mark, Area):
        style = f'fill="{mark.colour}" opacity="{mark.opacity}"'
        return f'<path {style} d="{_path(mark.points, mark.steps)}"/>'
    if isinstance(mark, Line):
        dashes = " ".join(f"{mark.width * length:g}" for length in mark.dashes) or "none"
        style = f'stroke="{mark.colour}" stroke-width="{mark.width}" stroke-dasharray="{dashes}"'
        return f'<path fill="none" {style} d="{_path(*mark.steps())}"/>'
    if isinstance(mark, Image):
        from PIL.Image import fromarray

        fromarray(mark.pixels).save(png := io.BytesIO(), "PNG")
        (x, y), (right, bottom) = mark.points
        return (
            f'<image x="{x:g}" y="{y:g}" width="{right - x:g}" height="{bottom - y:g}" '
            'preserveAspectRatio="none" image-rendering="optimizeSpeed" '
            'style="image-rendering:pixelated" '
            f'xlink:href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
        )
    x, y = mark.points
    style = ' font-weight="bold"' * mark.is_bold
    style += f' transform="rotate(-90 {x:g} {y:g})"' * mark.is_upright
    return (
        f'<text x="{x:g}" y="{y + MIDDLE * mark.size:g}" text-anchor="{_ANCHORS[mark.align]}" '
        f'font-size="{mark.size}" fill="{mark.colour}"{style}>{escape(mark.text)}</text>'
    )


def _path(points: Floats, steps: str) -> str:
    return steps.translate(_STEPS) % tuple(points.ravel().tolist())
