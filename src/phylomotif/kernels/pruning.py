"""Felsenstein's pruning for F81 with contexts, and the downward pass that gives its gradient.

The unit of work is a cell: one column pattern under one position's parameters. A position is a
motif position or a rate category of the background. Cells come in runs of one pattern at successive
positions, which lie in the lanes of a vector, so nothing is gathered or summed across lanes.

    words[pattern, row]    8 × context + base, for each row of the column
    tables[word, position] π(base | context); 1 for a missing base
    gammas[node, position] the probability of a fresh draw on the branch above the node
    nodes[node]            left child, right child, the row that gives the context, and that of γ

Both tables have RUN spare positions at their end. The tree is binary. Its leaves come first, in
the order of the rows, and then the ancestors from the bottom up. Subtrees without data are left
out, as they sum to 1 whatever the parameters.
"""

from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Floats, Ints, aligned_zeros
from phylomotif.kernels.compiler import inlined, kernel, part
from phylomotif.kernels.elementary import log
from phylomotif.kernels.vectors import add_to, clear, load, not_negative, store

RUN = 8  # positions in one vector
RESCALE = 2.0**300
_LOG_RESCALE = np.log(RESCALE)
OBSERVED = np.vstack([np.eye(4), np.ones(4)])  # a leaf's partial likelihoods, by its base

# Scratch space is [place, field, lane]. Messages and outsides have one field for each base.
_MESSAGE, _MARGINAL, RESCALINGS, _FACTOR, _OUTSIDE, _FIELDS = 0, 4, 5, 6, 7, 11
_BLANK = 0  # the place that stands for every node without data; any other node's is its number + 1


class Cells(NamedTuple):
    """Runs of `length` positions. Results reshape to [run, length]."""

    words: Ints
    patterns: Ints  # [run]
    positions: Ints  # [run] the first
    length: int


class Evolution(NamedTuple):
    tables: Floats
    gammas: Floats
    nodes: Ints
    clades: Ints  # [age] the clade's root; the last is the tree's
    work: Floats
    places: Ints  # [node] in `work`

    @classmethod
    def blank(cls, positions: int, words: int, nodes: Ints, clades: Ints) -> Self:
        runs = (positions // RUN + 2) | 1  # an even number would crowd the rows into few cache sets
        both = aligned_zeros((words + len(nodes), runs * RUN), np.float64)
        both[:, positions:] = 0.25
        work = aligned_zeros((len(nodes) + 1, _FIELDS, RUN), np.float64)
        work[:, _FACTOR] = work[_BLANK, : _MARGINAL + 1] = 1.0
        return cls(both[:words], both[words:], nodes, clades, work, np.zeros(len(nodes), np.uint32))


class Gradient(NamedTuple):
    slopes: Floats  # [word, position] by the tables
    branches: Floats  # [node, event, position] bases drawn afresh (0) and kept (1); may be empty

    @classmethod
    def blank(cls, model: Evolution, timed: bool) -> Self:
        shape = (len(model.nodes) * timed, 2, model.tables.shape[1])
        return cls(aligned_zeros(model.tables.shape, np.float64), aligned_zeros(shape, np.float64))


@part
def _at(place: Any, field: int) -> Any:
    return RUN * (_FIELDS * place + field)


@partial(kernel, forceinline=True, no_cpython_wrapper=True)  # a call costs as much as a small tree
def upward(words: Ints, pattern: int, position: int, model: Evolution) -> bool:
    """Leave each node's place, message and clade's likelihood, and say if any was rescaled."""
    tables, gammas, nodes, _, work, places = model
    stride, rescaled, leaves = tables.shape[1], False, np.uint64(words.shape[1])
    for leaf in range(leaves):
        word, places[leaf] = words[np.uint64(pattern), leaf], _BLANK
        if word & 7 == MISSING:
            continue
        place = places[leaf] = np.int64(leaf) + 1
        gamma = load(gammas, stride * nodes[leaf, 3] + position, RUN)
        marginal = load(tables, stride * word + position, RUN)
        store(work, _at(place, _MARGINAL), marginal)
        drawn = gamma * marginal
        for base in range(4):
            store(work, _at(place, _MESSAGE + base), drawn)
        store(work, _at(place, _MESSAGE + (word & 7)), drawn + (1.0 - gamma))
    for node in range(leaves, np.uint64(len(nodes))):
        left, right, places[node] = places[nodes[node, 0]], places[nodes[node, 1]], _BLANK
        if left | right == _BLANK:
            continue
        place = places[node] = np.int64(node) + 1
        context = stride * (words[np.uint64(pattern), nodes[node, 2]] & ~7) + position
        a = load(work, _at(left, 0), RUN) * load(work, _at(right, 0), RUN)
        c = load(work, _at(left, 1), RUN) * load(work, _at(right, 1), RUN)
        g = load(work, _at(left, 2), RUN) * load(work, _at(right, 2), RUN)
        t = load(work, _at(left, 3), RUN) * load(work, _at(right, 3), RUN)
        marginal = a * load(tables, context, RUN) + c * load(tables, context + stride, RUN)
        rest = g * load(tables, context + 2 * stride, RUN)
        marginal = marginal + (rest + t * load(tables, context + 3 * stride, RUN))
        store(work, _at(place, _MARGINAL), marginal)
        if rescaled or not_negative(1 / RESCALE - marginal):
            rescaled = True
            times = load(work, _at(left, RESCALINGS), RUN) + load(work, _at(right, RESCALINGS), RUN)
            store(work, _at(place, RESCALINGS), times)  # a clade has those of all its nodes
            for lane in range(RUN if not_negative(1 / RESCALE - marginal) else 0):
                while 0.0 < work[place, _MARGINAL, lane] <= 1 / RESCALE:
                    work[place, _MARGINAL, lane] *= RESCALE
                    work[place, _FACTOR, lane] *= RESCALE
                    work[place, RESCALINGS, lane] += 1
            factor = load(work, _at(place, _FACTOR), RUN)
            a, c, g, t, marginal = a * factor, c * factor, g * factor, t * factor, marginal * factor
        gamma = load(gammas, stride * nodes[node, 3] + position, RUN)
        kept, drawn = 1.0 - gamma, gamma * marginal
        store(work, _at(place, 0), a * kept + drawn)
        store(work, _at(place, 1), c * kept + drawn)
        store(work, _at(place, 2), g * kept + drawn)
        store(work, _at(place, 3), t * kept + drawn)
    return rescaled


@inlined
def unscale(work: Floats) -> None:
    """Forget the rescalings, which every caller of `upward` must do if there were any."""
    for place in range(len(work)):
        for lane in range(RUN):
            work[place, _FACTOR, lane], work[place, RESCALINGS, lane] = 1.0, 0.0


@kernel
def clade_logs(cells: Cells, model: Evolution, logs: Floats, in_logs: bool) -> None:
    """Fill [age, cell] log likelihoods, or else the likelihoods, with NaN for tiny ones."""
    words, patterns, positions, length = cells
    clades, work, places, count = model.clades, model.work, model.places, logs.shape[1]
    for run in range(len(patterns)):
        for offset in range(0, length, RUN):
            rescaled = upward(words, patterns[run], positions[run] + offset, model)
            cell = run * length + offset
            for age in range(len(clades)):
                place = places[clades[age]]
                values = load(work, _at(place, _MARGINAL), RUN)
                if in_logs:
                    values = log(values) - load(work, _at(place, RESCALINGS), RUN) * _LOG_RESCALE
                elif rescaled:
                    values = values * np.nan
                if cell + RUN <= count:  # lanes past the run's end are overwritten by the next
                    store(logs, age * count + cell, values)
                else:
                    store(work, _at(_BLANK, _OUTSIDE), values)
                    for lane in range(count - cell):
                        logs[age, cell + lane] = work[_BLANK, _OUTSIDE, lane]
            if rescaled:
                unscale(work)


@kernel
def find_gradient(cells: Cells, model: Evolution, weights: Floats, gradient: Gradient) -> None:
    """Fill the gradient of Σ weights[age, cell] × log likelihood.

    A run is a multiple of RUN long, or else ends at the last position, so that its spare lanes
    fall on spare positions; `weights`, which is read as if flat, then has RUN spare values.
    """
    words, patterns, positions, length = cells
    (tables, gammas, nodes, clades, work, places), (slopes, branches) = model, gradient
    leaves, stride, count = words.shape[1], tables.shape[1], len(patterns) * length
    clear(slopes)
    clear(branches)
    for run in range(len(patterns)):
        pattern = patterns[run]
        for offset in range(0, length, RUN):
            cell, position = run * length + offset, positions[run] + offset
            heaviest = load(weights, cell, RUN)
            for age in range(1, len(clades)):
                heaviest = heaviest + load(weights, age * count + cell, RUN)
            if not not_negative(heaviest - 1e-300):
                continue
            rescaled = upward(words, pattern, position, model)
            age = len(clades) - 1
            for node in range(len(nodes) - 1, -1, -1):
                is_clade = age >= 0 and node == clades[age]
                age -= is_clade
                place = places[node]
                if place == _BLANK:
                    continue
                # The outside is the slope by the node's message. The root's is never written: 0.
                gamma = load(gammas, stride * node + position, RUN)
                marginal = load(work, _at(place, _MARGINAL), RUN)
                fresh = load(work, _at(place, _OUTSIDE), RUN)
                for base in range(1, 4):
                    fresh = fresh + load(work, _at(place, _OUTSIDE + base), RUN)
                fresh = fresh * gamma
                drawn = fresh * marginal
                if is_clade:  # a clade's own root is always a fresh draw
                    fresh = fresh + load(weights, (age + 1) * count + cell, RUN) / marginal
                word = words[pattern, nodes[node, 2]]
                if node < leaves:
                    slope = stride * word + position
                    add_to(slopes, slope, fresh)
                    kept = load(work, _at(place, _OUTSIDE + (word & 7)), RUN) * (1.0 - gamma)
                else:
                    left, right = places[nodes[node, 0]], places[nodes[node, 1]]
                    factor = load(work, _at(place, _FACTOR), RUN)
                    fresh, keeping, kept = fresh * factor, (1.0 - gamma) * factor, gamma * 0.0
                    for base in range(4):
                        one = load(work, _at(left, _MESSAGE + base), RUN)
                        two = load(work, _at(right, _MESSAGE + base), RUN)
                        slope = stride * ((word & ~7) + base) + position
                        add_to(slopes, slope, one * two * fresh)
                        inherited = load(work, _at(place, _OUTSIDE + base), RUN) * keeping
                        kept = kept + one * two * inherited
                        by_partial = inherited + fresh * load(tables, slope, RUN)
                        store(work, _at(left, _OUTSIDE + base), by_partial * two)
                        store(work, _at(right, _OUTSIDE + base), by_partial * one)
                if len(branches):
                    branch = 2 * stride * node + position
                    add_to(branches, branch, drawn)
                    add_to(branches, branch + stride, kept)
            if rescaled:
                unscale(work)
