"""Which bases of two sequences are probably homologous, under a pair HMM with an unrelated state.

An alignment is any number of homologous stretches in order, with unrelated DNA around them. Its
weight is relative to that of wholly unrelated sequences, so unrelated bases cost nothing. The model
reads the same in both directions: the backward pass is the forward pass on the reversed sequences.

Links are one number for each base of `y`: its partner in `x`, or -1.
"""

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.kernels.compiler import kernel

# The odds of a pair of bases at 80% identity, with half of the differences transitions.
SAME, TRANSITION, TRANSVERSION = 3.2, 0.4, 0.2
# From one pair to the next: directly, or over a gap in either sequence; and a gap's further bases.
STAY, GAP_OPEN, GAP_EXTEND = 0.97, 0.006, 0.707
BORDER = 9e-4  # into a homologous stretch, and again out of it
CUT_END = 100.0  # for each sequence that ends with the pair: homology may well go on beyond it

LONGEST = 512  # of `y`. The weights of so many bases fit a double, and so need no scaling
_SLACK = 4  # how far a pair may lie beyond an anchor


@kernel
def link_bases(x: Bytes, y: Bytes, word_size: int, links: Ints) -> float:
    """Link the pairs whose posterior is above one half, in a band through shared words.

    Returns the weight of all alignments in that band.
    """
    find_anchors(x, y, word_size, links)
    band = np.empty((2, len(y)), np.int64)
    low, high = 0, len(x)
    for i in range(len(y)):
        back = len(y) - 1 - i
        band[0, i], band[1, back] = low, high
        if links[i] > _SLACK:
            low = links[i] - _SLACK
        if 0 <= links[back] < len(x) - _SLACK:
            high = links[back] + _SLACK + 1
    chances, total = posteriors(x, y, band)
    cell, last = 0, -1
    for i in range(len(y)):
        links[i] = -1
        for j in range(band[0, i], band[1, i]):
            if chances[np.uint64(cell)] > 0.5 and j > last:
                links[i] = last = j
            cell += 1
    return total


@kernel
def posteriors(x: Bytes, y: Bytes, band: Ints) -> tuple[Floats, float]:
    """Row by row, the posterior of each pair (i, j) with `band[0, i] <= j < band[1, i]`; and the
    weight of all alignments.

    Neither edge of the band may ever step back. Unrelated DNA is not confined to it.
    """
    rows, width = len(y), len(x)
    cells = 0
    for i in range(rows):
        cells += band[1, i] - band[0, i]
    chances = np.empty(cells)
    odds = np.empty((MISSING + 1, width))
    # For each column, the weights up to the last row: of all that may be followed by a pair, of
    # gaps that this row would lengthen, and of all that is followed by unrelated DNA.
    ready, gapped, closed = np.empty(width), np.empty(width), np.empty(width)
    total = 1.0
    for backward in range(2):
        for j in range(width):
            base = np.int64(x[width - 1 - j if backward else j])
            for other in range(MISSING + 1):
                ratio = TRANSITION if base ^ other == 2 else TRANSVERSION
                ratio = 1.0 if MISSING in (base, other) else SAME if base == other else ratio
                odds[other, j] = ratio * (CUT_END if j in (0, width - 1) else 1.0)
        cell, step = (cells - 1, -1) if backward else (0, 1)
        reached, last_low, scale, whole = 0, 0, 1.0 / total, 1.0
        for row in range(rows):
            i = rows - 1 - row if backward else row
            low = width - band[1, i] if backward else band[0, i]
            high = width - band[0, i] if backward else band[1, i]
            for j in range(reached, high):
                ready[j], gapped[j], closed[j] = BORDER * whole, 0.0, whole
            diagonal = BORDER * (closed[low - 1] if low else 1.0)
            if low > last_low:
                diagonal = ready[low - 1]
            letter, end = np.uint64(y[i]), CUT_END if row in (0, rows - 1) else 1.0
            sideways = left = 0.0
            for at in range(np.uint64(low), np.uint64(high)):
                pair = diagonal * (odds[letter, at] * end)
                here = np.uint64(cell)
                chances[here] = chances[here] * scale * diagonal if backward else pair
                cell += step
                left += pair * BORDER
                whole, gap = closed[at] + left, gapped[at]
                diagonal = ready[at]
                ready[at] = pair * STAY + gap + sideways + whole * BORDER
                closed[at], gapped[at] = whole, gap * GAP_EXTEND + pair * GAP_OPEN
                sideways = sideways * GAP_EXTEND + pair * GAP_OPEN
            reached, last_low = high, low
        total = whole
    return chances, total


@kernel
def find_anchors(x: Bytes, y: Bytes, word_size: int, links: Ints) -> None:
    """Link the middles of shared words that `x` has only once, as many as are collinear."""
    ours, theirs = np.empty(len(y), np.int64), np.empty(len(x), np.int64)
    spell_words(y, word_size, ours)
    spell_words(x, word_size, theirs)
    size = 16
    while size < 4 * len(x):
        size *= 2
    words, places = np.empty(size, np.int64), np.empty(size, np.int64)
    for slot in range(size):
        words[slot] = -1
    for at in range(len(x) + len(y)):
        i = at - len(x)
        word = theirs[at] if i < 0 else ours[i]
        if i >= 0:
            links[i] = -1
        if word >= 0:
            slot = (word * 0x2545F4914F6CDD1D >> 32) & (size - 1)
            while words[slot] >= 0 and words[slot] != word:
                slot = (slot + 1) & (size - 1)
            if i < 0:
                words[slot], places[slot] = word, -1 if words[slot] == word else at - word_size // 2
            elif words[slot] == word:
                links[i - word_size // 2] = places[slot]
    keep_collinear(links)


@kernel
def spell_words(codes: Bytes, size: int, words: Ints) -> None:
    """The word that ends at each base, as a number; -1 if a base of it is missing."""
    word = known = 0
    for at in range(len(codes)):
        word = (word << 2 | codes[at] & 3) & ((1 << 2 * size) - 1)
        known = 0 if codes[at] == MISSING else known + 1
        words[at] = word if known >= size else -1


@kernel
def keep_collinear(links: Ints) -> None:
    """Undo all links but those of a longest increasing subsequence."""
    ends, previous = np.empty(len(links), np.int64), np.empty(len(links), np.int64)
    longest = 0
    for i in range(len(links)):
        if links[i] >= 0:
            low, high = 0, longest
            if longest and links[ends[longest - 1]] < links[i]:
                low = longest
            while low < high:
                middle = (low + high) >> 1
                if links[ends[middle]] < links[i]:
                    low = middle + 1
                else:
                    high = middle
            ends[low], previous[i] = i, ends[low - 1] if low else -1
            longest += low == longest
    kept = ends[longest - 1] if longest else -1
    for i in range(len(links) - 1, -1, -1):
        if i == kept:
            kept = previous[i]
        else:
            links[i] = -1
