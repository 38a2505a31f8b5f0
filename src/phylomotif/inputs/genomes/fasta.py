"""A genome in a FASTA file: through htslib's index where it can have one, or else in one pass."""

from collections import deque
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from phylomotif.cache import cache_folder, load, store, version_of
from phylomotif.errors import PhylomotifError
from phylomotif.formats.coordinates import Intervals
from phylomotif.formats.genome_fasta import can_be_indexed, sequence_parts
from phylomotif.inputs.genomes.single import BATCH_BASES, IndexedGenome, SingleGenome, Stretch
from phylomotif.parallel import Progress

_INDEX, _BGZIP_INDEX = "genome.fai", "genome.gzi"
_SEAL = "checksum"


def open_fasta(path: Path, species: str, progress: Progress) -> SingleGenome:
    folder = _index_folder(path, progress) if can_be_indexed(path) else None
    return _Streamed(path, species) if folder is None else _indexed(path, species, folder)


def _index_folder(path: Path, progress: Progress) -> Path | None:
    """None if the lines are uneven or the cache is read-only or full.

    An index beside the genome is not used: nothing in it tells whether the file has changed since.
    """
    import pysam

    folder = cache_folder("genomes", version_of(path))
    if load(folder / _SEAL) == _checksum(folder):
        return folder
    progress("Indexing the genome, on the first run only", 0, 0)
    verbosity = pysam.set_verbosity(0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        deque(sequence_parts(path, BATCH_BASES), maxlen=0)  # htslib passes over a repeated name
        with TemporaryDirectory(dir=folder) as scratch:
            names = [str(Path(scratch, name)) for name in (_INDEX, _BGZIP_INDEX)]
            pysam.faidx("--fai-idx", names[0], "--gzi-idx", names[1], str(path.resolve()))
            for file in filter(Path.exists, map(Path, reversed(names))):
                file.replace(folder / file.name)
        store(folder / _SEAL, _checksum(folder))
    except (OSError, pysam.utils.SamtoolsError):
        return None
    finally:
        pysam.set_verbosity(verbosity)
    return folder


def _checksum(folder: Path) -> bytes:
    """htslib would take an index that is cut short for that of a smaller genome."""
    files = filter(Path.is_file, (folder / _INDEX, folder / _BGZIP_INDEX))
    return sha256(b"".join(map(Path.read_bytes, files))).digest()


def _indexed(path: Path, species: str, folder: Path) -> IndexedGenome:
    import pysam

    blocks = folder / _BGZIP_INDEX
    file = pysam.FastaFile(
        str(path.resolve()),
        filepath_index=str(folder / _INDEX),
        filepath_index_compressed=str(blocks) if blocks.exists() else None,
    )

    def fetch(chrom: str, start: int, end: int) -> bytes:
        try:
            return file.fetch(chrom, start, end).encode()
        except (OSError, ValueError) as error:
            raise PhylomotifError("the file is damaged", "Download or copy it again.") from error

    sizes = dict(zip(file.references, file.lengths, strict=True))
    return IndexedGenome(path, species, sizes, fetch)


class _Streamed(SingleGenome):
    def stretches(self, wanted: Intervals | None) -> Iterator[Stretch]:
        for chrom, start, letters in sequence_parts(self.path, BATCH_BASES):
            if letters:
                self.chromosomes[chrom] = start + len(letters)
                yield self.origin(chrom, wanted) + start, letters
