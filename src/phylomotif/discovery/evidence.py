"""How strongly the data speak for a motif, with the search paid for.

The Bayes factor averages the likelihood ratio over all motifs that could have been found. Where
there is no motif its expectation is 1, so by Markov's inequality it exceeds 1/p with probability
at most p, however hard the search was. We take the lower bound of Cheeseman and Stutz: the log
likelihood ratio at the fit, less what it costs to integrate each parameter out of the expected
counts. The same number ranks motifs and chooses their width, order and placing.
"""

import numpy as np
from scipy.special import gammaln, rel_entr

from phylomotif.arrays import Floats, log_sum_exp, normalised
from phylomotif.fitting.centring import offset_cost
from phylomotif.fitting.em import RATE_STRENGTH
from phylomotif.fitting.motifs import ShortlistFit
from phylomotif.fitting.shrinkage import lowered, shrinking_pseudocounts
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL

SMALLEST_P_VALUE = 1e-300
SIGNIFICANT = float(-np.log(SIGNIFICANCE_LEVEL))
_WIDER = 0.8  # the prior odds of each further position
_ONE = np.eye(4)
_TWO = np.array([_ONE[i] + _ONE[j] for i in range(4) for j in range(i)])
# A position is like the background, wants one base, wants either of two, or is anything.
_KINDS = np.vstack([0.15 + 8 * _ONE, 0.2 + 3 * _TWO, np.full(4, 1.0)])
_KIND_WEIGHTS = np.array([0.25] + [0.4 / 4] * 4 + [0.15 / 6] * 6 + [0.2])
_BACKGROUND_LIKE = 40.0
_DEPENDENT = 0.3  # the prior share of positions that depend on one more base before them


def p_value(evidence: float) -> float:
    return max(float(np.exp(-max(evidence, 0.0))), SMALLEST_P_VALUE)


def evidence(fit: ShortlistFit) -> float:
    """A lower bound on the log Bayes factor."""
    motif, expected = fit.motif, fit.expectation
    ages, share = expected.posterior.ages, motif.site_probability
    regions = np.array([ages.sum(), max(expected.open_regions - ages.sum(), 0.0)])
    total = min(expected.posterior.log_ratio, _gain_by_bases(fit)) / _redundancy(fit)
    total += _position_costs(fit).sum()
    total += _cost(ages, motif.age_weights, 1.0) + _cost(regions, np.array([share, 1 - share]), 1.0)
    if motif.is_centred:
        total += _cost(expected.positional_counts, motif.positional_weights, 0.5) + offset_cost(fit)
    total += np.log(0.5)  # the prior of being centred, or not
    total += np.log(1 - _WIDER) + max(motif.width - 6, 0) * np.log(_WIDER)
    return float(total)


def position_evidence(fit: ShortlistFit) -> Floats:
    """[position] what each adds to the evidence of an order-0 motif, given its sites."""
    ratios = fit.windows.position_ratios(fit.motif, fit.expectation.posterior) / _redundancy(fit)
    gains: Floats = ratios + _position_costs(fit) + np.log(_WIDER)
    return gains


def _gain_by_bases(fit: ShortlistFit) -> float:
    """The most that the motif's preference for bases can add to the log likelihood ratio.

    Windows can also gain by their rate alone, or by suiting the background badly, and that is no
    motif.
    """
    motif, posterior = fit.motif, fit.expectation.posterior
    logs = np.log(motif.probabilities / fit.windows.columns.background.composition)
    sites, share = posterior.by_window, motif.site_probability
    choosing = rel_entr(sites, share * posterior.priors).sum()
    choosing -= (1 - share) * np.exp(-posterior.log_ratios) @ posterior.log_ratios
    return float((fit.expectation.events.draws * logs).sum() - choosing)


def _redundancy(fit: ShortlistFit) -> float:
    """How often a site is counted by a model that takes related species as unrelated."""
    if not fit.windows.columns.pruner.unrelated:
        return 1.0
    sites = fit.expectation.posterior.ages.sum() * fit.motif.width
    return max(float(fit.expectation.events.draws.sum() / max(sites, 1e-9)), 1.0)


def _position_costs(fit: ShortlistFit) -> Floats:
    motif, expected, background = fit.motif, fit.expectation, fit.windows.columns.background
    draws = expected.events.draws / _redundancy(fit)
    kinds = np.vstack([_BACKGROUND_LIKE * background.composition, _KINDS])
    costs = log_sum_exp(_log_marginal(lowered(draws, 0), kinds) + np.log(_KIND_WEIGHTS))
    costs -= (draws * np.log(motif.probabilities)).sum(axis=(1, 2))
    # Add what each order explains beyond the one below, at the positions that have such a context.
    for order in range(1, min(motif.order + 1, motif.width)):
        counts = lowered(draws[order:], order)
        prior = shrinking_pseudocounts(counts, background.composition)
        gains = _log_marginal(counts, prior) - (counts * np.log(normalised(prior))).sum(axis=2)
        costs[order:] += np.logaddexp(gains.sum(axis=1) + np.log(_DEPENDENT), np.log1p(-_DEPENDENT))
    if background.has_position_rates:  # each rate has a gamma prior
        hits, exposure = expected.events.hits.sum(axis=1), expected.events.exposure.sum(axis=1)
        shape = RATE_STRENGTH + 1
        rate_costs = gammaln(shape + hits) - gammaln(shape) + shape * np.log(RATE_STRENGTH)
        rate_costs -= (shape + hits) * np.log(RATE_STRENGTH + exposure)
        rate_costs -= hits * np.log(motif.rates) - motif.rates * exposure
        costs += np.minimum(rate_costs, 0.0)  # a rate at its ceiling gains nothing from beyond
    return costs


def _log_marginal(counts: Floats, prior: Floats) -> Floats:
    """The log probability of a sequence with these counts, under a Dirichlet prior."""
    ways = (gammaln(counts + prior) - gammaln(prior)).sum(axis=-1)
    logs: Floats = ways + gammaln(prior.sum(axis=-1)) - gammaln((counts + prior).sum(axis=-1))
    return logs


def _cost(counts: Floats, fitted: Floats, prior: float) -> float:
    return float(_log_marginal(counts, np.full(len(counts), prior)) - counts @ np.log(fitted))
