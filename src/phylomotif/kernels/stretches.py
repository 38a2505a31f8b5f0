"""Forward and backward passes of a hidden Markov model whose states last for stretches.

From state s the chain goes on to `successors[s]` with probability `stays[s]`, and otherwise starts
a new stretch in a state drawn from `entries`. A step therefore costs one operation a state.
"""

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.vectors import scratch


@kernel
def follow_stretches(
    emissions: Floats,
    regions: Ints,
    successors: Ints,
    stays: Floats,
    entries: Floats,
    before: Floats,
    after: Floats,
    counts: Floats,
) -> None:
    """Fill [column, state] `before`, the state's probability given the columns to the left, and
    `after`, in proportion to the likelihood of those to the right. Add up the expected `counts`
    of entering (row 0), staying in (1) and leaving (2) each state."""
    states = len(stays)
    ahead = scratch(states, np.float64)
    for region in range(len(regions)):
        start, stop = regions[region, 0], regions[region, 1]
        for state in range(states):
            before[start, state] = entries[state]
            after[stop - 1, state] = 1.0
        for column in range(start, stop - 1):
            mass = leaving = 0.0
            for state in range(states):
                ahead[state] = before[column, state] * emissions[column, state]
                mass += ahead[state]
                leaving += ahead[state] * (1 - stays[state])
            for state in range(states):
                following = successors[state]
                arriving = ahead[state] * stays[state] + leaving * entries[following]
                before[column + 1, following] = arriving / mass
        for column in range(stop - 2, start - 1, -1):
            anew = mass = leaving = 0.0
            for state in range(states):
                ahead[state] = emissions[column + 1, state] * after[column + 1, state]
                anew += entries[state] * ahead[state]
            for state in range(states):
                value = stays[state] * ahead[successors[state]] + (1 - stays[state]) * anew
                after[column, state] = value
                mass += before[column, state] * emissions[column, state] * value
            for state in range(states):
                here = before[column, state] * emissions[column, state] / mass
                counts[1, state] += here * stays[state] * ahead[successors[state]]
                counts[2, state] += here * (1 - stays[state]) * anew
                leaving += here * (1 - stays[state])
                after[column, state] /= mass
            for state in range(states):
                counts[0, state] += leaving * entries[state] * ahead[state]
        mass = 0.0
        for state in range(states):
            ahead[state] = entries[state] * emissions[start, state] * after[start, state]
            mass += ahead[state]
        for state in range(states):
            counts[0, state] += ahead[state] / mass
