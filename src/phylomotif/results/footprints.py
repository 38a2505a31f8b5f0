"""What `footprint` returns. Tables are tuples of named rows, which pandas takes as they are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from phylomotif.alignment import Locus
from phylomotif.arrays import Floats, Ints, grouped, ranges
from phylomotif.errors import PhylomotifError, listing
from phylomotif.model.matrices import KnownMotif
from phylomotif.results.discovery import RegionRow
from phylomotif.results.genes import NearestGene
from phylomotif.results.run import NOT_RECORDED, Run
from phylomotif.tree import Tree

KEPT_REGIONS = 100  # those with the best footprints keep their species' bases, to be drawn
MARGIN = 0.06  # of its length; genes so near a region are drawn with it


class Footprint(NamedTuple):
    region: str
    start: int
    end: int
    score: float  # in nats
    motif: str  # "" for a conserved block that no motif explains
    name: str  # of a database motif, beside its identifier
    rank: int  # within its region, from 1
    strand: str
    alike: str  # other motifs that fit here nearly as well, comma-separated
    conservation: float  # the mean of its bases'
    sequence: str  # the reference's bases, read along its strand
    age: int | None  # this, `clade` and `unknown` are as in `scan`; a block has none
    clade: str
    unknown: str
    chrom: str | None = None
    chrom_start: int | None = None
    chrom_end: int | None = None
    chrom_strand: str | None = None


class Bases(NamedTuple):
    """A part of one species' row of a region, in the reference's columns."""

    region: str
    species: str
    start: int
    bases: str


class GeneSpan(NamedTuple):
    """A gene in or beside a region, in the genome's coordinates."""

    region: str
    gene: str
    start: int
    end: int
    strand: str


class Runs(NamedTuple):
    """Values along one chromosome. The runs are in order, and do not overlap."""

    starts: Ints
    ends: Ints
    values: Floats

    @classmethod
    def of(cls, parts: Iterable[tuple[int, Floats]]) -> Self:
        """From stretches with their starts. Of a base that several hold, the first one counts."""
        starts, arrays = zip(*parts, strict=True)
        bases = ranges(np.array(starts), np.array(list(map(len, arrays))))
        bases, firsts = np.unique(bases, return_index=True)
        values = np.concatenate(arrays)[firsts].astype(float).round(3)
        opens = np.flatnonzero(np.append(True, (np.diff(bases) > 1) | (np.diff(values) != 0)))
        return cls(bases[opens], bases[np.append(opens[1:], 0) - 1] + 1, values[opens])


def locus_of(region: RegionRow) -> Locus:
    """A region without coordinates is a chromosome of its own. Tracks allow no white space."""
    start, chrom = region.start or 0, "_".join((region.chrom or region.region).split())
    return Locus(chrom, start, start + (region.length or 0), region.chrom_strand or "+")


@dataclass(frozen=True, eq=False, repr=False)
class Footprinting:
    tree: Tree  # as it was used
    footprints: tuple[Footprint, ...]  # by region, the best first
    regions: tuple[RegionRow, ...]  # its `sites` are footprints
    track: Mapping[str, Runs]  # the conservation, by chromosome
    motifs: tuple[KnownMotif, ...]  # those that name a footprint, in the order of their first
    bases: tuple[Bases, ...]  # by region, the best first; the reference's come first in each
    genes: tuple[GeneSpan, ...]  # of the same regions, with an annotation
    footprint_genes: tuple[NearestGene, ...] | None = None  # one for each, with an annotation
    region_genes: tuple[NearestGene, ...] | None = None
    run: Run = NOT_RECORDED

    def __repr__(self) -> str:
        return f"<{len(self.footprints):,} footprints in {listing(self.used)}>"

    @cached_property
    def used(self) -> dict[str, RegionRow]:
        return {row.region: row for row in self.regions if row.status == "used"}

    @cached_property
    def by_region(self) -> dict[str, list[Footprint]]:
        found = grouped((row.region, row) for row in self.footprints)
        return {region: found.get(region, []) for region in self.used}

    @cached_property
    def rows(self) -> dict[str, dict[str, str]]:
        """Each species' bases, for the regions that keep them."""
        rows: dict[str, dict[str, str]] = {}
        parts = grouped(((one.region, one.species), one.bases) for one in self.bases)
        for (region, species), texts in parts.items():
            rows.setdefault(region, {})[species] = "".join(texts)
        return rows

    @cached_property
    def matrices(self) -> dict[str, Floats]:
        identifiers = dict.fromkeys(row.motif for row in self.footprints if row.motif)
        return {name: one.matrix for name, one in zip(identifiers, self.motifs, strict=True)}

    def region(self, which: int | str = 0) -> RegionRow:
        """By its name or its index."""
        name = dict[int | str, str](enumerate(self.used)).get(which, str(which))
        if name not in self.used:
            remedy = f"Give {listing(self.used)}, or an index from 0."
            raise PhylomotifError(f"there is no region {which!r}", remedy)
        return self.used[name]

    def conservation(self, region: int | str = 0) -> Floats:
        """The probability that each base of a region is conserved, along the region's strand."""
        chrom, start, end, strand = locus_of(self.region(region))
        starts, _, values = self.track[chrom]
        forward: Floats = values[starts.searchsorted(np.arange(start, end), "right") - 1]
        return forward[::-1] if strand == "-" else forward
