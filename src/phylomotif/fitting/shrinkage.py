"""Pseudocounts for Markov tables, which pull each order towards the one below."""

import numpy as np
from scipy.special import gammaln

from phylomotif.arrays import Floats, normalised
from phylomotif.model.chain import order_of, raised

STRENGTHS = (1.0, 12.0, 24.0, 48.0)  # pseudocounts in each context, by order


def lowered(counts: Floats, order: int) -> Floats:
    """[..., context, base] counts, added over all but the last `order` bases of the context."""
    summed: Floats = counts.reshape(*counts.shape[:-2], -1, 4**order, 4).sum(axis=-3)
    return summed


def flat_pseudocounts(order: int, composition: Floats) -> Floats:
    """[context, base] just enough to keep every base possible."""
    return raised(STRENGTHS[0] * composition[None] / 4**order, order)


def shrinking_pseudocounts(counts: Floats, composition: Floats) -> Floats:
    """[..., context, base] pseudocounts from the estimate of the order below that of the counts."""
    pseudocounts = flat_pseudocounts(0, composition)
    for order in range(1, order_of(counts) + 1):
        below = normalised(lowered(counts, order - 1) + pseudocounts)
        pseudocounts = STRENGTHS[order] * raised(below, order)
    return np.broadcast_to(pseudocounts, counts.shape)


def motif_pseudocounts(draws: Floats, composition: Floats) -> Floats:
    """The same for a motif, whose first positions have shorter contexts that several rows share."""
    order = order_of(draws)
    pseudocounts = shrinking_pseudocounts(draws, composition).copy()
    for position, counts in enumerate(draws[:order]):
        own = shrinking_pseudocounts(lowered(counts, position), composition)
        pseudocounts[position] = raised(own, order) / 4 ** (order - position)
    return pseudocounts


def log_marginal(counts: Floats, prior: Floats) -> Floats:
    """The log probability of a sequence with these counts, under a Dirichlet prior."""
    ways = (gammaln(counts + prior) - gammaln(prior)).sum(axis=-1)
    logs: Floats = ways + gammaln(prior.sum(axis=-1)) - gammaln((counts + prior).sum(axis=-1))
    return logs
