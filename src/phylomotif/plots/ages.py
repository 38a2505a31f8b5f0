"""Site ages on the tree: how far from the reference each site is conserved."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from phylomotif.model.parameters import Background
from phylomotif.plots.canvas import BLUE, GREY, INK, LETTER_WIDTH, label, place

MOST_LEAVES = 16  # beyond this, each clade that branches off the reference's line is one row
_ROW = 0.24


@dataclass
class _Layout:
    """The tree with the reference on top and its leaves lined up on the right, at x = 0."""

    names: list[str] = field(default_factory=list)  # by row
    points: dict[int, tuple[float, float]] = field(default_factory=dict)  # by node
    last_rows: dict[int, int] = field(default_factory=dict)  # by node


def ages_figure(background: Background, ages: Sequence[int]) -> Figure:
    rows = len(_lay_out(background).names)
    figure = Figure((4.8, 0.55 + _ROW * rows))
    draw_ages(place(figure, 0.1, 0.45, 4.6, _ROW * rows), background, ages)
    return figure


def draw_ages(axes: Axes, background: Background, ages: Sequence[int]) -> None:
    """A circle on each ancestor of the reference, and a bar beside the last species it adds."""
    layout = _lay_out(background)
    counts = np.bincount(np.array(ages, int), minlength=len(background.age_nodes))
    shares = counts / max(counts.sum(), 1)
    names_width = min(LETTER_WIDTH * max(map(len, layout.names)), 1.85) + 0.2
    depth = max(-x for x, _ in layout.points.values()) or 1
    points = {node: (-0.12 + 1.2 * x / depth, y) for node, (x, y) in layout.points.items()}

    lineage = background.topology.lineage(background.species[0])
    for node, (x, y) in points.items():
        if node != lineage[-1]:
            parent_x, parent_y = points[background.topology.parents[node]]
            elbow = [[(x, y), (parent_x, y), (parent_x, parent_y)]]
            colour, width = (INK, 1.3) if node in lineage else (GREY, 0.7)
            axes.add_collection(LineCollection(elbow, colors=colour, linewidths=width), False)
    for row, name in enumerate(layout.names):
        axes.text(0.02, row, name, va="center", weight="normal" if row else "bold")

    xs, ys = zip(*(points[node] for node in background.age_nodes), strict=True)
    axes.scatter(xs, ys, s=260 * shares, color=BLUE, linewidths=0, zorder=3, clip_on=False)
    bars = (2.5 - names_width) * shares / (shares.max() or 1)
    rows = [layout.last_rows[node] for node in background.age_nodes]
    axes.barh(rows, bars, 0.65, left=names_width, color=BLUE)
    for row, bar, count, share in zip(rows, bars, counts, shares, strict=True):
        axes.text(names_width + bar + 0.04, row, f"{count:,} ({share:.0%})", va="center", size=8)
    axes.text(names_width, -0.9, "Sites shared down\nto this row", size=8, color=GREY)
    axes.set(xlim=(-1.42, 3.3), ylim=(len(layout.names) - 0.5, -0.5))
    axes.set_axis_off()


def _lay_out(background: Background) -> _Layout:
    tree = background.topology
    lineage = tree.lineage(background.species[0])
    opened = set(lineage if len(background.species) > MOST_LEAVES else range(len(tree)))
    layout = _Layout()
    waiting, ancestors = [lineage[-1]], []
    while waiting:
        node = waiting.pop()
        if node in opened and tree.children[node]:
            ancestors.append(node)
            waiting += sorted(tree.children[node], key=lambda child: (child in lineage, -child))
            continue
        first, *others = tree.clades[node]
        layout.points[node] = (0, len(layout.names))
        layout.last_rows[node] = len(layout.names)
        layout.names.append(f"{label(first, 22)} +{len(others)}" if others else label(first, 26))
    for node in sorted(ancestors):
        xs, ys = zip(*(layout.points[child] for child in tree.children[node]), strict=True)
        layout.points[node] = (min(xs) - 1, (min(ys) + max(ys)) / 2)
        layout.last_rows[node] = max(layout.last_rows[child] for child in tree.children[node])
    return layout
