"""What the genomes of one species share, whatever their format."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Dropped
from phylomotif.arrays import Bytes, Ints, ranges
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.coordinates import CHROMOSOME_SPAN, Axis, Intervals, chromosome_key
from phylomotif.formats.entries import LETTERS, not_dna
from phylomotif.insertions import Insertions
from phylomotif.parallel import Progress

BATCH_BASES = 1 << 20
_MEANINGS = np.frombuffer(LETTERS.replace(b"-", b"N"), np.uint8)  # a reference has no gaps

Stretch = tuple[int, bytes]
"""A start on the axis, and the letters from there."""
Fetch = Callable[[str, int, int], bytes]


class _Blocks(NamedTuple):
    starts: Ints
    ends: Ints
    species: tuple[str, ...]
    text: Bytes  # the stretches side by side
    path: Path

    def letters(self, blocks: Ints, starts: Ints, ends: Ints) -> Bytes:
        shifts = np.cumsum(self.ends - self.starts) - self.ends
        text = self.text[ranges(starts + shifts[blocks], ends - starts)]
        letters: Bytes = _MEANINGS[text]
        if not letters.all():
            raise not_dna(chr(text[letters.argmin()]), self.path, None)
        return letters[None]

    def insertions(self, blocks: Ints, starts: Ints, ends: Ints) -> Insertions:
        return Insertions.none()


class SingleGenome(ABC):
    noun = "genome"
    dropped_species: tuple[Dropped, ...] = ()

    def __init__(self, path: Path, species: str) -> None:
        self.path = path
        self.species: tuple[str, ...] = (species,)
        self.axis = Axis()
        self.chromosomes: dict[str, int] = {}
        self._first_of_key: dict[str, str] = {}

    @abstractmethod
    def stretches(self, wanted: Intervals | None) -> Iterator[Stretch]:
        """All, or at least what is wanted, in stretches of at most about `BATCH_BASES`."""

    def blocks(self, progress: Progress, wanted: Intervals | None = None) -> Iterator[_Blocks]:
        batch: list[Stretch] = []
        bases = done = 0
        progress("Reading the genome", 0, 0)
        with in_file(self.path):
            for stretch in self.stretches(wanted):
                batch.append(stretch)
                bases += len(stretch[1])
                if bases - done >= BATCH_BASES:
                    yield self._joined(batch)
                    batch, done = [], bases
                    progress("Reading the genome", done // 1_000_000, 0)
        if batch:
            yield self._joined(batch)

    def origin(self, chrom: str, wanted: Intervals | None) -> int:
        """Where a chromosome starts on the axis. UCSC's hg19 has a chrM and another chrMT."""
        first = self._first_of_key.setdefault(chromosome_key(chrom), chrom)
        if first != chrom:
            shared = self.axis.origin(first)
            is_wanted = wanted is not None and wanted.within(shared, shared + CHROMOSOME_SPAN)
            if is_wanted and (asked := self.axis.place(shared)[0]) != first:
                raise PhylomotifError(
                    f"{asked} could be the genome's {first} or its {chrom}",
                    "Remove one of the two from the genome, or leave out the regions there.",
                )
            self.axis.keep_apart(chrom)
        return self.axis.origin(chrom)

    def _joined(self, stretches: Sequence[Stretch]) -> _Blocks:
        starts, texts = zip(*stretches, strict=True)
        ends = np.add(starts, list(map(len, texts)))
        text = np.frombuffer(b"".join(texts), np.uint8)
        return _Blocks(np.array(starts), ends, self.species, text, self.path)


class IndexedGenome(SingleGenome):
    """One that knows the sizes of its chromosomes from the start, and can fetch any part."""

    def __init__(self, path: Path, species: str, sizes: dict[str, int], fetch: Fetch) -> None:
        super().__init__(path, species)
        self.chromosomes, self._fetch = sizes, fetch

    def stretches(self, wanted: Intervals | None) -> Iterator[Stretch]:
        for chrom, size in self.chromosomes.items():
            origin = self.origin(chrom, wanted)
            whole = origin, origin + size
            for first, last in [whole] if wanted is None else wanted.within(*whole):
                for start in range(first, last, BATCH_BASES):
                    end = min(start + BATCH_BASES, last)
                    yield start, self._fetch(chrom, start - origin, end - origin)
