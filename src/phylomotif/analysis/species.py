"""Each species' own motif, and how two of them differ."""

from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.analysis.balance import balance_p_values
from phylomotif.analysis.site_counts import base_counts, base_probabilities
from phylomotif.arrays import Bytes, Floats
from phylomotif.statistics.multiple import holm


class SpeciesDifference(NamedTuple):
    """Two species' motifs, counted in the columns where both have a base."""

    sites: int  # that the two share
    first: Floats  # [position, base]
    second: Floats
    p_values: Floats  # [position]; NaN where the two hardly ever differ

    @property
    def heights(self) -> Floats:
        return difference_heights(self.first, self.second)

    @property
    def adjusted_p_values(self) -> Floats:
        """Corrected for the number of positions."""
        return holm(self.p_values)

    @property
    def p_value(self) -> float:
        """For a difference at any position."""
        return float(np.nan_to_num(self.adjusted_p_values, nan=1.0).min())


def species_matrix(sites: Bytes, row: int) -> Floats:
    """[position, base] one species' motif, from [site, species, position] codes."""
    return base_probabilities(base_counts(sites[:, row]))


def species_difference(sites: Bytes, second: int, first: int = 0) -> SpeciesDifference:
    """Compare two rows of [site, species, position] codes; by default one is the reference."""
    pair = sites[:, [first, second]]
    is_shared = (pair != MISSING).all(axis=1)
    pair = np.where(is_shared[:, None], pair, np.uint8(MISSING))
    return SpeciesDifference(
        int(is_shared.any(axis=1).sum()),
        species_matrix(pair, 0),
        species_matrix(pair, 1),
        balance_p_values(pair[:, 0], pair[:, 1]),
    )


def divergences(first: Floats, second: Floats) -> Floats:
    """[position] the Jensen-Shannon divergence of two [position, base] matrices, in bits."""
    both = np.array([first, second])
    ratios = np.divide(both, both.mean(axis=0), out=np.ones_like(both), where=both > 0)
    bits: Floats = np.maximum((both * np.log2(ratios)).sum(axis=2).mean(axis=0), 0.0)
    return bits


def difference_heights(first: Floats, second: Floats) -> Floats:
    """[position, base] the letters of a difference logo: each position's divergence, shared among
    the bases by their change, and positive for those that are commoner in the second."""
    changes = second - first
    shares = changes / np.maximum(np.abs(changes).sum(axis=1, keepdims=True), 1e-12)
    heights: Floats = shares * divergences(first, second)[:, None]
    return heights
