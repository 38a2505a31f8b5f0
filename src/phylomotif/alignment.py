"""A set of alignments, one a region, held as one matrix of letters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple, Self

import numpy as np

from phylomotif import limits
from phylomotif.alphabet import GAP, MISSING, encode
from phylomotif.arrays import Bools, Bytes, Floats, Ints, freeze_arrays, grouped, normalised
from phylomotif.errors import listing
from phylomotif.insertions import Insertions

PAST_THE_END = "past the end of its chromosome (are the peaks from another assembly?)"
_AT_ONCE = 256  # regions: enough to share NumPy's overhead, and few enough to take little memory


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


def names_by_reason(dropped: Iterable[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    """The commonest reason first."""
    groups = grouped((reason, name) for name, reason in dropped)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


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
    # For each genome that was searched for orthologs: its own locus, by that of the region.
    ortholog_loci: Mapping[str, Mapping[Locus, Locus]] = field(default_factory=dict)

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
        """Gather regions, each with its aligned rows by species, in the order of first sight.

        A region in which the reference has no base is dropped.
        """
        remaining = iter(alignments)
        batches = iter(lambda: list(islice(remaining, _AT_ONCE)), [])
        return cls.joined((cls._from_batch(batch, reference) for batch in batches), reference)

    @classmethod
    def _from_batch(
        cls, batch: Sequence[tuple[Region, Mapping[str, bytes]]], reference: str
    ) -> Self:
        regions, tables, dropped = [], [], []
        for region, rows in batch:
            if rows.get(reference, b"").strip(b"-"):
                regions.append(region)
                tables.append(rows)
            else:
                dropped.append(Dropped(region.name, f"no sequence for the reference {reference}"))
        species = tuple(dict.fromkeys(chain([reference], *tables)))
        bounds = np.cumsum([0] + [len(rows[reference]) for rows in tables])
        limits.ALIGNED_BASES.check(bounds[-1] * len(species))
        text = b"".join(
            [rows.get(name) or b"-" * len(rows[reference]) for name in species for rows in tables]
        )
        whole = np.frombuffer(text, np.uint8).reshape(len(species), bounds[-1])
        gaps = np.flatnonzero(whole[0] == GAP)
        offsets, between = bounds - gaps.searchsorted(bounds), whole.T[gaps]
        ranks, owners = np.nonzero(between != GAP)
        homes = (bounds.searchsorted(gaps, "right") - 1)[ranks]
        places = gaps[ranks] - ranks - offsets[homes]
        inserted = Insertions(homes, places, ranks, owners, between[ranks, owners])
        letters = np.delete(whole, gaps, axis=1)
        return cls(species, tuple(regions), offsets, letters, tuple(dropped), (), inserted)

    @classmethod
    def joined(cls, parts: Iterable["Alignments"], reference: str) -> Self:
        """The regions of all parts, with the species in the order of first sight."""
        species = {reference: 0}
        regions: list[Region] = []
        dropped: list[Dropped] = []
        blocks, inserted, offsets, turned = [], [], [0], 0
        for part in parts:
            rows = np.array([species.setdefault(name, len(species)) for name in part.species])
            own = part.insertions
            own = own._replace(regions=own.regions + len(regions), rows=rows[own.rows])
            inserted.append(Insertions.joined([own]))
            blocks.append((rows, offsets[-1], part.letters))
            offsets += (part.offsets[1:] + offsets[-1]).tolist()
            regions += part.regions
            dropped += part.dropped
            turned += part.turned_rows
            limits.REGIONS.check(len(regions))
            limits.SPECIES.check(len(species))
            limits.REGION_LENGTH.check(part.lengths.max(initial=0))
            limits.ALIGNED_BASES.check(offsets[-1] * len(species))
        letters = np.full((len(species), offsets[-1]), GAP, np.uint8)
        for rows, start, block in blocks:
            letters[rows, start : start + block.shape[1]] = block
        insertions = Insertions.joined(inserted).tidy()
        whole = cls(tuple(species), tuple(regions), np.array(offsets), letters, tuple(dropped))
        return replace(whole, insertions=insertions, turned_rows=turned)

    @property
    def reference(self) -> str:
        return self.species[0]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def column_count(self) -> int:
        return int(self.offsets[-1])

    @property
    def has_summits(self) -> bool:
        """Whether most regions have one."""
        return 2 * sum(region.summit is not None for region in self.regions) > len(self)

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

    @cached_property
    def reference_composition(self) -> Floats:
        """The share of each base on both strands of the reference, with one pseudocount."""
        codes = encode(self.letters[0])
        counts = np.array([np.count_nonzero(codes == base) + 1.0 for base in range(4)])
        return normalised(counts + counts[::-1])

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
