"""Cut any number of regions from a genome in one pass, keeping only what falls inside them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from phylomotif import limits
from phylomotif.alignment import PAST_THE_END, Alignments, Dropped, Region
from phylomotif.alphabet import GAP
from phylomotif.arrays import Bytes, Ints, ranges
from phylomotif.formats.backlog import Backlog
from phylomotif.formats.coordinates import CHROMOSOME_SPAN, Claims, Intervals
from phylomotif.inputs.genomes.interface import Genome
from phylomotif.insertions import Insertions
from phylomotif.parallel import Progress


class _Parts(NamedTuple):
    """What one batch of blocks gave: parts of regions, side by side."""

    regions: Ints
    offsets: Ints  # from each region's start
    lengths: Ints
    letters: Bytes
    insertions: Insertions  # with the parts for regions


class Extraction:
    """The bases that a genome has for some sets of regions, on the reference's forward strand."""

    def __init__(
        self,
        genome: Genome,
        sets: Sequence[Sequence[Region]],
        progress: Progress,
        circles: Mapping[str, int],
    ) -> None:
        """`circles` are the lengths of circular sequences, past which a region goes on from 0."""
        self._genome, self._sets = genome, sets
        loci = [region.locus for regions in sets for region in regions if region.locus]
        origins = np.array([genome.axis.origin(locus.chrom) for locus in loci], np.int64)
        self._starts = origins + np.array([locus.start for locus in loci], np.int64)
        ends = np.array([locus.end for locus in loci], np.int64)
        self._circles = {genome.axis.origin(name): size for name, size in circles.items()}
        turns = np.array(
            [self._circles.get(origin, CHROMOSOME_SPAN) for origin in origins.tolist()], np.int64
        )
        over = np.flatnonzero(ends > turns)
        # What is fetched: each region, and then the rest of those that run over an origin.
        self._owners = np.append(np.arange(len(loci)), over)
        self._firsts = np.append(self._starts, origins[over])
        self._lasts = np.append(origins + np.minimum(ends, turns), (origins + ends - turns)[over])
        self._zeros = np.append(
            self._starts, (self._starts - turns)[over]
        )  # of offsets in a region
        self._parts = Backlog[_Parts]()  # a list would be a second copy of every base
        self._covered = np.zeros(len(loci), bool)
        for parts in self._cut(progress):
            self._parts.append(parts)
            self._covered[parts.regions] = True
        self._sizes = {genome.axis.origin(name): size for name, size in genome.chromosomes.items()}

    def alignments(self, number: int, species: Sequence[str]) -> Alignments:
        """One set, with the genome's species in this order. Uncovered reference bases are N."""
        kept, dropped = {}, []
        for index, region in enumerate(self._sets[number], sum(map(len, self._sets[:number]))):
            assert region.locus is not None
            start = int(self._starts[index])
            size = self._sizes.get(start - region.locus.start, CHROMOSOME_SPAN)
            if self._covered[index]:
                is_circle = start - region.locus.start in self._circles
                locus = region.locus._replace(
                    end=min(region.locus.end, CHROMOSOME_SPAN if is_circle else size)
                )
                kept[index] = region._replace(locus=locus)
            else:
                outside = f"outside the {self._genome.noun}"
                reason = outside if region.locus.start < size else PAST_THE_END
                dropped.append(Dropped(region.name, reason))
        offsets = np.cumsum([0] + [r.locus.end - r.locus.start for r in kept.values() if r.locus])
        return Alignments(
            tuple(species),
            tuple(kept.values()),
            offsets,
            self._letters(list(kept), offsets, species),
            tuple(dropped),
            self._genome.dropped_species,
            self._insertions(list(kept), np.diff(offsets), species),
        )

    def _cut(self, progress: Progress) -> Iterator[_Parts]:
        wanted, claims = Intervals(self._firsts, self._lasts), Claims()
        columns = 0
        for blocks in self._genome.blocks(progress, wanted):
            useful = wanted.touch(blocks.starts, blocks.ends)
            if not len(useful):
                continue
            pieces = claims.claim(useful, blocks.starts[useful], blocks.ends[useful])
            piece, asked = wanted.overlaps(pieces[:, 1], pieces[:, 2])
            starts = np.maximum(pieces[piece, 1], self._firsts[asked])
            ends = np.minimum(pieces[piece, 2], self._lasts[asked])
            columns += int((ends - starts).sum())
            limits.ALIGNED_BASES.check(columns * len(blocks.species))
            letters = blocks.letters(pieces[piece, 0], starts, ends)
            inserted = blocks.insertions(pieces[piece, 0], starts, ends)
            yield _Parts(
                self._owners[asked], starts - self._zeros[asked], ends - starts, letters, inserted
            )

    def _letters(self, indices: list[int], offsets: Ints, species: Sequence[str]) -> Bytes:
        shape = len(species), int(offsets[-1])
        limits.ALIGNED_BASES.check(shape[0] * shape[1])
        letters = np.full(shape, GAP, np.uint8)
        letters[0] = ord("N")
        rows = [letters[species.index(name)] for name in self._genome.species]
        destinations = np.full(len(self._starts), -1)
        destinations[indices] = offsets[:-1]
        for parts in self._parts:
            ours = destinations[parts.regions] >= 0
            lengths = parts.lengths[ours]
            sources = ranges((np.cumsum(parts.lengths) - parts.lengths)[ours], lengths)
            targets = ranges((destinations[parts.regions] + parts.offsets)[ours], lengths)
            found = parts.letters if ours.all() else parts.letters.take(sources, axis=1)
            for row, bases in zip(rows, found, strict=False):  # later species are absent here
                row[targets] = bases
        return letters

    def _insertions(self, indices: list[int], lengths: Ints, species: Sequence[str]) -> Insertions:
        """Those inside the regions, and not at their very ends."""
        numbers = np.full(len(self._starts), -1)
        numbers[indices] = np.arange(len(indices))
        rows = np.array([species.index(name) for name in self._genome.species], np.int16)
        sizes = np.append(lengths, 0)  # nothing lies inside a region that is not wanted

        def inside() -> Iterator[tuple[Ints, Ints, Insertions]]:
            """For each batch: the parts' places in the result, their amounts, and the bases."""
            for parts in self._parts:
                own, regions = parts.insertions, numbers[parts.regions]
                owners, places = regions[own.regions], own.places + parts.offsets[own.regions]
                chosen = (places > 0) & (places < sizes[owners])
                amounts = np.bincount(own.regions[chosen], minlength=len(regions))
                moved = own._replace(regions=owners, places=places, rows=rows[own.rows])
                yield regions << 32 | parts.offsets, amounts, moved.at(chosen)

        keys, amounts = np.hstack([np.empty((2, 0), np.int64), *(one[:2] for one in inside())])
        order = np.argsort(keys)
        keys, starts = keys[order], np.cumsum(amounts[order]) - amounts[order]
        found = Insertions.empty(int(amounts.sum()))
        for own_keys, own_amounts, own in inside():
            targets = ranges(starts[keys.searchsorted(own_keys)], own_amounts)
            for field, values in zip(found, own, strict=True):
                field[targets] = values
        return found.tidy()
