"""A genome in a 2bit file."""

from pathlib import Path

from phylomotif.errors import in_file
from phylomotif.formats.twobit import TwoBit
from phylomotif.inputs.genomes.single import IndexedGenome


class TwoBitGenome(IndexedGenome):
    def __init__(self, path: Path, species: str) -> None:
        super().__init__(path, species)
        with in_file(path):
            self._file = TwoBit(path)
        self.chromosomes = self._file.sizes

    def fetch(self, chrom: str, start: int, end: int) -> bytes:
        return self._file.fetch(chrom, start, end)
