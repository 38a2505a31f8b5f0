"""Felsenstein's pruning for F81 with contexts, and the downward pass that gives its gradient.

The unit of work is a cell: one column pattern under one position's parameters. A position is a
motif position or a rate category of the background. Cells come in runs of one pattern at successive
positions, which lie in the lanes of a vector, so nothing is gathered or summed across lanes.

    words[pattern, row]    8 × context + base, for each row of the column
    tables[word, position] π(base | context); 1 for a missing base
    gammas[node, position] the probability of a fresh draw on the branch above the node
    nodes[node]            left child, right child, and the row that gives the context

Both tables have RUN spare positions at their end. The tree is binary. Its leaves come first, in
the order of the rows, and then the ancestors from the bottom up.
"""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats, Ints, aligned_zeros
from phylomotif.kernels.compiler import inlined, kernel, part
from phylomotif.kernels.elementary import log
from phylomotif.kernels.vectors import clear, load, not_negative, scratch, store

RUN = 8  # positions in one vector
_RESCALE = 2.0**200
_LOG_RESCALE = np.log(_RESCALE)
OBSERVED = np.vstack([np.eye(4), np.ones(4)])  # a leaf's partial likelihoods, by its base

# Scratch space is [node, field, lane]. Messages and outsides have one field for each base.
_MESSAGE, _OUTSIDE, _MARGINAL, _FACTOR, _RESCALINGS, _FIELDS = 0, 4, 8, 9, 10, 11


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

    @classmethod
    def blank(cls, positions: int, words: int, nodes: Ints, clades: Ints) -> Self:
        both = aligned_zeros((words + len(nodes), (positions // RUN + 2) * RUN), np.float64)
        both[:, positions:] = 0.25
        work = aligned_zeros((len(nodes), _FIELDS, RUN), np.float64)
        work[:, _FACTOR] = 1.0
        return cls(both[:words], both[words:], nodes, clades, work)


class Gradient(NamedTuple):
    slopes: Floats  # [word, position] by the tables
    branches: Floats  # [node, event, position] bases drawn afresh (0) and kept (1); may be empty

    @classmethod
    def blank(cls, model: Evolution, timed: bool) -> Self:
        shape = (len(model.nodes) * timed, 2, model.tables.shape[1])
        return cls(aligned_zeros(model.tables.shape, np.float64), aligned_zeros(shape, np.float64))


@part
def _at(node: int, field: int) -> int:
    return RUN * (_FIELDS * node + field)


@kernel
def _upward(words: Ints, pattern: int, position: int, model: Evolution) -> bool:
    """Leave each node's message and its clade's likelihood, and say if any was rescaled."""
    tables, gammas, nodes, _, work = model
    stride, rescaled = tables.shape[1], False
    for leaf in range(words.shape[1]):
        word, gamma = words[pattern, leaf], load(gammas, stride * leaf + position, RUN)
        marginal = load(tables, stride * word + position, RUN)
        store(work, _at(leaf, _MARGINAL), marginal)
        for base in range(4):
            message = (1.0 - gamma) * OBSERVED[word & 7, base] + gamma * marginal
            store(work, _at(leaf, _MESSAGE + base), message)
    for node in range(words.shape[1], len(nodes)):
        left, right, row = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        context = stride * (words[pattern, row] & ~7) + position
        a = load(work, _at(left, 0), RUN) * load(work, _at(right, 0), RUN)
        c = load(work, _at(left, 1), RUN) * load(work, _at(right, 1), RUN)
        g = load(work, _at(left, 2), RUN) * load(work, _at(right, 2), RUN)
        t = load(work, _at(left, 3), RUN) * load(work, _at(right, 3), RUN)
        marginal = a * load(tables, context, RUN) + c * load(tables, context + stride, RUN)
        rest = g * load(tables, context + 2 * stride, RUN)
        marginal = marginal + (rest + t * load(tables, context + 3 * stride, RUN))
        store(work, _at(node, _MARGINAL), marginal)
        if not_negative(1 / _RESCALE - marginal):
            rescaled = True
            for lane in range(RUN):
                while 0.0 < work[node, _MARGINAL, lane] <= 1 / _RESCALE:
                    work[node, _MARGINAL, lane] *= _RESCALE
                    work[node, _FACTOR, lane] *= _RESCALE
                    work[node, _RESCALINGS, lane] += 1
            factor = load(work, _at(node, _FACTOR), RUN)
            a, c, g, t, marginal = a * factor, c * factor, g * factor, t * factor, marginal * factor
        gamma = load(gammas, stride * node + position, RUN)
        kept, drawn = 1.0 - gamma, gamma * marginal
        store(work, _at(node, 0), a * kept + drawn)
        store(work, _at(node, 1), c * kept + drawn)
        store(work, _at(node, 2), g * kept + drawn)
        store(work, _at(node, 3), t * kept + drawn)
    return rescaled


@inlined
def _forget_rescalings(work: Floats) -> None:
    for node in range(len(work)):
        for lane in range(RUN):
            work[node, _FACTOR, lane], work[node, _RESCALINGS, lane] = 1.0, 0.0


@kernel
def clade_logs(cells: Cells, model: Evolution, logs: Floats) -> None:
    """Fill [age, cell] log likelihoods."""
    words, patterns, positions, length = cells
    nodes, clades, work, count = model.nodes, model.clades, model.work, logs.shape[1]
    for run in range(len(patterns)):
        for offset in range(0, length, RUN):
            rescaled = _upward(words, patterns[run], positions[run] + offset, model)
            if rescaled:  # a clade has the rescalings of all its nodes
                for node in range(words.shape[1], len(nodes)):
                    times = load(work, _at(node, _RESCALINGS), RUN)
                    for side in range(2):
                        times = times + load(work, _at(nodes[node, side], _RESCALINGS), RUN)
                    store(work, _at(node, _RESCALINGS), times)
            cell = run * length + offset
            for age in range(len(clades)):
                values = log(load(work, _at(clades[age], _MARGINAL), RUN))
                values = values - load(work, _at(clades[age], _RESCALINGS), RUN) * _LOG_RESCALE
                if cell + RUN <= count:  # lanes past the run's end are overwritten by the next
                    store(logs, age * count + cell, values)
                else:
                    store(work, _at(0, _MESSAGE), values)
                    for lane in range(count - cell):
                        logs[age, cell + lane] = work[0, _MESSAGE, lane]
            if rescaled:
                _forget_rescalings(work)


@kernel
def find_gradient(cells: Cells, model: Evolution, weights: Floats, gradient: Gradient) -> None:
    """Fill the gradient of Σ weights[age, cell] × log likelihood.

    Subtrees without data are left out, as they sum to 1 whatever the parameters. A run is a
    multiple of RUN long, or else ends at the last position, so that its spare lanes fall on spare
    positions; `weights`, which is read as if flat, then has RUN spare values.
    """
    words, patterns, positions, length = cells
    (tables, gammas, nodes, clades, work), (slopes, branches) = model, gradient
    leaves, stride, count = words.shape[1], tables.shape[1], len(patterns) * length
    has_data = scratch(len(nodes), np.bool_)
    clear(slopes)
    clear(branches)
    for run in range(len(patterns)):
        pattern = patterns[run]
        for node in range(leaves):
            has_data[node] = words[pattern, node] & 7 < 4
        for node in range(leaves, len(nodes)):
            has_data[node] = has_data[nodes[node, 0]] | has_data[nodes[node, 1]]
        for offset in range(0, length, RUN):
            cell, position = run * length + offset, positions[run] + offset
            heaviest = load(weights, cell, RUN)
            for age in range(1, len(clades)):
                heaviest = heaviest + load(weights, age * count + cell, RUN)
            if not not_negative(heaviest - 1e-300):
                continue
            rescaled = _upward(words, pattern, position, model)
            age = len(clades) - 1
            for node in range(len(nodes) - 1, -1, -1):
                is_clade = age >= 0 and node == clades[age]
                age -= is_clade
                if not has_data[node]:
                    continue
                # The outside is the slope by the node's message. The root's is never written: 0.
                gamma = load(gammas, stride * node + position, RUN)
                marginal = load(work, _at(node, _MARGINAL), RUN)
                fresh = load(work, _at(node, _OUTSIDE), RUN)
                for base in range(1, 4):
                    fresh = fresh + load(work, _at(node, _OUTSIDE + base), RUN)
                fresh = fresh * gamma
                drawn = fresh * marginal
                if is_clade:  # a clade's own root is always a fresh draw
                    fresh = fresh + load(weights, (age + 1) * count + cell, RUN) / marginal
                word = words[pattern, nodes[node, 2]]
                if node < leaves:
                    slope = stride * word + position
                    store(slopes, slope, load(slopes, slope, RUN) + fresh)
                    kept = load(work, _at(node, _OUTSIDE + (word & 7)), RUN) * (1.0 - gamma)
                else:
                    left, right = nodes[node, 0], nodes[node, 1]
                    factor = load(work, _at(node, _FACTOR), RUN)
                    fresh, keeping, kept = fresh * factor, (1.0 - gamma) * factor, gamma * 0.0
                    for base in range(4):
                        one = load(work, _at(left, _MESSAGE + base), RUN)
                        two = load(work, _at(right, _MESSAGE + base), RUN)
                        slope = stride * ((word & ~7) + base) + position
                        store(slopes, slope, load(slopes, slope, RUN) + one * two * fresh)
                        inherited = load(work, _at(node, _OUTSIDE + base), RUN) * keeping
                        kept = kept + one * two * inherited
                        by_partial = inherited + fresh * load(tables, slope, RUN)
                        store(work, _at(left, _OUTSIDE + base), by_partial * two)
                        store(work, _at(right, _OUTSIDE + base), by_partial * one)
                if len(branches):
                    branch = 2 * stride * node + position
                    store(branches, branch, load(branches, branch, RUN) + drawn)
                    store(branches, branch + stride, load(branches, branch + stride, RUN) + kept)
            if rescaled:
                _forget_rescalings(work)
