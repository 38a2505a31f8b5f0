"""Gains and losses on the tree, and the states of sites beside it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from phylomotif.arrays import Bools, Floats
from phylomotif.plots.canvas import BLUE, GREY, LETTER_WIDTH, ORANGE, VERMILION, label, place
from phylomotif.results.history import PRESENT, STATES, UNKNOWN, Branch, Calls
from phylomotif.tree import Tree

MOST_NAMES = 60  # with more species, only some are named
MOST_SITES = 600
_NUMBERED_BRANCHES = 30
_WIDTH = 9.6
_STATE_COLOURS = (BLUE, ORANGE, "#C4C4C4", "#FFFFFF")


class _Layout(NamedTuple):
    """The reference's side of each split is on top, and the leaves line up at x = 0."""

    tree: Tree
    leaves: list[str]  # by row
    xs: Floats  # [node] from -1 at the root
    ys: Floats

    @classmethod
    def of(cls, tree: Tree, reference: str) -> "_Layout":
        lineage, waiting = set(tree.lineage(reference)), [len(tree) - 1]
        leaves: list[str] = []
        heights, ys = np.zeros((2, len(tree)))
        while waiting:
            node = waiting.pop()
            waiting += sorted(tree.children[node], key=lambda child: (child in lineage, -child))
            if not tree.children[node]:
                ys[node] = len(leaves)
                leaves.append(tree.names[node])
        for node, children in enumerate(map(list, tree.children)):
            if children:
                heights[node] = heights[children].max() + 1
                ys[node] = (ys[children].min() + ys[children].max()) / 2
        return cls(tree, leaves, -np.sqrt(heights / heights[-1]), ys)

    def height(self, row: float) -> float:
        """In inches, with rows of this height if there is room."""
        return min(len(self.leaves) * row, MOST_NAMES * 0.15)

    def draw(self, axes: Axes) -> float:
        """The branches and names. Returns the inches that the names take on the right."""
        xs, ys, step = self.xs, self.ys, -(-len(self.leaves) // MOST_NAMES)
        elbows = [
            [(xs[node], ys[node]), (xs[parent], ys[node]), (xs[parent], ys[parent])]
            for node, parent in enumerate(self.tree.parents[:-1])
        ]
        axes.add_collection(LineCollection(elbows, colors=GREY, lw=0.9 if step == 1 else 0.4))
        for row in range(0, len(self.leaves), step):
            axes.annotate(
                label(self.leaves[row], 26), (0, row), (4, 0), textcoords="offset points",
                va="center", size=8, weight="normal" if row else "bold", annotation_clip=False,
            )  # fmt: skip
        axes.set(xlim=(-1.02, 0), ylim=(len(self.leaves) - 0.5, -0.5))
        axes.set_axis_off()
        return LETTER_WIDTH * min(max(map(len, self.leaves)), 26) + 0.15


def branches_figure(
    tree: Tree, reference: str, branches: Sequence[Branch], in_excess: Bools
) -> Figure:
    """`branches` are in the order of the nodes, and `in_excess` is [gains and losses, branch]."""
    layout = _Layout.of(tree, reference)
    height, width = layout.height(0.42), 4.5 if len(layout.leaves) <= 10 else 7.2
    figure = Figure((width + 2.3, height + 0.5))
    axes = place(figure, 0.1, 0.4, width, height)
    layout.draw(axes)
    counts = np.array([(row.gains, row.losses) for row in branches]).T
    xs, ys = (layout.xs[:-1] + layout.xs[list(tree.parents[:-1])]) / 2, layout.ys[:-1]
    # In a large tree marks are numbered from the most notable down, where there is room.
    is_roomy, taken = len(layout.leaves) <= 20, list[Floats]()
    points = np.column_stack([xs * width, ys * height / len(layout.leaves)])
    for node in np.lexsort((-counts.sum(axis=0), ~in_excess.any(axis=0))):
        is_free = all((np.abs(points[node] - other) > (0.6, 0.3)).any() for other in taken)
        if is_roomy or (is_free and len(taken) < _NUMBERED_BRANCHES):
            taken.append(points[node])
            for way, (sign, colour) in enumerate((("+", BLUE), ("−", VERMILION))):
                if (count := round(counts[way, node])) or is_roomy:
                    axes.annotate(
                        f"{sign * bool(count)}{count:,}{'*' * bool(in_excess[way, node])}",
                        (xs[node], ys[node]), (0, (6, -7)[way]), textcoords="offset points",
                        ha="center", va="center", size=8, color=colour,
                        weight="bold" if in_excess[way, node] else "normal",
                        bbox=None if is_roomy else {"fc": "w", "lw": 0, "pad": 0.5, "alpha": 0.8},
                    )  # fmt: skip
    if not is_roomy:
        for own, colour in zip(counts, (BLUE, VERMILION), strict=True):
            sizes = 70 * own / max(counts.max(), 1)
            axes.scatter(xs, ys, sizes, colour, linewidths=0, alpha=0.55, clip_on=False, zorder=2)
    _legend(figure, {"gains": BLUE, "losses": VERMILION})
    return figure


def presence_figure(tree: Tree, species: Sequence[str], calls: Calls) -> Figure:
    """A column for each site, the most widely held first. Of too many, an even sample."""
    layout = _Layout.of(tree, species[0])
    rows = [species.index(name) for name in layout.leaves]
    held = calls.states[:, rows] == PRESENT
    share = held.sum(axis=1) / (calls.states != UNKNOWN).sum(axis=1)
    order = np.lexsort((-held.sum(axis=1), -held[:, ::-1].argmax(axis=1), held.argmax(axis=1)))
    order = order[np.argsort(-np.round(4 * share[order]), kind="stable")]
    order = order[np.linspace(0, len(order) - 1, min(len(order), MOST_SITES)).astype(int)]
    colours = np.array([to_rgb(colour) for colour in _STATE_COLOURS])[calls.states[order][:, rows]]
    strength = calls.probabilities[order][:, rows, None].clip(0.3, 1)

    height = layout.height(0.26)
    figure = Figure((_WIDTH, height + 0.7))
    left = 1.3 + layout.draw(place(figure, 0.1, 0.4, 1.2, height))
    axes = place(figure, left, 0.4, min(_WIDTH - left - 0.1, 1 + 0.3 * len(order)), height)
    image = (1 - strength * (1 - colours)).swapaxes(0, 1).clip(0, 1)
    axes.imshow(image, aspect="auto", interpolation="none")
    axes.set(xticks=[], yticks=[], xlabel="Sites")
    axes.spines[:].set(visible=True, color=GREY)
    _legend(figure, dict(zip(STATES, _STATE_COLOURS, strict=True)))
    return figure


def _legend(figure: Figure, colours: dict[str, str]) -> None:
    keys = [Patch(fc=colour, ec=GREY, lw=0.4, label=name) for name, colour in colours.items()]
    figure.legend(handles=keys, loc="upper left", ncols=len(keys), handlelength=1)
