"""Tell from the rows themselves whether an input is aligned. Rows of one length need not be."""

import math
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import TypeVar

import numpy as np

from phylomotif.alphabet import COMPLEMENT_CODES, MISSING, encode
from phylomotif.arrays import Bools, Bytes, Ints

_Item = TypeVar("_Item")

_GAPPED_REGIONS = 0.1  # only an aligner puts gaps inside the rows of so many
_SHIFTED_PAIRS = 0.02  # over 50 times the share of pairs that have such a word by chance
_LEAST_WORDS = 3
_SAMPLE_REGIONS, _SAMPLE_BASES, _LONGEST = 200, 100_000, 5_000


class Layout(Enum):
    """What is known of an input before its rows are looked at."""

    UNKNOWN = auto()
    ALIGNED = auto()
    UNALIGNED = auto()  # unless its gaps say otherwise


def needs_aligning(regions: Sequence[Mapping[str, bytes]], reference: str, layout: Layout) -> bool:
    """One answer for the whole input, since a single region often cannot tell."""
    regions = [rows for rows in regions if sum(map(bool, rows.values())) > 1]
    if layout is Layout.ALIGNED or not regions:
        return False
    ragged = sum(len({len(row) for row in rows.values()}) > 1 for rows in regions)
    sample = _spread(regions, _SAMPLE_REGIONS)
    gapped = sum(any(b"-" in row.strip(b"-") for row in rows.values()) for rows in sample)
    if gapped >= _GAPPED_REGIONS * len(sample):
        return ragged > max(len(regions) / 2, 1)  # a few ragged ones are damage, and are refused
    return layout is Layout.UNALIGNED or ragged > 0 or _are_shifted(sample, reference)


def _are_shifted(regions: Sequence[Mapping[str, bytes]], reference: str) -> bool:
    """Whether rows share long words, on either strand, at places where their columns disagree."""
    pairs = []
    for rows in regions:
        names = sorted(rows, key=lambda name: (name != reference, name))
        for one, other in [*pairwise(names), *((names[0], name) for name in names[2:])]:
            pairs.append((rows[one], rows[other]))
    length = min(max(len(row) for row, _ in pairs), _LONGEST)
    pairs = _spread(pairs, _SAMPLE_BASES // length)
    size = max(math.ceil(math.log(length**2, 4)) + 6, 12)
    first, second = (
        encode(
            np.frombuffer(b"".join(row[-length:].ljust(length + size) for row in side), np.uint8)
        )
        for side in zip(*pairs, strict=True)
    )
    pair = np.arange(len(first) - size + 1) // (length + size)
    differ = (first != second) & (first != MISSING) & (second != MISSING)
    asked = (2 * _window_sums(differ, size) >= size) & (_window_sums(first == MISSING, size) == 0)
    whole = _window_sums(second == MISSING, size) == 0
    strands = _words(second, size), _words(COMPLEMENT_CODES[second[::-1]], size)[::-1]
    known = np.concatenate([(pair << 2 * size | words)[whole] for words in strands])
    found = np.isin((pair << 2 * size | _words(first, size))[asked], known)
    shifted = len(np.unique(pair[asked][found]))
    return bool(found.sum() >= _LEAST_WORDS and shifted >= _SHIFTED_PAIRS * len(pairs))


def _spread(items: Sequence[_Item], most: int) -> list[_Item]:
    count = min(len(items), most)
    return [items[index * len(items) // count] for index in range(count)]


def _window_sums(marks: Bools, size: int) -> Ints:
    sums: Ints = np.append(0, np.cumsum(marks))
    return sums[size:] - sums[:-size]


def _words(codes: Bytes, size: int) -> Ints:
    words = np.zeros(len(codes) - size + 1, np.int64)
    for shift in range(size):
        words <<= 2
        words |= codes[shift : shift + len(words)] & 3
    return words
