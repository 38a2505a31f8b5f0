"""A whole genome with its relatives, as the input of a scan: in tiles, each placed on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.arrays import grouped, ranges
from phylomotif.formats.coordinates import CHROMOSOME_SPAN
from phylomotif.inputs.relatives.assembly import genome_parts
from phylomotif.inputs.relatives.relatives import Relatives
from phylomotif.inputs.scan_input import Regions
from phylomotif.inputs.selection import filtered
from phylomotif.inputs.source import Source
from phylomotif.inputs.summary import summary_lines
from phylomotif.parallel import Progress
from phylomotif.scanning.scanner import Piece

_TILE = 1_000
_OVERHANG = limits.MOTIF_WIDTH.most  # on either side, so that a site lies whole in its own tile


class GenomeWithRelatives(Regions):
    """Its chromosomes are the regions."""

    def __init__(self, source: Source, known: Sequence[str], seed: int, progress: Progress) -> None:
        assert source.genome is not None
        relatives, parts, size = Relatives(source, known, progress), [], 0
        for chrom, letters in genome_parts(source.genome):
            parts.append((chrom, letters))
            limits.GENOME_WITH_RELATIVES.check(size := size + len(letters))
        chromosomes = {name: b"".join(some) for name, some in sorted(grouped(parts).items())}
        tiles, owned = [], []
        for number, (chrom, letters) in enumerate(chromosomes.items()):
            for start in range(0, len(letters), _TILE):
                first, last = (
                    max(start - _OVERHANG, 0),
                    min(start + _TILE + _OVERHANG, len(letters)),
                )
                region = Region(chrom, Locus(chrom, first, last))
                tiles.append((region, {relatives.species[0]: letters[first:last]}))
                owned.append((number, first, start - first, min(_TILE, len(letters) - start)))
        (whole,) = relatives.added_to(
            [Alignments.from_rows(tiles, relatives.species[0])], [False], {}
        )
        super().__init__(filtered(whole, source, known), seed)
        self._numbers, self._origins, skipped, lengths = np.array(owned).T.copy()
        self._owned = np.zeros(self.columns, bool)
        self._owned[ranges(whole.offsets[:-1] + skipped, lengths)] = True
        self.regions = [Region(name, Locus(name, 0, CHROMOSOME_SPAN)) for name in chromosomes]
        self.columns = size

    def pieces(self, margin: int, size: int) -> Iterator[Piece]:
        for whole in super().pieces(margin, size):
            yield whole._replace(owned=self._owned, numbers=self._numbers, origins=self._origins)

    def notes(self, used: Alignments) -> list[str]:
        whole = self._alignments.arranged(used.species)
        return [
            f"Genome: {self.columns:,} bases of the reference, on {len(self.regions):,} sequences, "
            f"sought in regions of {_TILE:,}.",
            *summary_lines(replace(whole, dropped_species=used.dropped_species))[1:],
        ]
