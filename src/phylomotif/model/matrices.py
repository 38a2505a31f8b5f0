"""Motifs as databases hold them: one matrix of base probabilities."""

from dataclasses import dataclass

import numpy as np

from phylomotif.arrays import Floats, freeze_arrays, normalised


@dataclass(frozen=True, eq=False)
class KnownMotif:
    identifier: str
    name: str  # "" where the file gives the identifier alone
    matrix: Floats  # [position, base]; rows sum to 1, and may hold zeros
    sites: float | None = None  # how many sites it was counted from, where the file says
    e_value: float | None = None  # how many motifs as good chance would give; 0 is the best

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def smoothed(self) -> Floats:
        """The matrix with one site's worth of pseudocounts, so that no base is impossible."""
        return normalised(self.matrix * min(self.sites or 100, 1000) + 0.25)


def similarity(first: Floats, second: Floats, both_strands: bool = True) -> tuple[float, int, bool]:
    """The best correlation of two matrices over all their columns, at any shift and strand.

    Also gives where `second` starts within `first`, and whether it is reverse complemented there.
    """
    centred = first - 0.25
    norm = np.linalg.norm(centred) * np.linalg.norm(second - 0.25)
    best = (0.0, 0, False)
    for is_reversed in (False, True)[: 1 + both_strands]:
        other = (second[::-1, ::-1] if is_reversed else second) - 0.25
        products = np.correlate(centred.ravel(), other.ravel(), "full")[3::4]
        shift = int(products.argmax())
        if norm and products[shift] / norm > best[0]:
            best = (float(products[shift] / norm), shift - len(second) + 1, is_reversed)
    return best


def information(matrix: Floats) -> Floats:
    """[position] bits, against four equally likely bases."""
    bits: Floats = (matrix * np.log2(np.maximum(4 * matrix, 1e-300))).sum(axis=-1)
    return bits


def periodicity(matrix: Floats, period: int) -> float:
    """The share of the matrix's signal that recurs so many positions on."""
    centred = matrix - 0.25
    return float(np.vdot(centred[:-period], centred[period:]) / (np.vdot(centred, centred) + 0.01))
