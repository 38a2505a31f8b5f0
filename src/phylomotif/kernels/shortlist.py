"""Sum the log likelihoods of cells over a few chosen windows, and hand their weights back."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.overlap import Terms
from phylomotif.kernels.pruning import RUN
from phylomotif.kernels.vectors import clear

_NEGLIGIBLE = 1e-15


class Entries(NamedTuple):
    """The cells that each window adds up."""

    firsts: Ints  # [window + 1]
    cells: Ints  # [entry]
    multiplicities: Floats  # [entry]


@kernel
def list_cells(
    terms: Terms, starts: Ints, entries: Entries, slots: Ints, patterns: Ints, positions: Ints
) -> int:
    """Fill the entries, whose `firsts` are given, of the windows that start at these steps.

    `slots[pattern, position // RUN]` starts as zeros. Each distinct run of cells gets its pattern
    and first position listed, and their number is returned.
    """
    firsts, cells, multiplicities = entries
    count = 0
    for window in range(len(starts)):
        start = np.uint64(starts[window])
        term = np.uint64(terms.firsts[start])
        for entry in range(firsts[window], firsts[window + 1]):
            pattern, position = terms.phrases[term], np.uint32(terms.steps[term] - start)
            run, lane = position // RUN, position % RUN
            if slots[pattern, run] == 0:
                patterns[count], positions[count] = pattern, RUN * run
                count += 1
                slots[pattern, run] = count
            cells[entry] = RUN * (slots[pattern, run] - 1) + lane
            multiplicities[entry] = terms.multiplicities[term]
            term += np.uint64(1)
    return count


@kernel
def sum_entries(entries: Entries, logs: Floats, sums: Floats) -> None:
    """Fill `sums[age, window]` from `logs[age, cell]`."""
    firsts, cells, multiplicities = entries
    for age in range(len(logs)):
        for window in range(len(firsts) - 1):
            value = 0.0
            for entry in range(firsts[window], firsts[window + 1]):
                value += multiplicities[entry] * logs[age, cells[entry]]
            sums[age, window] = value


@kernel
def scatter_entries(entries: Entries, weights: Floats, totals: Floats) -> None:
    """The transpose of `sum_entries`."""
    firsts, cells, multiplicities = entries
    clear(totals)
    for age in range(len(totals)):
        for window in range(len(firsts) - 1):
            weight = weights[age, window]
            if weight > _NEGLIGIBLE:
                for entry in range(firsts[window], firsts[window + 1]):
                    totals[age, cells[entry]] += multiplicities[entry] * weight
