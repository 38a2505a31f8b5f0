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

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats, Ints, normalised
from phylomotif.kernels.evolution import Process
from phylomotif.kernels.null import Processes, Walks
from phylomotif.likelihood.patterns import cut_contexts
from phylomotif.likelihood.pruning import Pruner
from phylomotif.model.chain import raised
from phylomotif.model.parameters import Background, Motif

_BURN_IN = 2  # columns before the background's context, in which its chain forgets its start
_SHIFTS = np.array([2.0, 3.2, 4.5, 6.5])  # of tempered scores, in standard deviations of the null


class Mixture(NamedTuple):
    """The last proposal is the site model: θ = β = 1."""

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
BY_COLUMN = Mixture(np.array([0, 0.5, 0.8, 1]), np.ones(4), np.repeat(np.arange(4), [1, 2, 3, 4]))


class _Positions(NamedTuple):
    tables: Floats  # [position, word]
    gammas: Floats  # [position, node]

    @classmethod
    def of(cls, process: Process) -> Self:
        count, model = len(process.rates), process.model
        return cls(model.tables.T[:count].copy(), model.gammas.T[:count].copy())


def lead_in(background: Background) -> int:
    """Columns drawn before a window. After it come as many as the background's order."""
    return background.order + _BURN_IN if background.order else 0


def processes_of(
    background: Background, motif: Motif, pruner: Pruner, mixture: Mixture
) -> Processes:
    """The background's positions, then for each β the motif's and the restarted background's."""
    order, categories = max(background.order, motif.order), len(background.rates)
    around = np.repeat(raised(background.probabilities, order)[None], categories, axis=0)
    plain = _Positions.of(pruner.process(around, background.rates))
    site = _Positions.of(pruner.process(raised(motif.probabilities, order), motif.rates))
    words = plain.tables.shape[1]
    restarted = [plain.tables[:, cut_contexts(n, order)[:words]] for n in range(background.order)]
    own = np.vstack([site.tables, *restarted]).reshape(-1, words // 8, 8)[:, :, :4]
    own_gammas = np.vstack([site.gammas, *[plain.gammas] * background.order])
    own_weights = np.r_[np.ones(motif.width), np.tile(background.rate_weights, background.order)]

    tables, gammas = [plain.tables], [plain.gammas]
    betas, copies = np.unique(mixture.betas, return_inverse=True)
    for beta in betas:
        between = own**beta * plain.tables[0].reshape(-1, 8)[:, :4] ** (1 - beta)
        tables.append(np.dstack([normalised(between), np.ones_like(between)]).reshape(-1, words))
        # A fresh draw is a chance to leave the motif, so high scores go with fewer of them.
        draws = own_gammas * between.sum(axis=2).mean(axis=1, keepdims=True)
        gammas.append(draws / (draws + (1 - own_gammas)))

    firsts = np.r_[: motif.width, motif.width + categories * np.arange(background.order)]
    contexts, bases = np.divmod(np.arange(words), 8)
    return Processes(
        np.vstack(tables),
        np.vstack(gammas),
        np.r_[background.rate_weights, np.tile(own_weights, len(betas))],
        categories,
        categories + len(own) * copies[:, None] + firsts,
        mixture.thetas,
        (lead_in(background), lead_in(background) + motif.width),
        8 * ((5 * contexts + bases) % 5**order),
    )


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
    return Walks(pruner.nodes, np.array(walks, np.uint32), np.array(sizes))
