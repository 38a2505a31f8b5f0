"""Each species' own sequence, with every base tied to that of its nearest relative.

The chain reads alignments in this form. A base that no earlier species is aligned with is *novel*:
the whole reference is, and so are the insertions and unaligned stretches of the others. Every other
base is predicted from its relative's, so that what species share is counted once.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import GAP, MISSING, encode
from phylomotif.arrays import Bools, Bytes, Floats, Ints
from phylomotif.fitting.topology import mismatches


class Sequences(NamedTuple):
    """Species after species, and in each region after region. The reference's columns are first."""

    bases: Bytes
    relatives: Ints  # [base] the base that it is predicted from; -1 if it is novel
    origins: Ints  # [base] the novel base that it goes back to
    returns: Bools  # [base] whether it differs from its relative, but not from all earlier species
    sequences: Ints  # [base] species × regions + region
    bounds: Ints  # [sequence + 1] its first base
    region_count: int

    def tied(self) -> Iterator[Ints]:
        """For each species after the reference, its bases that have a relative."""
        for start, stop in pairwise(self.bounds[self.region_count :: self.region_count]):
            yield start + np.flatnonzero(self.relatives[start:stop] >= 0)


def own_sequences(alignments: Alignments, most_species: int) -> Sequences:
    """Of the reference and the species that add most to it."""
    different, both = mismatches(alignments)
    shared = (both - different) / np.maximum(both.diagonal(), 1)[:, None]
    rows = _nearest_first(shared, _diverse(different, both, most_species))
    columns, inserted = _column_numbers(alignments)
    insertions, count = alignments.insertions, len(alignments)
    regions = np.repeat(np.arange(count, dtype=np.int32), alignments.lengths)
    in_column = np.full((len(rows), len(columns) + len(inserted)), -1, np.int32)
    parts, total = [], 0
    for rank, row in enumerate(rows):
        is_base, is_own = alignments.letters[row] != GAP, insertions.rows == row
        places = np.append(columns[is_base], inserted[is_own])
        order = np.argsort(places, kind="stable")
        places = places[order]
        bases = encode(np.append(alignments.letters[row, is_base], insertions.letters[is_own]))
        is_known = bases[order] != MISSING
        relatives, lacking = np.full(len(places), -1, np.int32), np.flatnonzero(is_known)
        for other in np.argsort(-shared[row, rows[:rank]], kind="stable"):
            relatives[lacking] = in_column[other, places[lacking]]
            if not len(lacking := lacking[relatives[lacking] < 0]):
                break
        in_column[rank, places[is_known]] = total + np.flatnonzero(is_known)
        within = np.append(regions[is_base], insertions.regions[is_own])[order]
        parts.append((bases[order], relatives, within + np.int32(rank * count)))
        total += len(places)
    bases, relatives, sequences = map(np.concatenate, zip(*parts, strict=True))
    bounds = np.searchsorted(sequences, np.arange(len(rows) * count + 1))
    origins, returns = np.arange(total, dtype=np.int32), np.zeros(total, bool)
    shown = np.uint8(1) << bases  # at each origin, a bit for every base that its column has shown
    result = Sequences(bases, relatives, origins, returns, sequences, bounds, count)
    for tied in result.tied():
        origins[tied] = origins[relatives[tied]]
        changed = tied[bases[tied] != bases[relatives[tied]]]
        returns[changed] = shown[origins[changed]] & shown[changed]
        shown[origins[changed]] |= shown[changed]
    return result


def _column_numbers(alignments: Alignments) -> tuple[Ints, Ints]:
    """Where the reference's columns and the inserted bases stand in the whole alignment."""
    regions, places, ranks, _, _ = alignments.insertions
    gaps = alignments.offsets[regions] + regions + places  # a region has one more than columns
    widths = np.zeros(alignments.column_count + len(alignments), np.int64)
    np.maximum.at(widths, gaps, ranks.astype(np.int64) + 1)
    is_last = np.zeros(len(widths), bool)
    is_last[alignments.offsets[1:] + np.arange(len(alignments))] = True
    ends = np.cumsum(widths + ~is_last)
    return ends[~is_last] - 1, (ends - widths - ~is_last)[gaps] + ranks


def _diverse(different: Floats, both: Floats, count: int) -> list[int]:
    """Rows that are well covered and far from those before. A near copy adds only work."""
    distances = (different + 0.3) / (both + 1)
    chosen = [0]
    while len(chosen) < min(count, len(both)):
        worth = np.sqrt(distances[chosen].min(axis=0)) * (both.diagonal() + 1)
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
    return chosen


def _nearest_first(shared: Floats, rows: list[int]) -> list[int]:
    """Prim's order, which gives each row as near a relative before it as there can be."""
    ordered, rest = rows[:1], sorted(rows[1:])
    while rest:
        ordered.append(rest.pop(int(shared[np.ix_(rest, ordered)].max(axis=1).argmax())))
    return ordered
