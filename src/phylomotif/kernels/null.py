"""The scores of background: convolved for one species, and otherwise drawn.

Short alignments are drawn column by column from the proposals of scanning/proposals.py.
With probability θ a column is special: within the clade of the draw's age it evolves by a process
of its own, and the other species are background given that clade. Any other column is background.
Nodes and words are those of kernels/pruning.py, and positions those of likelihood/spans.py.
"""

from typing import Any, NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.compiler import kernel, part
from phylomotif.kernels.pruning import RESCALE, RESCALINGS, RUN, Evolution, unscale, upward
from phylomotif.kernels.vectors import scratch


class Processes(NamedTuple):
    model: Evolution
    run: int  # positions a column
    weights: Floats  # [category] of the background's rates, which come first in each run
    lanes: Ints  # [proposal] the place of its motif in a run
    thetas: Floats  # [proposal, column from the window's start]
    window: tuple[int, int]  # its first column, and its end; later ones are special in all species
    following: Ints  # [word] the next column's word, with its base missing


class Walks(NamedTuple):
    """The tree as seen from each age's clade: its own nodes first, and then the others."""

    steps: Ints  # [age, step, (node, the neighbour it comes from, the lower one of the two)]
    sizes: Ints  # [age] the nodes within the clade


@kernel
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
    model, run, weights, lanes, thetas, (start, end), following = processes
    (tables, gammas, nodes, clades, work, places), (steps, sizes) = model, walks
    (columns, draws, rows), categories = words.shape, len(weights)
    states = scratch(len(nodes), np.uint16)
    shares, times = scratch(4 * categories, np.float64), scratch(categories, np.float64)

    # One random number serves all branches up to the next fresh draw.
    kept, limit = 1.0, random.random()

    for column in range(columns):
        first_rate = run * max(column - start, 0)
        for draw in range(draws):
            span, age, proposal = choices[0, draw], choices[1, draw], choices[2, draw]
            word, earlier = words[column, draw], words[max(column - 1, 0), draw]
            for row in range(rows):
                word[row] = following[earlier[row] if column else np.uint16(len(following) - 4)]
                states[row] = MISSING
            is_special = column >= start and random.random() < thetas[proposal, column - start]
            if is_special and column < end:
                position = first_rate + lanes[proposal]
            else:
                position = first_rate + categories * is_special
                position += _pick(weights, 0, 1, categories, random.random())
                age = len(sizes) - 1

            walk, is_known, first, last = steps[age], known[span, column], 0, sizes[age]
            kept = 0.0  # the clade's root draws afresh
            while True:  # once for the clade, and once for the other species
                for step in range(np.uint64(first), np.uint64(last)):
                    node, source, lower = walk[step, 0], walk[step, 1], walk[step, 2]
                    kept *= 1 - gammas[lower, np.uint64(position)]
                    if kept > limit:
                        states[node] = states[source]
                    else:
                        context = position + tables.shape[1] * (word[nodes[lower, 2]] & ~7)
                        states[node] = _pick(tables, context, tables.shape[1], 4, random.random())
                        kept, limit = 1.0, random.random()
                for row in range(rows):
                    word[row] = word[row] & ~7 | (states[row] if is_known[row] else MISSING)
                if last == len(nodes):
                    break

                # The background's rate, and the base of the clade's parent, given the clade.
                context, least, whole = word[0] & ~7, np.inf, 0.0
                for block in range(0, categories, RUN):
                    rescaled = upward(words[column], draw, first_rate + block, model)
                    clade = places[clades[age]]
                    for lane in range(min(categories - block, RUN)):
                        rate = block + lane
                        times[rate] = work[clade, RESCALINGS, lane]
                        least = min(least, times[rate])
                        for base in range(4):
                            prior = weights[rate] * tables[context + base, first_rate + rate]
                            shares[4 * rate + base] = prior * work[clade, base, lane]
                    if rescaled:
                        unscale(work)
                for option in range(len(shares)):
                    if times[option >> 2] > least:
                        shares[option] *= RESCALE ** (least - times[option >> 2])
                    whole += shares[option]
                option = _pick(shares, 0, 1, len(shares), random.random() * whole)
                position, states[walk[last, 0]] = first_rate + (option >> 2), option & 3
                first, last = last + 1, len(nodes)


@part
def _pick(weights: Any, first: int, stride: int, count: int, chance: float) -> int:
    """The first index at which the weights add up to more than `chance`. It does not branch."""
    index, reached = 0, 0.0
    for earlier in range(count - 1):
        reached += weights.flat[np.uint64(first + stride * earlier)]
        index += chance >= reached
    return index


@kernel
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
