"""Regions that overlap or repeat each other, and so must not stand on both sides of a split."""

from collections.abc import Iterator

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Bytes, Ints
from phylomotif.duplicates import genome_overlaps

_SHARED = 64  # bases; a power of 2, and more than copies of a repeat family usually have in common
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def redundant_groups(*sets: Alignments) -> Ints:
    """[region] a number shared by regions that overlap or repeat, directly or through others."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    codes = encode(np.concatenate([data.letters[0] for data in sets]))
    offsets = np.cumsum(np.concatenate([[0], *(data.lengths for data in sets)]))
    loci = [region.locus for data in sets for region in data.regions]
    links = [*_copies(codes, offsets), *(overlap[:2] for overlap in genome_overlaps(loci))]
    if not all(loci):
        links += _continuations(codes, offsets)
    graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(loci), len(loci)))
    groups: Ints = connected_components(graph, directed=False)[1]
    return groups


def _copies(codes: Bytes, offsets: Ints) -> Iterator[tuple[int, int]]:
    first_with: dict[bytes, int] = {}
    for index, row in enumerate(np.split(codes, offsets[1:-1])):
        yield index, first_with.setdefault(row.tobytes(), index)


def _continuations(codes: Bytes, offsets: Ints) -> Iterator[tuple[int, int]]:
    """Without coordinates an overlap shows as one region's first bases within another."""
    hashes, is_known = codes.astype(np.uint64), codes != MISSING
    is_known[offsets[1:] - 1] = False  # no word runs on into the next region
    for span in (1 << step for step in range(_SHARED.bit_length() - 1)):  # words double in length
        left = (hashes[:-span] + 1) * _MULTIPLIER
        hashes = (left ^ (left >> 29)) + hashes[span:]
        is_known = is_known[:-span] & is_known[span:]
    starts = np.flatnonzero(is_known)
    firsts = np.intersect1d(starts, offsets, assume_unique=True)
    begins_with = dict(
        zip(hashes[firsts].tolist(), np.searchsorted(offsets, firsts).tolist(), strict=True)
    )
    found = starts[np.isin(hashes[starts], hashes[firsts])]
    regions = np.searchsorted(offsets, found, side="right") - 1
    for region, word in zip(regions.tolist(), hashes[found].tolist(), strict=True):
        yield region, begins_with[word]
