"""Where the nodes of a tree are drawn, and a tree beside the rows of a plot."""

from collections.abc import Container, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform, blended_transform_factory

from phylomotif.arrays import Floats, Ints
from phylomotif.plots.style import GREY, POINTS
from phylomotif.tree import Tree

MOST_NAMES = 60  # with more rows, only some are named
_WIDTH_BESIDE = 80  # points


class TreeLayout:
    """The reference's side of each split is on top. A node that is not `opened` takes one row."""

    def __init__(self, tree: Tree, reference: str, opened: Container[int]) -> None:
        self._parents = np.array(tree.parents)
        self.tips: list[int] = []  # by row
        self.ys, self.heights, self.last_rows = np.full((3, len(tree)), np.nan)  # by node
        lineage, waiting, ancestors = set(tree.lineage(reference)), [len(tree) - 1], []
        while waiting:
            node = waiting.pop()
            if node in opened and tree.children[node]:
                ancestors.append(node)
                waiting += sorted(tree.children[node], key=lambda child: (child in lineage, -child))
            else:
                self.tips.append(node)
        self.ys[self.tips] = self.last_rows[self.tips] = range(len(self.tips))
        self.heights[self.tips] = 0
        for node in sorted(ancestors):
            children = list(tree.children[node])
            self.heights[node] = self.heights[children].max() + 1
            self.ys[node] = (self.ys[children].min() + self.ys[children].max()) / 2
            self.last_rows[node] = self.last_rows[children].max()

    def elbows(self, nodes: Ints, xs: Floats) -> tuple[Floats, Floats]:
        """The x and y of one broken line along the branches above these nodes."""
        parents, gaps, ys = self._parents[nodes], np.full(len(nodes), np.nan), self.ys
        x = np.column_stack([xs[nodes], xs[parents], xs[parents], gaps])
        return x.ravel(), np.column_stack([ys[nodes], ys[nodes], ys[parents], gaps]).ravel()


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """From the top down. The first is the reference's, in bold."""
    step = -(-len(names) // MOST_NAMES)
    axes.set_yticks(range(0, len(names), step), names[::step], parse_math=False, ha="left")
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params("y", length=0)
    axes.get_yticklabels()[0].set_fontweight("bold")


def draw_tree_beside(
    axes: Axes, layout: TreeLayout, names: Sequence[str]
) -> tuple[Floats, Transform]:
    """Name the rows, with their tree to the left. Gives each node's x, and the space of that."""
    name_rows(axes, names)
    widest = max(label.get_window_extent().width for label in axes.get_yticklabels())
    room = widest * POINTS / axes.figure.dpi + 6
    axes.tick_params("y", pad=room)
    in_points = Affine2D().scale(1 / POINTS) + axes.figure.dpi_scale_trans
    from_edge = in_points + ScaledTranslation(0, 0, axes.transAxes)  # type: ignore[arg-type]
    space = blended_transform_factory(from_edge, axes.transData)
    xs = -room - 9 - _WIDTH_BESIDE * layout.heights / (layout.heights[-1] or 1)
    axes.plot(
        *layout.elbows(np.flatnonzero(layout.ys[:-1] >= 0), xs), color=GREY, transform=space,
        lw=0.7 if len(names) <= MOST_NAMES else 0.3, clip_on=False, scalex=False, scaley=False,
    )  # fmt: skip
    axes.set_ylabel("Species")
    axes.yaxis.set_label_coords(xs.min(initial=0, where=xs < 0) - 10, (len(names) - 1) / 2, space)
    return xs, space
