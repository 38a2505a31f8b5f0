"""Site ages on the tree: how far from the reference each site is conserved."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from phylomotif.model.parameters import Background
from phylomotif.plots.style import BLUE, INK, POINTS, panel, shortened
from phylomotif.plots.trees import TreeLayout, draw_tree_beside

MOST_LEAVES = 16  # beyond this, each clade that branches off the reference's line is one row
_ROW, _BARS = 17, 150


def ages_figure(background: Background, ages: Sequence[int]) -> Figure:
    figure, axes = panel(_BARS, _ROW)
    draw_ages(axes, background, ages)
    figure.set_figheight(_ROW * np.ptp(axes.get_ylim()) / POINTS)
    return figure


def draw_ages(axes: Axes, background: Background, ages: Sequence[int]) -> None:
    """A circle on each ancestor of the reference, and a bar beside the last species it adds."""
    tree, reference = background.topology, background.species[0]
    lineage, is_large = tree.lineage(reference), len(background.species) > MOST_LEAVES
    layout = TreeLayout(tree, reference, lineage if is_large else range(len(tree)))
    nodes = np.array(background.age_nodes)
    counts = np.bincount(np.array(ages, int), minlength=len(nodes))
    shares = counts / max(counts.sum(), 1)
    rows = layout.last_rows[nodes]
    axes.barh(rows, counts, 0.65, color=BLUE)
    for row, count, share in zip(rows, counts, shares, strict=True):
        text = f"{count:,} ({share:.0%})"
        axes.annotate(text, (count, row), (3, 0), textcoords="offset points", va="center")
    axes.set(xlim=(0, 1.45 * max(counts.max(), 1)), xlabel="Sites shared down to this row")
    axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))

    clades = (tree.clades[node] for node in layout.tips)
    names = [shortened(first, 24) + f" +{len(rest)}" * bool(rest) for first, *rest in clades]
    xs, space = draw_tree_beside(axes, layout, names)
    to_root = layout.elbows(np.array(lineage[:-1], int), xs)
    axes.plot(*to_root, color=INK, lw=1.3, transform=space, clip_on=False)
    axes.scatter(
        xs[nodes], layout.ys[nodes], 230 * shares, BLUE, lw=0, transform=space, clip_on=False,
        zorder=3,
    )  # fmt: skip
