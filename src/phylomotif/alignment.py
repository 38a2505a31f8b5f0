"""A set of alignments, one a region, held as one matrix of letters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from phylomotif import limits
from phylomotif.alphabet import GAP, MISSING, encode
from phylomotif.arrays import Bools, Bytes, Floats, Ints, freeze_arrays, normalised
from phylomotif.errors import PhylomotifError, listing
from phylomotif.insertions import Insertions

PAST_THE_END = "past the end of its chromosome (are the peaks from another assembly?)"


class Locus(NamedTuple):
    """Where a region lies in the reference genome: 0-based, half-open, on the forward strand.

    On strand "-" the region's rows are the reverse complement of that interval.
    """

    chrom: str
    start: int
    end: int
    strand: str = "+"

    def part(self, start: int, end: int, strand: str) -> "Locus":
        """Where a stretch lies that is counted from the region's start, along its rows."""
        if self.strand == "+":
            return Locus(self.chrom, self.start + start, self.start + end, strand)
        return Locus(self.chrom, self.end - end, self.end - start, "-" if strand == "+" else "+")


class Region(NamedTuple):
    name: str
    locus: Locus | None = None
    summit: int | None = None  # counted from the region's start
    strength: float | None = None  # the peak caller's enrichment; higher is stronger


class Dropped(NamedTuple):
    """A region or species that was in the input and is not used."""

    name: str
    reason: str


class Block(NamedTuple):
    """One alignment: the reference's columns, and the bases between them."""

    species: Sequence[str]
    letters: Bytes
    insertions: Insertions | None = None  # in the order of their columns

    @classmethod
    def from_rows(cls, name: str, rows: Mapping[str, bytes], reference: str) -> Self | None:
        """None if the reference has no base."""
        if len({len(row) for row in rows.values() if row}) > 1:
            sizes = listing(f"{species} has {len(row)}" for species, row in rows.items())
            raise PhylomotifError(
                f"the rows of {name} differ in length ({sizes}), though the input is aligned",
                "Mend these rows; or remove all gaps, and the input will be aligned anew.",
            )
        if not rows.get(reference, b"").strip(b"-"):
            return None
        text = b"".join([row or b"-" * len(rows[reference]) for row in rows.values()])
        letters = np.frombuffer(text, np.uint8).reshape(len(rows), -1)
        if GAP not in rows[reference]:
            return cls(list(rows), letters)
        is_gap = np.frombuffer(rows[reference], np.uint8) == GAP
        gaps = np.flatnonzero(is_gap)
        between = letters.T[gaps]
        ranks, owners = np.nonzero(between != GAP)
        inserted = Insertions(0 * ranks, gaps[ranks] - ranks, ranks, owners, between[ranks, owners])
        return cls(list(rows), letters[:, ~is_gap], inserted)


@dataclass(frozen=True, eq=False, repr=False)
class Alignments:
    """Alignments side by side. What lies in the reference's gaps is kept apart, as `insertions`.

    Region i has columns `offsets[i]:offsets[i + 1]` of `letters`, whose rows follow `species`.
    The reference is the first species. A species that a region lacks has gaps there.
    """

    species: tuple[str, ...]
    regions: tuple[Region, ...]
    offsets: Ints
    letters: Bytes  # ASCII as read; lower case marks repeats
    dropped: tuple[Dropped, ...] = ()
    dropped_species: tuple[Dropped, ...] = ()
    insertions: Insertions = field(default_factory=Insertions.none)
    given_unaligned: bool = False  # then a region that lacks the reference has N in its row
    turned_rows: int = 0  # how many of those rows were given on the opposite strand

    def __post_init__(self) -> None:
        freeze_arrays(self)

    def __len__(self) -> int:
        return len(self.regions)

    def __repr__(self) -> str:
        return f"<{len(self):,} alignments of {listing(self.species)}>"

    @classmethod
    def from_rows(
        cls, alignments: Iterable[tuple[Region, Mapping[str, bytes]]], reference: str
    ) -> Self:
        """Gather regions, each with its aligned rows by species, in the order of first sight."""
        blocks = (
            (region, Block.from_rows(region.name, rows, reference)) for region, rows in alignments
        )
        return cls.from_blocks(blocks, reference)

    @classmethod
    def from_blocks(cls, alignments: Iterable[tuple[Region, Block | None]], reference: str) -> Self:
        """A region without a block is dropped, as lacking the reference."""
        species = {reference: 0}
        regions: list[Region] = []
        blocks, dropped, inserted = [], [], []
        columns = 0
        for region, block in alignments:
            if block is None:
                dropped.append(Dropped(region.name, f"no sequence for the reference {reference}"))
                continue
            indices = [species.setdefault(name, len(species)) for name in block.species]
            if (own := block.insertions) is not None:
                numbers, rows = np.full(own.size, len(regions)), np.array(indices)[own.rows]
                inserted.append(Insertions.joined([own._replace(regions=numbers, rows=rows)]))
            regions.append(region)
            blocks.append((indices, block.letters))
            columns += block.letters.shape[1]
            limits.REGIONS.check(len(regions))
            limits.SPECIES.check(len(species))
            limits.REGION_LENGTH.check(block.letters.shape[1])
            limits.ALIGNED_BASES.check(columns * len(species))
        offsets = np.cumsum([0] + [part.shape[1] for _, part in blocks])
        letters = np.full((len(species), columns), GAP, np.uint8)
        for start, (indices, part) in zip(offsets, blocks, strict=False):
            letters[indices, start : start + part.shape[1]] = part
        insertions = Insertions.joined(inserted).tidied()
        return cls(tuple(species), tuple(regions), offsets, letters, tuple(dropped), (), insertions)

    @property
    def reference(self) -> str:
        return self.species[0]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def column_count(self) -> int:
        return int(self.offsets[-1])

    def codes(self) -> Bytes:
        """[species, column] base codes, as a new array."""
        return encode(self.letters)

    def rows(self, index: int) -> dict[str, str]:
        """One alignment, reference first, without the species that are all gaps there."""
        return self._as_text(self.letters[:, self.offsets[index] : self.offsets[index + 1]])

    def whole_rows(self, index: int) -> dict[str, str]:
        """As `rows`, with the insertions in columns where the reference has a gap."""
        block = self.letters[:, self.offsets[index] : self.offsets[index + 1]]
        own = self.insertions.at(slice(*map(self.insertions.before, (index, index + 1))))
        if not own.size:
            return self._as_text(block)
        columns = own.columns()
        whole = np.full((len(block), block.shape[1] + columns[-1] + 1), GAP, np.uint8)
        whole[own.rows, own.places + columns] = own.letters
        has_reference = np.ones(whole.shape[1], bool)
        has_reference[own.places + columns] = False
        whole[:, has_reference] = block
        return self._as_text(whole)

    def _as_text(self, block: Bytes) -> dict[str, str]:
        text, width = block.tobytes().decode(), block.shape[1]
        rows = (text[row * width : (row + 1) * width] for row in range(len(block)))
        reference = self.reference
        return {
            name: row
            for name, row in zip(self.species, rows, strict=True)
            if name == reference or row.strip("-")
        }

    def sum_by_region(self, values: Floats | Ints | Bools) -> Floats:
        """The sum of one value a column over each region."""
        sums = np.zeros(len(self))
        filled = self.lengths > 0
        sums[filled] = np.add.reduceat(values, self.offsets[:-1][filled], dtype=np.float64)
        return sums

    @cached_property
    def known_bases(self) -> Ints:
        """[region, species] how many bases are A, C, G or T."""
        counts = [self.sum_by_region(encode(row) != MISSING) for row in self.letters]
        return np.array(counts, np.int64).T

    @cached_property
    def composition(self) -> Floats:
        """The share of each base over all rows, with one pseudocount."""
        counts = np.ones(4)
        for row in self.letters:
            codes = encode(row)
            counts += [np.count_nonzero(codes == base) for base in range(4)]
        return normalised(counts)

    def take(self, indices: Sequence[int] | Ints) -> Self:
        """The given regions, in the given order."""
        chosen = np.asarray(indices, np.int64)
        blocks = [self.letters[:, self.offsets[i] : self.offsets[i + 1]] for i in chosen]
        return replace(
            self,
            regions=tuple(self.regions[i] for i in chosen),
            offsets=np.concatenate([[0], np.cumsum(self.lengths[chosen])]),
            letters=np.concatenate([self.letters[:, :0], *blocks], axis=1),
            insertions=self.insertions.take(chosen),
        )

    def drop(self, unwanted: Bools, reason: str) -> Self:
        """Without the marked regions, which are recorded with the reason."""
        if not unwanted.any():
            return self
        gone = tuple(Dropped(self.regions[i].name, reason) for i in np.flatnonzero(unwanted))
        return replace(self.take(np.flatnonzero(~unwanted)), dropped=self.dropped + gone)

    def keep_species(self, wanted: Iterable[str], reason: str) -> Self:
        """Only the reference and the wanted species; the others are recorded with the reason."""
        kept = {self.reference, *wanted}
        gone = tuple(Dropped(name, reason) for name in self.species if name not in kept)
        if not gone:
            return self
        rest = self.arranged([name for name in self.species if name in kept])
        return replace(rest, dropped_species=self.dropped_species + gone)

    def arranged(self, species: Sequence[str]) -> Self:
        """With exactly these rows in this order; a species that is not here is all gaps."""
        if tuple(species) == self.species:
            return self
        row_of = dict(zip(self.species, self.letters, strict=True))
        gaps = np.full(self.column_count, GAP, np.uint8)
        letters = np.stack([row_of.get(name, gaps) for name in species])
        new_rows = [species.index(name) if name in species else -1 for name in self.species]
        insertions = self.insertions.with_rows(np.array(new_rows))
        return replace(self, species=tuple(species), letters=letters, insertions=insertions)

    def columns(self, start: int, stop: int) -> Self:
        """A run of columns. A region cut by either end keeps its name alone."""
        first = int(np.searchsorted(self.offsets, start, side="right")) - 1
        last = int(np.searchsorted(self.offsets, stop, side="left"))
        bounds = self.offsets[first : last + 1]
        regions = tuple(
            region if start <= begin and end <= stop else Region(region.name)
            for region, begin, end in zip(
                self.regions[first:last], bounds, bounds[1:], strict=False
            )
        )
        return replace(
            self,
            regions=regions,
            offsets=np.clip(bounds, start, stop) - start,
            letters=self.letters[:, start:stop],
            insertions=self._inserted_between(start, stop, first, last - 1),
        )

    def _inserted_between(self, start: int, stop: int, first: int, last: int) -> Insertions:
        """Where a region is cut, the insertion at the cut goes with the columns after it."""
        if not self.insertions.size or last < first:
            return Insertions.none()
        skipped = int(start - self.offsets[first])
        end = int(stop - self.offsets[last]) + int(stop >= self.offsets[last + 1])
        bounds = self.insertions.before(first, skipped), self.insertions.before(last, end)
        kept = self.insertions.at(slice(*bounds))
        places = np.where(kept.regions == first, kept.places - skipped, kept.places)
        return kept._replace(regions=kept.regions - first, places=places)

    def locate(self, region: int, start: int, end: int, strand: str) -> Locus | None:
        """The genome coordinates of a stretch of one region, if the region has any."""
        locus = self.regions[region].locus
        return None if locus is None else locus.part(start, end, strand)
