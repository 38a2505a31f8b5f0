"""A whole genome as chunks of bounded size, in which no block or chunk boundary can be seen.

A run is a maximal stretch of the reference that blocks cover without a hole. A column is handed
out, or owned, once the `margin` columns on both its sides are known. So the ends of every run
wait: a later block may continue them, wherever in the file it stands. Those that are still waiting
when the file ends are the true ends of their runs. Memory is one batch, and four margins a run.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.alphabet import GAP
from phylomotif.arrays import Bools, Bytes, Ints
from phylomotif.formats.coordinates import Claims
from phylomotif.inputs.genomes.interface import Genome
from phylomotif.parallel import Progress

_MOST_LETTERS = 1 << 24


class Chunk(NamedTuple):
    """Stretches of the genome. Over all chunks, every aligned reference base is owned once."""

    alignments: Alignments
    owned: Ints  # [region, (from, to)], counted from the region's start

    def owned_columns(self) -> Bools:
        lengths = np.diff(self.owned, prepend=0, append=self.alignments.lengths[:, None])
        return np.tile([False, True, False], len(lengths)).repeat(lengths.ravel())


class _Stretch(NamedTuple):
    start: int  # on the axis
    letters: Bytes  # lacks the rows of species that were met later
    starts_run: bool = True
    ends_run: bool = True

    @property
    def length(self) -> int:
        return int(self.letters.shape[1])

    @property
    def end(self) -> int:
        return self.start + self.length


def stitch(genome: Genome, margin: int, columns: int, progress: Progress) -> Iterator[Chunk]:
    """Chunks that each own at most about `columns` columns."""
    margin = max(margin, 1)
    claims, ends = Claims(min(columns, 1 << 16)), _RunEnds(margin)
    for blocks in genome.blocks(progress):
        pieces = claims.claim(np.arange(len(blocks.starts)), blocks.starts, blocks.ends)
        for group in _groups(pieces[:, 2] - pieces[:, 1], columns, len(blocks.species)):
            runs = _runs(pieces[group], blocks.letters(*pieces[group].T))
            ready = [whole for whole in map(ends.join, runs) if whole.length > 2 * margin]
            if ready:
                yield _chunk(genome, ready, [(margin, one.length - margin) for one in ready])
    waiting = ends.waiting()
    lengths = np.array([end.length for end in waiting], np.int64)
    for group in _groups(lengths, columns, len(genome.species)):
        owned = [
            (0 if end.starts_run else margin, end.length - (0 if end.ends_run else margin))
            for end in waiting[group]
        ]
        yield _chunk(genome, waiting[group], owned)


class _RunEnds:
    """The first and last two margins of every run so far; the whole of one that is shorter."""

    def __init__(self, margin: int) -> None:
        self._kept = 2 * margin
        self._heads: dict[int, _Stretch] = {}  # by their start
        self._tails: dict[int, _Stretch] = {}  # by their end

    def join(self, new: _Stretch) -> _Stretch:
        """The new stretch with the ends that touch it. Its own ends wait in their place."""
        left, right = self._tails.pop(new.start, None), self._heads.pop(new.end, None)
        parts = [part for part in (left, new, right) if part is not None]
        letters = _side_by_side(parts, len(new.letters)) if len(parts) > 1 else new.letters
        whole = _Stretch(parts[0].start, letters, parts[0].starts_run, parts[-1].ends_run)
        kept = self._kept
        if whole.length < kept:
            self._heads[whole.start] = self._tails[whole.end] = _Stretch(
                whole.start, letters.copy()
            )
            return whole
        if whole.starts_run:
            self._heads[whole.start] = _Stretch(whole.start, letters[:, :kept].copy(), True, False)
        if whole.ends_run:
            self._tails[whole.end] = _Stretch(whole.end - kept, letters[:, -kept:].copy(), False)
        return whole

    def waiting(self) -> list[_Stretch]:
        tails = [tail for tail in self._tails.values() if not tail.starts_run]
        return sorted([*self._heads.values(), *tails], key=lambda end: end.start)


def _groups(lengths: Ints, columns: int, species: int) -> Iterator[slice]:
    """Neighbours that together have about as many columns as a chunk may."""
    numbers = (np.cumsum(lengths) - 1) // min(columns, _MOST_LETTERS // species)
    firsts = np.flatnonzero(np.diff(numbers, prepend=-1)).tolist()
    yield from map(slice, firsts, [*firsts[1:], len(lengths)])


def _runs(pieces: Ints, letters: Bytes) -> Iterator[_Stretch]:
    _, starts, ends = pieces.T
    firsts = np.flatnonzero(np.append(True, starts[1:] != ends[:-1]))
    offsets = np.append(0, np.cumsum(ends - starts))[firsts]
    yield from map(_Stretch, starts[firsts].tolist(), np.split(letters, offsets[1:], axis=1))


def _side_by_side(stretches: Sequence[_Stretch], species: int) -> Bytes:
    letters = np.full((species, sum(one.length for one in stretches)), GAP, np.uint8)
    offset = 0
    for one in stretches:
        letters[: len(one.letters), offset : offset + one.length] = one.letters
        offset += one.length
    return letters


def _chunk(
    genome: Genome, stretches: Sequence[_Stretch], owned: Iterable[tuple[int, int]]
) -> Chunk:
    regions = []
    for one in stretches:
        chrom, start = genome.axis.place(one.start)
        regions.append(Region(chrom, Locus(chrom, start, start + one.length)))
    alignments = Alignments(
        genome.species,
        tuple(regions),
        np.cumsum([0] + [one.length for one in stretches]),
        _side_by_side(stretches, len(genome.species)),
        dropped_species=genome.dropped_species,
    )
    return Chunk(alignments, np.array(list(owned), np.int64))
