"""The input of a scan: a sample of all of it, to fit and calibrate on, and then its pieces.

A genome is read twice, since its beginning shows neither all its species nor typical sequence.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.arrays import Ints, ranges
from phylomotif.errors import PhylomotifError
from phylomotif.fitting.sampling import sample
from phylomotif.formats.coordinates import CHROMOSOME_SPAN
from phylomotif.formats.text import is_stream
from phylomotif.inputs.genomes.opening import stream_genome
from phylomotif.inputs.source import Source
from phylomotif.inputs.stitching import Chunk
from phylomotif.inputs.summary import summary_lines
from phylomotif.insertions import Insertions
from phylomotif.parallel import Progress, no_progress
from phylomotif.scanning.scanner import Piece
from phylomotif.tree import Tree

_STRETCH = 512  # the sample is made of stretches of at most so many columns
_SAMPLE_BASES, _LEAST_SAMPLE, _MOST_SAMPLE = 2_000_000, 20_000, 500_000


class ScanInput(Protocol):
    sample: Alignments  # it has every species, and lists those that were dropped
    regions: Sequence[Region]  # as the pieces number them
    columns: int

    def pieces(self, margin: int, size: int) -> Iterator[Piece]:
        """All of the input, where possible in pieces of at least so many columns."""

    def notes(self, used: Alignments) -> list[str]:
        """What became of the input, given the sample with only the species that were used."""


def sample_size(species: int) -> int:
    return min(max(_SAMPLE_BASES // species, _LEAST_SAMPLE), _MOST_SAMPLE)


class Regions:
    """Alignments that are in memory."""

    def __init__(self, alignments: Alignments, seed: int) -> None:
        self._alignments = self.sample = alignments
        self.regions: Sequence[Region] = alignments.regions
        self.columns = alignments.column_count
        if self.columns > (size := sample_size(len(alignments.species))):
            counts = -(-alignments.lengths // _STRETCH)
            starts = np.repeat(alignments.offsets[:-1], counts)
            offsets = np.append(starts + _STRETCH * ranges(0 * counts, counts), self.columns)
            stretches = replace(
                alignments,
                regions=(Region(""),) * len(starts),
                offsets=offsets,
                insertions=Insertions.none(),
            )
            self.sample, _ = sample(stretches, size, seed)

    def pieces(self, margin: int, size: int) -> Iterator[Piece]:
        whole, numbers = self._alignments, np.arange(len(self.regions))
        owned = np.broadcast_to(True, self.columns)
        yield Piece(whole, owned, numbers, 0 * numbers, has_indels=whole.insertions.size > 0)

    def notes(self, used: Alignments) -> list[str]:
        whole = self._alignments.arranged(used.species)
        return summary_lines(replace(whole, dropped_species=used.dropped_species))


class WholeGenome:
    """A whole genome or MAF. Its chromosomes are the regions."""

    def __init__(
        self, source: Source, known: Sequence[str], tree: Tree | None, seed: int, progress: Progress
    ) -> None:
        """The `known` species are those of the model or tree. A `tree` must have all species."""
        self._noun = "MAF" if source.maf else "genome"
        for path in (source.genome,) if source.genome else source.maf_files:
            if is_stream(path):
                remedy = "Give a file; it may be compressed."
                raise PhylomotifError(
                    f"scan reads a {self._noun} twice, so it cannot be a pipe", remedy, path
                )
        self._source, self._known = source, known
        self.columns = 0
        reservoir, chromosomes, species = _Reservoir(seed), set[str](), 0
        stage = f"Sampling the {self._noun}"
        for chunk in self._chunks(0, lambda _, *steps: progress(stage, *steps)):
            if tree is not None and len(chunk.alignments.species) > species:
                species = len(tree.pruned(chunk.alignments.species).species)
            self.columns += int(np.diff(chunk.owned).sum())
            chromosomes.update(region.name for region in chunk.alignments.regions)
            reservoir.add(chunk)
        if not self.columns:
            problem = f"the {self._noun} has no sequence for {source.reference or 'any species'}"
            raise PhylomotifError(problem, "Check --reference.", source.genome or source.maf[0])
        self.sample = reservoir.alignments()
        self.regions: Sequence[Region] = [
            Region(name, Locus(name, 0, CHROMOSOME_SPAN)) for name in sorted(chromosomes)
        ]

    def pieces(self, margin: int, size: int) -> Iterator[Piece]:
        number_of = {region.name: number for number, region in enumerate(self.regions)}
        for chunk in _gathered(self._chunks(margin, no_progress), size):
            numbers = np.array([number_of[region.name] for region in chunk.alignments.regions])
            yield Piece(chunk.alignments, chunk.owned_columns(), numbers, _origins(chunk))

    def notes(self, used: Alignments) -> list[str]:
        size = f"{self.columns:,} bases of the reference, on {len(self.regions):,} sequences."
        return [f"{self._noun[0].upper()}{self._noun[1:]}: {size}", *summary_lines(used)[1:]]

    def _chunks(self, margin: int, progress: Progress) -> Iterator[Chunk]:
        return stream_genome(self._source, margin, known_species=self._known, progress=progress)


def _gathered(chunks: Iterator[Chunk], size: int) -> Iterator[Chunk]:
    for first in chunks:
        parts, owned = [first.alignments], [first.owned]
        while sum(part.column_count for part in parts) < size and (more := next(chunks, None)):
            parts.append(more.alignments)
            owned.append(more.owned)
        offsets = np.cumsum(np.concatenate([[0], *(part.lengths for part in parts)]))
        letters = np.hstack([part.arranged(parts[-1].species).letters for part in parts])
        regions = tuple(region for part in parts for region in part.regions)
        yield Chunk(Alignments(parts[-1].species, regions, offsets, letters), np.vstack(owned))


def _origins(chunk: Chunk) -> Ints:
    return np.array([region.locus.start for region in chunk.alignments.regions if region.locus])


class _Columns(NamedTuple):
    lots: Ints
    positions: Ints
    alignments: Alignments  # its regions mean nothing


class _Reservoir:
    """Each stretch of the genome draws a lot from its coordinates, and the lowest lots are kept.

    So the sample is the same in whatever order and chunks the columns come.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._parts: list[_Columns] = []
        self._highest = np.iinfo(np.uint64).max

    def add(self, chunk: Chunk) -> None:
        alignments, origins = chunk.alignments, _origins(chunk)
        begins, ends = (origins[:, None] + chunk.owned).T
        counts = -(-ends // _STRETCH) - begins // _STRETCH
        regions = np.repeat(np.arange(len(alignments)), counts)
        stretches = ranges(begins // _STRETCH, counts)
        names = [zlib.crc32(f"{self._seed} {one.name}".encode()) for one in alignments.regions]
        lots = _scrambled(np.array(names, np.uint64)[regions] << 32 ^ stretches.astype(np.uint64))
        drawn = lots <= self._highest
        regions, stretches = regions[drawn], stretches[drawn]

        starts = np.maximum(_STRETCH * stretches, begins[regions])
        lengths = np.minimum(_STRETCH * (stretches + 1), ends[regions]) - starts
        columns = ranges(starts - origins[regions] + alignments.offsets[regions], lengths)
        taken = replace(alignments, letters=alignments.letters.take(columns, 1), regions=())
        taken = replace(taken, offsets=np.array([0, len(columns)]))
        self._parts.append(
            _Columns(np.repeat(lots[drawn], lengths), ranges(starts, lengths), taken)
        )
        if sum(len(part.lots) for part in self._parts) > 2 * sample_size(len(taken.species)):
            self._parts = [self._lowest()]
            self._highest = int(self._parts[0].lots[-1])

    def alignments(self) -> Alignments:
        lots, positions, alignments = self._lowest()
        breaks = np.flatnonzero((np.diff(lots) != 0) | (np.diff(positions) != 1)) + 1
        offsets = np.concatenate([[0], breaks, [len(lots)]])
        return replace(alignments, regions=(Region(""),) * (len(offsets) - 1), offsets=offsets)

    def _lowest(self) -> _Columns:
        *numbers, parts = zip(*self._parts, strict=True)
        lots, positions = map(np.hstack, numbers)
        species = parts[-1].species
        # Columns come in runs, and a stretch that two chunks share is two of them.
        firsts = np.flatnonzero(
            np.append(True, (lots[1:] != lots[:-1]) | (np.diff(positions) != 1))
        )
        runs = np.lexsort((positions[firsts], lots[firsts]))
        order = ranges(firsts[runs], np.diff(firsts, append=len(lots))[runs])[
            : sample_size(len(species))
        ]
        letters = np.hstack([part.arranged(species).letters for part in parts]).take(order, 1)
        kept = replace(parts[-1], letters=letters, offsets=np.array([0, len(order)]))
        return _Columns(lots[order], positions[order], kept)


def _scrambled(numbers: Ints) -> Ints:
    """A one-to-one mixing of 64 bits."""
    for shift in (32, 29, 32):
        numbers = (numbers ^ numbers >> shift) * np.uint64(0x9E3779B97F4A7C15)
    return numbers
