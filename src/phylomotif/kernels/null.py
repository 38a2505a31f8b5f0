"""Draw short alignments, column by column, from the proposals of scanning/proposals.py.

With probability θ a column is special: within the clade of the draw's age it evolves by a process
of its own, and the other species are background given that clade. Any other column is background.
Nodes and words are those of kernels/pruning.py. Each process has its own position in `tables` and
`gammas`, or several in a row if it has rate categories.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.pruning import OBSERVED
from phylomotif.kernels.vectors import load, store, total

CHOICES = 3  # random numbers that a column takes beyond one a node


class Processes(NamedTuple):
    tables: Floats  # [position, word]
    gammas: Floats  # [position, node]
    weights: Floats  # [position] of a rate category within its process
    categories: int  # the background has the first so many positions
    special: Ints  # [proposal, column from the window's start] the position of its process
    thetas: Floats  # [proposal]
    window: tuple[int, int]  # its first column, and its end; later ones are special in all species
    following: Ints  # [word] the next column's word, without its base


class Walks(NamedTuple):
    """The tree as seen from each age's clade: its own nodes first, and then the others."""

    nodes: Ints
    steps: Ints  # [age, step, (node, the neighbour it comes from, the lower one of the two)]
    sizes: Ints  # [age] the nodes within the clade


@kernel
def draw_spans(
    processes: Processes, walks: Walks, known: Bools, choices: Ints, chances: Floats, words: Ints
) -> None:
    """Fill `words[column, draw, row]`.

    `known[span, column, row]` has the gaps, `choices[:, draw]` a span, age and proposal,
    and `chances[column, draw]` uniform numbers.
    """
    tables, gammas, weights, categories, special, thetas, window, following = processes
    nodes, steps, sizes = walks
    columns, draws, rows = words.shape
    flat, unknown = tables.ravel(), len(following) - 8  # the word that has no context
    states, messages = np.zeros(len(nodes), np.int64), np.empty(4 * len(nodes))
    shares, scales = np.empty(4 * categories), np.empty(categories)

    for column in range(columns):
        for draw in range(draws):
            span, proposal = choices[0, draw], choices[2, draw]
            for row in range(rows):
                context = following[words[column - 1, draw, row]] if column else unknown
                words[column, draw, row] = context + MISSING
            position, options, age = 0, categories, len(sizes) - 1
            if column >= window[0] and chances[column, draw, 0] < thetas[proposal]:
                position = special[proposal, column - window[0]]
                if column < window[1]:
                    options, age = 1, choices[1, draw]
            position += _pick(weights, position, options, chances[column, draw, 1])

            for step in range(len(nodes)):
                if step == sizes[age]:  # the background's rate, and its base at the clade's root
                    for rate in range(categories):
                        scale, scales[rate] = weights[rate], 0.0
                        for inner in range(step - 1, -1, -1):
                            node = steps[age, inner, 0]
                            word = words[column, draw, nodes[node, 2]]
                            if node < rows:
                                partial = load(OBSERVED, 4 * (word & 7), 4)
                            else:
                                partial = load(messages, 4 * nodes[node, 0], 4)
                                partial = partial * load(messages, 4 * nodes[node, 1], 4)
                            joint = partial * load(flat, rate * tables.shape[1] + (word & ~7), 4)
                            marginal, gamma = total(joint), gammas[rate, node]
                            store(messages, 4 * node, partial * ((1 - gamma) / marginal) + gamma)
                            store(shares, 4 * rate, joint / marginal)
                            scale *= marginal
                            if not 1e-200 < scale < 1e200:
                                scale, scales[rate] = 1.0, scales[rate] + np.log(scale)
                        scales[rate] += np.log(scale)
                    largest = scales.max()
                    for rate in range(categories):
                        scales[rate] = np.exp(scales[rate] - largest)
                    position = _pick(scales, 0, categories, chances[column, draw, 1] * scales.sum())
                    base = _pick(shares, 4 * position, 4, chances[column, draw, 2])
                    states[steps[age, 0, 0]] = base
                node, source, lower = steps[age, step, 0], steps[age, step, 1], steps[age, step, 2]
                gamma = gammas[position, lower] if step else 1.0
                chance = chances[column, draw, CHOICES + step]
                context = position * tables.shape[1] + (words[column, draw, nodes[lower, 2]] & ~7)
                fresh = _pick(flat, context, 4, chance / gamma)
                states[node] = fresh if chance < gamma else states[source]
                if node < rows and known[span, column, node]:
                    words[column, draw, node] += states[node] - MISSING


@kernel
def _pick(weights: Floats, first: int, count: int, chance: float) -> int:
    """The first index at which the weights add up to more than `chance`. It does not branch."""
    index, reached = 0, 0.0
    for earlier in range(count - 1):
        reached += weights[first + earlier]
        index += chance >= reached
    return index
