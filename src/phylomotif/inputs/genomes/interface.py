"""What the rest of the program knows of a genome, whether of one species or of many."""

from collections.abc import Iterator, Mapping
from typing import Protocol

from phylomotif.alignment import Dropped
from phylomotif.arrays import Bytes, Ints
from phylomotif.formats.coordinates import Axis, Intervals
from phylomotif.insertions import Insertions
from phylomotif.parallel import Progress


class Blocks(Protocol):
    """Some stretches of the reference, on the genome's axis. They last until the next are read."""

    @property
    def starts(self) -> Ints: ...

    @property
    def ends(self) -> Ints: ...

    @property
    def species(self) -> tuple[str, ...]: ...

    def letters(self, blocks: Ints, starts: Ints, ends: Ints) -> Bytes:
        """[species, column] for intervals, each within its block, side by side."""

    def insertions(self, blocks: Ints, starts: Ints, ends: Ints) -> Insertions:
        """Of the same intervals, as regions: before each base, and at the end of a block."""


class Genome(Protocol):
    """A genome is read in one pass. Its species and chromosomes are complete only after that."""

    noun: str  # what messages call it
    axis: Axis

    @property
    def chromosomes(self) -> Mapping[str, int]:
        """The reference's, with their sizes."""

    @property
    def species(self) -> tuple[str, ...]:
        """The reference first."""

    @property
    def dropped_species(self) -> tuple[Dropped, ...]: ...

    def blocks(self, progress: Progress, wanted: Intervals | None = None) -> Iterator[Blocks]:
        """The whole genome, or at least what overlaps `wanted`."""
