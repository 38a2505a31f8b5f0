"""The promoters of a list of genes, and those of the other genes as their control."""

import re
from collections.abc import Sequence
from itertools import islice

from phylomotif.alignment import Dropped, Locus, Region
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.cells import Row, separator_of, split_cells
from phylomotif.formats.coordinates import chromosome_key
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.gene_list import GeneTable, read_gene_table
from phylomotif.formats.peak_columns import REGION_CELL
from phylomotif.formats.peaks import Peaks
from phylomotif.formats.sheets import AnyTable, table_lines
from phylomotif.inputs.controls import in_proportion
from phylomotif.inputs.gene_choice import GeneChoice
from phylomotif.inputs.genes import Start, read_genes
from phylomotif.inputs.source import Source
from phylomotif.inputs.summary import AMBIGUOUS, DATE, NO_ROOM, NO_STRAND, REPEATED, UNKNOWN
from phylomotif.notes import note

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"\d+-{_MONTH}(-\d+)?|{_MONTH}-\d+|\d+([/.-])\d+\4\d+", re.IGNORECASE)


class Promoters:
    def __init__(self, source: Source) -> None:
        assert source.annotation is not None
        self.genes = read_genes(source.annotation)
        self._sides, self._stop_at_genes = source.promoter_sides, source.stop_at_genes

    def table(self, given: AnyTable, column: str | None) -> GeneTable:
        return read_gene_table(given, lambda name: [s.gene for s in self.genes.named(name)], column)

    def are_intervals(self, given: AnyTable) -> bool:
        """Whether a control is peaks: its rows start with a place, and not with a gene."""
        chromosomes = set(map(chromosome_key, self.genes.chromosomes))

        def is_interval(row: Row) -> bool:
            places = (REGION_CELL.match("-".join(row[at : at + 3])) for at in (0, 1))
            is_placed = any(one and chromosome_key(one[1]) in chromosomes for one in places)
            return is_placed and (row[0].isdecimal() or not self.genes.named(row[0]))

        lines = [text.strip() for _, text in islice(table_lines(given), 200)]
        rows = [split_cells(text, separator_of(text)) for text in lines if text[0] != "#"]
        return 3 * sum(map(is_interval, rows)) >= max(len(rows), 1)

    def of(self, listed: GeneChoice) -> Peaks:
        """One for each gene, named as in the list."""
        regions, dropped, taken, renamed = [], [], set(), []
        for name, strength in zip(listed.names, listed.strengths, strict=True):
            found = self.genes.named(name)
            if len(found) != 1:
                reason = AMBIGUOUS if found else DATE if _DATE.fullmatch(name) else UNKNOWN
                dropped.append(Dropped(name, reason))
                continue
            gene, locus = self.genes.all[found[0].gene], self._locus(found[0])
            if found[0] in taken:
                dropped.append(Dropped(name, REPEATED))
            elif gene.strand not in ("+", "-"):
                dropped.append(Dropped(name, NO_STRAND))
            elif self._stop_at_genes and locus.start == locus.end:
                dropped.append(Dropped(name, NO_ROOM))
            else:
                taken.add(found[0])
                regions.append(Region(name, locus, None, strength))
                renamed += [f"{name} is {gene.name}"] * self.genes.is_alias(name)
        if dropped and all(reason in (UNKNOWN, DATE) for _, reason in dropped) and not regions:
            first = self.genes.all[:3]
            examples = dict.fromkeys(n for g in first for n in (g.names.identifiers[0], g.name))
            raise PhylomotifError(
                f"no name is that of a gene: the list has {listing(listed.names, 5)}; "
                f"the annotation has names such as {listing(examples)}",
                "Check that both are of one species. --gene-column names another column.",
            )
        if renamed:
            note(f"Found among the annotation's aliases: {listing(renamed)}.")
        return Peaks(regions, [*listed.dropped, *dropped], listed.ranked_by)

    def of_others(self, listed: GeneChoice, most: int, seed: int) -> list[Region]:
        """Of the listed genes' biotypes, in proportion: a lncRNA's promoter is unlike a gene's."""
        genes = self.genes.all
        taken = {start.gene for start in self._starts(listed.names)}
        if listed.unchanged is None:
            offered = [Start(number, gene.start) for number, gene in enumerate(genes)]
        else:
            offered = sorted(set(self._starts(listed.unchanged, only_sure=True)))
        others = [s for s in offered if s.gene not in taken and genes[s.gene].strand in ("+", "-")]
        wanted = [genes[number].names.biotype for number in taken]
        drawn = in_proportion(wanted, [genes[s.gene].names.biotype for s in others], most, seed)
        others = [others[index] for index in drawn]
        names = distinct_names(genes[start.gene].name for start in others)
        loci = zip(names, map(self._locus, others), strict=True)
        return [Region(name, locus) for name, locus in loci if locus.start < locus.end]

    def _starts(self, names: Sequence[str], only_sure: bool = False) -> list[Start]:
        found = map(self.genes.named, names)
        return [start for some in found for start in some if len(some) == 1 or not only_sure]

    def _locus(self, start: Start) -> Locus:
        """Over the origin of a circular sequence it ends past that one's length, as in GFF3."""
        gene, (upstream, downstream) = self.genes.all[start.gene], self._sides
        if self._stop_at_genes:
            upstream = self.genes.room_before(start, upstream)
        before, after = (downstream, upstream) if gene.strand == "-" else (upstream, downstream)
        low, high = start.position - before, start.position + after
        if circle := self.genes.circles.get(gene.chrom):
            excess = max(high - low - circle, 0)
            low += excess * (gene.strand != "-")
            low, high = low % circle, low % circle + before + after - excess
        return Locus(gene.chrom, max(low, 0), high, gene.strand)
