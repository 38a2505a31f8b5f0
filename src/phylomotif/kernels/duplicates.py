"""Mark the stretches of a sequence that an earlier region already holds, on either strand."""

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Bytes, Ints
from phylomotif.kernels.compiler import kernel

WORD = 32  # bases, which fill 64 bits
STRIDE = 16  # every match of WORD + STRIDE bases holds a word that starts on a multiple of this


@kernel
def mark_copies(bases: Bytes, offsets: Ints, regions: Ints, slots: Ints, copied: Bools) -> None:
    """Mark exact matches of WORD + STRIDE bases or more, or of a whole region of WORD or more.

    `slots` is a hash table of -1, a power of two in size and more than twice the words to store.
    """
    words = np.empty(len(slots), np.uint64)
    stored_reversed = np.empty(len(slots), np.bool_)
    for region in range(len(offsets) - 1):
        start, stop = offsets[region], offsets[region + 1]
        forward = backward = np.uint64(0)
        known, resume = 0, start
        for column in range(start, stop):
            known = known + 1 if bases[column] != MISSING else 0
            base = np.uint64(bases[column] & 3)
            forward = forward << np.uint64(2) | base
            backward = backward >> np.uint64(2) | (np.uint64(3) - base) << np.uint64(62)
            if known < WORD:
                continue
            word, first = min(forward, backward), column + 1 - WORD
            digest = word * np.uint64(0x9E3779B97F4A7C15)
            slot = np.int64(digest >> np.uint64(32)) & (len(slots) - 1)
            while slots[slot] >= 0 and words[slot] != word:
                slot = (slot + 1) & (len(slots) - 1)
            if slots[slot] < 0:
                if (first - start) % STRIDE == 0:
                    slots[slot], words[slot] = first, word
                    stored_reversed[slot] = backward < forward
            elif slots[slot] < start and column >= resume:
                # Column u here is column origin + direction × u there.
                flipped = stored_reversed[slot] != (backward < forward)
                direction, flip = (-1, 3) if flipped else (1, 0)
                origin = slots[slot] + column if flipped else slots[slot] - first
                there = regions[slots[slot]]
                left, right = first, column + 1
                while left > start:
                    other = origin + direction * (left - 1)
                    if (
                        other < 0
                        or regions[other] != there
                        or bases[other] ^ flip != bases[left - 1]
                    ):
                        break
                    left -= 1
                while right < stop:
                    other = origin + direction * right
                    if other < 0 or regions[other] != there or bases[other] ^ flip != bases[right]:
                        break
                    right += 1
                if right - left >= min(WORD + STRIDE, stop - start):
                    for inside in range(left, right):
                        copied[inside] = True
                    resume = right
