"""Sum over all sets of sites that do not overlap, in one pass along each region."""

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel

_LARGEST = 1e100


@kernel
def sum_site_sets(
    logs: Floats, odds: Floats, offsets: Ints, spacing: int, before: Floats, totals: Floats
) -> None:
    """A set weighs the product of the odds of its sites, which are by their first column.

    Fill the weight of all sets that leave room for a site at each column, `spacing` after their
    last, as `before[0] × exp(before[1])`; and the log weight of each region's sets but the empty
    one. `odds` adds up the [strand, column] `logs`, and may have overflowed.
    """
    weights, scales = before[0], before[1]
    for region in range(len(totals)):
        start, stop = offsets[region], offsets[region + 1]
        some, empty, scale = 0.0, 1.0, 0.0
        for column in range(start, stop):
            if column - start < spacing:
                weights[column], scales[column] = 1.0, 0.0
            added = weights[column] * odds[column]
            if scales[column] == scale and added < _LARGEST:
                some += added
            else:
                for strand in range(len(logs)):
                    more = logs[strand, column] + np.log(weights[column]) + scales[column] - scale
                    if more > np.log(_LARGEST):
                        some, scale = some * np.exp(-more) + 1, scale + more
                        empty = np.exp(-scale)
                    else:
                        some += np.exp(more)
            if column + spacing < stop:
                weights[column + spacing], scales[column + spacing] = some + empty, scale
        totals[region] = np.log(some) + scale
