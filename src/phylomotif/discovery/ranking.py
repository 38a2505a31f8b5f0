"""Which motif comes first.

Evidence favours a wide, conserved motif in a few regions, such as a partner factor's, over a short
one in most. But the assayed factor is the one that sets the regions apart from background. So
significant motifs are ranked by that, in which no region counts for more than a sure site.
A motif that gathers at the summits counts double: partners bind nearby, the factor itself there.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import log_sum_exp
from phylomotif.discovery.evidence import SIGNIFICANT
from phylomotif.discovery.refinement import Candidate
from phylomotif.discovery.search_data import reference_fitter
from phylomotif.errors import PhylomotifError
from phylomotif.fitting.motifs import with_even_ages
from phylomotif.fitting.sampling import sample
from phylomotif.likelihood.scoring import region_log_ratios
from phylomotif.model.parameters import Model
from phylomotif.model.settings import Settings
from phylomotif.parallel import Workers
from phylomotif.statistics.ranking import Ranking

_CENTRED = 2.0


class Ranked(NamedTuple):
    candidate: Candidate
    evidence: float  # -log of a p-value
    control_auroc: float | None


def ranked(
    found: list[Candidate], settings: Settings, control: Alignments | None, workers: Workers
) -> list[Ranked]:
    """Best first. With a control, a motif is no more significant than its enrichment."""
    judged = list(
        workers.map(partial(_judged, settings, control), sorted(found, key=_standing, reverse=True))
    )
    if control is not None:
        judged.sort(key=lambda one: -(one.control_auroc or 0))
    return sorted(judged, key=lambda one: one.evidence <= SIGNIFICANT)


def _standing(candidate: Candidate) -> tuple[bool, float]:
    """A key by which the better candidate is the greater."""
    if candidate.evidence <= SIGNIFICANT:
        return False, candidate.evidence
    return True, _separation(candidate) * (_CENTRED if candidate.motif.is_centred else 1.0)


def _separation(candidate: Candidate) -> float:
    """The Bhattacharyya distance between the regions and the background, along the motif's ratio.

    It is measured on the regions that were fitted, so no more than the evidence is believed.
    """
    logs = candidate.fit.expectation.posterior.log_ratios
    return min(float(np.log(len(logs)) - log_sum_exp(-logs / 2)), candidate.evidence / len(logs))


def _judged(settings: Settings, control: Alignments | None, candidate: Candidate) -> Ranked:
    motif, evidence = candidate.motif, candidate.evidence
    columns = candidate.fit.windows.columns
    if settings.model != "turnover" and len(columns.codes) > 1:
        # These models misjudge how alike species are, and would take each copy as new evidence.
        alone = reference_fitter(columns, settings)
        plain = with_even_ages(motif.at_order_0(), alone.columns)
        evidence = Candidate.of(alone.converged(plain)).evidence
    if control is None:
        return Ranked(candidate, evidence, None)
    model = Model(
        settings.model, columns.background, (motif.placed_anywhere(),), settings.both_strands
    )
    negatives = sample(control, 2 * len(columns.usable) + 100_000, settings.seed)[0]
    negatives = negatives.take(np.flatnonzero(negatives.known_bases[:, 0] >= motif.width))
    if not len(negatives):
        problem = f"no control region is long enough for a motif of {motif.width} bases"
        raise PhylomotifError(problem, "Give control regions about as long as the input's.")
    ranking = Ranking.of(*(region_log_ratios(model, x) for x in (columns.alignments, negatives)))
    return Ranked(candidate, min(evidence, -ranking.log_p_value), ranking.auroc)
