"""A run of columns made ready for scanning: all that does not depend on a motif."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.alphabet import COMPLEMENT_CODES, MISSING
from phylomotif.arrays import Bools, Ints
from phylomotif.kernels.scan import AGES, LANES, sum_backgrounds
from phylomotif.likelihood.background import pattern_logs, restart_logs, summed_restarts
from phylomotif.likelihood.patterns import merged, spelled
from phylomotif.likelihood.pruning import Pruner, Subtrees
from phylomotif.likelihood.scoring import tiles
from phylomotif.model.parameters import Background

_PADDING = 8 + limits.MOTIF_WIDTH.most  # columns that the screen reads past the last
_MOST_KEYS = 640  # where columns have few patterns, one table entry covers several columns
_TILE_COLUMNS, _TILE_BASES = 800_000, 1_600_000
_MANY_SPECIES = 10  # their columns all differ, and only subtrees repeat
_TABLE_CELLS, _FULL_TABLE_CELLS = 6_000_000, 2_000_000  # few species fill only a part of the first


class Reading(NamedTuple):
    """The columns as a motif of some order sees them."""

    words: Ints  # [pattern, row]
    patterns: Ints  # [column]
    keys: Ints  # [column] the patterns of `stride` columns from here on, as one number × LANES
    stride: int
    is_complete: bool  # it lists every possible pattern, and so the same ones in every tile
    subtrees: Subtrees | None


def owned_tiles(
    alignments: Alignments, owned: Bools, margin: int, size: int
) -> Iterator[tuple[Alignments, Bools, int]]:
    """Equal tiles of about this size, with the columns that each owns, and where it starts."""
    count = max(round(len(owned) / max(size, 4 * margin)), 1)
    for tile, inner, place in tiles(alignments, margin, len(owned) // count + 1):
        is_owned = np.pad(owned[place], (inner.start, tile.column_count - inner.stop))
        yield tile, is_owned, place.start - inner.start


def tile_size(background: Background, order: int, positions: int) -> int:
    """In columns, as large as tables of so many positions allow: more share more patterns."""
    species, ages = len(background.species), len(background.age_nodes)
    patterns = (_TABLE_CELLS if species < _MANY_SPECIES else _FULL_TABLE_CELLS) // ages // positions
    size = min(_TILE_COLUMNS, _TILE_BASES // species)
    return min(size, patterns) if 5 ** (species * (1 + order)) > patterns else size


class Tile:
    def __init__(
        self, alignments: Alignments, background: Background, owned: Bools | bool = True
    ) -> None:
        """Only windows whose leftmost column is `owned` are valid."""
        self.codes = alignments.arranged(background.species).codes()
        self._offsets = alignments.offsets
        self._readings: dict[tuple[int, bool], Reading] = {}
        self._allowed: dict[
            int, Bools
        ] = {}  # [column] whether the reference has one of these bases
        self._runs = _runs(self.codes[0] != MISSING, owned, self._offsets)

        words, self.background_patterns = merged(
            spelled(self.codes, self._offsets, background.order, 1)
        )
        self._pruner = Pruner(background, whole_columns=True)
        self.background_logs = pattern_logs(background, self._pruner, words)
        whole_tree = Pruner(background, root_only=True, whole_columns=True)
        changes = restart_logs(background, whole_tree, words, self.background_logs[-1])
        self.restarts = summed_restarts(changes.take(self.background_patterns, axis=1))
        self.largest = float(np.abs(changes).max(initial=0) * background.order)
        self.largest -= self.background_logs.min()  # bounds the size of a column's terms

    def running_sums(self, ages: Ints, scale: int) -> Ints:
        """[(before, after), column, lane] the background's terms for one pass of the screen."""
        logs = np.floor(scale * self.background_logs[np.resize(ages, AGES)].T).astype("i2", "C")
        restarts = np.ceil(scale * self.restarts).astype(np.int16)
        sums = np.zeros((2, len(restarts) + _PADDING, AGES), np.int16)
        sum_backgrounds(self.background_patterns, logs, restarts, *sums)
        return sums

    def window_count(self, width: int) -> int:
        """On one strand: those within a region that have no unknown reference base."""
        firsts, lasts, ends = self._runs
        return int((np.minimum(lasts, ends - width + 1) - firsts).clip(min=0).sum())

    def room(self, starts: Ints) -> Ints:
        """The width of the widest valid window at each start."""
        _, lasts, ends = self._runs[:, np.searchsorted(self._runs[0], starts, "right") - 1]
        room: Ints = np.where(starts < lasts, ends - starts, 0)
        return room

    def spelling(self, word: Bools) -> Ints:
        """The valid windows whose reference has only bases that [position, base] allows."""
        spells = np.ones(self.codes.shape[1], bool)
        for position, allowed in enumerate(np.packbits(word, axis=1, bitorder="little")[:, 0]):
            if allowed not in self._allowed:
                is_allowed = allowed >> self.codes[0] & 1
                self._allowed[allowed] = np.pad(is_allowed.view(bool), (0, _PADDING))
            spells &= self._allowed[allowed][position : position + len(spells)]
        starts = np.flatnonzero(spells)
        return starts.compress(self.room(starts) >= len(word))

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
        subtrees = (
            Subtrees(self._pruner, words) if len(codes) >= _MANY_SPECIES and not order else None
        )
        return Reading(words, patterns, keys, stride, is_complete, subtrees)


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
