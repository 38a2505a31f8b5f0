"""Which motif comes first, and how far it can be believed.

Evidence favours a wide, conserved motif in a few regions, such as a partner factor's, over a short
one in most. But the assayed factor is the one that most regions hold. So once a motif is beyond
doubt, more evidence counts for little, and the share of regions with a site for more.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, log_sum_exp
from phylomotif.discovery.candidates import Candidate, weighed
from phylomotif.discovery.search_data import SHARES, SearchData
from phylomotif.fitting.centring import ANYWHERE
from phylomotif.model.matrices import information, periodicity
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL
from phylomotif.statistics.ranking import Ranking

SMALLEST_P_VALUE = 1e-300
SIGNIFICANT = float(-np.log(SIGNIFICANCE_LEVEL))
_DOUBT = 4.0  # nats of evidence, about which it stops counting in full
_COVERAGE = 1.5
_USUAL_BITS, _LACKING_BIT, _MOST_LACKING = 11.0, 0.5, 2.0
_USUAL_PERIODICITY, _SIMPLE_REPEAT = 0.3, 8.0
_CONTRAST_COST = 5.0  # nats, for having chosen the motif that differs most


class Judged(NamedTuple):
    candidate: Candidate
    evidence: float  # with a control, no more than that of its enrichment
    standing: float  # the greater comes first
    control_auroc: float | None = None


def p_value(evidence: float) -> float:
    return max(float(np.exp(-max(evidence, 0.0))), SMALLEST_P_VALUE)


def judged(candidate: Candidate, control: SearchData | None) -> Judged:
    data, shape, placing, shortlist = candidate[:4]
    evidence = candidate.evidence
    if not candidate.is_as_given:
        evidence = weighed(data, shape, placing, data.at_true_lengths(shortlist)).evidence
    contrast, auroc = np.inf, None
    if control is not None:
        own = weighed(data, shape, ANYWHERE, shortlist).region_logs
        control = control.with_types(data.types[1:]) if candidate.is_as_given else control
        other = weighed(
            control, shape, ANYWHERE, control.shortlist(shape.types, shortlist.depth)
        ).region_logs
        contrast, auroc = share_contrast(own, other) - _CONTRAST_COST, Ranking.of(own, other).auroc
    count = len(candidate.region_logs)
    share = (count * candidate.coverage + 0.5) / (count + 1)
    standing = np.arcsinh(min(candidate.evidence, contrast) / _DOUBT) + _COVERAGE * np.log(share)
    standing -= _oddness(candidate.matrix)
    return Judged(candidate, min(evidence, contrast), float(standing), auroc)


def _oddness(matrix: Floats) -> float:
    """Few factors bind a simple repeat, or a motif that says little. Genomes are full of both."""
    lacking = min(max(_USUAL_BITS - information(matrix).sum(), 0.0) * _LACKING_BIT, _MOST_LACKING)
    return float(lacking + _SIMPLE_REPEAT * max(periodicity(matrix, 2) - _USUAL_PERIODICITY, 0.0))


def share_contrast(region_logs: Floats, control_logs: Floats) -> float:
    """The log Bayes factor of a larger share of bound regions than the control's, against equal."""
    own, other = (
        np.logaddexp(np.log(SHARES) + logs[:, None], np.log1p(-SHARES)).sum(axis=0)
        for logs in (region_logs, control_logs)
    )
    larger = (own[:, None] + other)[np.tril_indices(len(SHARES), -1)]
    return float(log_sum_exp(larger) - log_sum_exp(own + other) - np.log((len(SHARES) - 1) / 2))
