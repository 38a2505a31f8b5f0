"""From base probabilities and rates to what pruning reads, and from its gradient to events."""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.pruning import Evolution, Gradient
from phylomotif.kernels.vectors import clear


class Process(NamedTuple):
    """The parameters of each position, on a tree."""

    probabilities: Floats  # [position, context, base]
    rates: Floats  # [position]
    mixing: Floats  # [context with missing bases, whole context] the one as a mixture of the others
    times: Floats  # [node] -log(1 - γ), which may be infinite
    model: Evolution  # the same as pruning reads it


class Events(NamedTuple):
    """The expected hidden events, which are all that an M-step needs.

    A branch is hit at rate r for its time, and a base is drawn afresh if it is hit at all. With
    hits counted too, rates and lengths are hits over exposure, in closed form. A branch with γ = 1
    says nothing about rates, and counts neither.
    """

    draws: Floats  # [position, context, base]
    hits: Floats  # [position, node]
    exposure: Floats  # [position, node] the hits expected at rate 1

    @classmethod
    def blank(cls, process: Process) -> Self:
        shape = (len(process.rates), len(process.times))
        return cls(np.zeros(process.probabilities.shape), np.zeros(shape), np.zeros(shape))


@kernel
def update_model(process: Process) -> None:
    probabilities, rates, mixing, times, model = process
    for position in range(len(rates)):
        for node in range(len(times)):
            model.gammas[node, position] = -np.expm1(-rates[position] * times[node])
    for word in range(len(model.tables)):
        context, base = word >> 3, word & 7
        for position in range(len(rates)):
            model.tables[word, position] = base >= 4
        for whole in range(mixing.shape[1] if base < 4 else 0):
            if mixing[context, whole] > 0:
                for position in range(len(rates)):
                    added = mixing[context, whole] * probabilities[position, whole, base]
                    model.tables[word, position] += added


@kernel
def count_events(process: Process, gradient: Gradient, events: Events) -> None:
    """Hits and exposure are filled only if the gradient has branches."""
    probabilities, rates, mixing, times, model = process
    (slopes, branches), (draws, hits, exposure) = gradient, events
    clear(draws)
    for word in range(len(slopes)):
        context, base = word >> 3, word & 7
        for whole in range(mixing.shape[1] if base < 4 else 0):
            if mixing[context, whole] > 0:
                for position in range(len(rates)):
                    slope = mixing[context, whole] * slopes[word, position]
                    draws[position, whole, base] += slope * probabilities[position, whole, base]
    for node in range(len(branches)):
        for position in range(len(rates) if 0 < times[node] < np.inf else 0):
            drawn, kept = branches[node, 0, position], branches[node, 1, position]
            hits_a_draw = rates[position] * times[node] / model.gammas[node, position]
            hits[position, node] = drawn * hits_a_draw
            exposure[position, node] = (drawn + kept) * times[node]
