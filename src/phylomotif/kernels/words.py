"""Score every word of one layout, as if it were a motif that allows no mismatch."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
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


@kernel
def score_words(
    layout: Layout, offsets: Ints, odds: Floats, met: Ints, summed: Floats, scores: Floats
) -> None:
    """Multiply (1 + odds × the summed ratios of a word's matches) over the regions.

    `odds` is [placing, lane]. Products grow in `scores[0, word, lane]`, and the large ones move to
    `scores[1]` as logs. `met[0, word]` starts as 0; `met[1]` and `summed` have room for a region.
    """
    left, right, priors, room, width, right_words, numbers = layout
    places, words = met[0], met[1]
    anywhere, centred = load(odds, 0, LANES), load(odds, LANES, LANES)
    listed = np.uint64(1)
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
            factors = 1.0 + anywhere * summed[index, 0] + centred * summed[index, 1]
            factors = factors * load(scores, at, LANES)
            if not_negative(factors - 1e100):
                logs = at + scores.size // 2
                store(scores, logs, load(scores, logs, LANES) + log(factors))
                factors = factors / factors
            store(scores, at, factors)
