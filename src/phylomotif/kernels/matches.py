"""Gapless matches between some sequences and a genome, and chains of them.

A word is some pairs of bases with one base skipped between each two, as codons keep their first two
bases best. That pattern reads the same backwards, so a word and its reverse complement share a
slot, and one pass serves both strands. A `table` has a bit for each slot, 32 to an entry, and in an
entry's upper half the count of the bits before it: so the words that are sought get dense numbers.
Slots and numbers are doubled, and odd for the reverse complement; -1 is no word.
"""

import math

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.kernels.compiler import inlined, kernel

# The fields of a match. A place on the reverse strand is negative, so that it also ascends.
START, PLACE, LENGTH, SCORE = range(4)
UNITS = 16  # of a score, to one bit
MARGIN = 8  # bases on either side of a word that are compared before it is extended
_LEAST_SAME = 8  # of those. 3% of chance words have so many, and 97% at 70% identity
_DROP = 14 * UNITS  # a match ends where its score has fallen so far
_LONGEST_GAP = 10_000  # in a chain: room for a transposon
_LOOK_BACK = 200  # matches


@kernel
def spell_slots(codes: Bytes, pairs: int, bits: int, slots: Ints) -> None:
    """The slot, of so many bits, of the word that ends at each base."""
    mask, top = (1 << 4 * pairs) - 1, 4 * pairs - 4
    word1 = word2 = word3 = back1 = back2 = back3 = last = known = 0
    for at in range(len(codes)):
        base = int(codes[at]) & 3
        word = (word3 << 4 | last << 2 | base) & mask
        back = back3 >> 4 | ((base << 2 | last) ^ 15) << top
        word1, word2, word3, back1, back2, back3, last = (
            word,
            word1,
            word2,
            back,
            back1,
            back2,
            base,
        )
        known = 0 if codes[at] == MISSING else known + 1
        slot = (min(word, back) * 0x1E3779B1 & mask) >> (4 * pairs - bits)
        slots[at] = 2 * slot + (back < word) if known >= 3 * pairs - 1 else -1


@kernel
def mark_slots(slots: Ints, table: Ints) -> None:
    for slot in slots:
        if slot >= 0:
            table[slot >> 6] |= 1 << (slot >> 1 & 31)


@kernel
def count_words(numbers: Ints, counts: Bytes) -> None:
    for number in numbers:
        counts[number] = min(counts[number] + 1, 127)


@kernel
def list_words(numbers: Ints, ends: Ints, counts: Bytes, starts: Ints, places: Ints) -> None:
    """Put each word's place in its list, for as long as its count lasts."""
    for at in range(len(numbers)):
        number = numbers[at]
        if counts[number]:
            counts[number] -= 1
            places[starts[number] + counts[number]] = ends[at]


@kernel
def extend_seeds(
    ends: Ints, places: Ints, span: int, text: Bytes, genome: Bytes, scores: Ints, least: int,
    seen: Ints, matches: Ints,
) -> int:  # fmt: skip
    """Fill [match, field] with those that score at least so much, and count them.

    A seed is a word that ends at a position of the text and at a place of the genome. Both begin
    and end with `MARGIN` missing bases. `scores` is flat [text's code, genome's code or its XOR
    with 3]. `seen` remembers the diagonal and the end of recent matches.
    """
    count = 0
    for seed in range(len(ends)):
        at, place = ends[seed], places[seed]
        sign, flip = (1, 0) if place > 0 else (-1, 3)
        diagonal = (place if place > 0 else place + span - 1) - at
        recent = diagonal & (len(seen) - 1)
        if seen[recent, 0] == diagonal and seen[recent, 1] >= at - span // 2:
            continue
        if _same_beside(text, genome, at, diagonal, span, sign, flip) < _LEAST_SAME:
            continue
        total, start, end = 0, at, at
        for step in (-1, 1):
            here = at + (step > 0)
            score, best, reach = 0, 0, here - step
            while score > best - _DROP:
                theirs = genome[np.uint64(sign * (here + diagonal))] ^ flip
                score += scores[np.uint64(8 * text[np.uint64(here)] + theirs)]
                reach = here if score > best else reach
                best = max(best, score)
                here += step
            total += best
            start, end = (reach, end) if step < 0 else (start, reach + 1)
        if total >= least:
            seen[recent, 0], seen[recent, 1] = diagonal, end
            matches[count, START], matches[count, PLACE] = start, start + diagonal
            matches[count, LENGTH], matches[count, SCORE] = end - start, total
            count += 1
    return count


@inlined
def _same_beside(
    text: Bytes, genome: Bytes, at: int, diagonal: int, span: int, sign: int, flip: int
) -> int:
    same = 0
    for step in range(MARGIN):
        left, right = at - span - step, at + 1 + step
        same += text[np.uint64(left)] == genome[np.uint64(sign * (left + diagonal))] ^ flip
        same += text[np.uint64(right)] == genome[np.uint64(sign * (right + diagonal))] ^ flip
    return same


@kernel
def link_matches(matches: Ints, groups: Ints, totals: Floats, previous: Ints) -> None:
    """The bits of the best chain that ends with each match, and the match before it there.

    Matches are ordered by group and place. A gap costs the bits that say how long it is.
    """
    for i in range(len(matches)):
        length, bits = matches[i, LENGTH], matches[i, SCORE] / UNITS
        totals[i], previous[i] = bits, -1
        for j in range(i - 1, max(i - _LOOK_BACK, 0) - 1, -1):
            if groups[j] != groups[i]:
                break
            ours = matches[i, START] - matches[j, START] - matches[j, LENGTH]
            theirs = matches[i, PLACE] - matches[j, PLACE] - matches[j, LENGTH]
            overlap = max(-ours, -theirs, 0)
            if theirs <= _LONGEST_GAP and overlap < min(length, matches[j, LENGTH]):
                cost = 2 * math.log2(1.0 + abs(ours - theirs))
                cost += math.log2(1.0 + max(min(ours, theirs), 0))
                total = totals[j] + bits * (1 - overlap / length) - cost
                if total > totals[i]:
                    totals[i], previous[i] = total, j


@kernel
def split_chains(order: Ints, totals: Floats, previous: Ints, chains: Ints, bits: Floats) -> None:
    """Give each match to the best chain that has it, which is named by its last match.

    `order` has the highest total first, and `chains` is -1. A chain's bits are those of its own.
    """
    for last in order:
        if chains[last] < 0:
            at = np.int64(last)
            while at >= 0 and chains[at] < 0:
                chains[at] = last
                at = previous[at]
            bits[last] = totals[last] - (totals[at] if at >= 0 else 0.0)
