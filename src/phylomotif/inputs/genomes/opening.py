"""Open a source's genome with the module for its format."""

from collections.abc import Iterator, Sequence

from phylomotif.errors import in_file
from phylomotif.formats.entries import DEFAULT_REFERENCE, UNNAMED
from phylomotif.formats.twobit import TwoBit, is_twobit
from phylomotif.inputs.genomes.fasta import open_fasta
from phylomotif.inputs.genomes.interface import Genome
from phylomotif.inputs.genomes.single import IndexedGenome
from phylomotif.inputs.selection import check_names, species_order
from phylomotif.inputs.source import Source
from phylomotif.inputs.stitching import Chunk, stitch
from phylomotif.parallel import Progress, no_progress


def open_genome(source: Source, known_species: Sequence[str], progress: Progress) -> Genome:
    if source.genome is None:
        from phylomotif.inputs.genomes.maf import MafGenome  # loads the compiler

        return MafGenome(source, known_species)
    check_names(source, [UNNAMED])
    species = source.reference or source.rename.get(DEFAULT_REFERENCE, DEFAULT_REFERENCE)
    if is_twobit(source.genome):
        with in_file(source.genome):
            file = TwoBit(source.genome)
        return IndexedGenome(source.genome, species, file.sizes, file.fetch)
    return open_fasta(source.genome, species, progress)


def stream_genome(
    source: Source,
    margin: int,
    *,
    known_species: Sequence[str] = (),
    columns: int = 1_000_000,
    progress: Progress = no_progress,
) -> Iterator[Chunk]:
    """Every base of the reference, owned by one chunk, with `margin` columns on both sides.

    To see each window once, keep those whose first column is owned. Chunks come in no particular
    order, and have the species that were met so far.
    """
    genome = open_genome(source, known_species, progress)
    for alignments, owned in stitch(genome, margin, columns, progress):
        yield Chunk(alignments.arranged(species_order(alignments.species, known_species)), owned)
