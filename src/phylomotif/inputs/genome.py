"""Open a source's genome alignment, and stream the whole of it."""

from collections.abc import Iterator, Sequence

from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.maf import MafReader
from phylomotif.formats.maf_species import MafSpecies
from phylomotif.inputs.selection import check_names, list_species, species_order
from phylomotif.inputs.source import Source
from phylomotif.inputs.stitching import Chunk, stitch
from phylomotif.parallel import Progress, no_progress


def stream_maf(
    source: Source,
    margin: int,
    *,
    known_species: Sequence[str] = (),
    columns: int = 1_000_000,
    progress: Progress = no_progress,
) -> Iterator[Chunk]:
    """Every aligned reference base, owned by one chunk, with `margin` columns on both sides.

    To see each window once, keep those whose first column is owned. Chunks come in no particular
    order, and have the species that were met so far.
    """
    reader = open_maf(source, known_species)
    for alignments, owned in stitch(reader, margin, columns, progress):
        yield Chunk(alignments.arranged(species_order(alignments.species, known_species)), owned)
    check_species(reader, source)


def open_maf(source: Source, known_species: Sequence[str]) -> MafReader:
    species = MafSpecies(source.reference or "", source.species, source.rename, known_species)
    reader = MafReader(source.maf_files, species)
    if source.reference is None:
        next(reader.blocks(no_progress), None)
        raise PhylomotifError(
            "a MAF does not say which species was assayed",
            f"Name it with --reference. The first blocks have {list_species(species.found)}.",
        )
    return reader


def check_species(reader: MafReader, source: Source) -> None:
    """Once the MAF is read, refuse options that name species which it lacks."""
    if reader.skipped_blocks:  # they may have the species; here it is dropped for having no bases
        for name in {*source.species, *source.rename} - {*reader.species.names}:
            reader.species.row(name)
    with in_file(source.maf[0]):
        check_names(source, reader.species.found)
