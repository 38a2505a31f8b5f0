"""What a motif's sites say about the type of each of its positions: the chain's M-step."""

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.discovery.motif_prior import TYPES, Shape, shape_of
from phylomotif.kernels.families import LANES, sum_gains
from phylomotif.species_chain.base_classes import class_ratios
from phylomotif.species_chain.weighing import Weighing


class TypeLogs:
    def __init__(self, composition: Floats) -> None:
        self.probabilities: Floats = np.vstack([composition, TYPES[1:]])  # [type, base]
        self.by_class, self.draws = class_ratios(self.probabilities)
        self._by_base = np.log(self.probabilities)
        self._ratios = np.exp(np.pad(self.by_class, ((0, 0), (0, -len(TYPES) % LANES))))

    def table(self, shape: Shape) -> Floats:
        """[position, class] log ratios."""
        return shape.types @ self.by_class.T

    def masses(self, shape: Shape) -> Floats:
        """[position, base] the probabilities that its table stands for."""
        return np.exp(shape.types @ self._by_base)

    def expected(self, weighing: Weighing, margin: int = 0) -> Floats:
        """[position, type] log ratios at the sites, and at so many positions on each side."""
        logs: Floats = weighing.counts(margin) @ self.by_class
        logs[margin : len(logs) - margin] += (
            weighing.unlisted @ (self._by_base - self._by_base[0]).T
        )
        return logs

    def one_by_one(self, weighing: Weighing, shape: Shape, margin: int) -> Floats:
        """The same, if that position alone changed and the sites were then weighed anew.

        An unsure site was picked for its bases, and so only confirms them. With many such sites the
        expected counts would hold on to a motif that is too sharp, and see too little in a flank.
        """
        moments = weighing.shortlist.moments(weighing.sites, margin)
        gains = np.zeros((len(moments), self._ratios.shape[1]), np.float32)
        now = np.exp(np.pad(self.table(shape), ((margin, margin), (0, 0))))
        sum_gains(moments, now, self._ratios, gains)
        logs = gains[:, : len(TYPES)]
        logs[margin:-margin] += weighing.unlisted / self.masses(shape) @ self.probabilities.T
        return logs - logs[:, :1]

    def settled(self, shape: Shape, sites: float) -> Shape:
        """With the same mean, and as sure as so many sites would make it."""
        counts = sites * shape.types @ self.probabilities
        return shape_of(counts @ self._by_base.T, shape.is_palindrome)
