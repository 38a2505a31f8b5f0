"""Gains and losses summed by branch, against what the same rates on all branches would give."""

from collections.abc import Iterator

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.likelihood.presence import Histories
from phylomotif.results.history import Branch
from phylomotif.statistics.multiple import holm
from phylomotif.tree import Tree

_NEGLIGIBLE = 0.05  # over thousands of unchanged sites, lesser doubts would add up to events
# Events are easier to see on some branches, and lengths are estimates. With thousands of events
# that alone would be significant, so a branch is tested against so many times its share.
_TOLERANCE = 1.5
_ITERATIONS = 30


class Tally:
    """One motif's sums over sites. Each is [2, node], for gains and then for losses."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.events, self._trials, self._lengths = np.zeros((3, 2, len(tree)))

    def add(self, histories: Histories) -> None:
        events = np.array([histories.gains, histories.losses])
        self.events += np.where(events > _NEGLIGIBLE, events, 0).sum(axis=2)
        # Any aligned sequence may gain a site, and only an ancestor's site can be lost.
        is_seen = histories.lengths > 0
        trials = np.array([is_seen, is_seen * histories.present[list(self._tree.parents)]])
        self._trials += trials.sum(axis=2)
        self._lengths += (trials * histories.lengths).sum(axis=2)

    def rates(self) -> tuple[float, float] | tuple[None, None]:
        """Of gain and of loss, for each site and unit of branch length."""
        if not (exposure := self._exposures()[1].sum()):
            return None, None
        gains, losses = self.events.sum(axis=1) / exposure
        return float(gains), float(losses)

    def branches(self, motif: str) -> Iterator[Branch]:
        from scipy.special import betainc

        exposures, totals = self._exposures(), self.events.sum(axis=1, keepdims=True)
        shares = exposures / np.maximum(exposures.sum(axis=1, keepdims=True), 1e-300)
        allowed = _TOLERANCE * shares / (1 + (_TOLERANCE - 1) * shares)
        # The binomial tail, for counts that need not be whole.
        tails = betainc(np.maximum(self.events, 1e-9), totals - self.events + 1, allowed)
        tails = np.where((self.events > 0) & (shares > 0), tails, 1.0)[:, :-1]
        either = np.minimum(2 * tails.min(axis=0), 1.0)
        counts = np.vstack([self._tree.lengths, self.events, totals * shares])[:, :-1]
        rows = np.vstack([counts, tails, either, holm(either)]).T.tolist()
        for clade, row in zip(self._tree.clades, rows, strict=False):
            yield Branch(motif, ",".join(clade), *row)

    def _exposures(self) -> Floats:
        """Summed lengths, shortened since a site that is lost early on a branch is at no risk on
        the rest of it, and one that is gained early may not last."""
        lengths = self._lengths / np.maximum(self._trials, 1e-300)
        exposures: Floats = self._lengths
        for _ in range(_ITERATIONS):
            rate = max(self.events[1].sum() / max(exposures[1].sum(), 1e-300), 1e-9)
            exposures = -self._trials * np.expm1(-rate * lengths) / rate
        return exposures
