"""Mutual information profiles counted in sites, and whether they exceed chance.

Sites were picked for their high score, so a mismatch in one place must be paid for elsewhere, and
positions look dependent even when they are not. But under an order-0 motif such picking lets a base
depend on the rest of its site only through the rest's score. So the test permutes a position's
bases among sites whose other positions score alike. A model of higher order also admits poor sites
that suit its own chance dependencies, so the weakest sites are left out of the test. It reads one
species, as the rows of a site are related.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.analysis.site_counts import base_counts, base_scores
from phylomotif.arrays import Bytes, Floats
from phylomotif.model.information import PROFILE_ORDERS, mutual_information
from phylomotif.statistics.multiple import holm

_STRATUM = 10  # sites
_WEAKEST = 0.25  # the share of sites, by their order-0 score, that is not tested
_BATCHES = (40, 160, 400, 1399)  # of permutations; most positions need only the first
_ENOUGH = 20  # permutations that reach the observed value (Besag and Clifford 1991)


class DependencyProfile(NamedTuple):
    """Each array has an entry a position, which is NaN for the first `order` of them."""

    order: int
    bits: Floats  # counted in the sites; few sites make this too high
    chance_bits: Floats  # what as many sites show without any dependency
    p_values: Floats

    @property
    def adjusted_p_values(self) -> Floats:
        """Corrected for the number of positions."""
        return holm(self.p_values)


def site_profiles(sites: Bytes, row: int = 0, seed: int = 1) -> tuple[DependencyProfile, ...]:
    """Profiles of one species, by default the reference, in [site, species, position] codes."""
    bases = sites[:, row]
    scores = base_scores(base_counts(bases))[np.arange(bases.shape[1]), sites]
    columns = scores[:, row] + scores.mean(axis=1)  # all species had a say in the picking
    totals = columns.sum(axis=1)
    is_firm = totals >= (np.quantile(totals, _WEAKEST) if len(sites) else 0)
    random = np.random.default_rng(seed)
    profiles = []
    for order in PROFILE_ORDERS:
        values = np.full((3, bases.shape[1]), np.nan)
        for position in range(order, bases.shape[1]):
            words = bases[:, position - order : position + 1]
            is_known = (words != MISSING).all(axis=1)
            firm = np.flatnonzero(is_known & is_firm)
            if len(firm):
                ranks = np.argsort((totals - columns[:, position])[firm], kind="stable")
                every = _Words(words[is_known])
                values[:, position] = (
                    every.bits,
                    every.permuted_bits(_BATCHES[0], len(words), random).mean(),
                    _p_value(_Words(words[firm[ranks]]), random),
                )
        profiles.append(DependencyProfile(order, *values))
    return tuple(profiles)


class _Words:
    """A base with its context, once for each site."""

    def __init__(self, words: Bytes) -> None:
        self._bases, self._cells = words[:, -1], 4 ** words.shape[1]
        self._contexts = words[:, :-1] @ 4 ** np.arange(words.shape[1] - 1, 0, -1)
        self.bits = self._information(self._bases[None])[0]

    def permuted_bits(self, count: int, stratum: int, random: np.random.Generator) -> Floats:
        """With the bases permuted within runs of so many sites; a last, short run stays put."""
        size = min(stratum, len(self._bases))
        whole = len(self._bases) // size * size
        trials = np.tile(self._bases, (count, 1))
        strata = trials[:, :whole].reshape(count, -1, size)
        trials[:, :whole] = random.permuted(strata, axis=2).reshape(count, whole)
        return self._information(trials)

    def _information(self, trials: Bytes) -> Floats:
        keys = trials + self._contexts + self._cells * np.arange(len(trials))[:, None]
        tables = np.bincount(keys.ravel(), minlength=self._cells * len(trials))
        return mutual_information(tables.reshape(len(trials), -1, 4))


def _p_value(ranked: _Words, random: np.random.Generator) -> float:
    by_chance = np.empty(0)
    for batch in _BATCHES:
        by_chance = np.append(by_chance, ranked.permuted_bits(batch, _STRATUM, random))
        reached = np.flatnonzero(by_chance >= ranked.bits - 1e-12)
        if len(reached) >= _ENOUGH:
            return float(_ENOUGH / (reached[_ENOUGH - 1] + 1))
    return (len(reached) + 1) / (len(by_chance) + 1)
