"""How well scores tell positives from negatives. Equal scores share one threshold."""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats

GRID = np.linspace(0, 1, 101)
"""Where curves are sampled, so that those of different splits can be averaged."""


class Roc(NamedTuple):
    """How many of each class score at least each distinct value, from the highest down."""

    positives: Floats
    negatives: Floats

    @classmethod
    def of(cls, positives: Floats, negatives: Floats) -> Self:
        values, ranks = np.unique(-np.concatenate([positives, negatives]), return_inverse=True)
        first, second = (
            np.bincount(part, minlength=len(values)).cumsum(dtype=float)
            for part in np.split(ranks, [len(positives)])
        )
        return cls(first, second)

    @property
    def auroc(self) -> float:
        area = np.trapezoid(np.append(0, self.positives), np.append(0, self.negatives))
        return float(area / (self.positives[-1] * self.negatives[-1]))

    @property
    def auprc(self) -> float:
        """Average precision, which does not interpolate between thresholds."""
        return float(np.diff(self.positives, prepend=0) @ self._precisions / self.positives[-1])

    @property
    def true_positive_rates(self) -> Floats:
        """The true positive rate at each false positive rate of the grid."""
        false, true = np.append(0, self.negatives), np.append(0, self.positives)
        wanted = GRID * false[-1]
        below = np.searchsorted(false, wanted + 1e-9) - 1  # the top of a vertical step
        above = np.minimum(below + 1, len(false) - 1)
        slopes = (true[above] - true[below]) / np.maximum(false[above] - false[below], 1)
        rates: Floats = (true[below] + slopes * (wanted - false[below])) / true[-1]
        return rates

    @property
    def precision_recall(self) -> Floats:
        """The precision where each recall of the grid is first reached."""
        wanted = np.maximum(GRID * self.positives[-1] - 1e-9, 0.5)
        precisions: Floats = self._precisions[np.searchsorted(self.positives, wanted)]
        return precisions

    @property
    def _precisions(self) -> Floats:
        return self.positives / (self.positives + self.negatives)
