"""Mutual information between a motif position and the bases before it, in bits."""

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.model.chain import joint_probabilities, raised
from phylomotif.model.parameters import Motif

PROFILE_ORDERS = (1, 2)


def model_profile(motif: Motif, order: int) -> Floats:
    """[position] under the motif's own distribution; NaN for the first `order` positions."""
    joint = joint_probabilities(raised(motif.probabilities, max(order, motif.order)))
    bits = mutual_information(joint.reshape(motif.width, -1, 4**order, 4).sum(axis=1))
    bits[:order] = np.nan
    return bits


def profile_points(motif: Motif) -> list[tuple[int, int, float]]:
    """The order, the position from 1 and the bits, for each order that the motif has."""
    return [
        (order, position, bits)
        for order in PROFILE_ORDERS[: motif.order]
        for position, bits in enumerate(model_profile(motif, order)[order:].tolist(), order + 1)
    ]


def mutual_information(tables: Floats | Ints) -> Floats:
    """Of [..., context, base] counts or probabilities."""
    joint = tables / tables.sum(axis=(-2, -1), keepdims=True)
    apart = joint.sum(axis=-1, keepdims=True) * joint.sum(axis=-2, keepdims=True)
    ratios = np.divide(joint, apart, out=np.ones_like(joint), where=joint > 0)
    bits: Floats = np.maximum((joint * np.log2(ratios)).sum(axis=(-2, -1)), 0.0)
    return bits
