"""Mark the stretches of a sequence that it has held before, on either strand."""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Bytes, Ints
from phylomotif.kernels.compiler import kernel

_DROP = 8.0  # an extension ends this far below its best score


class Likeness(NamedTuple):
    """What makes a copy: a shared word, which extends without gaps to a score."""

    word: int  # at most 32 bases, which fill 64 bits
    stride: int  # words are stored at multiples of this
    mismatch: float  # its penalty; a match scores 1
    least_score: int
    within_regions: bool  # whether the original may lie in the same region


class WordTable(NamedTuple):
    """A hash table, a power of two in size."""

    slots: Ints  # the word's first column, or -1
    words: Ints
    stored_reversed: Bools

    @classmethod
    def for_words(cls, count: int) -> Self:
        size = 2 << count.bit_length()
        return cls(np.full(size, -1), np.empty(size, np.uint64), np.empty(size, bool))


@kernel
def mark_copies(
    bases: Bytes, offsets: Ints, regions: Ints, likeness: Likeness, table: WordTable, copied: Bools
) -> None:
    """A whole region is a copy even if it is too short for the least score."""
    size, stride, mismatch, least_score, within_regions = likeness
    slots, words, stored_reversed = table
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
            word, first = min(forward, backward), column + 1 - size
            digest = word * np.uint64(0x9E3779B97F4A7C15)
            slot = np.int64(digest >> np.uint64(32)) & (len(slots) - 1)
            while slots[slot] >= 0 and words[slot] != word:
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] < 0:
                if (first - start) % stride == 0:
                    slots[slot], words[slot] = first, word
                    stored_reversed[slot] = backward < forward
            elif (slots[slot] < start or within_regions) and column >= resume:
                # Column u here is column origin + direction × u there.
                flipped = stored_reversed[slot] != (backward < forward)
                direction, flip = (-1, 3) if flipped else (1, 0)
                origin = slots[slot] + column if flipped else slots[slot] - first
                there = regions[slots[slot]]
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
