"""Mark the stretches of a sequence that it has held before, on either strand."""

from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Bytes, Ints
from phylomotif.kernels.compiler import kernel

_DROP = 8.0  # an extension ends this far below its best score
_SCRAMBLER = 0x2545F4914F6CDD1D


class Likeness(NamedTuple):
    """What makes a copy: a shared word, which extends without gaps to a score."""

    word: int  # at most 32 bases, which fill 64 bits
    stride: int  # words are stored at multiples of this
    mismatch: float  # its penalty; a match scores 1
    least_score: int
    within_regions: bool  # whether the original may lie in the same region


def word_table(count: int, likeness: Likeness) -> Ints:
    """An empty hash table for so many words, or for all that there are on one strand."""
    slots = 2 << min(count, 4**likeness.word // 2 - 1).bit_length()
    return np.full((slots, 2), -1)


@kernel
def mark_copies(
    bases: Bytes, offsets: Ints, regions: Ints, likeness: Likeness, table: Ints, copied: Bools
) -> None:
    """A whole region is a copy even if it is too short for the least score.

    A row of the `table` has a word, and twice its first column, plus 1 if it is reversed there.
    """
    size, stride, mismatch, least_score, within_regions = likeness
    spare, highest = np.uint64(64 - 2 * size), np.uint64(2 * size - 2)
    for region in range(len(offsets) - 1):
        start, stop = offsets[region], offsets[region + 1]
        forward = backward = np.uint64(0)
        known, resume = 0, start
        for column in range(start, stop):
            known = known + 1 if bases[column] != MISSING else 0
            base = np.uint64(bases[column] & 3)
            forward = (forward << np.uint64(2) | base) << spare >> spare
            backward = backward >> np.uint64(2) | (np.uint64(3) - base) << highest
            if known < size:
                continue
            is_reversed, first = backward < forward, column + 1 - size
            word = np.int64(backward if is_reversed else forward)
            slot = word * _SCRAMBLER >> 32 & len(table) - 1
            while table[slot, 1] >= 0 and table[slot, 0] != word:
                slot = slot + 1 & len(table) - 1
            earlier = table[slot, 1] >> 1
            if earlier < 0:
                if (first - start) % stride == 0:
                    table[slot, 0], table[slot, 1] = word, 2 * first + is_reversed
            elif (earlier < start or within_regions) and column >= resume:
                # Column u here is column origin + direction × u there.
                flipped = table[slot, 1] & 1 != is_reversed
                direction, flip = (-1, 3) if flipped else (1, 0)
                origin, there = earlier + column if flipped else earlier - first, regions[earlier]
                total, left, right = float(size), first, column
                for step in (-1, 1):
                    score, at = total, (first if step < 0 else column) + step
                    while start <= at < stop and score > total - _DROP:
                        other = origin + direction * at
                        if not 0 <= other < at or regions[other] != there:
                            break
                        is_same = bases[other] ^ flip == bases[at]
                        score += 1.0 if is_same else -mismatch
                        if bases[at] == MISSING and mismatch < np.inf:
                            break  # padding is alike everywhere, and is no sign of a copy
                        if score > total:
                            total, left, right = score, min(left, at), max(right, at)
                        at += step
                if total >= min(least_score, stop - start):
                    for inside in range(left, right + 1):
                        copied[inside] = True
                    resume = right + 1
