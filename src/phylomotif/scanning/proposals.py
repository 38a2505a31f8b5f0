"""Models between background and site, to draw windows from, as kernels/null.py reads them.

The score is a log likelihood ratio, so the scores that are rare in background are common in sites,
or in something between the two. Drawing from a mixture of such proposals gives about the same
relative error at any p-value. Every draw is weighted by the whole mixture, the background included,
so no weight is large. There are two ways to lie between background and site:

- With site ages, high scores in background come from young clades, whose columns say little each.
  There a share θ of the columns is drawn as site, and the rest as background.
- With one age, a single column of many species can outweigh the rest of the window. There each
  column is drawn from base probabilities tempered to motif^β × background^(1 − β).
"""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Floats, Ints, normalised
from phylomotif.kernels.null import Processes, Walks
from phylomotif.likelihood.pruning import Pruner
from phylomotif.likelihood.spans import Spans
from phylomotif.model.chain import raised
from phylomotif.model.parameters import Background, Motif

_BURN_IN = 2  # columns before the background's context, in which its chain forgets its start
_SHIFTS = np.array([2.0, 3.2, 4.5, 6.5])  # of tempered scores, in standard deviations of the null


class Mixture(NamedTuple):
    """The first proposal is the background, and the last the site model: θ = β = 1."""

    thetas: Floats  # [proposal]
    betas: Floats  # [proposal]
    turns: Ints  # the proposals of successive draws, over and over

    @classmethod
    def tempered(cls, deviation: float) -> Self:
        """For scores that have this standard deviation in background."""
        betas = np.minimum(_SHIFTS / max(deviation, 1.0), 1.0)
        turns = np.repeat(np.arange(len(betas) + 2), [1, 2, 2, 2, 1, 2])
        return cls(np.r_[0, np.ones(len(betas) + 1)], np.r_[betas[0], betas, 1], turns)


BACKGROUND_ALONE = Mixture(np.array([0.0, 1.0]), np.ones(2), np.zeros(1, np.int64))
BY_COLUMN = Mixture(np.array([0, 0.6, 0.85, 1]), np.ones(4), np.repeat(np.arange(4), [1, 2, 4, 3]))


def lead_in(background: Background) -> int:
    """Columns drawn before a window. After it come as many as the background's order."""
    return background.order + _BURN_IN if background.order else 0


def processes_of(
    background: Background, motif: Motif, pruner: Pruner, mixture: Mixture
) -> tuple[Processes, Spans]:
    """What draws the mixture's spans, and what weighs them. There is a motif for each β."""
    betas, kinds = np.unique(mixture.betas, return_inverse=True)
    spans = Spans(background, pruner, [_tempered(background, motif, beta) for beta in betas])
    thetas = np.outer(mixture.thetas, np.ones(motif.width + background.order))
    thetas[:, motif.width :] *= mixture.betas[:, None]  # the restart is tempered by being rarer
    contexts, bases = np.divmod(np.arange(len(spans.model.tables)), 8)
    following = 8 * ((5 * contexts + bases) % (contexts[-1] + 1)) + MISSING
    window = lead_in(background), lead_in(background) + motif.width
    weights, lanes = background.rate_weights.copy(), len(background.rates) + kinds
    return Processes(spans.model, spans.run, weights, lanes, thetas, window, following), spans


def _tempered(background: Background, motif: Motif, beta: float) -> Motif:
    order = max(background.order, motif.order)
    site, plain = (raised(one.probabilities, order).clip(1e-30) for one in (motif, background))
    between = site**beta * plain ** (1 - beta)
    # A fresh draw is a chance to leave the motif, so high scores go with fewer of them.
    rates = motif.rates * between.sum(axis=2).mean(axis=1)
    return replace(motif, probabilities=normalised(between), rates=rates)


def walks_of(pruner: Pruner, leaves: int) -> Walks:
    children: list[list[int]] = [[]] * leaves + pruner.nodes[leaves:, :2].tolist()
    parents = {child: node for node, pair in enumerate(children) for child in pair}

    def downwards(node: int, source: int) -> list[tuple[int, int, int]]:
        steps = [(node, source, node)]
        for parent, _, _ in steps:  # the list grows as it is read
            steps += [(child, parent, child) for child in children[parent]]
        return steps

    walks, sizes = [], []
    for node in pruner.clades.tolist():
        steps = downwards(node, node)
        sizes.append(len(steps))
        while node in parents:  # F81 is reversible along the reference's lineage
            parent = parents[node]
            steps += [(parent, node, node), *downwards(sum(children[parent]) - node, parent)]
            node = parent
        walks.append(steps)
    return Walks(np.array(walks, np.uint32), np.array(sizes))
