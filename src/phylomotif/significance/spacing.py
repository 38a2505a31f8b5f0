"""The distances at which two motifs' sites like to stand.

Sites gather at summits and in conserved stretches, so short gaps are common even between motifs
that have nothing to do with each other. A gap is therefore compared only with the gaps next to it.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bools, Floats, Ints, ranges
from phylomotif.duplicates import repeated_columns
from phylomotif.likelihood.placement import summits
from phylomotif.results.arrangement import Spacing
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL
from phylomotif.results.sites import MotifSites
from phylomotif.significance.p_values import SMALLEST_P_VALUE

LONGEST_GAP, MOST_PAIRED = 100, 30
_NEIGHBOURS = 15  # gaps on each side
_GAPS = LONGEST_GAP + _NEIGHBOURS + 1
_REACH = 300  # from the summit; further out, position says nothing of a gap
_BLUR = np.array([1, 2, 3, 2, 1]) / 9
_PALINDROME = 0.9  # the correlation of a motif with its reverse complement
# Where the other site lies, and on which strand, as seen along the first.
_ORIENTATIONS = ("downstream-same", "downstream-opposite", "upstream-same", "upstream-opposite")


class _Anchors(NamedTuple):
    """Sites in order along one axis, on which regions lie too far apart to pair."""

    name: str
    width: int
    is_palindrome: bool
    regions: Ints
    starts: Ints
    is_reverse: Bools
    profile: Floats  # [distance] sites that start so far from the summit


def spacings(motifs: Sequence[MotifSites], alignments: Alignments) -> tuple[Spacing, ...]:
    """The significant arrangements among the first MOST_PAIRED motifs, best first."""
    if not motifs:
        return ()
    repeated, origins = repeated_columns(alignments), summits(alignments)
    anchors = [_anchors(one, alignments, repeated, origins) for one in motifs[:MOST_PAIRED]]
    tests, rows = 0, list[Spacing]()
    for first, second in combinations_with_replacement(anchors, 2):
        kinds = _distinct_orientations(first, second)
        tests += len(set(kinds.tolist())) * (LONGEST_GAP + 1)
        rows += _tested(first, second, kinds)
    rows.sort(key=lambda row: (row.p_value, -row.regions))
    corrected = (row._replace(p_value=max(row.p_value * tests, SMALLEST_P_VALUE)) for row in rows)
    return tuple(row for row in corrected if row.p_value < SIGNIFICANCE_LEVEL)


def _anchors(
    motif: MotifSites, alignments: Alignments, repeated: Bools, origins: Floats
) -> _Anchors:
    """Copies of a repeat would count one arrangement many times, and are left out."""
    (regions, starts, _, is_reverse), width = motif.sites[:4], len(motif.matrix)
    columns = alignments.offsets[regions] + starts
    kept = np.argsort(columns, kind="stable")
    kept = kept[~repeated[columns[kept] + width // 2]]
    regions, columns = regions[kept], columns[kept]
    profile = np.histogram(columns - origins[regions], 2 * _REACH, (-_REACH, _REACH))[0]
    centred = motif.matrix - 0.25
    symmetry = np.vdot(centred, centred[::-1, ::-1]) - _PALINDROME * np.vdot(centred, centred)
    return _Anchors(
        motif.name, width, bool(symmetry > 0), regions, columns + _GAPS * regions,
        is_reverse[kept], np.convolve(profile, _BLUR, "same"),
    )  # fmt: skip


def _distinct_orientations(first: _Anchors, second: _Anchors) -> Ints:
    """[orientation] the first of those that cannot be told from it."""
    kinds = np.arange(4)
    if second.is_palindrome:
        kinds = np.minimum(kinds, kinds[[1, 0, 3, 2]])
    if first.is_palindrome:
        kinds = np.minimum(kinds, kinds[[3, 2, 1, 0]])
    if first is second:
        kinds = np.minimum(kinds, kinds[[2, 1, 0, 3]])
    return kinds


def _tested(first: _Anchors, second: _Anchors, kinds: Ints) -> Iterator[Spacing]:
    """With p-values that are not yet corrected."""
    cells = []
    for is_left, (left, right) in enumerate([(first, second), (second, first)]):
        lefts, rights, gaps = _followers(left, right)
        is_reverse = first.is_reverse[rights if is_left else lefts]
        is_opposite = left.is_reverse[lefts] != right.is_reverse[rights]
        orientations = kinds[2 * (is_reverse != is_left) + is_opposite]
        cells.append((4 * left.regions[lefts] + orientations) * _GAPS + gaps)
    once = np.unique(np.concatenate(cells))  # a region counts once for an arrangement
    counts = np.bincount(once % (4 * _GAPS), minlength=4 * _GAPS).reshape(4, _GAPS)

    near = np.ones(2 * _NEIGHBOURS + 1)
    by_position = _by_position(first, second) + _by_position(second, first) + 1e-9
    even, uneven = (v / np.convolve(v, near, "same") for v in (np.ones(_GAPS), by_position))
    for kind, row in enumerate(counts):
        totals, shares = np.convolve(row, near, "same"), np.maximum(even, uneven)
        gaps = np.flatnonzero((row > np.maximum(totals * shares, 1))[: LONGEST_GAP + 1])
        totals, shares = totals[gaps], shares[gaps]
        p_values = betainc(row[gaps], totals - row[gaps] + 1, shares)  # the binomial tail
        expected = (totals - row[gaps]) * shares / (1 - shares)
        for at in np.flatnonzero(p_values < SIGNIFICANCE_LEVEL):
            yield Spacing(
                first.name, second.name, int(gaps[at]), _ORIENTATIONS[kind], int(row[gaps[at]]),
                float(p_values[at]), float(expected[at]),
            )  # fmt: skip


def _followers(left: _Anchors, right: _Anchors) -> tuple[Ints, Ints, Ints]:
    """Each pair of a site and one that starts soon after its end, and the gap between them."""
    ends = left.starts + left.width
    low, high = np.searchsorted(right.starts, [ends, ends + _GAPS])
    lefts = np.repeat(np.arange(len(ends)), high - low)
    rights = ranges(low, high - low)
    return lefts, rights, right.starts[rights] - ends[lefts]


def _by_position(left: _Anchors, right: _Anchors) -> Floats:
    """[gap] how often the two motifs' distances from the summit alone would give it."""
    later = np.pad(right.profile[left.width :], (0, left.width + _GAPS - 1))
    return np.correlate(later, left.profile, "valid")
