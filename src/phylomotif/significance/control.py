"""A motif in the regions against the same motif in their control, like with like.

Both sets are read as one input, with one background and only the species that both have. So a
region's content of a motif cannot depend on its set, unless the sets do differ.
"""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.errors import PhylomotifError
from phylomotif.model.settings import NARROWEST, Settings
from phylomotif.parallel import Workers
from phylomotif.significance.contents import Contents, covariates_of, shared_species
from phylomotif.significance.p_values import SIGNIFICANT
from phylomotif.significance.regression import Regression
from phylomotif.statistics.roc import Roc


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
        species = shared_species([regions, control])
        both = Alignments.joined([one.arranged(species) for one in (regions, control)], species[0])
        # In this order neither set has more of a repeat's first copies, or of a part's background.
        order = np.random.default_rng(settings.seed).permutation(len(both))
        both, self._is_input = both.take(order), order < len(regions)
        is_centred = settings.centring and regions.has_summits == control.has_summits
        self._contents = Contents(both, settings, workers, is_centred)
        self._covariates = covariates_of(both)
        self._tests: dict[tuple[int, float], Regression] = {}

    def evidence(self, matrix: Floats) -> float:
        return self.contrast(matrix).evidence

    def contrast(self, matrix: Floats) -> Contrast:
        """Do the regions hold more of this [position, base] motif, anywhere or at the summit?"""
        contents = self._contents.of(matrix)
        tests = [self._test(len(matrix), reach) for reach in self._contents.reaches]
        evidence = max(map(Regression.evidence, tests, contents)) - np.log(len(tests))
        rates = contents[0] / tests[0].sizes.clip(1)
        return Contrast(float(evidence), rates[self._is_input], rates[~self._is_input])

    def given(self, matrix: Floats) -> Self:
        """Where this motif has claimed its likely sites, in both sets."""
        other = copy(self)
        other._contents = self._contents.given(matrix)
        return other

    def _test(self, width: int, reach: float) -> Regression:
        if (width, reach) not in self._tests:
            sizes = self._contents.sizes(width, reach)
            self._tests[width, reach] = Regression(self._is_input, sizes, self._covariates)
        return self._tests[width, reach]
