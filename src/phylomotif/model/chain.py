"""Tables of a Markov chain over bases, shaped [..., context, base].

A context is the `order` bases before, read as a number in base 4 with the oldest base first.
A motif's chain starts at its first position, so position w < order has equal rows wherever
contexts differ only in bases before the motif.
"""

from functools import cache

import numpy as np

from phylomotif.arrays import Floats, normalised, read_only

_SETTLING = 200  # bases after which a chain has forgotten its start


def order_of(table: Floats) -> int:
    return int(table.shape[-2]).bit_length() // 2


def raised(table: Floats, order: int) -> Floats:
    """The same chain, written as one of a higher order."""
    return np.tile(table, (4 ** (order - order_of(table)), 1))


@cache
def missing_context_weights(order: int) -> Floats:
    """[5^order, 4^order]: a context with missing bases (digit 4) is the mean of those it may be."""
    one_base = np.vstack([np.eye(4), np.full(4, 0.25)])
    weights: Floats = np.ones((1, 1))
    for _ in range(order):
        weights = np.kron(weights, one_base)
    return read_only(weights)


def joint_probabilities(motif_table: Floats) -> Floats:
    """[position, context, base]: the probability of each context and base together.

    Bases before the motif's first position are uniform, and no position depends on them.
    """
    contexts = motif_table.shape[1]
    joint = np.empty_like(motif_table)
    before = np.full(contexts, 1 / contexts)
    for position, table in enumerate(motif_table):
        joint[position] = before[:, None] * table
        before = joint[position].reshape(4, contexts).sum(axis=0)
    return joint


def stationary_joint(background_table: Floats) -> Floats:
    """[context, base] the probability of each word, long after the chain has started."""
    joint: Floats = joint_probabilities(np.repeat(background_table[None], _SETTLING, axis=0))[-1]
    return joint


def reverse_complemented(background_table: Floats) -> Floats:
    """The chain that the other strand of a long sequence follows."""
    by_base = stationary_joint(background_table).reshape((4,) * (order_of(background_table) + 1))
    return normalised(np.flip(by_base.T).reshape(background_table.shape))
