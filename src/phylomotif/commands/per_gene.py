"""`scan --per-gene`: which regions are scanned, and the table that their hits become."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from phylomotif.alignment import Region
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.hits import format_of
from phylomotif.formats.sheets import MemoryTable
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.genes import read_genes
from phylomotif.inputs.nearest import GeneFinder
from phylomotif.inputs.reading import Input, options_of
from phylomotif.inputs.source import PROMOTER_OPTIONS
from phylomotif.model.parameters import Model
from phylomotif.results.gene_hits import GeneHit
from phylomotif.results.genes import NearestGene
from phylomotif.results.hits import Hit
from phylomotif.scanning.gene_rows import gene_hits


def for_genes(
    given: Input, per_gene: bool, file_format: str | None, output: AnyPath | None
) -> Input:
    """The input to scan: for a table of genes, a whole genome means every gene's promoter."""
    source = options_of(given)
    if not per_gene:
        if source.is_whole_genome and (idle := source.given(*PROMOTER_OPTIONS)):
            problem = f"{idle[0]} applies only to promoters"
            raise PhylomotifError(problem, "Add --genes or --per-gene, or leave it out.")
        return given
    if source.annotation is None:
        raise PhylomotifError("--per-gene needs to know where the genes are", "Add --annotation.")
    if (chosen := format_of(output or "", file_format)) != "tsv":
        raise PhylomotifError(f"--per-gene has no {chosen} format", "Write it to a .tsv file.")
    if not source.is_whole_genome:
        return given
    with in_file(source.annotation):
        names = dict.fromkeys(g.names.identifiers[0] for g in read_genes(source.annotation).all)
    return replace(source, genes=MemoryTable(names))


def gene_table(
    hits: Iterable[Hit], model: Model, regions: Sequence[Region], finder: GeneFinder, q_value: float
) -> tuple[GeneHit, ...]:
    """From the hits of one motif after another, each with its best first."""

    def gene_of(hit: Hit) -> NearestGene:
        return finder.of_place(hit.region, hit.chrom, hit.chrom_start, hit.chrom_end)

    owners = {region.name: gene for region in regions if (gene := finder.owner(region))}
    lengths = {name: locus.end - locus.start for name, locus, *_ in regions if locus}
    widths = {motif.name: motif.width for motif in model.motifs}
    rows: list[GeneHit] = []
    for motif, some in groupby(hits, attrgetter("motif")):
        windows = Counter[str]()
        for name, gene in owners.items():
            windows[gene] += max(lengths[name] - widths[motif] + 1, 0) * (1 + model.both_strands)
        rows += gene_hits(some, owners, windows, gene_of, q_value)
    return tuple(rows)
