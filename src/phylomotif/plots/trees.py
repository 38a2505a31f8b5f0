"""Where the nodes of a tree are drawn."""

from collections.abc import Container

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.plots.marks import strokes
from phylomotif.tree import Tree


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

    def elbows(self, nodes: Ints, xs: Floats, ys: Floats) -> Floats:
        """The branches above these nodes, given the place of every node."""
        parents = self._parents[nodes]
        return strokes(xs[nodes], ys[nodes], xs[parents], ys[nodes], xs[parents], ys[parents])
