"""A run of columns made ready for scanning: all that does not depend on a motif."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.alphabet import COMPLEMENT_CODES, MISSING
from phylomotif.arrays import Bools, Ints
from phylomotif.kernels.scan import AGES, BLOCK, LANES
from phylomotif.likelihood.ages import REACH
from phylomotif.likelihood.background import pattern_logs, restart_logs, summed_restarts
from phylomotif.likelihood.patterns import merged, spelled
from phylomotif.likelihood.pruning import Pruner
from phylomotif.likelihood.scoring import tiles
from phylomotif.model.parameters import Background, Motif

_PADDING = BLOCK + limits.MOTIF_WIDTH.most  # columns that the screen reads past the last
_MOST_KEYS = 640  # where columns have few patterns, one table entry covers several columns
_TILE_COLUMNS, _TILE_BASES, _TABLE_CELLS = 1_000_000, 2_000_000, 2_000_000


class Reading(NamedTuple):
    """The columns as a motif of some order sees them."""

    words: Ints  # [pattern, row]
    patterns: Ints  # [column]
    keys: Ints  # [column] the patterns of `stride` columns from here on, as one number × LANES
    stride: int
    is_complete: bool  # it lists every possible pattern, and so the same ones in every tile


def margin_of(background: Background, motifs: Sequence[Motif]) -> int:
    """How far from its first column a window's score, or its age, may look."""
    reach = REACH if len(background.age_nodes) > 1 else background.order
    return max(motif.width for motif in motifs) + reach


def tiles_for(
    alignments: Alignments, background: Background, motifs: Sequence[Motif]
) -> Iterator[tuple[Alignments, slice, slice]]:
    """`scoring.tiles`, as large as memory allows: more columns share more of their patterns."""
    species, margin = len(background.species), margin_of(background, motifs)
    positions = max(motif.width for motif in motifs) + background.order
    patterns = _TABLE_CELLS // (len(background.age_nodes) * positions)
    size = min(_TILE_COLUMNS, _TILE_BASES // species, _TABLE_CELLS // len(background.age_nodes))
    if 5 ** (species * (1 + max(motif.order for motif in motifs))) > patterns:
        size = min(size, patterns)
    count = alignments.column_count // max(size, 4 * margin) + 1
    return tiles(alignments, margin, alignments.column_count // count + 1)


def lanes_a_search(background: Background) -> int:
    """The lanes of the screen that one strand of one motif takes."""
    return len(background.age_nodes) if len(background.age_nodes) < 3 else AGES


class Tile:
    def __init__(
        self, alignments: Alignments, background: Background, owned: Bools | bool = True
    ) -> None:
        """Only windows whose leftmost column is `owned` are valid."""
        self.codes = alignments.arranged(background.species).codes()
        self._offsets = alignments.offsets
        self._readings: dict[tuple[int, bool], Reading] = {}
        self._runs = _runs(self.codes[0] != MISSING, owned, self._offsets)

        words, self.background_patterns = merged(
            spelled(self.codes, self._offsets, background.order, 1)
        )
        self.background_logs = pattern_logs(
            background, Pruner(background, whole_columns=True), words
        )
        whole_tree = Pruner(background, root_only=True, whole_columns=True)
        changes = restart_logs(background, whole_tree, words, self.background_logs[-1])
        self.restarts = summed_restarts(changes.take(self.background_patterns, axis=1))
        self.largest = float(np.abs(changes).max(initial=0) * background.order)
        self.largest -= self.background_logs.min()  # bounds the size of a column's terms

        # For the screen: [pass, column, lane] logs, and log E by a window's end.
        padded = np.pad(self.background_patterns.astype(np.intp), (0, _PADDING))
        lanes = np.arange(AGES) % lanes_a_search(background)
        self.background_lanes = [
            self.background_logs.take(first + lanes, 0, mode="clip")
            .T.astype("f4", "C")
            .take(padded, 0)
            for first in range(0, len(self.background_logs), AGES)
        ]
        self.restart_lanes = np.pad(self.restarts.astype(np.float32), (0, _PADDING - 1))

    def window_count(self, width: int) -> int:
        """On one strand: those within a region that have no unknown reference base."""
        firsts, lasts, ends = self._runs
        return int((np.minimum(lasts, ends - width + 1) - firsts).clip(min=0).sum())

    def is_valid(self, starts: Ints, width: int) -> Bools:
        _, lasts, ends = self._runs[:, np.searchsorted(self._runs[0], starts, "right") - 1]
        valid: Bools = (starts < lasts) & (starts + width <= ends)
        return valid

    def spelling(self, word: Bools) -> Ints:
        """The valid windows whose reference has only bases that [position, base] allows."""
        first = int(word.all(axis=1).argmin())
        barred = np.packbits(~word[first : first + 8], bitorder="little").tobytes()
        eights = self._eights[first:]
        starts = np.flatnonzero(eights & np.uint32(int.from_bytes(barred, "little")) == 0)
        starts = starts[self.is_valid(starts, len(word))]
        positions = np.arange(len(word))
        spelling: Ints = starts[word[positions, self.codes[0, starts[:, None] + positions]].all(1)]
        return spelling

    @cached_property
    def _eights(self) -> Ints:
        """[column] the reference's next eight bases, as four bits each with one of them set."""
        bits: Ints = np.pad((np.uint8(1) << self.codes[0]) & 15, (0, 7)).astype(np.uint32)
        for columns in (1, 2, 4):
            bits = bits[:-columns] | bits[columns:] << 4 * columns
        return bits

    def reading(self, order: int, backwards: bool) -> Reading:
        """`backwards`, a column is complemented and has its context on the right."""
        if (order, backwards) not in self._readings:
            self._readings[order, backwards] = self._read(order, backwards)
        return self._readings[order, backwards]

    def _read(self, order: int, backwards: bool) -> Reading:
        codes, offsets = self.codes, self._offsets
        shape = (4,) + (5,) * (len(codes) - 1)  # no site covers an unknown reference base
        is_complete = order == 0 and not backwards and prod(shape) <= _MOST_KEYS
        if is_complete:
            words: Ints = np.argwhere(np.ones(shape)).astype(np.uint16, order="C")
            patterns: Ints = (codes[0] & 3).astype(np.uint32)
            for row in codes[1:]:
                patterns *= 5
                patterns += row
        elif backwards:
            turned = COMPLEMENT_CODES.take(codes[:, ::-1])
            words, patterns = merged(spelled(turned, offsets[-1] - offsets[::-1], order, 1))
            patterns = patterns[::-1].copy()
        else:
            words, patterns = merged(spelled(codes, offsets, order, 1))
        stride = max(int(np.log(_MOST_KEYS) / np.log(max(len(words), 4))), 1)
        keys = np.zeros(len(patterns) + _PADDING, np.uint32)
        for later in range(stride):
            keys[: len(patterns[later:])] += patterns[later:]
            keys *= len(words) if later < stride - 1 else LANES
        return Reading(words, patterns, keys, stride, is_complete)


def _runs(is_known: Bools, owned: Bools | bool, offsets: Ints) -> Ints:
    """[(first, last, end), run]: windows may start from first to before last, and reach to end.

    An empty run comes first, so that every column has a run that begins at or before it.
    """
    may_start = is_known & owned
    ends = np.union1d(offsets, np.flatnonzero(is_known[:-1] > is_known[1:]) + 1)
    cuts = np.union1d(offsets, np.flatnonzero(may_start[:-1] != may_start[1:]) + 1)
    firsts, lasts = cuts[:-1], cuts[1:]
    runs = np.array([firsts, lasts, ends[np.searchsorted(ends, firsts, "right")]])
    return np.pad(runs[:, may_start[firsts]], ((0, 0), (1, 0)))
