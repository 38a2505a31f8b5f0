"""Gains and losses on the tree, and the states of sites beside it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from phylomotif.arrays import Bools, Floats
from phylomotif.plots.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    POINTS,
    VERMILION,
    WHITE,
    legend_above,
    panel,
    shortened,
)
from phylomotif.plots.trees import MOST_NAMES, TreeLayout, draw_tree_beside, name_rows
from phylomotif.results.history import PRESENT, STATES, UNKNOWN, Branch, Calls
from phylomotif.tree import Tree

MOST_SITES = 600
MOST_LABELLED = 12  # species; in a larger tree counts would cover each other
_NUMBERED_BRANCHES = 10
_DISC = 11  # points across a branch's number
_STATE_COLOURS = (BLUE, ORANGE, "#C4C4C4", WHITE)


def tree_height(tree: Tree, row: float) -> float:
    """In points. Rows shrink so that any tree fits on a page."""
    return min(row * len(tree.species), 11 * MOST_NAMES)


def busiest(branches: Sequence[Branch]) -> list[int]:
    """The nodes whose branches have most events, in the order of their numbers."""
    events = np.array([row.gains + row.losses for row in branches])
    most = np.argsort(-events, kind="stable")[:_NUMBERED_BRANCHES]
    return [int(node) for node in most if events[node] >= 0.5]


def branches_figure(
    tree: Tree, reference: str, branches: Sequence[Branch], in_excess: Bools
) -> Figure:
    is_small = len(tree.species) <= MOST_LABELLED
    figure, axes = panel(340 if is_small else 420, tree_height(tree, 30 if is_small else 16))
    draw_branches(axes, tree, reference, branches, in_excess)
    return figure


def draw_branches(
    axes: Axes, tree: Tree, reference: str, branches: Sequence[Branch], in_excess: Bools
) -> None:
    """`branches` are in the order of the nodes, and `in_excess` is [gains and losses, branch]."""
    layout, nodes = TreeLayout(tree, reference, range(len(tree))), np.arange(len(tree) - 1)
    xs, ys = -layout.heights / layout.heights[-1], layout.ys[:-1]
    axes.plot(*layout.elbows(nodes, xs), color=GREY, lw=0.9 if len(layout.tips) <= 100 else 0.4)
    axes.set(xlim=(-1.02, 0), xticks=[], xlabel="From the root to today (not to scale)")
    axes.yaxis.tick_right()
    name_rows(axes, _names(tree, layout))
    axes.set_ylabel("Species")
    axes.yaxis.set_label_position("right")
    axes.spines[:].set_visible(False)
    legend_above(axes, [Patch(fc=BLUE, label="gains"), Patch(fc=VERMILION, label="losses")])

    counts = np.array([(row.gains, row.losses) for row in branches]).T
    ends = np.column_stack([xs[list(tree.parents[:-1])], xs[:-1]])
    middles = ends.mean(axis=1)
    if len(layout.tips) > MOST_LABELLED:
        for own, colour in zip(counts, (BLUE, VERMILION), strict=True):
            areas = 110 * own / max(counts.max(), 1)
            axes.scatter(middles, ys, areas, colour, lw=0, alpha=0.55, zorder=2, clip_on=False)
        _number(axes, busiest(branches), ends, ys)
        return
    for way, (sign, colour, above) in enumerate((("+", BLUE, 6), ("−", VERMILION, -7))):
        for x, y, count, is_marked in zip(middles, ys, counts[way], in_excess[way], strict=True):
            axes.annotate(
                f"{sign * bool(round(count))}{count:,.0f}{'*' * bool(is_marked)}", (x, y),
                (0, above), textcoords="offset points", ha="center", va="center", color=colour,
                weight="bold" if is_marked else "normal",
            )  # fmt: skip


def _number(axes: Axes, nodes: Sequence[int], ends: Floats, ys: Floats) -> None:
    """Each number sits on its own branch, beside the circles, and clear of the earlier ones."""
    scale = np.array(axes.bbox.size) * POINTS / axes.figure.dpi / (1, np.ptp(axes.get_ylim()))
    taken = [np.full(2, np.inf)]
    for number, node in enumerate(nodes, 1):
        start, end = ends[node]
        step = min(1.1 * _DISC / scale[0], 0.4 * (end - start))
        xs = ((start + end) / 2 + step * np.array([-1, 1, -2, 2, 0])).clip(start, end)
        places = np.column_stack([xs, np.full(len(xs), ys[node])])
        room = np.linalg.norm((places[:, None] - taken) * scale, axis=2).min(axis=1)
        taken.append(places[np.minimum(room, _DISC + 1).argmax()])
        x, y = taken[-1]
        axes.plot(x, y, "o", ms=_DISC, mfc=WHITE, mec=INK, mew=0.6, zorder=3, clip_on=False)
        axes.text(x, y, str(number), ha="center", va="center_baseline", size=7, zorder=4)


def presence_figure(tree: Tree, species: Sequence[str], calls: Calls) -> Figure:
    figure, axes = panel(min(380, 72 + 22 * len(calls.states)), tree_height(tree, 16))
    draw_presence(axes, tree, species, calls)
    return figure


def draw_presence(axes: Axes, tree: Tree, species: Sequence[str], calls: Calls) -> None:
    """A column for each site, the most widely held first. Of too many, an even sample."""
    layout = TreeLayout(tree, species[0], range(len(tree)))
    rows = [species.index(tree.names[node]) for node in layout.tips]
    held = calls.states[:, rows] == PRESENT
    share = held.sum(axis=1) / (calls.states != UNKNOWN).sum(axis=1)
    order = np.lexsort((-held.sum(axis=1), -held[:, ::-1].argmax(axis=1), held.argmax(axis=1)))
    order = order[np.argsort(-np.round(4 * share[order]), kind="stable")]
    order = order[np.linspace(0, len(order) - 1, min(len(order), MOST_SITES)).astype(int)]
    colours = to_rgba_array(_STATE_COLOURS)[calls.states[order][:, rows], :3]
    strength = calls.probabilities[order][:, rows, None].clip(0.3, 1)
    pixels = (1 - strength * (1 - colours)).swapaxes(0, 1)
    extent = 0, len(held), len(rows) - 0.5, -0.5
    axes.imshow(pixels, aspect="auto", interpolation="none", extent=extent)
    axes.spines[:].set_visible(True)
    axes.set_xlabel("Sites, the most widely held first")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    draw_tree_beside(axes, layout, _names(tree, layout))
    keys = zip(STATES, _STATE_COLOURS, strict=True)
    legend_above(axes, [Patch(fc=colour, ec=GREY, lw=0.4, label=name) for name, colour in keys])


def _names(tree: Tree, layout: TreeLayout) -> list[str]:
    return [shortened(tree.names[node], 26) for node in layout.tips]
