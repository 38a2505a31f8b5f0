"""Find where in a motif the summit tends to fall, and how tightly its sites gather there."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints, log_sum_exp, normalised
from phylomotif.fitting.shrinkage import log_marginal
from phylomotif.likelihood.placement import DISTANCES, heights
from phylomotif.model.parameters import POSITIONAL_SDS

_OFFSETS = np.arange(-40, 41) / 2
_OFFSET_LOGS = -np.abs(_OFFSETS) / 3 - log_sum_exp(-np.abs(_OFFSETS) / 3)  # the prior
_HEIGHTS = heights(_OFFSETS).transpose(2, 0, 1).copy()  # [distance, offset, component]
_PSEUDOCOUNTS = np.full(len(POSITIONAL_SDS), 0.5)
_ITERATIONS = 3


class PositionalPrior(NamedTuple):
    weights: Floats  # [component] see Motif.positional_weights
    offset: float
    cost: float  # what it costs to find these two, in nats

    @property
    def is_centred(self) -> bool:
        return bool(self.weights[0] < 1)

    def moved(self, positions: float) -> "PositionalPrior":
        """For the motif whose centre lies so much further along."""
        offset = float(np.clip(self.offset + positions, _OFFSETS[0], _OFFSETS[-1]))
        return self._replace(offset=offset) if self.is_centred else self


ANYWHERE = PositionalPrior(np.eye(len(POSITIONAL_SDS))[0], 0.0, 0.0)
CENTRED = PositionalPrior(np.array([0.3, 0.1, 0.2, 0.3, 0.1]), 0.0, 0.0)
"""Where a fit starts."""


def fitted_placing(
    bins: Ints, sites: Floats, length: float, start: PositionalPrior
) -> PositionalPrior:
    """From the distances and posteriors of windows, in regions of about this length."""
    counts = np.bincount(bins, sites, len(DISTANCES))
    seen = np.flatnonzero(counts > 0.01)
    masses = np.minimum(np.sqrt(2 * np.pi) * np.array(POSITIONAL_SDS), length)
    counts, by_offset = counts[seen], _HEIGHTS[seen]
    logs = counts @ np.log(by_offset @ ((0.8 * start.weights + 0.2 * CENTRED.weights) / masses))
    best = int((logs + _OFFSET_LOGS).argmax())
    densities, weights = by_offset[:, best] / masses, start.weights
    for _ in range(_ITERATIONS):
        shares = counts @ normalised(densities * weights)
        weights = normalised(shares + _PSEUDOCOUNTS / 2)
    cost = shares @ np.log(weights) - log_marginal(shares, _PSEUDOCOUNTS)
    cost += max(logs[best] - log_sum_exp(logs + _OFFSET_LOGS), 0.0)
    return PositionalPrior(weights, float(_OFFSETS[best]), float(cost))
