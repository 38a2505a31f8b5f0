"""The scores of background: convolved for one species, and otherwise drawn.

Short alignments are drawn column by column from the proposals of scanning/proposals.py.
With probability θ a column is special: within the clade of the draw's age it evolves by a process
of its own, and the other species are background given that clade. Any other column is background.
Nodes and words are those of kernels/pruning.py. Each process has its own position in `tables` and
`gammas`, or several in a row if it has rate categories.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.compiler import allocating_kernel, part
from phylomotif.kernels.pruning import OBSERVED
from phylomotif.kernels.vectors import load, store, total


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


@allocating_kernel
def draw_spans(
    processes: Processes,
    walks: Walks,
    known: Bools,
    choices: Ints,
    random: np.random.Generator,
    words: Ints,
) -> None:
    """Fill `words[column, draw, row]`.

    `known[span, column, row]` has the gaps, and `choices[:, draw]` a span, age and proposal.
    """
    tables, gammas, weights, categories, special, thetas, window, following = processes
    nodes, steps, sizes = walks
    columns, draws, rows = words.shape
    flat, unknown = tables.ravel(), len(following) - 8  # the word that has no context
    states, messages = np.zeros(len(nodes), np.uint16), np.empty(4 * len(nodes))
    shares, scales = np.empty(4 * categories), np.empty(categories)

    # One random number serves all branches up to the next fresh draw.
    kept, limit = 1.0, random.random()

    for draw in range(draws):
        span, proposal = choices[0, draw], choices[2, draw]
        for column in range(columns):
            word, is_known = words[column, draw], known[span, column]
            for row in range(rows):
                word[row] = following[words[max(column - 1, 0), draw, row]] if column else unknown
            position, options, age = 0, categories, len(sizes) - 1
            if column >= window[0] and random.random() < thetas[proposal]:
                position = special[proposal, column - window[0]]
                if column < window[1]:
                    options, age = 1, choices[1, draw]
            position += _pick(weights, position, options, random.random())

            walk, first, last = steps[age], 0, sizes[age]
            while True:  # once for the clade, and once for the other species
                branches = gammas[position]
                for step in range(np.uint64(first), np.uint64(last)):
                    node, source, lower = walk[step, 0], walk[step, 1], walk[step, 2]
                    kept *= 1 - branches[lower] if step else 0.0
                    if kept > limit:
                        states[node] = states[source]
                    else:
                        context = position * tables.shape[1] + (word[nodes[lower, 2]] & ~7)
                        states[node] = _pick(flat, context, 4, random.random())
                        kept, limit = 1.0, random.random()
                for row in range(rows):
                    word[row] = word[row] & ~7 | (states[row] if is_known[row] else MISSING)
                if last == len(nodes):
                    break

                for rate in range(categories):  # the background's rate, and its base at the clade
                    scale, scales[rate] = weights[rate], 0.0
                    for inner in range(last - 1, -1, -1):
                        node = walk[np.uint64(inner), 0]
                        own = word[nodes[node, 2]]
                        if node < rows:
                            partial = load(OBSERVED, 4 * (own & 7), 4)
                        else:
                            partial = load(messages, 4 * nodes[node, 0], 4)
                            partial = partial * load(messages, 4 * nodes[node, 1], 4)
                        joint = partial * load(flat, rate * tables.shape[1] + (own & ~7), 4)
                        marginal, gamma = total(joint), gammas[rate, node]
                        store(messages, 4 * node, partial * ((1 - gamma) / marginal) + gamma)
                        if not inner:
                            store(shares, 4 * rate, joint / marginal)
                        scale *= marginal
                        if not 1e-200 < scale < 1e200:
                            scale, scales[rate] = 1.0, scales[rate] + np.log(scale)
                    scales[rate] += np.log(scale)
                largest, whole = -np.inf, 0.0
                for rate in range(categories):
                    largest = max(largest, scales[rate])
                for rate in range(categories):
                    scales[rate] = np.exp(scales[rate] - largest)
                    whole += scales[rate]
                position = _pick(scales, 0, categories, random.random() * whole)
                states[walk[0, 0]] = _pick(shares, 4 * position, 4, random.random())
                first, last = last, len(nodes)


@part
def _pick(weights: Floats, first: int, count: int, chance: float) -> int:
    """The first index at which the weights add up to more than `chance`. It does not branch."""
    index, reached = 0, 0.0
    for earlier in range(count - 1):
        reached += weights[np.uint64(first + earlier)]
        index += chance >= reached
    return index


@allocating_kernel
def convolve(
    chances: Floats, logs: Floats, shifts: Ints, ends: Ints, work: Floats, totals: Floats
) -> None:
    """Add to `totals` each bin's probability, and its probability × mean score.

    A base has a chance, a score and a shift in bins, all by [column, context, base]. Before each
    column the bins up to `ends[column]` are in use. `work` has the totals of each context, twice.
    """
    columns, contexts, bases = chances.shape
    last_seen = np.full((2, contexts), -1)  # the column before which a context's totals were made
    last_seen[0, -1], work[0, -1, 0, 0], work[0, -1, 1, 0] = 0, 1.0, 0.0
    for column in range(columns):
        now, then = column & 1, 1 - (column & 1)
        for context in range(contexts):
            for base in range(bases if last_seen[now, context] == column else 0):
                chance, score = chances[column, context, base], logs[column, context, base]
                if chance == 0:
                    continue
                following, shift = (
                    (bases * context + base) % contexts,
                    shifts[column, context, base],
                )
                old, new = work[now, context], work[then, following]
                if column == columns - 1:
                    new = totals
                elif last_seen[then, following] <= column:
                    last_seen[then, following] = column + 1
                    for index in range(ends[column + 1]):
                        new[0, index], new[1, index] = 0.0, 0.0
                for index in range(ends[column]):
                    mass, to = chance * old[0, index], np.uint64(index + shift)
                    new[0, to] += mass
                    new[1, to] += chance * old[1, index] + mass * score
