"""A genome alignment: MAF and bigMaf files, here or on a server."""

from collections.abc import Iterator, Sequence

from phylomotif.alignment import Dropped
from phylomotif.errors import PhylomotifError, in_file, listing
from phylomotif.formats.coordinates import Intervals
from phylomotif.formats.entries import NOT_CHOSEN
from phylomotif.formats.maf import Blocks, MafReader
from phylomotif.formats.maf_species import MafSpecies
from phylomotif.inputs.genomes.named_tree import default_species, named_tree
from phylomotif.inputs.genomes.remote import RemoteBigMaf
from phylomotif.inputs.selection import check_names, list_species
from phylomotif.inputs.source import Source
from phylomotif.parallel import Progress, no_progress

_NOT_PICKED = "not among the few picked from the tree (--species or --best-species picks others)"
_NO_LEAF = "not in the tree"


class MafGenome:
    noun = "alignment"

    def __init__(self, source: Source, known_species: Sequence[str]) -> None:
        self._source = source
        tree = named_tree(source)
        self._leaves = {*known_species, *(tree.species if tree else ())}
        picked = default_species(source, tree, known_species) if tree else ()
        self._unchosen = NOT_CHOSEN if source.species else _NOT_PICKED if picked else _NO_LEAF
        # A named alignment's tree need not have all its rows.
        chosen = source.species or picked or (tree and (known_species or tree.species)) or ()
        self._chosen = set(chosen) - {source.reference}
        uses_tree = tree and set(known_species) == set(tree.species)
        if uses_tree and (strangers := sorted(self._chosen - self._leaves)):
            raise PhylomotifError(
                f"the alignment's tree has no species {listing(strangers)} "
                f"(it has {list_species(self._leaves, like=strangers)})",
                "Give --species the tree's names, or give a --tree of your own.",
            )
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
            Dropped(name, self._unchosen if reason == NOT_CHOSEN else reason)
            for name, reason in self._species.dropped
        )

    def blocks(self, progress: Progress, wanted: Intervals | None = None) -> Iterator[Blocks]:
        for remote in self._remote:
            remote.progress = progress
            if len(self._reader.files) == 1:
                remote.check_rows = self._check_rows
        yield from self._reader.blocks(no_progress if self._remote else progress, wanted)
        source = self._source
        if self._reader.skipped_blocks:  # they may have the species; here it has no bases
            for name in {*source.species, *source.rename} - {*self.species}:
                self._species.row(name)
        with in_file(source.maf[0]):
            check_names(source, self._species.found)

    def _check_rows(self, rows: set[str]) -> None:
        """Refuse wrong species by a sample of the rows. One that a tree has may only be rare."""
        rename = self._source.rename
        stems = {row[:at] for row in rows for at, mark in enumerate(f"{row}.") if mark == "."}
        present = {rename.get(stem, stem) for stem in stems}
        absent, option = self._chosen - present, "--species"
        wrong = sorted(absent if absent == self._chosen else absent - self._leaves)
        if self.species[0] not in present:
            wrong, option = [self.species[0]], "--reference"
        if wrong:
            found = {row.partition(".")[0] for row in rows}
            raise PhylomotifError(
                f"a sample of the alignment has no species {listing(wrong)} "
                f"(it has {list_species(found, like=wrong)})",
                f"Give {option} the name as the alignment spells it."
                + " One that is only rare is accepted if --tree has it." * (option == "--species"),
            )
