"""A genome alignment: MAF and bigMaf files, here or on a server."""

from collections.abc import Iterator, Sequence

from phylomotif.alignment import Dropped
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.coordinates import Intervals
from phylomotif.formats.entries import NOT_CHOSEN
from phylomotif.formats.maf import Blocks, MafReader
from phylomotif.formats.maf_species import MafSpecies
from phylomotif.inputs.genomes.named_tree import default_species
from phylomotif.inputs.genomes.remote import RemoteBigMaf
from phylomotif.inputs.selection import check_names, list_species
from phylomotif.inputs.source import Source
from phylomotif.parallel import Progress, no_progress

_NOT_PICKED = "not among the few picked from the tree (--species or --best-species picks others)"


class MafGenome:
    noun = "alignment"

    def __init__(self, source: Source, known_species: Sequence[str]) -> None:
        self._source = source
        self._picked = default_species(source, known_species)
        chosen = source.species or self._picked
        self._species = MafSpecies(source.reference or "", chosen, source.rename, known_species)
        self._remote = [RemoteBigMaf(url) for url in source.maf_urls]
        self._reader = MafReader(source.maf_files, self._species, self._remote)
        self.axis, self.chromosomes = self._reader.axis, self._reader.chromosomes
        if source.reference is None:
            next(self._reader.blocks(no_progress), None)
            raise PhylomotifError(
                "a MAF does not say which species was assayed",
                "Name it with --reference. "
                f"The first blocks have {list_species(self._species.found)}.",
            )

    @property
    def species(self) -> tuple[str, ...]:
        return self._species.names

    @property
    def dropped_species(self) -> tuple[Dropped, ...]:
        return tuple(
            Dropped(name, _NOT_PICKED if self._picked and reason == NOT_CHOSEN else reason)
            for name, reason in self._species.dropped
        )

    def blocks(self, progress: Progress, wanted: Intervals | None = None) -> Iterator[Blocks]:
        for remote in self._remote:
            remote.progress = progress
        yield from self._reader.blocks(no_progress if self._remote else progress, wanted)
        source = self._source
        if self._reader.skipped_blocks:  # they may have the species; here it has no bases
            for name in {*source.species, *source.rename} - {*self.species}:
                self._species.row(name)
        with in_file(source.maf[0]):
            check_names(source, self._species.found)
