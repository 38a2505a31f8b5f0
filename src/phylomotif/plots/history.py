"""Gains and losses on the tree, and the states of sites beside it."""

from collections.abc import Sequence

import numpy as np

from phylomotif.arrays import Bools, Floats
from phylomotif.plots.figure import TITLE_SIZE, Figure
from phylomotif.plots.fonts import text_width
from phylomotif.plots.marks import (
    BLUE,
    GREY,
    ORANGE,
    VERMILION,
    WHITE,
    Area,
    Image,
    Line,
    Text,
    rgb,
    shortened,
    xy,
)
from phylomotif.plots.trees import TreeLayout
from phylomotif.results.history import PRESENT, STATES, UNKNOWN, Branch, Calls
from phylomotif.tree import Tree

MOST_NAMES = 60  # with more species, only some are named
MOST_SITES = 600
_NUMBERED_BRANCHES = 30
_WIDTH, _MOST_HEIGHT = 600, 11 * MOST_NAMES  # beside the tree
_STATE_COLOURS = (BLUE, ORANGE, "#C4C4C4", WHITE)


class _TreeFigure(Figure):
    """A tree whose leaves line up at x = 0, with their names, below a legend."""

    def __init__(
        self, tree: Tree, reference: str, width: float, row: float, keys: dict[str, str]
    ) -> None:
        super().__init__()
        layout = TreeLayout(tree, reference, range(len(tree)))
        self.leaves = [tree.names[node] for node in layout.tips]
        row, step = min(row, _MOST_HEIGHT / len(self.leaves)), -(-len(self.leaves) // MOST_NAMES)
        self.height = row * len(self.leaves)
        self.xs = -width * np.sqrt(layout.heights / layout.heights[-1])
        self.ys = row * (layout.ys + 0.5)
        elbows = layout.elbows(np.arange(len(tree) - 1), self.xs, self.ys)
        self.put(Line(elbows, GREY, 0.9 if step == 1 else 0.4))
        for index in range(0, len(self.leaves), step):
            name = shortened(self.leaves[index], 26)
            self.put(Text((4, row * (index + 0.5)), name, is_bold=not index))
        swatches = (Area(xy([], []), "", colour, name) for name, colour in keys.items())
        self.legend(swatches, -width, -16, np.inf)


def branches_figure(
    tree: Tree, reference: str, branches: Sequence[Branch], in_excess: Bools
) -> Figure:
    """`branches` are in the order of the nodes, and `in_excess` is [gains and losses, branch]."""
    width, is_roomy = 320 if len(tree.species) <= 10 else 510, len(tree.species) <= 20
    figure = _TreeFigure(tree, reference, width, 30, {"gains": BLUE, "losses": VERMILION})
    counts = np.array([(row.gains, row.losses) for row in branches]).T
    points = xy((figure.xs[:-1] + figure.xs[list(tree.parents[:-1])]) / 2, figure.ys[:-1])
    for own, colour in zip(() if is_roomy else counts, (BLUE, VERMILION), strict=False):
        for point, size in zip(points, np.sqrt(70 * own / max(counts.max(), 1)), strict=True):
            figure.put(Line(point[None], colour, 0, marker="o", size=size, opacity=0.55))
    # In a large tree marks are numbered from the most notable down, where there is room.
    taken: list[Floats] = []
    for node in np.lexsort((-counts.sum(axis=0), ~in_excess.any(axis=0))):
        is_free = all((np.abs(points[node] - other) > (43, 22)).any() for other in taken)
        if is_roomy or (is_free and len(taken) < _NUMBERED_BRANCHES):
            taken.append(points[node])
            for way, (sign, colour) in enumerate((("+", BLUE), ("−", VERMILION))):
                if (count := round(counts[way, node])) or is_roomy:
                    is_bold = bool(in_excess[way, node])
                    text = f"{sign * bool(count)}{count:,}{'*' * is_bold}"
                    label = Text(points[node] + (0, (-7, 7)[way]), text, 0.5, colour=colour)
                    figure.put(*_on_white(label._replace(is_bold=is_bold)))
    return figure


def _on_white(label: Text) -> tuple[Area, Text]:
    (x, y), size = label.points, text_width(label.text, is_bold=label.is_bold)
    return Area.boxes(x - size / 2, y - 4, size, 8)._replace(colour=WHITE, opacity=0.8), label


def presence_figure(tree: Tree, species: Sequence[str], calls: Calls) -> Figure:
    """A column for each site, the most widely held first. Of too many, an even sample."""
    figure = _TreeFigure(tree, species[0], 85, 19, dict(zip(STATES, _STATE_COLOURS, strict=True)))
    rows = [species.index(name) for name in figure.leaves]
    held = calls.states[:, rows] == PRESENT
    share = held.sum(axis=1) / (calls.states != UNKNOWN).sum(axis=1)
    order = np.lexsort((-held.sum(axis=1), -held[:, ::-1].argmax(axis=1), held.argmax(axis=1)))
    order = order[np.argsort(-np.round(4 * share[order]), kind="stable")]
    order = order[np.linspace(0, len(order) - 1, min(len(order), MOST_SITES)).astype(int)]
    colours = rgb(_STATE_COLOURS)[calls.states[order][:, rows]]
    strength = calls.probabilities[order][:, rows, None].clip(0.3, 1)
    pixels = np.rint(255 * (1 - strength * (1 - colours))).astype(np.uint8).swapaxes(0, 1)

    left = max(text_width(shortened(name, 26), is_bold=True) for name in species) + 12
    right, bottom = min(_WIDTH, left + 72 + 22 * len(order)), figure.height
    return figure.put(
        Image(xy([left, right], [0, bottom]), pixels),
        Line(xy([left, right, right, left, left], [0, 0, bottom, bottom, 0]), GREY),
        Text(((left + right) / 2, bottom + 10), "Sites", 0.5, TITLE_SIZE),
    )
