"""What each region holds of a motif: its expected sites in all species, whatever set it is in."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Floats
from phylomotif.model.settings import Settings
from phylomotif.parallel import Workers
from phylomotif.species_chain.chain import SpeciesChain
from phylomotif.species_chain.shortlist import LEAST_ODDS, shortlist
from phylomotif.species_chain.weighing import USUAL_RATES, Weighing, tables_of, weigh_freely

_PRIOR_ODDS = 3e-4  # of a site in a window; higher ones would bury a rare motif in chance matches
_REACHES = (np.inf, 25, 8)  # from the summit: anywhere, as in ChIP-seq, and as in ChIP-exo


class Contents:
    def __init__(
        self, regions: Alignments, settings: Settings, workers: Workers, is_centred: bool
    ) -> None:
        self._chain = SpeciesChain(regions, settings, workers)
        self.reaches = _REACHES if is_centred else _REACHES[:1]

    def of(self, matrix: Floats) -> list[Floats]:
        """[reach][region] for a [position, base] motif."""
        listed, sites = self._weighed(matrix)[:2]
        sites = listed.novel(sites)
        distances = np.where(listed.is_own, abs(listed.distances), np.inf)
        return [listed.by_region(sites * (distances <= reach)) for reach in self.reaches]

    def sizes(self, width: int, reach: float) -> Floats:
        """[region] the windows within reach, each by its prior."""
        chain, (starts, stops) = self._chain, self._chain.middles(width)
        regions, is_own = chain.runs.regions, chain.runs.species == 0
        centres = chain.summits[regions] - width % 2 / 2
        windows = np.minimum(stops, np.floor(centres + reach) + 1) - np.maximum(
            starts, np.ceil(centres - reach)
        )
        weights = np.where(is_own, 1, USUAL_RATES.moved * (reach == np.inf))
        return np.bincount(regions, windows.clip(0) * weights, len(chain.origins)).astype(float)

    def given(self, matrix: Floats) -> Self:
        """Where this motif has claimed its likely sites."""
        weighing, other = self._weighed(matrix), copy(self)
        other._chain = self._chain.given([weighing.shortlist.claims(weighing.odds)])
        return other

    def _weighed(self, matrix: Floats) -> Weighing:
        weights, table = tables_of(matrix, self._chain)
        listed = shortlist(self._chain, weights, LEAST_ODDS / _PRIOR_ODDS)
        return weigh_freely(
            listed, table, _PRIOR_ODDS * np.where(listed.is_own, 1, USUAL_RATES.moved)
        )


def shared_species(sets: Sequence[Alignments]) -> list[str]:
    """The reference, and those that cover at least half as much of each set as of any other."""
    species = sets[0].species
    shares = [one.arranged(species).known_bases.sum(axis=0) / one.column_count for one in sets]
    is_shared = 2 * np.min(shares, axis=0) >= np.max(shares, axis=0)
    return [species[0], *np.array(species, object)[1:][is_shared[1:]]]


def covariates_of(regions: Alignments) -> Floats:
    """[region, covariate] GC, CpG, how much other species keep and cover, and GC's square."""
    codes, known = encode(regions.letters[0]), regions.known_bases
    is_cpg = (codes == 1) & (np.roll(codes, -1) == 2)
    kept = np.zeros(len(codes), np.uint16)
    for row in regions.letters[1:]:
        kept += (encode(row) == codes) & (codes != MISSING)
    counts = [regions.sum_by_region(one) for one in ((codes == 1) | (codes == 2), is_cpg, kept)]
    shares = np.column_stack([*counts, known[:, 1:].sum(axis=1)]) / known[:, :1].clip(1)
    return np.column_stack([shares, shares[:, 0] ** 2])
