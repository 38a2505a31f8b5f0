"""What the substitutions on each branch did to a window's score, given the bases at the leaves.

The ancestors' bases are reconstructed under the background, which favours neither gain nor loss.
"""

import numpy as np

from phylomotif.arrays import Bytes, Floats
from phylomotif.kernels.pruning import OBSERVED
from phylomotif.likelihood.pruning import LEAST_GAMMA
from phylomotif.model.parameters import Background


def score_changes(background: Background, weights: Floats, codes: Bytes) -> Floats:
    """[node, 2, site] the expected sum of the rises, and of the falls, on the branch above.

    `weights` are [position, base], and `codes` are [species, site, position].
    """
    tree, composition = background.topology, background.composition
    gammas = np.maximum(background.gammas, LEAST_GAMMA)[:, None, None]
    draws = gammas * np.tile(composition, (4, 1))  # [node, parent's base, child's base]
    transitions = draws + (1 - gammas) * np.eye(4)
    row_of = {name: row for row, name in enumerate(background.species)}

    partials, messages = list[Floats](), list[Floats]()  # [node][position, base, site]
    for node, children in enumerate(tree.children):
        if children:
            partial = messages[children[0]].copy()
            for child in children[1:]:
                partial *= messages[child]
                partial /= partial.sum(axis=1, keepdims=True)
        else:
            partial = OBSERVED.T.take(codes[row_of[tree.names[node]]].T, axis=1).swapaxes(0, 1)
        partials.append(partial)
        messages.append(transitions[node] @ partial)

    steps = weights[:, None, :] - weights[:, :, None]
    effects = np.maximum([steps, -steps], 0) * composition  # [2, position, parent's, child's]
    changes = np.zeros((len(tree), 2, codes.shape[1]))
    root = partials[-1] * composition[:, None]
    posteriors = {len(tree) - 1: root / root.sum(axis=1, keepdims=True)}
    for node in reversed(range(len(tree) - 1)):
        outside = posteriors[tree.parents[node]] / messages[node]
        changes[node] = gammas[node] * np.einsum("kwbs,wbs->ks", effects @ partials[node], outside)
        if tree.children[node]:
            posteriors[node] = (transitions[node].T @ outside) * partials[node]
    return changes
