"""Site ages on the tree: how far from the reference each site is conserved."""

from collections.abc import Sequence

import numpy as np

from phylomotif.model.parameters import Background
from phylomotif.plots.figure import TITLE_SIZE, Figure
from phylomotif.plots.fonts import text_width
from phylomotif.plots.marks import BLUE, GREY, Area, Axis, Line, Mark, Plot, Text, shortened, xy
from phylomotif.plots.trees import TreeLayout

MOST_LEAVES = 16  # beyond this, each clade that branches off the reference's line is one row
_ROW, _TREE, _BARS = 17, 86, 180  # the tree lies left of 0, and names and bars right of it


def ages_figure(plot: Plot) -> Figure:
    return Figure().plot(plot, 0, 0, plot.x.end - plot.x.start, _ROW * (plot.y.start - plot.y.end))


def ages_plot(background: Background, ages: Sequence[int]) -> Plot:
    """A circle on each ancestor of the reference, and a bar beside the last species it adds."""
    tree, reference = background.topology, background.species[0]
    lineage, is_large = tree.lineage(reference), len(background.species) > MOST_LEAVES
    layout = TreeLayout(tree, reference, lineage if is_large else range(len(tree)))
    xs, ys = -9 - _TREE * layout.heights / (layout.heights[-1] or 1), layout.ys
    marks: list[Mark] = [
        Line(layout.elbows(np.flatnonzero(ys[:-1] >= 0), xs, ys), GREY, 0.7),
        Line(layout.elbows(np.array(lineage[:-1], int), xs, ys), width=1.3),
    ]
    left = 0.0
    for row, (first, *others) in enumerate(tree.clades[node] for node in layout.tips):
        name = f"{shortened(first, 22)} +{len(others)}" if others else shortened(first, 26)
        marks.append(Text((0, row), name, size=TITLE_SIZE, is_bold=not row))
        left = max(left, text_width(name, TITLE_SIZE, not row) + 12)
    counts = np.bincount(np.array(ages, int), minlength=len(background.age_nodes))
    shares = counts / max(counts.sum(), 1)
    bars = max(_BARS - left, 40) * shares / (shares.max() or 1)
    for node, bar, count, share in zip(background.age_nodes, bars, counts, shares, strict=True):
        row = layout.last_rows[node]
        marks.append(Line(xy(xs[node], ys[node]), BLUE, 0, marker="o", size=16 * np.sqrt(share)))
        marks.append(Area.boxes(left, row - 0.325, bar, 0.65)._replace(colour=BLUE))
        marks.append(Text((left + bar + 3, row), f"{count:,} ({share:.0%})"))
    for y, words in ((-1.6, "Sites shared down"), (-1.0, "to this row")):
        marks.append(Text((left, y), words, colour=GREY))
    return Plot(Axis(-_TREE - 17, _BARS + 58), Axis(len(layout.tips) - 0.5, -2), marks)
