"""Sum over all sets of sites that do not overlap, in one pass along each region."""

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel


@kernel
def sum_site_sets(
    logs: Floats, offsets: Ints, spacing: int, some: Floats, before: Floats, totals: Floats
) -> None:
    """A set weighs the product of the odds of its sites, whose `logs` are by their first column.

    Fill the log weights of all sets that leave room for a site at each column, `spacing` after
    their last, and of each region's sets but the empty one.
    """
    for region in range(len(totals)):
        total = -np.inf
        for column in range(offsets[region], offsets[region + 1]):
            is_first = column - spacing < offsets[region]
            before[column] = 0.0 if is_first else np.logaddexp(0.0, some[column - spacing])
            some[column] = total = np.logaddexp(total, before[column] + logs[column])
        totals[region] = total
