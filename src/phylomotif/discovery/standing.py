"""Which motif comes first.

Evidence favours a wide, conserved motif in a few regions, such as a partner factor's, over a short
one in most. But the assayed factor is the one that most regions hold. So once a motif is beyond
doubt, more evidence counts for little, and the share of regions with a site for more. Its sites
also lie at the summits, and in the strongest peaks.
"""

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.discovery.candidates import Fit
from phylomotif.model.matrices import information, periodicity

_DOUBT = 4.0  # nats of evidence, about which it stops counting in full
_COVERAGE = 1.5
_USUAL_BITS, _LACKING_BIT, _MOST_LACKING = 11.0, 0.5, 2.0
_USUAL_PERIODICITY, _SIMPLE_REPEAT = 0.3, 8.0
_SUMMIT_REACH, _STRENGTH_POWER = 30.0, 3  # bases; and the power of a peak's rank, as its weight


class Standings:
    def __init__(self, regions: Alignments, centring: bool) -> None:
        self._reach = _SUMMIT_REACH if centring and regions.has_summits else np.inf
        strengths = np.array([region.strength for region in regions.regions], float)
        strengths = np.zeros(len(regions)) if np.isnan(strengths).any() else strengths
        ordered = np.sort(strengths)
        ranks = np.searchsorted(ordered, strengths) + np.searchsorted(ordered, strengths, "right")
        self._weights = ranks.astype(float) ** _STRENGTH_POWER

    def of(self, fit: Fit, evidence: float, excess: float) -> float:
        """The greater comes first. `excess` is the share of its sites that a control would lack."""
        listed, count = fit.weighing.shortlist, len(self._weights)
        sites = fit.weighing.reference_sites * np.exp(-0.5 * (listed.distances / self._reach) ** 2)
        coverage = excess * np.average(listed.by_region(sites).clip(max=1), weights=self._weights)
        share = (count * coverage + 0.5) / (count + 1)
        return standing(evidence, share, fit.candidate.matrix)


def standing(evidence: float, share: float, matrix: Floats) -> float:
    """Of a motif that this share of the regions owe a site to."""
    return float(np.arcsinh(evidence / _DOUBT) + _COVERAGE * np.log(share) - _oddness(matrix))


def _oddness(matrix: Floats) -> float:
    """Few factors bind a simple repeat, or a motif that says little. Genomes are full of both."""
    lacking = min(max(_USUAL_BITS - information(matrix).sum(), 0.0) * _LACKING_BIT, _MOST_LACKING)
    return float(lacking + _SIMPLE_REPEAT * max(periodicity(matrix, 2) - _USUAL_PERIODICITY, 0.0))
