"""Turn columns into words (a base with its context), and merge those that are equal."""

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Bytes, Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.vectors import scratch

WORDS = 8 * 5**3  # more than the largest word of the highest order


@kernel
def spell_words(codes: Bytes, offsets: Ints, contexts: int, strands: int, words: Ints) -> None:
    """Fill `words[step, row]` with 8 × context + base, so many contexts in base 5, oldest first.

    Steps run through each region, and with two strands back through its complement, before the
    next region. Bases before a region's start count as missing.
    """
    following = scratch(WORDS, np.uint16)
    for word in range(8 * contexts):
        following[word] = 8 * ((5 * (word >> 3) + (word & 7)) % contexts)
    context = scratch(len(codes), np.uint16)
    step = 0
    for region in range(len(offsets) - 1):
        start, stop = offsets[region], offsets[region + 1]
        for strand in range(strands):
            for row in range(len(codes)):
                context[row] = 8 * (contexts - 1)
            for index in range(stop - start):
                column = stop - 1 - index if strand else start + index
                for row in range(len(codes)):
                    base = codes[row, column]
                    word = context[row] + (3 - base if strand and base != MISSING else base)
                    words[step, row] = word
                    context[row] = following[word]
                step += 1


@kernel
def merge_columns(words: Ints, slots: Ints, patterns: Ints) -> int:
    """Move the distinct rows of `words` to its top, say which each step has, and count them.

    `slots` is a hash table of -1, a power of two in size and larger than that count.
    """
    count = 0
    for step in range(len(words)):
        digest = np.uint64(0)
        for row in range(words.shape[1]):
            digest += words[step, row]
            digest = (digest ^ digest >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(digest >> np.uint64(33)) & (len(slots) - 1)
        while slots[slot] >= 0:
            differences = 0
            for row in range(words.shape[1]):
                differences += words[slots[slot], row] != words[step, row]
            if differences == 0:
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            for row in range(words.shape[1]):
                words[count, row] = words[step, row]
            slots[slot] = count
            count += 1
        patterns[step] = slots[slot]
    return count


@kernel
def merge_rows(
    numbers: Ints,
    is_blank: Bools,
    listed_at: Ints,
    terms: Ints,
    multiplicities: Floats,
    firsts: Ints,
) -> None:
    """List each step's distinct `numbers[step, row]`, and how often, from `firsts[step]` on.

    Blank ones are left out, except the first row's, so that every step has a term.
    `listed_at[number]` starts as -1.
    """
    count = 0
    for step in range(len(numbers)):
        first = firsts[step] = count
        for row in range(numbers.shape[1]):
            number = numbers[step, row]
            if listed_at[number] >= first:
                multiplicities[listed_at[number]] += 1
            elif row == 0 or not is_blank[number]:
                listed_at[number], terms[count], multiplicities[count] = count, number, 1
                count += 1
    firsts[len(numbers)] = count
