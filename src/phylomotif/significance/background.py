"""Without a control: a given motif against the background that the chain has fitted."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from phylomotif.arrays import Floats, log_sum_exp
from phylomotif.fitting.centring import ANYWHERE, CENTRED
from phylomotif.species_chain.chain import SpeciesChain
from phylomotif.species_chain.shortlist import LEAST_ODDS, shortlist
from phylomotif.species_chain.weighing import SitePriors, Weighing, tables_of

# No region counts for more. Else a partner's wide, conserved sites in a few regions would outweigh
# the short ones that most regions hold. Lowering a ratio keeps the p-value valid.
_MOST_RATIO = 100.0


@dataclass(frozen=True)
class FittedBackground:
    chain: SpeciesChain

    def evidence(self, matrix: Floats) -> float:
        """The log Bayes factor of sites of this [position, base] motif, anywhere or centred."""
        logs = [one.log_ratio for one in self._weighings(matrix)]
        return float(log_sum_exp(np.array(logs)) - np.log(len(logs)))

    def given(self, matrix: Floats) -> Self:
        """Where this motif has claimed its likely sites."""
        best = max(self._weighings(matrix), key=lambda one: one.log_ratio)
        return replace(self, chain=self.chain.given([best.shortlist.claims(best.odds)]))

    def _weighings(self, matrix: Floats) -> list[Weighing]:
        weights, table = tables_of(matrix, self.chain)
        listed = shortlist(self.chain, weights, LEAST_ODDS * self.chain.windows)
        return [SitePriors(listed, one).weigh(table, _MOST_RATIO) for one in (ANYWHERE, CENTRED)]
