"""How strongly the data speak for one Markov order of a motif against another.

This is the lower bound of Cheeseman and Stutz on the marginal likelihood: the log likelihood ratio
at the fit, less what it costs to integrate the motif's probabilities out of the expected counts.
"""

import numpy as np

from phylomotif.arrays import normalised
from phylomotif.fitting.motifs import ShortlistFit
from phylomotif.fitting.shrinkage import log_marginal, lowered, shrinking_pseudocounts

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
