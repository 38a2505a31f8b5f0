"""A plot on matplotlib's axes, in the user's own style."""

from typing import Literal

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from phylomotif.plots.figure import TITLE_SIZE
from phylomotif.plots.marks import WHITE, Area, Line, Plot, Text

_CODES = {"M": [Path.MOVETO], "L": [Path.LINETO], "C": [Path.CURVE4] * 3}
_ALIGNMENTS: dict[float, Literal["left", "center", "right"]] = {
    0: "left",
    0.5: "center",
    1: "right",
}


def draw_on(axes: Axes, plot: Plot) -> Axes:
    for mark in plot.marks:
        if isinstance(mark, Area) and mark.steps:
            path = Path(mark.points, [code for step in mark.steps for code in _CODES[step]])
            axes.add_patch(PathPatch(path, fc=mark.colour, lw=0, snap=False, label=mark.name))
        elif isinstance(mark, Line):
            axes.plot(
                *mark.points.T, color=mark.colour, lw=mark.width, dashes=mark.dashes,
                marker=mark.marker, ms=mark.size, mfc=WHITE if mark.is_open else mark.colour,
                mew=mark.is_open, label=mark.name, clip_on=False, in_layout=False,
            )  # fmt: skip
        elif isinstance(mark, Text):
            axes.text(
                mark.points[0], mark.points[1], mark.text, ha=_ALIGNMENTS[mark.align], va="center",
                size=rcParams["font.size"] * mark.size / TITLE_SIZE, color=mark.colour,
                weight="bold" if mark.is_bold else "normal", parse_math=False,
            )  # fmt: skip
    for axis, (_, _, ticks, title) in ((axes.xaxis, plot.x), (axes.yaxis, plot.y)):
        if ticks is None:
            axes.set_axis_off()
        else:
            axis.set_ticks([*ticks], [*ticks.values()])
            axis.set_label_text(title)
    axes.set(xlim=plot.x[:2], ylim=plot.y[:2])
    if axes.get_legend_handles_labels()[0]:
        spacing = {
            "borderaxespad": 0,
            "handlelength": 1.2,
            "handletextpad": 0.4,
            "columnspacing": 0.8,
        }
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, **spacing)
    return axes
