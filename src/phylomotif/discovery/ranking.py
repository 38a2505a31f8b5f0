"""Which motif comes first, and how far it can be believed.

Evidence favours a wide, conserved motif in a few regions, such as a partner factor's, over a short
one in most. But the assayed factor is the one that most regions hold. So once a motif is beyond
doubt, more evidence counts for little, and the share of regions with a site for more. Its sites
also lie at the summits, and in the strongest peaks.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, log_sum_exp
from phylomotif.discovery.candidates import Candidate
from phylomotif.discovery.contrast import Contrast, contrast
from phylomotif.discovery.search_data import SHARE_LOGS, SHARES, SearchData, log_ratios_by_share
from phylomotif.likelihood.placement import DISTANCES
from phylomotif.model.matrices import information, periodicity
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL

SMALLEST_P_VALUE = 1e-300
SIGNIFICANT = float(-np.log(SIGNIFICANCE_LEVEL))
_DOUBT = 4.0  # nats of evidence, about which it stops counting in full
_COVERAGE = 1.5
_USUAL_BITS, _LACKING_BIT, _MOST_LACKING = 11.0, 0.5, 2.0
_USUAL_PERIODICITY, _SIMPLE_REPEAT = 0.3, 8.0
_SUMMIT_REACH, _STRENGTH_POWER = 30.0, 3  # bases; and the power of a peak's rank, as its weight
_FEW_REGIONS, _MANY_REGIONS = 30, 200
_SECOND_TEST = 3.0  # nats: with many regions, chance seldom passes against the control as well
_EXCESS_COST = 3.5  # nats, for a fit to the excess, which has seen the control as well
_NO_CONTROL = Contrast(np.inf, 0.5, 0.0)


class Judged(NamedTuple):
    candidate: Candidate
    evidence: float  # with a control, no more than that of its enrichment
    standing: float  # the greater comes first
    control_auroc: float | None = None


def p_value(evidence: float) -> float:
    return max(float(np.exp(-max(evidence, 0.0))), SMALLEST_P_VALUE)


def judged(candidate: Candidate, control: SearchData | None) -> Judged:
    honest = candidate
    if candidate.on_tree is None:
        shortlist = candidate.data.at_true_lengths(candidate.shortlist)
        honest = candidate._replace(shortlist=shortlist).reweighed()
    against = _NO_CONTROL if control is None else contrast(honest, control)
    count = len(candidate.region_logs)
    share = (count * max(_coverage(candidate) - against.coverage, 0.0) + 0.5) / (count + 1)
    standing = np.arcsinh(min(candidate.evidence, against.evidence) / _DOUBT)
    standing += _COVERAGE * np.log(share) - _oddness(candidate.matrix)
    trust = float(np.clip((count - _FEW_REGIONS) / _MANY_REGIONS, 0.0, 0.95))
    evidence = honest.evidence + _rarity_refund(honest, trust)
    if control is not None:
        enriched = against.evidence - _EXCESS_COST * candidate.is_held
        evidence = min(evidence + trust * _SECOND_TEST, enriched)
    return Judged(candidate, evidence, float(standing), None if control is None else against.auroc)


def _coverage(candidate: Candidate) -> float:
    """The share of regions with a site, where strong peaks and sites at the summit count most."""
    data, regions = candidate.data, candidate.data.alignments.regions
    sites = candidate.reference_sites
    if data.has_summits:
        distances = DISTANCES[candidate.shortlist.placement.bins]
        sites = sites * np.exp(-0.5 * (distances / _SUMMIT_REACH) ** 2)
    bound = np.minimum(np.bincount(candidate.shortlist.families.regions, sites, len(regions)), 1)
    strengths = np.array([region.strength for region in regions], float)
    if np.isnan(strengths).any():
        return float(bound.mean())
    ordered = np.sort(strengths)
    ranks = np.searchsorted(ordered, strengths) + np.searchsorted(ordered, strengths, "right")
    return float(np.average(bound, weights=ranks.astype(float) ** _STRENGTH_POWER))


def _rarity_refund(candidate: Candidate, trust: float) -> float:
    """The search expects sites in most regions. Among many regions, a rare motif is no less real.

    This is what the evidence gains if, with probability `trust`, all shares are equally likely.
    """
    if not trust:
        return 0.0
    by_share = log_ratios_by_share(candidate.region_logs)
    even = log_sum_exp(by_share) - np.log(len(SHARES)) - log_sum_exp(by_share + SHARE_LOGS)
    return max(float(np.logaddexp(np.log(trust) + even, np.log1p(-trust))), 0.0)


def _oddness(matrix: Floats) -> float:
    """Few factors bind a simple repeat, or a motif that says little. Genomes are full of both."""
    lacking = min(max(_USUAL_BITS - information(matrix).sum(), 0.0) * _LACKING_BIT, _MOST_LACKING)
    return float(lacking + _SIMPLE_REPEAT * max(periodicity(matrix, 2) - _USUAL_PERIODICITY, 0.0))
