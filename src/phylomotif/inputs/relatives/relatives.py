"""Add the relatives' rows to regions that were cut from the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments, Dropped, Locus, Region
from phylomotif.errors import PhylomotifError
from phylomotif.formats.entries import NOT_CHOSEN
from phylomotif.inputs.orthologs import align_all
from phylomotif.inputs.relatives.assembly import Assembly, check_size
from phylomotif.inputs.relatives.files import species_name
from phylomotif.inputs.relatives.placing import Query, place
from phylomotif.inputs.relatives.saved import (
    Ortholog,
    Orthologs,
    SavedAlignments,
    SavedOrthologs,
    digest,
)
from phylomotif.inputs.selection import check_names, species_order
from phylomotif.inputs.source import Source
from phylomotif.parallel import Progress

_LETTERS = np.frombuffer(b"ACGTN", np.uint8)


class Relatives:
    """A source's relatives. What is wrong with their names or sizes is refused before any work."""

    def __init__(self, source: Source, known_species: Sequence[str], progress: Progress) -> None:
        assert source.genome is not None
        self._genome, self._progress = source.genome, progress
        own, files = species_name(source.genome), source.relative_files
        reference = source.reference or source.rename.get(own, own)
        named = {source.rename.get(name, name): path for name, path in files.items()}
        if reference in named:
            raise PhylomotifError(
                f"{reference} names both the reference and the relative {named[reference]}",
                "The reference is the species of --genome. Give it another name with --reference.",
            )
        check_names(source, [own if own in source.rename else reference, *files])
        self._files = {
            name: path for name, path in named.items() if name in (source.species or named)
        }
        self.species = species_order([reference, *self._files], known_species)
        self._left_out = tuple(Dropped(n, NOT_CHOSEN) for n in named if n not in self._files)
        for path in (source.genome, *self._files.values()):
            check_size(path)

    def added_to(
        self, sets: Sequence[Alignments], by_gene: Sequence[bool], circles: Mapping[str, int]
    ) -> list[Alignments]:
        """Each set of one species with all. `by_gene` marks those whose regions are promoters."""
        limits.ALIGNED_BASES.check(sum(one.column_count for one in sets) * len(self.species))
        queries = [
            [Query(at, are_promoters, circles.get(at.chrom, 0)) for _, at, *_ in one.regions if at]
            for one, are_promoters in zip(sets, by_gene, strict=True)
        ]
        wanted = list(dict.fromkeys(query for some in queries for query in some))
        found = {}
        for done, name in enumerate(self.species[1:]):
            self._progress("Finding orthologs in the relatives", done, len(self._files))
            found[name] = self._orthologs(wanted, self._files[name])
        vars(self).pop("_reference", None)  # it may take gigabytes
        rows = [
            {self.species[0]: alone.rows(index)[alone.reference].encode()}
            | {name: one.letters.encode() for name in found if (one := found[name][query])}
            for alone, some in zip(sets, queries, strict=True)
            for index, query in enumerate(some)
        ]
        aligned, ends = self._aligned(rows), np.cumsum(list(map(len, sets)))
        return [
            replace(
                aligned.take(np.arange(end - len(alone), end)),
                regions=alone.regions,
                dropped=alone.dropped,
                dropped_species=self._left_out,
                ortholog_loci={name: _loci(some, found[name]) for name in found},
            )
            for alone, some, end in zip(sets, queries, ends, strict=True)
        ]

    @cached_property
    def _reference(self) -> Assembly:
        return Assembly(self._genome)

    def _orthologs(self, queries: Sequence[Query], path: Path) -> Orthologs:
        saved = SavedOrthologs(self._genome, path)
        earlier = saved.read()
        found = {query: earlier.get(query) for query in queries}
        if new := [query for query in queries if query not in earlier]:
            relative = Assembly(path)
            for query, locus in zip(new, place(new, self._reference, relative), strict=True):
                if locus:
                    found[query] = Ortholog(locus, _LETTERS[relative.cut(locus)].tobytes().decode())
            saved.write(earlier, found)
        return found

    def _aligned(self, regions: Sequence[Mapping[str, bytes]]) -> Alignments:
        saved, reference = SavedAlignments(self.species), self.species[0]
        known, names = saved.read(), list(map(digest, regions))
        done = {region.name for region in known.regions}
        new = {name: rows for name, rows in zip(names, regions, strict=True) if name not in done}
        if new:
            pairs = [(Region(name), rows) for name, rows in new.items()]
            known = Alignments.joined(
                [known, align_all(pairs, reference, self._progress, may_turn=False)], reference
            )
        numbers = {region.name: number for number, region in enumerate(known.regions)}
        wanted = known.take([numbers[name] for name in names])
        if new:
            saved.write(known, wanted)
        return wanted


def _loci(queries: Sequence[Query], found: Orthologs) -> dict[Locus, Locus]:
    return {query.locus: one.locus for query in queries if (one := found[query])}
