"""Where a genome resembles each of many sequences, as chains of gapless matches.

The sequences' words are indexed, and the genome is passed by them to list the places of those that
are no repeats. The words' size depends on the genome alone, so what is found for one sequence does
not depend on the others.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bytes, Ints, ranges
from phylomotif.inputs.relatives.assembly import Assembly
from phylomotif.kernels import matches as kernels
from phylomotif.kernels.homology import SAME, TRANSITION, TRANSVERSION
from phylomotif.kernels.matches import LENGTH, MARGIN, PLACE, START, UNITS

_INDEXED_BASES, _CHAINED_BASES, _SPELLED_BASES = 1 << 26, 1 << 19, 1 << 14  # at one time
_MOST_PAIRS, _MOST_SLOT_BITS = 8, 30
_MOST_COPIES = 32  # a word that the genome has more often is a repeat's
# Beyond the bits that it takes to name a place in the genome.
_MATCH_BITS, _CHAIN_BITS = 8, 50


class Match(NamedTuple):
    start: int  # in the sequence
    end: int
    place: int  # of its start in the genome; negative on the reverse strand

    def at(self, position: int) -> int:
        """The place of any position of the sequence, if there were no gap between."""
        return self.place + position - self.start


class Chain(NamedTuple):
    bits: float
    matches: list[Match]  # ascending, on one strand of one of the genome's sequences


def find_chains(
    sequences: Iterable[Bytes], genome: Assembly, flank: int, outskirts: tuple[int, int] = (0, 0)
) -> Iterator[list[Chain]]:
    """For each sequence, its chains with the best first, but for those within its `outskirts`.

    In `flank` bases at either end it is enough to find some matches, so fewer words are tried.
    """
    for batch in _batches(sequences, _INDEXED_BASES):
        index = _Index(batch, genome.codes, flank)
        for some in _batches(batch, _CHAINED_BASES):
            yield from _chains(index.matches(some), np.array([*map(len, some)]), genome, outskirts)
        del index  # before the next is built


def _batches(sequences: Iterable[Bytes], bases: int) -> Iterator[list[Bytes]]:
    batch, size = [], 0
    for sequence in sequences:
        batch.append(sequence)
        if (size := size + len(sequence)) >= bases:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _joined(parts: Iterable[Bytes], filling: int) -> Bytes:
    """With a margin around each."""
    margin = np.full(MARGIN, filling, np.uint8)
    return np.concatenate([margin, *(part for one in parts for part in (one, margin))])


class _Index:
    """The places in a genome of the words of some sequences."""

    def __init__(self, sequences: Sequence[Bytes], genome: Bytes, flank: int) -> None:
        self._genome = genome
        # So that chance puts a word in at most four places, on either strand.
        self._pairs = min(max(math.ceil(math.log(len(genome) / 2, 16)), 5), _MOST_PAIRS)
        self._bits, self._span = min(4 * self._pairs, _MOST_SLOT_BITS), 3 * self._pairs - 1
        stride = 1 << _MOST_PAIRS - self._pairs  # shorter words match more often
        self._in_flank = (np.arange(flank) % stride == 0).view(np.uint8)
        self._table = np.zeros(1 << self._bits - 5, np.int64)
        for _, slots in self._slots(*self._text(sequences)):
            kernels.mark_slots(slots, self._table)
        marks = np.bitwise_count(self._table)
        self._table[1:] |= np.cumsum(marks[:-1], dtype=np.int64) << 32
        counts = np.zeros(2 * int(marks.sum()), np.uint8)
        met = deque[NDArray[np.uint32]]()
        for ends, numbers in self._numbers(genome):
            kernels.count_words(numbers, counts)
            is_rare = counts.take(numbers) <= _MOST_COPIES  # so far
            met.append(np.stack([numbers[is_rare], ends[is_rare]]).astype(np.uint32))
        counts *= np.repeat(counts[::2] + counts[1::2] <= _MOST_COPIES, 2)
        self._starts = np.zeros(len(counts) + 1, np.uint32)
        self._starts[1:] = counts
        np.cumsum(self._starts, out=self._starts)
        self._places = np.empty(self._starts[-1], np.uint32)
        while met:
            numbers, ends = met.popleft().astype(np.int64)
            kernels.list_words(numbers, ends, counts, self._starts, self._places)

    def matches(self, sequences: Sequence[Bytes]) -> Ints:
        """[match, field] for some of the sequences, as they lie when joined."""
        text, is_tried = self._text(sequences)
        least = round((math.log2(len(self._genome)) + _MATCH_BITS) * UNITS)
        room = np.empty((_MOST_COPIES * _SPELLED_BASES, 4), np.int64)
        scores, seen, found = _scores(), np.zeros((1 << 12, 2), np.int64), []
        for ends, numbers in self._numbers(text, is_tried):
            first, middle, last = (self._starts[n:].take(numbers & -2) for n in range(3))
            counts = (last - first).astype(np.int64)
            entries = ranges(first.astype(np.int64), counts)
            words = np.repeat(np.arange(len(counts)), counts)
            places = self._places.take(entries).astype(np.int64)
            self._genome.take(places)  # fetches them many at a time, as the kernel cannot
            places *= 1 - 2 * ((entries >= middle.take(words)) ^ numbers.take(words) & 1)
            count = kernels.extend_seeds(
                ends.take(words), places, self._span, text, self._genome, scores, least, seen, room
            )
            found.append(room[:count].copy())
        return np.concatenate(found)

    def _text(self, sequences: Sequence[Bytes]) -> tuple[Bytes, Bytes]:
        """The sequences joined, and where the words end that are tried."""
        flank = self._in_flank
        middles = (np.ones(len(one) - 2 * len(flank), np.uint8) for one in sequences)
        is_tried = _joined((np.concatenate([flank, middle, flank]) for middle in middles), 0)
        return _joined(sequences, MISSING), is_tried

    def _slots(self, codes: Bytes, is_tried: Bytes | None) -> Iterator[tuple[Ints, Ints]]:
        """A part at a time: where words end, and their slots."""
        room = np.empty(_SPELLED_BASES + self._span, np.int64)
        for first in range(0, len(codes), _SPELLED_BASES):
            lead = min(first, self._span)
            part = codes[first - lead : first + _SPELLED_BASES]
            kernels.spell_slots(part, self._pairs, self._bits, room)
            slots = room[lead : len(part)]
            if is_tried is None:
                yield np.arange(first, first + len(slots)), slots
            else:
                tried = np.flatnonzero(is_tried[first : first + len(slots)].view(bool))
                yield first + tried, slots.take(tried)

    def _numbers(self, codes: Bytes, is_tried: Bytes | None = None) -> Iterator[tuple[Ints, Ints]]:
        """The same for the words that are sought, with their numbers."""
        for ends, slots in self._slots(codes, is_tried):
            entries, bits = self._table.take(slots >> 6), slots >> 1 & 31
            sought = np.flatnonzero((entries >> bits & 1).astype(bool) & (slots >= 0))
            entries, bits = entries.take(sought), bits.take(sought)
            ranks = (entries >> 32) + np.bitwise_count(entries & (1 << bits) - 1)
            yield ends.take(sought), 2 * ranks + (slots.take(sought) & 1)


def _scores() -> Ints:
    """The aligner's odds. A missing base ends any match."""
    odds = np.array([SAME, TRANSVERSION, TRANSITION, TRANSVERSION])
    scores = np.full((MISSING + 1, 8), -1000 * UNITS)
    scores[:4, :4] = np.round(UNITS * np.log2(odds[np.arange(4)[:, None] ^ np.arange(4)]))
    return scores.ravel()


def _chains(
    matches: Ints, sizes: Ints, genome: Assembly, outskirts: tuple[int, int]
) -> list[list[Chain]]:
    origins = np.cumsum(sizes + MARGIN) - sizes
    owners = origins.searchsorted(matches[:, START], "right") - 1
    matches[:, START] -= origins[owners]
    contigs = genome.starts.searchsorted(np.abs(matches[:, PLACE]), "right")
    groups = 2 * (owners * len(genome.starts) + contigs) + (matches[:, PLACE] < 0)
    order = np.lexsort((matches[:, START], matches[:, PLACE], groups))
    matches, groups, owners = matches[order], groups[order], owners[order]
    totals, bits = np.zeros((2, len(matches)))
    previous, names = np.full((2, len(matches)), -1)
    kernels.link_matches(matches, groups, totals, previous)
    kernels.split_chains(np.argsort(-totals, kind="stable"), totals, previous, names, bits)

    is_wanted = bits >= math.log2(len(genome.codes)) + _CHAIN_BITS  # by name: the last match
    is_wanted &= matches[:, START] + matches[:, LENGTH] > outskirts[0]
    is_wanted &= (
        np.bincount(names, matches[:, START] < sizes[owners] - outskirts[1], len(names)) > 0
    )
    kept = np.flatnonzero(is_wanted[names])
    kept = kept[np.lexsort((names[kept], -bits[names[kept]]))]
    starts, places, lengths, _ = matches[kept].T
    rows = list(map(Match, starts.tolist(), (starts + lengths).tolist(), places.tolist()))
    chains: list[list[Chain]] = [[] for _ in origins]
    for first, last in pairwise(np.flatnonzero(np.diff(names[kept], prepend=-1, append=-1))):
        name = names[kept[first]]
        chains[owners[name]].append(Chain(float(bits[name]), rows[first:last]))
    return chains
