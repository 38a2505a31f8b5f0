"""Forward and backward passes of a hidden Markov model whose states last for stretches.

The chain stays in its state, or starts a new stretch in one that is drawn anew. A step therefore
costs one operation a state. States fill whole vectors; the spare ones are never entered.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.vectors import clear, load, scratch, store, total

LANES = 8


class Chain(NamedTuple):
    """Probabilities by state, in single precision."""

    entries: Floats
    stays: Floats
    usual: Floats  # how often each holds


class Passes(NamedTuple):
    predicted: Floats  # [column] its emission: the mean of what the left and the right predict
    in_first: Floats  # [column] the posterior of state 0
    entered: Floats  # [state] expected counts, which start as zeros
    stayed: Floats
    left: Floats
    before: Floats  # [column of one run, state] given the columns to the left


@kernel
def follow_stretches(emissions: Floats, runs: Ints, chain: Chain, passes: Passes) -> None:
    """Along each [run, (start, stop)] of [column, state] emissions."""
    (entries, stays, usual), (predicted, in_first, entered, stayed, left, before) = chain, passes
    states, zero = len(stays), load(stays, 0, LANES) * 0.0
    ahead = scratch(states, np.float32)  # in proportion to the likelihood from the next column on
    for run in range(len(runs)):
        start, stop = runs[run, 0], runs[run, 1]
        for state in range(states):
            before[0, state] = entries[state]
        for column in range(start, stop - 1):
            here, mass, leaving = states * (column - start), zero, zero
            for at in range(0, states, LANES):
                joint = load(before, here + at, LANES) * load(
                    emissions, states * column + at, LANES
                )
                staying = joint * load(stays, at, LANES)
                store(ahead, at, staying)
                mass, leaving = mass + joint, leaving + joint * (1.0 - load(stays, at, LANES))
            scale, anew = np.float32(1) / total(mass), total(leaving)
            for at in range(0, states, LANES):
                arriving = load(ahead, at, LANES) + load(entries, at, LANES) * anew
                store(before, here + states + at, arriving * scale)
        clear(ahead)
        anew = np.float32(1)
        for column in range(stop - 1, start - 1, -1):
            here, is_inner = states * (column - start), np.float32(column < stop - 1)
            mass = leaving = from_left = from_right = expected = zero
            for at in range(0, states, LANES):
                emitted, stay = load(emissions, states * column + at, LANES), load(stays, at, LANES)
                after = stay * (load(ahead, at, LANES) + (1 - is_inner)) + (1.0 - stay) * anew
                joint, prior = load(before, here + at, LANES) * emitted, load(usual, at, LANES)
                mass, leaving = mass + joint * after, leaving + joint * (1.0 - stay)
                from_left, from_right = from_left + joint, from_right + after * prior * emitted
                expected = expected + after * prior
            predicted[column] = (total(from_left) + total(from_right) / total(expected)) / 2
            scale, entering = np.float32(1) / total(mass), zero
            for at in range(0, states, LANES):
                emitted, stay = load(emissions, states * column + at, LANES), load(stays, at, LANES)
                later, entry = load(ahead, at, LANES), load(entries, at, LANES)
                joint = load(before, here + at, LANES) * emitted * (scale * is_inner)
                store(stayed, at, load(stayed, at, LANES) + joint * stay * later)
                store(left, at, load(left, at, LANES) + joint * (1.0 - stay) * anew)
                store(
                    entered, at, load(entered, at, LANES) + entry * later * (total(leaving) * scale)
                )
                later = (stay * (later + (1 - is_inner)) + (1.0 - stay) * anew) * emitted * scale
                store(ahead, at, later)
                entering = entering + entry * later
            in_first[column], anew = before[column - start, 0] * ahead[0], total(entering)
        for state in range(states):
            entered[state] += entries[state] * ahead[state] / anew
