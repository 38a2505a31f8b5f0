"""Every window of a tile that scores above a floor, with its exact score.

The background's terms are computed once for all motifs, and a motif's once for each distinct
column. What is left for each window is a sum of table entries; see kernels/scan.py.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints, aligned_zeros, log_sum_exp
from phylomotif.kernels.scan import AGES, BLOCK, LANES, screen_windows
from phylomotif.kernels.shortlist import Entries, sum_entries
from phylomotif.likelihood.pruning import Pruner, every_cell, log_likelihoods
from phylomotif.likelihood.tiles import Reading, Tile, lanes_a_search
from phylomotif.model.parameters import Background, Motif

_DECIMALS = 7  # of a score, so that equal windows tie whatever the order of their sums
_REPEATS = 2  # a screen pays for its tables only if a pattern occurs so often, on average
_KEPT_GROUPS = 50  # whose tables serve one tile after another; each takes about 1 MB


class Found(NamedTuple):
    starts: Ints  # the leftmost column
    is_reverse: Bools
    scores: Floats
    age_logs: Floats  # [window, age] the log ratio of a site of each age, without its weight
    is_word: Bools  # the reference spells the word that was asked for


class _Search(NamedTuple):
    number: int  # of the motif
    motif: Motif
    is_reverse: bool
    floor: float
    word: Bools | None  # [column of the window, base]


class _Tables(NamedTuple):
    """Of a group of searches that share the screen's lanes."""

    logs: Floats  # [age, pattern, search, column of the window] log L_motif
    lanes: list[Floats]  # [pass][step, key, lane] the same for the screen, if any, less the floors
    largest: float  # no sum over a window's lanes is larger in size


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
        self._pruner = Pruner(background, whole_columns=True)
        self._slot = lanes_a_search(background)
        self._count = len(motifs)
        alike: dict[tuple[int, int, bool], list[_Search]] = defaultdict(list)
        for number, (motif, floor) in enumerate(zip(motifs, floors, strict=True)):
            for is_reverse in (False, True)[: 1 + both_strands]:
                # At order 0 both strands read the same columns.
                kind = motif.width, motif.order, is_reverse and motif.order > 0
                word = words[number] if words else None
                word = word[::-1, ::-1] if is_reverse and word is not None else word
                alike[kind].append(_Search(number, motif, is_reverse, floor, word))
        together = LANES // self._slot
        self._groups = [
            (order, backwards, searches[first : first + together])
            for (_, order, backwards), searches in alike.items()
            for first in range(0, len(searches), together)
        ]
        self._kept: dict[int, _Tables] = {}

    def find(self, tile: Tile) -> list[Found]:
        """For each motif, the valid windows that score at least its floor."""
        parts: list[list[Found]] = [[] for _ in range(self._count)]
        for index, (order, backwards, group) in enumerate(self._groups):
            reading = tile.reading(order, backwards)
            tables = self._kept.get(index) or self._tables(reading, group)
            if reading.is_complete and index < _KEPT_GROUPS:
                self._kept[index] = tables
            passed = self._screen(tile, reading, tables)
            for place, (search, starts) in enumerate(zip(group, passed, strict=True)):
                age_logs = partial(_age_logs, tile, reading, tables.logs, place)
                parts[search.number].append(_scored(tile, search, age_logs, starts))
        return [Found(*map(np.concatenate, zip(*strands, strict=True))) for strands in parts]

    def _tables(self, reading: Reading, group: list[_Search]) -> _Tables:
        width = group[0].motif.width
        # With contexts it is the columns that are complemented, and not the motif.
        motifs = [
            s.motif.turned() if s.is_reverse and not s.motif.order else s.motif for s in group
        ]
        step = -1 if group[0].is_reverse and motifs[0].order else 1
        probabilities = np.concatenate([motif.probabilities[::step] for motif in motifs])
        rates = np.concatenate([motif.rates[::step] for motif in motifs])
        process = self._pruner.process(probabilities, rates)
        logs = log_likelihoods(every_cell(reading.words, len(rates)), process.model)
        logs = logs.reshape(len(logs), -1, len(group), width)
        if not reading.is_complete and _REPEATS * len(reading.words) > len(reading.patterns):
            return _Tables(logs, [], 0.0)
        floors = np.array([search.floor for search in group])
        lanes = [
            _lanes(logs[first : first + AGES], floors, self._slot, reading.stride)
            for first in range(0, len(logs), AGES)
        ]
        largest = np.abs(floors[np.isfinite(floors)]).max(initial=0)
        return _Tables(logs, lanes, largest - width * logs.min())

    def _screen(self, tile: Tile, reading: Reading, tables: _Tables) -> list[Ints]:
        """For each search some valid windows, among them all that reach its floor."""
        (searches, width), columns = tables.logs.shape[2:], len(reading.patterns)
        if not tables.lanes:
            return [np.flatnonzero(tile.is_valid(np.arange(columns), width))] * searches
        # No partial sum is larger than this, and none is the result of more additions.
        magnitude = tables.largest + width * tile.largest
        slack = np.float32(2 * (width + BLOCK) * magnitude) * np.finfo(np.float32).eps
        masks = np.zeros(-(-columns // BLOCK) * BLOCK, np.uint16)
        for lanes, background in zip(tables.lanes, tile.background_lanes, strict=True):
            keys, stride, restarts = reading.keys, reading.stride, tile.restart_lanes
            screen_windows(keys, stride, lanes, background, restarts, width, slack, masks)
        starts = np.flatnonzero(masks != 0)
        starts = starts[tile.is_valid(starts, width)]
        bits = masks[starts]
        return [starts[bits & (2**self._slot - 1 << self._slot * n) != 0] for n in range(searches)]


def _age_logs(tile: Tile, reading: Reading, logs: Floats, place: int, starts: Ints) -> Floats:
    """[age, window] log ratios for the search at this place in its group."""
    ages, _, searches, width = logs.shape
    columns = starts[:, None] + np.arange(width)
    cells = reading.patterns.take(columns) * np.uint32(searches * width)
    cells += np.arange(place * width, (place + 1) * width, dtype=np.uint32)
    sums = _summed(logs.reshape(ages, -1), cells)
    sums -= _summed(tile.background_logs, tile.background_patterns.take(columns))
    sums += tile.restarts[starts + width]
    return sums


def _summed(logs: Floats, cells: Ints) -> Floats:
    """[age, window] sums of [age, cell] logs over each window's [window, column] cells."""
    firsts = np.arange(0, cells.size + 1, cells.shape[1], dtype=np.uint32)
    sums = np.empty((len(logs), len(cells)))
    sum_entries(Entries(firsts, cells.ravel(), np.ones(cells.size, np.float32)), logs, sums)
    return sums


def _scored(tile: Tile, search: _Search, age_logs: Callable[[Ints], Floats], starts: Ints) -> Found:
    spelled = starts[:0] if search.word is None else tile.spelling(search.word)
    starts = np.union1d(starts, spelled) if len(spelled) else starts
    sums = age_logs(starts)
    scores = log_sum_exp(sums + search.motif.log_age_weights[:, None], 0).round(_DECIMALS)
    is_word = np.zeros(len(starts), bool)
    is_word[starts.searchsorted(spelled)] = True
    found = starts, np.full(len(starts), search.is_reverse), scores, sums.T, is_word
    kept = (scores >= search.floor) | is_word
    return Found._make(part[kept] for part in found)


def _lanes(logs: Floats, floors: Floats, slot: int, stride: int) -> Floats:
    """[step, key, lane] sums over `stride` positions, less the floors. A spare lane is -inf."""
    ages, kinds, _, width = logs.shape
    steps = -(-width // stride)
    single = aligned_zeros((steps * stride, kinds, LANES), np.float32)
    single[0] = -np.inf
    used = single.reshape(len(single), kinds, -1, slot)[:width, :, : len(floors), :ages]
    used[:] = logs.transpose(3, 1, 2, 0)
    used[0] -= floors[:, None]
    sums = single[::stride]
    for later in range(1, stride):
        longer = aligned_zeros((steps, sums.shape[1], kinds, LANES), np.float32)
        sums = np.add(sums[:, :, None], single[later::stride, None], longer)
        sums = sums.reshape(steps, -1, LANES)
    return sums
