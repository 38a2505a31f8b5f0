"""A quick look at whether sequences are related, which needs no alignment and no compiler."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from phylomotif.alphabet import COMPLEMENT_CODES, MISSING, encode
from phylomotif.arrays import Bools, Bytes, Ints

_Item = TypeVar("_Item")
Pair = tuple[bytes, bytes]

_SAMPLE_BASES = 100_000
_LONGEST = 5_000  # of a row's last bases are looked at: a promoter is best conserved by its gene


def spread(items: Sequence[_Item], most: int) -> list[_Item]:
    """At most so many, evenly spaced."""
    count = min(len(items), most)
    return [items[index * len(items) // count] for index in range(count)]


def affordable(pairs: Sequence[Pair]) -> list[Pair]:
    return spread(pairs, _SAMPLE_BASES // _length(pairs))


def shared_words(pairs: Sequence[Pair], where_columns_differ: bool = False) -> Ints:
    """For each pair, how many long words of its first row the second has, on either strand.

    Under one in 2,000 pairs of random sequences have any. `where_columns_differ` counts only words
    that the rows, as they stand, mismatch in half their bases.
    """
    if not pairs:
        return np.empty(0, np.int64)
    length = _length(pairs)
    size = max(math.ceil(math.log(length**2, 4)) + 6, 12)
    texts = (
        b"".join(row[-length:].ljust(length + size) for row in side)
        for side in zip(*pairs, strict=True)
    )
    first, second = (encode(np.frombuffer(text, np.uint8)) for text in texts)
    pair = np.arange(len(first) - size + 1) // (length + size)
    asked, whole = (_window_sums(codes == MISSING, size) == 0 for codes in (first, second))
    if where_columns_differ:
        asked &= 2 * _window_sums((first != second) & (second != MISSING), size) >= size
    strands = _words(second, size), _words(COMPLEMENT_CODES[second[::-1]], size)[::-1]
    known = np.sort(np.concatenate([(pair << 2 * size | words)[whole] for words in strands]))
    keys = (pair << 2 * size | _words(first, size))[asked]
    found = np.append(known, -1)[np.searchsorted(known, keys)] == keys
    return np.bincount(pair[asked][found], minlength=len(pairs))


def _length(pairs: Sequence[Pair]) -> int:
    return min(max((len(row) for pair in pairs for row in pair), default=0), _LONGEST) or 1


def _window_sums(marks: Bools, size: int) -> Ints:
    sums: Ints = np.append(0, np.cumsum(marks))
    return sums[size:] - sums[:-size]


def _words(codes: Bytes, size: int) -> Ints:
    words = np.zeros(len(codes) - size + 1, np.int64)
    for shift in range(size):
        words <<= 2
        words |= codes[shift : shift + len(words)] & 3
    return words
