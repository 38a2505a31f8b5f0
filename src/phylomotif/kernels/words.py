"""Score every word of one layout, as if it were a motif that allows no mismatch."""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats, Ints, aligned_empty
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.elementary import log
from phylomotif.kernels.families import MARGIN, Bases
from phylomotif.kernels.vectors import load, not_negative, store

LANES = 8  # each has a placing, and a share of regions that hold the word


class Block(NamedTuple):
    """Half of a word."""

    letters: Ints  # [the look-up word that starts with it] as a number; negative if one is missing
    lost: Floats  # [novel] its ratio in one species
    kept: Floats  # [novel] the same with all species below


class Places(NamedTuple):
    """Runs of bases where a word may start, in the order of their regions."""

    words: Ints  # [base] for look-ups
    bounds: Ints  # [region + 1] its first run
    starts: Ints  # [run]
    stops: Ints
    novel: Ints  # [run] the number of its first base among the novel ones
    flat: Floats  # [run] the prior of a site at each, if sites lie anywhere
    peaks: Ints  # [run] the base from which on `centred` applies
    centred: Floats  # [base] what that prior gains if sites gather at the summit


class Layout(NamedTuple):
    left: Block
    right: Block
    shift: int  # from the start of the left block to that of the right one
    right_words: int  # how many the right block can spell
    numbers: Ints  # [letters] the word's; the same as its reverse complement's, if strands are two
    keeping: float  # the share of sites that the other species keep


class Work(NamedTuple):
    places: Ints  # [word] where it was last listed, counted over all regions; starts as zeros
    words: Ints  # [listed] in one region
    summed: Floats  # [listed, placing] the ratios of its matches there
    factors: Floats  # [word, lane] over the regions so far

    @classmethod
    def blank(cls, words: int) -> Self:
        places, listed = np.zeros(words, np.uint32), np.empty(words + 1, np.uint32)
        return cls(
            places, listed, np.empty((words + 1, 2)), aligned_empty((words, LANES), np.float64)
        )


@kernel
def score_words(layout: Layout, at: Places, odds: Floats, work: Work, logs: Floats) -> None:
    """Add to `logs[word, lane]` each region's log(1 + odds × the summed ratios of its matches).

    `odds` is [flat or centred, lane].
    """
    left, right, shift, right_words, numbers, keeping = layout
    places, words, summed, factors = work
    anywhere, centred = load(odds, 0, LANES), load(odds, LANES, LANES)
    listed, one, step = np.uint64(1), anywhere * 0.0 + 1.0, np.uint64(shift)
    last = np.uint64(len(at.centred) - 1)
    for start in range(0, factors.size, LANES):
        store(factors, start, one)
    for region in range(len(at.bounds) - 1):
        first = listed
        for run in range(at.bounds[region], at.bounds[region + 1]):
            novel, flat = np.uint64(at.novel[run]), at.flat[run]
            distance = np.uint64(at.starts[run] - at.peaks[run])  # wraps round if it is negative
            for base in range(np.uint64(at.starts[run]), np.uint64(at.stops[run])):
                before, after = left.letters[at.words[base]], right.letters[at.words[base + step]]
                if (before | after) >= 0:
                    word, new = numbers[np.uint64(before * right_words + after)], listed - first
                    words[new], summed[new, 0], summed[new, 1] = word, 0.0, 0.0
                    is_new = places[word] < first
                    places[word] = place = listed if is_new else np.uint64(places[word])
                    listed += np.uint64(is_new)
                    ratio = (1 - keeping) * left.lost[novel] * right.lost[novel + step]
                    ratio += keeping * left.kept[novel] * right.kept[novel + step]
                    summed[place - first, 0] += ratio * flat
                    summed[place - first, 1] += ratio * at.centred[min(distance, last)]
                novel, distance = novel + np.uint64(1), distance + np.uint64(1)
        for index in range(listed - first):
            row = LANES * words[index]
            product = one + anywhere * summed[index, 0] + centred * summed[index, 1]
            product = product * load(factors, row, LANES)
            store(factors, row, product)
            if not_negative(product - 1e100):
                store(logs, row, load(logs, row, LANES) + log(product))
                store(factors, row, one)
    for row in range(0, factors.size, LANES):
        store(logs, row, load(logs, row, LANES) + log(load(factors, row, LANES)))


@kernel
def sum_consensus(bases: Bases, firsts: Ints, logs: Floats, gains: Floats) -> None:
    """Fill `gains[2, novel]` from `logs[class, base]`: the log ratio of a position that wants the
    novel base, in its own species and in its whole family."""
    for novel in range(len(firsts) - 1):
        own, total = bases.classes[MARGIN + bases.members[firsts[novel]]], np.float32(0)
        for row in range(firsts[novel], firsts[novel + 1]):
            total += logs[bases.classes[MARGIN + bases.members[row]], own & 3]
        gains[0, novel], gains[1, novel] = logs[own, own & 3], total
