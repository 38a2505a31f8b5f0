"""A motif in the regions against the same motif in their control, like with like.

Both sets are read as one input, with one background and only the species that both have. So a
region's content of a motif cannot depend on its set, unless the sets do differ.
"""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Floats
from phylomotif.errors import PhylomotifError
from phylomotif.model.settings import NARROWEST, Settings
from phylomotif.parallel import Workers
from phylomotif.significance.p_values import SIGNIFICANT
from phylomotif.significance.regression import Regression
from phylomotif.species_chain.chain import SpeciesChain
from phylomotif.species_chain.shortlist import shortlist
from phylomotif.species_chain.weighing import USUAL_RATES, Weighing, tables_of, weigh_freely
from phylomotif.statistics.roc import Roc

_PRIOR_ODDS = 3e-4  # of a site in a window; higher ones would bury a rare motif in chance matches
_REACHES = (np.inf, 25, 8)  # from the summit: anywhere, as in ChIP-seq, and as in ChIP-exo


class Contrast(NamedTuple):
    evidence: float  # minus the log of the p-value
    rates: Floats  # [region] expected sites a window
    control_rates: Floats

    @property
    def excess(self) -> float:
        """The share of the regions' sites that the control lacks, beyond what chance gives."""
        lacking = max(1 - float(self.control_rates.mean() / (self.rates.mean() + 1e-300)), 0.0)
        return lacking * (1 - SIGNIFICANT / max(self.evidence, SIGNIFICANT))

    @property
    def auroc(self) -> float:
        return Roc.of(self.rates, self.control_rates).auroc


class Comparison:
    def __init__(
        self, regions: Alignments, control: Alignments, settings: Settings, workers: Workers
    ) -> None:
        if control.known_bases[:, 0].max() < (width := settings.width or NARROWEST):
            problem = f"no control region is long enough for a motif of {width} bases"
            raise PhylomotifError(problem, "Give control regions about as long as the input's.")
        species = _shared_species(regions, control)
        both = Alignments.joined([one.arranged(species) for one in (regions, control)], species[0])
        # In this order neither set has more of a repeat's first copies, or of a part's background.
        order = np.random.default_rng(settings.seed).permutation(len(both))
        both, self._is_input = both.take(order), order < len(regions)
        self._chain, self._covariates = SpeciesChain(both, settings, workers), _covariates(both)
        is_centred = settings.centring and regions.has_summits == control.has_summits
        self._reaches = _REACHES if is_centred else _REACHES[:1]
        self._tests: dict[tuple[int, float], Regression] = {}

    def evidence(self, matrix: Floats) -> float:
        return self.contrast(matrix).evidence

    def contrast(self, matrix: Floats) -> Contrast:
        """Do the regions hold more of this [position, base] motif, anywhere or at the summit?"""
        listed, sites = self._weighed(matrix)[:2]
        sites, distances = (
            listed.novel(sites),
            np.where(listed.is_own, abs(listed.distances), np.inf),
        )
        contents = [listed.by_region(sites * (distances <= reach)) for reach in self._reaches]
        tests = [self._test(len(matrix), reach) for reach in self._reaches]
        evidence = max(map(Regression.evidence, tests, contents)) - np.log(len(tests))
        rates = contents[0] / tests[0].sizes.clip(1)
        return Contrast(float(evidence), rates[self._is_input], rates[~self._is_input])

    def given(self, matrix: Floats) -> Self:
        """Where this motif has claimed its likely sites, in both sets."""
        weighing, other = self._weighed(matrix), copy(self)
        other._chain = self._chain.given([weighing.shortlist.claims(weighing.odds)])
        return other

    def _weighed(self, matrix: Floats) -> Weighing:
        weights, table = tables_of(matrix, self._chain)
        listed = shortlist(self._chain, weights, _PRIOR_ODDS)
        return weigh_freely(
            listed, table, _PRIOR_ODDS * np.where(listed.is_own, 1, USUAL_RATES.moved)
        )

    def _sizes(self, width: int, reach: float) -> Floats:
        """[region] the windows within reach, each by its prior."""
        chain, (starts, stops) = self._chain, self._chain.middles(width)
        regions, is_own = chain.runs.regions, chain.runs.species == 0
        centres = chain.summits[regions] - width % 2 / 2
        windows = np.minimum(stops, np.floor(centres + reach) + 1) - np.maximum(
            starts, np.ceil(centres - reach)
        )
        weights = np.where(is_own, 1, USUAL_RATES.moved * (reach == np.inf))
        return np.bincount(regions, windows.clip(0) * weights, len(chain.origins)).astype(float)

    def _test(self, width: int, reach: float) -> Regression:
        if (width, reach) not in self._tests:
            sizes = self._sizes(width, reach)
            self._tests[width, reach] = Regression(self._is_input, sizes, self._covariates)
        return self._tests[width, reach]


def _shared_species(regions: Alignments, control: Alignments) -> list[str]:
    """The reference, and those that cover at least half as much of either set as of the other."""
    own, other = (
        one.known_bases.sum(axis=0) / one.column_count
        for one in (regions, control.arranged(regions.species))
    )
    is_shared = 2 * np.minimum(own, other) >= np.maximum(own, other)
    return [regions.reference, *np.array(regions.species, object)[1:][is_shared[1:]]]


def _covariates(regions: Alignments) -> Floats:
    """[region, covariate] GC and its square, CpG, and how much other species cover and keep."""
    codes, known = encode(regions.letters[0]), regions.known_bases
    is_cpg = (codes == 1) & (np.roll(codes, -1) == 2)
    kept = np.zeros(len(codes), np.uint16)
    for row in regions.letters[1:]:
        kept += (encode(row) == codes) & (codes != MISSING)
    counts = [regions.sum_by_region(one) for one in ((codes == 1) | (codes == 2), is_cpg, kept)]
    shares = np.column_stack([*counts, known[:, 1:].sum(axis=1)]) / known[:, :1].clip(1)
    return np.column_stack([shares, shares[:, 0] ** 2])
