"""Forward and backward passes of a hidden Markov model whose states last for stretches.

It stays in its state, or starts a new stretch in one that is drawn anew. A step therefore
costs one operation a state. States fill whole vectors; the spare ones are never entered.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.vectors import add_to, load, scratch, store, total

LANES = 8


class States(NamedTuple):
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
def follow_stretches(emissions: Floats, runs: Ints, model: States, passes: Passes) -> None:
    """Along each [run, (start, stop)] of [column, state] emissions."""
    (entries, stays, usual), (predicted, in_first, entered, stayed, left, before) = model, passes
    states, zero = len(stays), load(stays, 0, LANES) * 0.0
    ahead = scratch(states, np.float32)  # in proportion to the likelihood from the next column on
    for run in range(len(runs)):
        start, stop = runs[run, 0], runs[run, 1]
        for at in range(0, states, LANES):
            store(before, at, load(entries, at, LANES))
            store(ahead, at, zero + 1.0)

        for column in range(start, stop - 1):
            here, there, mass, leaving = states * (column - start), states * column, zero, zero
            for at in range(0, states, LANES):
                joint = load(before, here + at, LANES) * load(emissions, there + at, LANES)
                stay = load(stays, at, LANES)
                store(before, here + states + at, joint * stay)
                mass, leaving = mass + joint, leaving + joint * (1.0 - stay)
            scale, anew = np.float32(1) / total(mass), total(leaving)
            for at in range(0, states, LANES):
                arriving = load(before, here + states + at, LANES) + load(entries, at, LANES) * anew
                store(before, here + states + at, arriving * scale)

        anew = np.float32(1)  # the likelihood from the next column on, if a stretch starts there
        for column in range(stop - 1, start - 1, -1):
            here, there = states * (column - start), states * column
            mass = leaving = from_left = from_right = expected = entering = zero
            for at in range(0, states, LANES):
                emitted, stay = load(emissions, there + at, LANES), load(stays, at, LANES)
                after = stay * load(ahead, at, LANES) + (1.0 - stay) * anew
                joint, prior = load(before, here + at, LANES) * emitted, load(usual, at, LANES)
                mass, leaving = mass + joint * after, leaving + joint * (1.0 - stay)
                from_left, from_right = from_left + joint, from_right + after * prior * emitted
                expected = expected + after * prior
            predicted[column] = (total(from_left) + total(from_right) / total(expected)) / 2
            scale = np.float32(1) / total(mass)
            counted = scale if column < stop - 1 else np.float32(0)  # no step follows the last
            for at in range(0, states, LANES):
                emitted, stay = load(emissions, there + at, LANES), load(stays, at, LANES)
                later, entry = load(ahead, at, LANES), load(entries, at, LANES)
                staying, going = stay * later * emitted, (1.0 - stay) * anew * emitted
                weight = load(before, here + at, LANES) * counted
                add_to(stayed, at, weight * staying)
                add_to(left, at, weight * going)
                add_to(entered, at, entry * later * (total(leaving) * counted))
                store(ahead, at, (staying + going) * scale)
                entering = entering + entry * (staying + going)
            in_first[column], anew = before[column - start, 0] * ahead[0], total(entering) * scale
        for at in range(0, states, LANES):
            add_to(entered, at, load(entries, at, LANES) * load(ahead, at, LANES) / anew)
