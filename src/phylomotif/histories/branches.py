"""Gains and losses summed by branch, against what chance would give.

Sites that come and go without selection are not shared out among the branches by their lengths:
the call of an event is biased towards short ones. So that part of a motif's events is expected
where those of the motif with its positions shuffled are found. The rest goes by length.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import betainc

from phylomotif.arrays import Floats
from phylomotif.likelihood.presence import Histories
from phylomotif.results.history import CALLED, Branch
from phylomotif.statistics.multiple import holm
from phylomotif.tree import Tree

_NEGLIGIBLE = 0.05  # over thousands of unchanged sites, lesser doubts would add up to events
# Lengths are estimates, and a shuffled motif is not quite the motif. With thousands of events
# that alone would be significant, so a branch is tested against so many times its share.
_TOLERANCE = 1.5
_SURE_DIRECTION = 0.95  # a branch is tested if its events go the way shown with this probability
_ITERATIONS = 30


def summed_events(histories: Histories) -> Floats:
    """[2, node] the summed probabilities of gains, and of losses."""
    events = np.array([histories.gains, histories.losses])
    sums: Floats = np.where(events > _NEGLIGIBLE, events, 0).sum(axis=2)
    return sums


class Tally:
    """One motif's sums over sites. Each is [2, node], for gains and then for losses."""

    def __init__(self, tree: Tree, directions: Floats) -> None:
        self._tree, self._directions = tree, directions
        self.sums, self._trials, self._lengths = np.zeros((3, 2, len(tree)))
        self.counts = np.zeros((2, len(tree)), np.int64)  # of the events that are listed

    def add(self, histories: Histories) -> None:
        self.sums += summed_events(histories)
        self.counts += (np.array([histories.gains, histories.losses]) >= CALLED).sum(axis=2)
        # Any aligned sequence may gain a site, and only an ancestor's site can be lost.
        is_seen = histories.lengths > 0
        trials = np.array([is_seen, is_seen * histories.present[list(self._tree.parents)]])
        trials *= self._directions[:, None]
        self._trials += trials.sum(axis=2)
        self._lengths += (trials * histories.lengths).sum(axis=2)

    def rates(self) -> tuple[float, float] | tuple[None, None]:
        """Of gain and of loss, for each site and unit of branch length."""
        if not (exposure := self._exposures()[1].sum()):
            return None, None
        gains, losses = self.sums.sum(axis=1) / exposure
        return float(gains), float(losses)

    def branches(self, motif: str, shuffled: Floats, weight: float) -> Iterator[Branch]:
        """`shuffled` has the sums of the shuffled motif, in 1 / `weight` as much sequence."""
        exposures, totals = self._exposures(), self.sums.sum(axis=1, keepdims=True)
        weights = np.minimum(weight, totals / (shuffled.sum(axis=1, keepdims=True) + 1e-300))
        neutral = weights * shuffled
        rest = np.maximum(totals - neutral.sum(axis=1, keepdims=True), 0)
        expected = neutral + rest * exposures / (exposures.sum(axis=1, keepdims=True) + 1e-300)

        # The shuffled motif's sums are a sample too: each gets one more, and adds its variance.
        shares = np.minimum((expected + weights) / (totals + 1e-300), 1)
        spread = 1 + weights * (neutral + weights) / (expected + weights + 1e-300)
        allowed = _TOLERANCE * shares / (1 + (_TOLERANCE - 1) * shares)
        # The binomial tail, for counts that need not be whole.
        seen, others = self.sums / spread, (totals - self.sums) / spread
        tails = betainc(np.maximum(seen, 1e-9), others + 1, np.minimum(allowed, 1))
        tails = np.where((self.sums > 0) & (exposures > 0), tails, 1.0)

        tested = np.flatnonzero(self._directions[:-1] >= _SURE_DIRECTION)
        either = np.minimum(2 * tails[:, tested].min(axis=0), 1.0)
        p_values = np.vstack([tails[:, tested], either, holm(either)]).T.tolist()
        tests = dict(zip(tested.tolist(), p_values, strict=True))
        expected *= self.counts.sum(axis=1, keepdims=True) / (totals + 1e-300)  # as listed events
        for node, clade in enumerate(self._tree.clades[:-1]):
            yield Branch._make([
                motif, ",".join(clade), float(self._tree.lengths[node]),
                *self.counts[:, node].tolist(), *expected[:, node].tolist(),
                *tests.get(node, [None] * 4), *self.sums[:, node].tolist(),
            ])  # fmt: skip

    def _exposures(self) -> Floats:
        """Summed lengths, shortened since a site that is lost early on a branch is at no risk on
        the rest of it, and one that is gained early may not last."""
        lengths = self._lengths / np.maximum(self._trials, 1e-300)
        exposures: Floats = self._lengths
        for _ in range(_ITERATIONS):
            rate = max(self.sums[1].sum() / max(exposures[1].sum(), 1e-300), 1e-9)
            exposures = -self._trials * np.expm1(-rate * lengths) / rate
        return exposures
