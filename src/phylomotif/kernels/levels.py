"""Forward and backward passes over a motif's positions, which are flat, weak or strong.

`transitions` has a row for each level, and a last one for the start. `ends` weighs the last level.
"""

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.kernels.compiler import kernel, part
from phylomotif.kernels.vectors import scratch


@part
def _advance(
    likelihoods: Floats, transitions: Floats, first: int, position: int, levels: Floats
) -> float:
    """Fill the level's probability at a position, given those from `first`; return their sum."""
    total = 0.0
    for level in range(3):
        arriving = transitions[3, level]
        if position > first:
            arriving = 0.0
            for earlier in range(3):
                arriving += levels[position - 1, earlier] * transitions[earlier, level]
        levels[position, level] = arriving * likelihoods[position, level]
        total += levels[position, level]
    for level in range(3):
        levels[position, level] /= total
    return total


@part
def _ending(levels: Floats, position: int, ends: Floats) -> float:
    return float(
        levels[position, 0] * ends[0]
        + levels[position, 1] * ends[1]
        + levels[position, 2] * ends[2]
    )


@kernel
def run_evidences(
    likelihoods: Floats,
    scales: Floats,
    transitions: Floats,
    ends: Floats,
    levels: Floats,
    evidences: Floats,
) -> None:
    """Fill [first, last] log marginal likelihoods. `scales` are logs taken out of each position."""
    for first in range(len(likelihoods)):
        total = 0.0
        for last in range(first, len(likelihoods)):
            total += np.log(_advance(likelihoods, transitions, first, last, levels)) + scales[last]
            evidences[first, last] = total + np.log(_ending(levels, last, ends))


@kernel
def level_posteriors(
    likelihoods: Floats, transitions: Floats, ends: Floats, levels: Floats
) -> float:
    """Fill [position, level] posteriors, and return the log marginal likelihood."""
    last, total, smoothed = len(likelihoods) - 1, 0.0, scratch(3, np.float64)
    first = last - last  # a literal 0 would be a type of its own, and compiled for again
    for position in range(last + 1):
        total += np.log(_advance(likelihoods, transitions, first, position, levels))
    ending = _ending(levels, last, ends)
    for level in range(3):
        levels[last, level] *= ends[level] / ending
    for position in range(last - 1, -1, -1):
        for later in range(3):
            arriving = 0.0
            for level in range(3):
                arriving += levels[position, level] * transitions[level, later]
            smoothed[later] = levels[position + 1, later] / arriving
        for level in range(3):
            onwards = 0.0
            for later in range(3):
                onwards += transitions[level, later] * smoothed[later]
            levels[position, level] *= onwards
    return float(total + np.log(ending))
