"""A bounded share of the data: past some size, more of it makes a fit slower and no better."""

from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments, Region
from phylomotif.arrays import Ints, ranges
from phylomotif.likelihood.placement import summits

FITTED_COLUMNS = 240_000
"""In which a motif's rates, ages and dependencies are fitted on the tree."""
_LEAST_REGIONS = 20  # no region may take more than this share of a sample that is too small for all


def sample(alignments: Alignments, columns: int, seed: int) -> tuple[Alignments, Ints]:
    """Random regions, in order, with at most so many columns, and where those were in the whole.

    A very long region gives only the part about its summit.
    """
    if alignments.column_count <= columns:
        return alignments, np.arange(alignments.column_count)
    lengths = np.minimum(alignments.lengths, columns // min(_LEAST_REGIONS, len(alignments)))
    order = np.random.default_rng(seed).permutation(len(alignments))
    chosen = np.sort(order[np.cumsum(lengths[order]) <= columns])
    lengths, centres = lengths[chosen], summits(alignments)[chosen].astype(np.int64)
    begins, ends = alignments.offsets[chosen], alignments.offsets[chosen + 1]
    starts = np.clip(centres - lengths // 2, begins, ends - lengths)
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    taken = ranges(starts, lengths)
    regions = tuple(
        alignments.regions[index]
        if length == end - begin
        else Region(alignments.regions[index].name, summit=int(summit))
        for index, length, begin, end, summit in zip(
            chosen, lengths, begins, ends, centres - starts, strict=True
        )
    )
    insertions = alignments.insertions.around(chosen, starts - begins, starts - begins + lengths)
    letters = alignments.letters[:, taken]
    part = replace(
        alignments, regions=regions, offsets=offsets, letters=letters, insertions=insertions
    )
    return part, taken
