"""What all figures share: colours, and the look and the files of those in a report."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, INK, GREY, PALE = "#CC79A7", "#56B4E9", "#222222", "#767676", "#D0D0D0"
WHITE = "#FFFFFF"
BASE_COLOURS = (GREEN, BLUE, ORANGE, VERMILION)
POINTS = 72  # to an inch

_REPORT: dict[str, Any] = {
    "font.size": 8, "axes.labelsize": 9, "axes.titlesize": 9, "axes.linewidth": 0.6,
    "xtick.major.width": 0.6, "ytick.major.width": 0.6, "axes.titley": 1, "figure.dpi": POINTS,
    "axes.spines.top": False, "axes.spines.right": False, "axes.formatter.useoffset": False,
    "font.sans-serif": ["DejaVu Sans", "Arial"], "text.hinting": "none",
    "text.parse_math": False,  # users' names may hold $
    "svg.fonttype": "none",  # text stays text, to edit in a drawing program
    "svg.hashsalt": "phylomotif",  # the same result gives the same bytes
}  # fmt: skip
_PATH, _LONG_DECIMALS = re.compile(rb'<path d="[^"]*"'), re.compile(rb"(?<=\.\d\d)\d+| (?=\n)")


class Files(NamedTuple):
    svg: bytes
    pdf: bytes
    width: float  # points


@contextmanager
def report_style() -> Iterator[None]:
    """Figures that are made and saved in here do not depend on the user's own settings."""
    with matplotlib.style.context(["default", _REPORT]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG shows it all the same
        yield


def as_files(figure: Figure) -> Files:
    """Cut to what the figure holds, labels and all."""
    box, svg, pdf = figure.get_tightbbox().padded(0.06), io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", bbox_inches=box, metadata=dict.fromkeys(("Date", "Creator")))
    figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
    short = _PATH.sub(lambda path: _LONG_DECIMALS.sub(b"", path[0]), svg.getvalue())
    return Files(short, pdf.getvalue(), box.width * POINTS)


def panels(
    widths: Sequence[float], heights: Sequence[float], across: float = 0, down: float = 0
) -> tuple[Figure, list[Axes]]:
    """A grid of axes, row by row. Sizes and gaps are in points, and labels lie outside them."""
    width, height = sum(widths), sum(heights)
    size = width + across * (len(widths) - 1), height + down * (len(heights) - 1)
    figure = Figure((size[0] / POINTS, size[1] / POINTS))
    grid = figure.add_gridspec(
        len(heights), len(widths), left=0, right=1, bottom=0, top=1, width_ratios=widths,
        height_ratios=heights, wspace=across * len(widths) / width,
        hspace=down * len(heights) / height,
    )  # fmt: skip
    return figure, [figure.add_subplot(grid[at]) for at in range(len(widths) * len(heights))]


def panel(width: float, height: float) -> tuple[Figure, Axes]:
    figure, (axes,) = panels([width], [height])
    return figure, axes


def legend_above(axes: Axes, handles: Sequence[Any], columns: int = 4) -> None:
    legend = axes.legend(
        handles, [handle.get_label() for handle in handles], loc="lower left",
        bbox_to_anchor=(0, 1), ncols=columns, frameon=False, borderaxespad=0, handlelength=1.6,
        handletextpad=0.4, columnspacing=1,
    )  # fmt: skip
    for text in legend.texts:
        text.set_parse_math(False)


def shortened(text: str, longest: int) -> str:
    """A user's text as one printable line, cut in its middle to fit."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"
