"""Every window that scores above a floor, with its exact score.

The background's terms are computed once for all motifs, and a motif's once for each distinct
column. What is left for each window is a sum of table entries; see kernels/scan.py.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bools, Floats, Ints, aligned_zeros, log_sum_exp, ranges
from phylomotif.kernels.scan import AGES, LANES, fill_lanes, screen_windows, sum_windows
from phylomotif.likelihood.pruning import Pruner, every_cell, log_likelihoods
from phylomotif.likelihood.tiles import Reading, Tile, owned_tiles, tile_size
from phylomotif.model.parameters import Background, Motif
from phylomotif.model.settings import HIGHEST_ORDER

_DECIMALS = 7  # of a score, so that equal windows tie whatever the order of their sums
_TIE = 10.0**-_DECIMALS
_KEPT_GROUPS = 30  # whose tables serve one tile after another; each takes about 2 MB
# In the screen's units: no window's sum is larger, and a motif and a floor take off no more.
_MOST, _MOST_MISFIT, _HIGHEST_FLOOR = 32_000, 24_000, 8_000


class Found(NamedTuple):
    starts: Ints  # the leftmost column
    is_reverse: Bools
    scores: Floats
    age_logs: Floats  # [window, age] the log ratio of a site of each age, without its weight
    is_word: Bools  # the reference spells the word that was asked for

    def at(self, chosen: Bools) -> "Found":
        return Found._make(part[chosen] for part in self)


class _Search(NamedTuple):
    number: int  # of the motif
    motif: Motif  # turned for the reverse strand, unless it has contexts: then the columns are
    is_reverse: bool
    floor: float
    word: Bools | None  # [column of the window, base]

    def turned(self) -> "_Search":
        motif = self.motif if self.motif.order else self.motif.turned()
        word = None if self.word is None else np.flip(self.word)
        return _Search(self.number, motif, True, self.floor, word)


class Finder:
    def __init__(
        self,
        background: Background,
        motifs: Sequence[Motif],
        floors: Sequence[float],
        both_strands: bool,
        words: Sequence[Bools | None] = (),
    ) -> None:
        """Where the reference spells a motif's [position, base] word, no floor applies."""
        self._background, self._motifs, self._strands = background, motifs, 1 + both_strands
        self._widest, self._lowest = max(motif.width for motif in motifs), min(0, *floors)
        alike: dict[tuple[int, bool], list[_Search]] = defaultdict(list)
        for number, motif in sorted(enumerate(motifs), key=lambda pair: pair[1].width):
            one = _Search(number, motif, False, floors[number], words[number] if words else None)
            for search in (one, one.turned())[: self._strands]:
                alike[motif.order, search.is_reverse and motif.order > 0].append(search)
        pruner, count = Pruner(background, whole_columns=True), len(background.age_nodes)
        # [pass of the screen, lane of a search] its age; spare lanes repeat the last
        ages = np.arange(0, count, AGES)[:, None] + np.arange(count if count < 3 else AGES)
        self._ages = ages = ages.clip(max=count - 1)
        together = LANES // ages.shape[1]
        self._groups = [
            _Group(searches[first : first + together], backwards, pruner, ages)
            for (_, backwards), searches in alike.items()
            for first in range(0, len(searches), together)
        ]
        positions = max(int(group.widths.sum()) for group in self._groups)
        self._size = tile_size(background, max(motif.order for motif in motifs), positions)
        self._kept: dict[tuple[int, int], tuple[Floats, list[Ints]]] = {}

    def search(self, alignments: Alignments, owned: Bools) -> tuple[list[Found], list[int]]:
        """What `find` gives for the windows that start at `owned` columns, and their number."""
        parts: list[list[Found]] = []
        windows = np.zeros(len(self._motifs), np.int64)
        margin = self._widest + HIGHEST_ORDER
        for columns, is_owned, shift in owned_tiles(alignments, owned, margin, self._size):
            tile = Tile(columns, self._background, is_owned)
            parts.append([one._replace(starts=one.starts + shift) for one in self.find(tile)])
            windows += [self._strands * tile.window_count(motif.width) for motif in self._motifs]
        return list(map(_joined, zip(*parts, strict=True))), windows.tolist()

    def find(self, tile: Tile) -> list[Found]:
        """For each motif, the valid windows that score at least its floor."""
        largest = max(self._widest * tile.largest - self._lowest, 100)  # of a ratio less its floor
        scale = 2 ** int(_MOST / largest).bit_length() // 2  # units to a nat, or 0 if none fit
        running_sums = cache(lambda number: tile.running_sums(self._ages[number], scale))
        parts: list[list[Found]] = [[] for _ in self._motifs]
        for index, group in enumerate(self._groups):
            reading = tile.reading(group.searches[0].motif.order, group.backwards)
            logs, tables = self._kept.get((index, scale)) or group.tables(reading, scale)
            if reading.is_complete and index < _KEPT_GROUPS:
                self._kept[index, scale] = logs, tables
            masks = group.screen(reading, tables, running_sums)
            places, found = group.scored(tile, reading, logs, masks)
            for place, search in enumerate(group.searches):
                parts[search.number].append(found.at(places == place))
        return list(map(_joined, parts))


class _Group:
    """Searches that read the same columns, and share the screen's lanes."""

    def __init__(
        self, searches: list[_Search], backwards: bool, pruner: Pruner, ages: Ints
    ) -> None:
        self.searches, self.backwards, self._pruner, self._ages = searches, backwards, pruner, ages
        self.widths = np.array([search.motif.width for search in searches])
        self._firsts = self.widths.cumsum() - self.widths  # of each one's positions
        self._floors = np.array([search.floor for search in searches])

    def tables(self, reading: Reading, scale: int) -> tuple[Floats, list[Ints]]:
        """[age, pattern, position] log L_motif, and the screen's table for each pass, if any."""
        motifs, step = [search.motif for search in self.searches], -1 if self.backwards else 1
        probabilities = np.concatenate([motif.probabilities[::step] for motif in motifs])
        rates = np.concatenate([motif.rates[::step] for motif in motifs])
        model = self._pruner.process(probabilities, rates).model
        if reading.subtrees:
            logs = reading.subtrees.log_likelihoods(model, len(rates))
        else:
            logs = log_likelihoods(every_cell(reading.words, len(rates)), model)
        logs = logs.reshape(len(logs), -1, len(rates))
        return logs, [
            self._table(logs, ages, scale, reading.stride) for ages in self._ages if scale
        ]

    def _table(self, logs: Floats, ages: Ints, scale: int, stride: int) -> Ints:
        """[step, key, lane] sums over `stride` positions, less the floors."""
        kinds, widths, widest = logs.shape[1], self.widths, int(self.widths.max())
        lanes = np.repeat(len(ages) * np.arange(len(widths)), widths)
        cells, steps = kinds * LANES * ranges(0 * widths, widths) + lanes, -(-widest // stride)
        single = _blank_table(steps * stride, kinds)
        fill_lanes(logs, ages, cells, scale, -_MOST_MISFIT / widest, single.ravel())
        floors = np.minimum(np.floor(scale * (self._floors - _TIE)), _HIGHEST_FLOOR)
        single[0] -= np.resize(floors.repeat(len(ages)), LANES).astype(np.int16)
        sums = single[::stride]
        for later in range(1, stride):
            longer = _blank_table(steps, sums.shape[1], kinds)
            sums = np.add(sums[:, :, None], single[later::stride, None], longer).reshape(
                steps, -1, LANES
            )
        return sums

    def screen(self, reading: Reading, tables: list[Ints], sums: Callable[[int], Ints]) -> Ints:
        """[start] a bit for each lane, which is set wherever it may reach its floor."""
        by_lane = self.widths.repeat(self._ages.shape[1])
        masks = np.full(-(-len(reading.patterns) // 4) * 4, 0 if tables else 2**LANES - 1, "u4")
        widths = np.unique(by_lane)
        has_width = (widths[:, None] == np.resize(by_lane, LANES)).astype(np.int16)
        for number, table in enumerate(tables):
            keys, stride, (before, after) = reading.keys, reading.stride, sums(number)
            screen_windows(keys, stride, table, before, after, widths, has_width, masks)
        masks &= 2 ** len(by_lane) - 1
        return masks

    def scored(self, tile: Tile, reading: Reading, logs: Floats, masks: Ints) -> tuple[Ints, Found]:
        """The windows that count, of those that passed the screen, after their searches' places."""
        searches, slot = self.searches, self._ages.shape[1]
        bits = 2**slot - 1 << slot * np.arange(len(searches), dtype=np.uint32)
        spelled = {n: tile.spelling(s.word) for n, s in enumerate(searches) if s.word is not None}
        for place, some in spelled.items():
            masks[some] |= bits[place]
        starts = np.flatnonzero(masks != 0)
        passed = (masks[starts, None] & bits != 0) & (tile.room(starts)[:, None] >= self.widths)
        is_word = np.zeros_like(passed)
        for place, some in spelled.items():
            is_word[starts.searchsorted(some), place] = True
        numbers, places = np.divmod(np.flatnonzero(passed), len(searches))
        starts, widths, is_word = starts[numbers], self.widths[places], is_word[passed]

        windows = np.array([starts, widths, self._firsts[places]], np.uint64)
        sums, backgrounds = np.empty((len(logs), len(starts))), tile.background_logs
        sum_windows(windows, reading.patterns, logs, tile.background_patterns, backgrounds, sums)
        sums += tile.restarts[starts + widths]
        near = np.flatnonzero((sums.max(axis=0) >= self._floors[places] - _TIE) | is_word)
        places, sums = places[near], sums[:, near]
        weights = np.array([search.motif.log_age_weights for search in searches]).T
        scores = over_ages(sums, weights[:, places]).round(_DECIMALS)
        is_reverse = np.array([search.is_reverse for search in searches])[places]
        found = Found(starts[near], is_reverse, scores, sums.T, is_word[near])
        counts = (scores >= self._floors[places]) | found.is_word
        return places[counts], found.at(counts)


def over_ages(logs: Floats, log_weights: Floats) -> Floats:
    """Scores, from [age, window] log ratios."""
    return log_sum_exp(np.add(logs, log_weights, order="C"), 0)


def _blank_table(*shape: int) -> Ints:
    return aligned_zeros((*shape, LANES // 2), np.float32).view(np.int16)


def _joined(parts: Sequence[Found]) -> Found:
    return Found(*map(np.concatenate, zip(*parts, strict=True)))
