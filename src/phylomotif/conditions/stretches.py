"""One observation for each stretch of sequence, however many rows of the table hold it.

The chain reads a shared stretch only in the region that starts first. So that region also stands
for the other rows that cover it: it takes the mean of their numbers, and each label as far as
the rows with it reach.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from phylomotif.alignment import Alignments, Locus
from phylomotif.arrays import Ints, ranges
from phylomotif.duplicates import genome_overlaps, has_coordinates
from phylomotif.results.conditions import NUMBERS, Condition

_COVERED = 0.5  # of a stretch, which rows with a value must cover for it to have one
_SPAN = 1 << 40  # more than any chromosome has


class Stretches:
    def __init__(self, rows: Alignments, used: Alignments) -> None:
        """`used` are the `rows` without duplicates, in any order."""
        by_place = has_coordinates(rows)
        own, loci = (_loci(one, by_place) for one in (used, rows))
        shape = len(used), len(rows)
        starts, ends, row_starts, row_ends = _on_one_axis(own, loci)
        numbers = {locus: number for number, locus in enumerate(own)}
        twins = np.array([(numbers[one], at) for at, one in enumerate(loci) if one in numbers]).T
        self._twins = sparse.csr_array((np.ones(twins.shape[1]), tuple(twins)), shape)
        for index, _, shared, _ in genome_overlaps(own):
            starts[index] += shared
        read = np.flatnonzero(starts < ends)
        read = read[np.argsort(starts[read])]
        firsts = ends[read].searchsorted(row_starts, "right")
        counts = starts[read].searchsorted(row_ends) - firsts
        stretch, row = read[ranges(firsts, counts)], np.repeat(np.arange(len(rows)), counts)
        covered = np.minimum(ends[stretch], row_ends[row]) - np.maximum(
            starts[stretch], row_starts[row]
        )
        shares = covered / (ends - starts)[stretch]
        self._shares = sparse.csr_array((shares, (stretch, row)), shape)

    def of(self, condition: Condition) -> Condition:
        """From a value for each row to one for what is read of each region."""
        return _pooled(condition, self._shares)

    def of_regions(self, condition: Condition) -> Condition:
        """To one for each region as a whole, from its own row and those that repeat it."""
        return _pooled(condition, self._twins)


def _pooled(condition: Condition, shares: sparse.csr_array) -> Condition:
    weights, sums = shares @ ~np.isnan(condition.values), shares @ np.nan_to_num(condition.values)
    values = sums / weights.clip(_COVERED) if condition.kind == NUMBERS else sums.clip(max=1)
    return condition._replace(values=np.where(weights >= _COVERED, values, np.nan))


def _loci(regions: Alignments, by_place: bool) -> list[Locus]:
    """Without coordinates, each distinct sequence is a chromosome of its own."""
    if by_place:
        return [region.locus for region in regions.regions if region.locus]
    text, ends = regions.letters[0].tobytes().decode().upper(), regions.offsets.tolist()
    return [Locus(text[a:b], 0, b - a) for a, b in pairwise(ends)]


def _on_one_axis(*lists: list[Locus]) -> list[Ints]:
    """The starts and the ends of each list."""
    numbers: dict[str, int] = {}
    bounds = []
    for loci in lists:
        origins = _SPAN * np.array([numbers.setdefault(one.chrom, len(numbers)) for one in loci])
        bounds += [origins + [one.start for one in loci], origins + [one.end for one in loci]]
    return bounds
