"""A matrix's score of a window, as one look-up for every WORD of its bases."""

from itertools import product

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.kernels.lookups import WORD, list_windows

UNSCORED = -1e30
CODES = np.array(list(product(range(MISSING + 1), repeat=WORD)))
"""[word, place] what each word spells."""
_SPELLINGS = np.eye(MISSING + 1, dtype=np.float32)[CODES].reshape(len(CODES), -1)
_LISTED = 1 << 16  # windows at a time


def word_tables(weights: Floats, windows: int = 1) -> Floats:
    """[part, word, window, strand] sums of finite [position, base] weights, for so many windows
    that start one after the other. One that has a missing base scores less than UNSCORED."""
    width, parts = len(weights), -(-(len(weights) + windows - 1) // WORD)
    single = np.zeros((parts * WORD, MISSING + 1, windows, 2), np.float32)
    both = np.full((width, MISSING + 1, 2), 2 * UNSCORED, np.float32)
    both[:, :MISSING, 0], both[:, :MISSING, 1] = weights, weights[::-1, ::-1]
    for window in range(windows):
        single[window : window + width, :, window] = both
    tables: Floats = _SPELLINGS @ single.reshape(parts, -1, 2 * windows)
    return tables.reshape(parts, -1, windows, 2)


def words_of(codes: Bytes) -> Ints:
    """The word that starts at each base, and at the WORD missing ones past the end."""
    padded = np.pad(codes, (0, 2 * WORD), constant_values=MISSING)
    words = np.zeros(len(codes) + WORD, np.uint16)
    for position in range(WORD):
        words *= MISSING + 1
        words += padded[position : position + len(words)]
    return words


def windows_above(
    words: Ints, starts: Ints, stops: Ints, weights: Floats, least: float, strands: int
) -> tuple[Ints, Ints, Ints]:
    """The run, first base and strand of each window of known bases that scores `least` or more.

    Windows begin in these runs of bases. `weights` is [position, base].
    """
    tables = word_tables(weights, WORD)
    tables[0, ..., strands:] = -np.inf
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
