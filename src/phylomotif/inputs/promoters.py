"""The promoters of a list of genes, and those of the other genes as their control."""

import re
from collections.abc import Sequence
from pathlib import Path

from phylomotif.alignment import Dropped, Locus, Region
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.annotation import Gene
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.gene_list import read_gene_list
from phylomotif.formats.peaks import Peaks
from phylomotif.inputs.controls import in_proportion
from phylomotif.inputs.genes import read_genes
from phylomotif.inputs.source import Source
from phylomotif.inputs.summary import AMBIGUOUS, DATE, NO_STRAND, REPEATED, UNKNOWN

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"\d+-{_MONTH}(-\d+)?|{_MONTH}-\d+|\d+([/.-])\d+\4\d+", re.IGNORECASE)


class Promoters:
    def __init__(self, source: Source) -> None:
        assert source.annotation is not None
        self._genes = read_genes(source.annotation)
        self._sides = source.promoter_sides

    def names_in(self, path: Path) -> list[str]:
        return read_gene_list(path, self._genes.named)

    def are_genes(self, names: Sequence[str]) -> bool:
        return 2 * sum(bool(self._genes.named(name)) for name in names) >= len(names)

    def of(self, names: Sequence[str]) -> Peaks:
        """One for each gene, named as in the list."""
        regions, dropped, taken = [], [], set()
        for name in names:
            found = self._genes.named(name)
            if len(found) != 1:
                reason = AMBIGUOUS if found else DATE if _DATE.fullmatch(name) else UNKNOWN
                dropped.append(Dropped(name, reason))
            elif id(found[0]) in taken:
                dropped.append(Dropped(name, REPEATED))
            elif found[0].strand not in ("+", "-"):
                dropped.append(Dropped(name, NO_STRAND))
            else:
                taken.add(id(found[0]))
                regions.append(self._region(name, found[0]))
        if all(reason in (UNKNOWN, DATE) for _, reason in dropped) and not regions:
            first = self._genes.all[:3]
            examples = dict.fromkeys(name for g in first for name in (g.identifiers[0], g.name))
            raise PhylomotifError(
                f"no name is that of a gene: the list has {listing(names, 5)}; "
                f"the annotation has names such as {listing(examples)}",
                "Check that both are of one species, and use one kind of name.",
            )
        return Peaks(regions, dropped)

    def of_others(self, names: Sequence[str], most: int, seed: int) -> list[Region]:
        """Of the named genes' biotypes, in proportion: a lncRNA's promoter is unlike a gene's."""
        listed = {id(gene): gene for name in names for gene in self._genes.named(name)}
        others = [g for g in self._genes.all if g.strand in ("+", "-") and id(g) not in listed]
        wanted, offered = ([gene.biotype for gene in some] for some in (listed.values(), others))
        others = [others[index] for index in in_proportion(wanted, offered, most, seed)]
        return list(map(self._region, distinct_names(gene.name for gene in others), others))

    def _region(self, name: str, gene: Gene) -> Region:
        before, after = self._sides[::-1] if gene.strand == "-" else self._sides
        locus = Locus(gene.chrom, max(gene.start - before, 0), gene.start + after, gene.strand)
        return Region(name, locus)
