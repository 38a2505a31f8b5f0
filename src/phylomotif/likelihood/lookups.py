"""A matrix's score of a window, as one look-up for every WORD of its bases."""

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.kernels.families import WORD, list_windows

_LISTED = 1 << 16  # windows at a time


def word_tables(weights: Floats, missing: float) -> Floats:
    """[part, word, strand] sums of [position, base] weights. A missing base weighs `missing`."""
    width, parts = len(weights), -(-len(weights) // WORD)
    single = np.zeros((parts * WORD, MISSING + 1, 2), np.float32)
    single[:width, :MISSING, 0], single[:width, :MISSING, 1] = weights, weights[::-1, ::-1]
    single[:width, MISSING] = missing
    tables = single[::WORD]
    for step in range(1, WORD):
        tables = (tables[:, :, None] + single[step::WORD, None]).reshape(parts, -1, 2)
    return tables


def words_of(codes: Bytes) -> Ints:
    """The word that starts at each base. Bases past the end are missing."""
    padded, words = (
        np.pad(codes, (0, WORD), constant_values=MISSING),
        np.zeros(len(codes), np.uint16),
    )
    for position in range(WORD):
        words *= MISSING + 1
        words += padded[position : position + len(codes)]
    return words


def windows_above(
    words: Ints, starts: Ints, stops: Ints, weights: Floats, least: float, strands: int
) -> tuple[Ints, Ints, Ints]:
    """The run, first base and strand of each window of known bases that scores `least` or more.

    Windows begin in these runs of bases. `weights` is [position, base].
    """
    tables = word_tables(weights, -np.inf)
    tables[0, :, strands:] = -np.inf
    found = np.empty((_LISTED + 2 * (stops - starts).max(initial=0), 2), np.int64)
    parts, done = [found[:0]], 0
    while done < len(starts):
        runs, count = list_windows(
            words, starts[done:], stops[done:], tables, np.float32(least), found
        )
        parts.append(found[:count] + np.array([done, 0]))
        done += runs
    numbers, places = np.concatenate(parts).T
    return numbers.copy(), places >> 1, places & 1
