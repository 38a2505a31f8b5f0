"""Score every word of one layout, as if it were a motif that allows no mismatch."""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats, Ints, aligned_empty
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.elementary import log
from phylomotif.kernels.vectors import load, not_negative, store

LANES = 8  # each has a placing, and a share of regions that hold the word


class Block(NamedTuple):
    """Half of a word, at each column."""

    letters: Ints  # as a number; negative if one is not usable
    lost: Floats  # its ratio in one species, times the root of that case's weight
    kept: Floats  # the same with all species below


class Layout(NamedTuple):
    """The right block, and the priors, are given by the column where the word starts."""

    left: Block
    right: Block
    priors: Floats  # [column, placing]
    room: Ints  # [column] how many bases follow without a break
    width: int
    right_words: int  # how many the right block can spell
    numbers: Ints  # [letters] the word's; the same as its reverse complement's, if strands are two


class Work(NamedTuple):
    places: Ints  # [word] where it was last listed, counted over all regions; starts as zeros
    words: Ints  # [listed] in one region
    summed: Floats  # [listed, placing] the ratios of its matches there
    factors: Floats  # [word, lane] over the regions so far

    @classmethod
    def blank(cls, words: int, longest: int) -> Self:
        places, listed = np.zeros(words, np.uint32), np.empty(longest, np.uint32)
        return cls(
            places, listed, np.empty((longest, 2)), aligned_empty((words, LANES), np.float64)
        )


@kernel
def score_words(layout: Layout, offsets: Ints, odds: Floats, work: Work, logs: Floats) -> None:
    """Add to `logs[lane, word]` each region's log(1 + odds × the summed ratios of its matches).

    `odds` is [placing, lane], for all LANES.
    """
    left, right, priors, room, width, right_words, numbers = layout
    places, words, summed, factors = work
    anywhere, centred = load(odds, 0, LANES), load(odds, LANES, LANES)
    listed, one = np.uint64(1), anywhere * 0.0 + 1.0
    for at in range(0, factors.size, LANES):
        store(factors, at, one)
    for region in range(len(offsets) - 1):
        first = listed
        for column in range(np.uint64(offsets[region]), np.uint64(offsets[region + 1])):
            if room[column] >= width and (left.letters[column] | right.letters[column]) >= 0:
                letters = left.letters[column] * right_words + right.letters[column]
                word, new = numbers[np.uint64(letters)], listed - first
                words[new], summed[new, 0], summed[new, 1] = word, 0.0, 0.0
                is_new = places[word] < first
                places[word] = place = listed if is_new else np.uint64(places[word])
                listed += np.uint64(is_new)
                ratio = left.lost[column] * right.lost[column]
                ratio += left.kept[column] * right.kept[column]
                summed[place - first, 0] += ratio * priors[column, 0]
                summed[place - first, 1] += ratio * priors[column, 1]
        for index in range(listed - first):
            at = LANES * words[index]
            product = one + anywhere * summed[index, 0] + centred * summed[index, 1]
            product = product * load(factors, at, LANES)
            store(factors, at, product)
            if not_negative(product - 1e100):
                for lane in range(len(logs)):
                    logs[lane, words[index]] += np.log(factors[words[index], lane])
                store(factors, at, one)
    for at in range(0, factors.size, LANES):
        store(factors, at, log(load(factors, at, LANES)))
        for lane in range(len(logs)):
            logs[lane, np.uint64(at // LANES)] += factors[np.uint64(at // LANES), lane]
