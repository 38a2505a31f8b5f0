"""How strongly the data speak for one Markov order of a motif against another.

This is the lower bound of Cheeseman and Stutz on the marginal likelihood: the log likelihood ratio
at the fit, less what it costs to integrate the motif's probabilities out of the expected counts.
"""

from dataclasses import replace

import numpy as np

from phylomotif.arrays import normalised
from phylomotif.fitting.em import run_em
from phylomotif.fitting.motifs import ShortlistFit, shrunk_fit
from phylomotif.fitting.shrinkage import log_marginal, lowered, shrinking_pseudocounts
from phylomotif.model.chain import raised
from phylomotif.model.matrices import similarity
from phylomotif.model.parameters import Motif
from phylomotif.model.settings import HIGHEST_ORDER, Settings

_MARGIN, _SLACK = 3.0, 1.0  # of evidence: for each order, and to try one
_UNCHANGED = 0.9  # similarity; a fit may use its freedom to become another motif
_ITERATIONS = 30
_DEPENDENT = 0.3  # the prior share of positions that depend on one more base before them


def order_evidence(fit: ShortlistFit) -> float:
    """Up to a constant that is the same for all orders."""
    motif, composition = fit.motif, fit.windows.columns.background.composition
    redundancy = _redundancy(fit)
    draws = fit.expectation.events.draws / redundancy
    total = fit.expectation.posterior.log_ratio / redundancy
    total += log_marginal(lowered(draws, 0), 2 * composition).sum()
    total -= (draws * np.log(motif.probabilities)).sum()
    # Add what each order explains beyond the one below, at the positions that have such a context.
    for order in range(1, min(motif.order + 1, motif.width)):
        counts = lowered(draws[order:], order)
        prior = shrinking_pseudocounts(counts, composition)
        gains = log_marginal(counts, prior) - (counts * np.log(normalised(prior))).sum(axis=2)
        total += np.logaddexp(gains.sum(axis=1) + np.log(_DEPENDENT), np.log1p(-_DEPENDENT)).sum()
    return float(total)


def _redundancy(fit: ShortlistFit) -> float:
    """How often a site is counted by a model that takes related species as unrelated."""
    if not fit.windows.columns.pruner.unrelated:
        return 1.0
    sites = fit.expectation.posterior.ages.sum() * fit.motif.width
    return max(float(fit.expectation.events.draws.sum() / max(sites, 1e-9)), 1.0)


def at_best_order(fits: list[ShortlistFit], settings: Settings, tolerance: float) -> Motif:
    """From a fit at order 0, one way round or both: at the given order, or else at the best."""

    def at_order(order: int) -> ShortlistFit:
        trials = []
        for fit in fits:
            if settings.order and not settings.shrinkage:
                trials.append(run_em(fit.windows, _raised(fit, order), _ITERATIONS, tolerance))
            else:
                trials.append(shrunk_fit(fit.windows, _raised(fit, order), tolerance))
        return max(trials, key=order_evidence)

    if settings.order:
        return at_order(settings.order).motif
    plain = chosen = fits[0].motif
    best = run_em(fits[0].windows, plain, _ITERATIONS, tolerance)
    for order in range(1, HIGHEST_ORDER + 1):
        reached = order_evidence(best)
        # Most motifs show no dependency at their sites as they are, and a fit would find none.
        if (
            order_evidence(run_em(best.windows, _raised(best, order), 0, tolerance))
            < reached - _SLACK
        ):
            break
        best = at_order(order)
        is_unchanged = similarity(best.motif.matrix, plain.matrix)[0] > _UNCHANGED
        if order_evidence(best) < reached + _MARGIN or not is_unchanged:
            break
        chosen, fits = best.motif, [best]
    return chosen


def _raised(fit: ShortlistFit, order: int) -> Motif:
    return replace(fit.motif, probabilities=raised(fit.motif.probabilities, order))
