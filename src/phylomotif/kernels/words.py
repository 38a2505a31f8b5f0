"""Score every word of one layout, as if it were a motif that allows no mismatch."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.elementary import log
from phylomotif.kernels.families import MARGIN, Bases
from phylomotif.kernels.vectors import add_to, load, store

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


class Tallies(NamedTuple):
    """Both start as zeros."""

    regions: Ints  # [word] the last that held it
    rows: Floats  # [word, 2, lane] the odds of that region's matches, and the earlier regions' logs


@kernel
def score_words(layout: Layout, at: Places, odds: Floats, tallies: Tallies) -> None:
    """Sum over the regions log(1 + odds × the summed ratios of a word's matches there).

    `odds` is [flat or centred, lane]. A word's last region is left for the caller to add.
    """
    left, right, shift, right_words, numbers, keeping = layout
    words, bounds, starts, stops, novels, flats, peaks, bell = at
    regions, rows = tallies
    anywhere, centred = load(odds, 0, LANES), load(odds, LANES, LANES)
    step, last, kept = np.uint64(shift), np.uint64(len(bell) - 1), np.float32(keeping)
    for region in range(len(bounds) - 1):
        for run in range(bounds[region], bounds[region + 1]):
            novel, flat = np.uint64(novels[run]), anywhere * flats[run]
            distance = np.uint64(starts[run] - peaks[run])  # wraps round if it is negative
            for base in range(np.uint64(starts[run]), np.uint64(stops[run])):
                before, after = left.letters[words[base]], right.letters[words[base + step]]
                if (before | after) >= 0:
                    word = numbers[np.uint64(before * right_words + after)]
                    ratio = (np.float32(1) - kept) * left.lost[novel] * right.lost[novel + step]
                    ratio += kept * left.kept[novel] * right.kept[novel + step]
                    held = load(rows, 2 * LANES * word, LANES)
                    closed, regions[word] = held * np.float32(regions[word] != region), region
                    add_to(rows, 2 * LANES * word + LANES, log(closed + 1.0))
                    priors = flat + centred * bell[min(distance, last)]
                    store(rows, 2 * LANES * word, held - closed + priors * ratio)
                novel, distance = novel + np.uint64(1), distance + np.uint64(1)


@kernel
def sum_consensus(bases: Bases, firsts: Ints, logs: Floats, gains: Floats) -> None:
    """Fill `gains[2, novel]` from `logs[class, base]`: the log ratio of a position that wants the
    novel base, in its own species and in its whole family."""
    for novel in range(len(firsts) - 1):
        own, total = bases.classes[MARGIN + bases.members[firsts[novel]]], np.float32(0)
        for row in range(firsts[novel], firsts[novel + 1]):
            total += logs[bases.classes[MARGIN + bases.members[row]], own & 3]
        gains[0, novel], gains[1, novel] = logs[own, own & 3], total
