"""Each species' own sequence, and the windows of it that match a motif.

Own sequences have the bases that the reference lacks, and no gaps. A short gap between two of a
species' bases is a deletion. Any other gap may hide sequence, and leaves a *break*. So do all gaps
of an input without insertions: real indels go both ways, so its gaps are masks.
Columns count all those of the alignments, those of insertions too.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import COMPLEMENT_LETTERS, GAP, encode
from phylomotif.arrays import Bools, Bytes, Floats, Ints, ranges
from phylomotif.kernels.lookups import WORD
from phylomotif.likelihood.lookups import UNSCORED, windows_above, word_tables, words_of

LONGEST_DELETION = 5
_ROUNDING = 1e-3  # of a score that is summed in another order


class OwnWindows(NamedTuple):
    """Windows of own sequences, in arrays of one shape."""

    starts: Ints
    is_reverse: Bools
    scores: Floats  # NaN where there is no sequence, or too little to tell

    def at(self, chosen: Ints | Bools | slice) -> "OwnWindows":
        """Along the last axis."""
        return OwnWindows._make(part[..., chosen] for part in self)


class OwnSequences:
    """All species' sequences in one array, ordered by species and then by column.

    A *cell* is an index into the flattened matrix of the reference's columns. Only the runs of gaps
    and the insertions are listed, so this takes little more memory than the bases.
    """

    def __init__(self, alignments: Alignments, has_indels: bool) -> None:
        """`has_indels` is about the input that these alignments are a part of."""
        inserted, offsets = alignments.insertions, alignments.offsets
        numbers = inserted.columns()
        distinct = np.flatnonzero(np.diff(numbers, prepend=-1))
        followers = offsets[inserted.regions] + inserted.places
        count = self._count = alignments.column_count
        self.reference_columns = np.arange(count)
        self.reference_columns += np.bincount(followers[distinct], minlength=count)[:count].cumsum()
        self.offsets = offsets + inserted.regions[distinct].searchsorted(np.arange(len(offsets)))
        self.rows = np.arange(len(alignments.species))[:, None]

        is_gap = alignments.letters == GAP
        firsts, ends, is_inner = _runs(is_gap, offsets)
        self._gap_firsts, self._gap_ends = firsts, np.append(0, ends)
        self._gaps_before = np.append(0, np.cumsum(ends - firsts))
        self._gap_places = firsts - self._gaps_before[:-1]

        order = inserted.rows.argsort(kind="stable")
        rows = inserted.rows[order].astype(np.int64)
        self._inserted_keys = rows * self.offsets[-1] + (followers + numbers)[order]
        cells = rows * count + followers[order]
        places = self._aligned_before(cells)
        self._inserted = places + np.arange(len(places))
        self.letters = np.insert(alignments.letters[~is_gap], places, inserted.letters[order])

        is_break = ~(has_indels & is_inner & (ends - firsts <= LONGEST_DELETION))
        firsts, ends = firsts[is_break], ends[is_break]
        opens = np.flatnonzero(np.diff(cells, prepend=-1))
        in_gap = cells[opens] < np.append(0, ends)[firsts.searchsorted(cells[opens])]
        edges = np.divmod(np.concatenate([firsts, ends - 1]), count)
        self._breaks = np.sort(
            np.concatenate([
                self.bases(edges[0], self.reference_columns[edges[1]]),
                self._inserted[opens[in_gap]],
            ])
        )  # fmt: skip
        self._region_starts = self.bases(self.rows, self.offsets).ravel()

    def bases(self, rows: Ints, columns: Ints) -> Ints:
        """Each row's first base in or after the column."""
        cells = rows * self._count + self.reference_columns.searchsorted(columns)
        inserted: Ints = self._inserted_keys.searchsorted(rows * self.offsets[-1] + columns)
        return self._aligned_before(cells) + inserted

    def columns(self, bases: Ints) -> Ints:
        before, through = self._inserted.searchsorted([bases, bases + 1])
        columns = self.reference_columns[self._cells(bases - before) % self._count]
        is_inserted = through > before
        columns[is_inserted] = self._inserted_keys[before[is_inserted]] % self.offsets[-1]
        return columns

    def regions(self, columns: Ints) -> Ints:
        return self.offsets.searchsorted(columns, "right") - 1

    def unaligned_stretch(self, rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
        """The columns about each one in which the row is not aligned with the reference.

        They may run on beyond the region.
        """
        following = self._aligned_before(
            rows * self._count + self.reference_columns.searchsorted(columns)
        )
        sides = self._cells(np.array([following - 1, following])) - rows * self._count
        left, right = self.reference_columns.take(sides, mode="clip")
        ends = np.where(sides[1] < self._count, right, self.offsets[-1])
        return np.where(sides[0] < 0, 0, left + 1), ends

    def is_whole(self, starts: Ints, ends: Ints) -> Bools:
        """Whether these runs of bases lie in one region, and have no break."""
        return ~_parts(self._region_starts, starts, ends) & ~self.has_break(starts, ends)

    def has_break(self, starts: Ints, ends: Ints) -> Bools:
        return _parts(self._breaks, starts, ends)

    def spelt(self, windows: OwnWindows, width: int) -> Bytes:
        """[..., position] letters along each window's strand; zeros where it is unknown."""
        letters = self.letters.take(windows.starts[..., None] + np.arange(width), mode="clip")
        letters[windows.is_reverse] = COMPLEMENT_LETTERS[letters[windows.is_reverse, ::-1]]
        letters[np.isnan(windows.scores)] = 0
        return letters

    @cached_property
    def codes(self) -> Bytes:
        return encode(self.letters)

    @cached_property
    def words(self) -> Ints:
        return words_of(self.codes)

    def _aligned_before(self, cells: Ints) -> Ints:
        """How many cells before each hold a base."""
        runs = self._gap_firsts.searchsorted(cells)
        counts: Ints = np.maximum(cells, self._gap_ends[runs]) - self._gaps_before[runs]
        return counts

    def _cells(self, aligned: Ints) -> Ints:
        gaps: Ints = self._gaps_before[self._gap_places.searchsorted(aligned, "right")]
        return aligned + gaps


class Matcher:
    """Scores own sequences with [position, base] weights. A match reaches the score `least`."""

    def __init__(
        self, own: OwnSequences, weights: Floats, least: float, both_strands: bool
    ) -> None:
        self.own, self.width, self.least = own, len(weights), least
        self._weights, self._tables, self._strands = weights, word_tables(weights), 1 + both_strands
        self._all: OwnWindows | None = None

    def scores(self, starts: Ints, is_reverse: Bools) -> Floats:
        """NaN if a base is missing. Breaks and the ends of regions are ignored."""
        scores = np.zeros(starts.shape, np.float32)
        for part, table in enumerate(self._tables):
            scores += table.take(
                2 * self.own.words.take(starts + WORD * part, mode="clip") + is_reverse
            )
        return np.where(scores < UNSCORED, np.float32(np.nan), scores)

    def everywhere(self) -> OwnWindows:
        """All whole matches. From then on `within` only looks matches up."""
        self._all = self._matches(np.array([0]), np.array([len(self.own.letters)]))
        return self._all.at(self.own.is_whole(self._all.starts, self._all.starts + self.width))

    def within(self, firsts: Ints, ends: Ints) -> tuple[Ints, OwnWindows]:
        """The matches that start in each range, whole or not, and the range that each is of."""
        matches = self._all or self._matches(firsts, ends)
        lows, highs = matches.starts.searchsorted([firsts, ends])
        counts = np.maximum(highs - lows, 0)
        return np.repeat(np.arange(len(counts)), counts), matches.at(ranges(lows, counts))

    def _matches(self, firsts: Ints, ends: Ints) -> OwnWindows:
        """Those in any of the ranges, in order and each on its better strand."""
        order = firsts.argsort()
        ends = np.maximum.accumulate(ends[order])
        firsts = np.maximum(firsts[order], np.append(0, ends)[:-1])
        last = max(len(self.own.letters) - self.width + 1, 0)
        firsts, ends = np.clip([firsts, np.maximum(ends, firsts)], 0, last)
        near = windows_above(
            self.own.words, firsts, ends, self._weights, self.least - _ROUNDING, self._strands
        )
        starts = np.unique(near[1])
        scores = np.array([self.scores(starts, np.array(s > 0)) for s in range(self._strands)])
        found = OwnWindows(starts, scores.argmax(axis=0) > 0, scores.max(axis=0))
        return found.at(found.scores >= self.least)


def _runs(is_gap: Bools, offsets: Ints) -> tuple[Ints, Ints, Bools]:
    """The first cell and the end of each run of gaps, and whether its region goes on both ways."""
    columns = is_gap.shape[1]
    is_edge = np.zeros(columns + 1, bool)
    is_edge[offsets] = True
    opens, closes = is_gap.copy(), is_gap.copy()
    opens[:, 1:] &= ~is_gap[:, :-1] | is_edge[1:-1]
    closes[:, :-1] &= ~is_gap[:, 1:] | is_edge[1:-1]
    firsts, lasts = np.flatnonzero(opens), np.flatnonzero(closes)
    return firsts, lasts + 1, ~is_edge[firsts % columns] & ~is_edge[lasts % columns + 1]


def _parts(cuts: Ints, starts: Ints, ends: Ints) -> Bools:
    """Whether one of the sorted cuts lies strictly inside each range."""
    is_cut: Bools = cuts.searchsorted(starts, "right") < cuts.searchsorted(ends)
    return is_cut
