"""The bases that other species have where the reference has a gap.

They are kept as a list and not as columns: unaligned stretches each need columns of their own, so
a matrix would grow with the square of the species.
"""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Bools, Bytes, Ints


class Insertions(NamedTuple):
    """One entry a base, ordered by region. Bases of equal region, place and rank are aligned."""

    regions: Ints
    places: Ints  # how many of the region's reference bases lie before it
    ranks: Ints  # its column within that gap of the reference
    rows: Ints  # its species
    letters: Bytes

    @classmethod
    def none(cls) -> Self:
        numbers = np.empty(0, np.int32)
        return cls(numbers, numbers, numbers, np.empty(0, np.int16), np.empty(0, np.uint8))

    def at(self, chosen: Ints | Bools | slice) -> Self:
        return type(self)(*(values[chosen] for values in self))
