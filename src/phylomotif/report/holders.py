"""The genes or peaks that hold a motif of `discover` or `enrich`, and where in them it lies."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from phylomotif.alignment import Locus
from phylomotif.arrays import Floats, grouped
from phylomotif.plots.positions import Histogram
from phylomotif.report.tables import Column, Table, gene_cell, lines, locus, signed, within
from phylomotif.results.arrangement import RegionMotif
from phylomotif.results.clades import species_in
from phylomotif.results.discovery import Discovery, Placement, RegionRow, Site
from phylomotif.results.enrichment import Enrichment
from phylomotif.results.genes import NearestGene


class Holders:
    def __init__(self, result: Discovery | Enrichment) -> None:
        self._result, options = result, result.run.options
        self.are_promoters = options.get("genes") is not None
        self.has_summits = any(region.summit is not None for region in result.regions)
        self._downstream = options.get("downstream") or 0
        self._best = grouped((row.motif, row) for row in result.region_motifs)
        is_of_peaks = options.get("peaks") is not None or self.has_summits
        self.noun = "gene" if self.are_promoters else "peak" if is_of_peaks else "region"
        self.origin = (
            "the gene's start" if self.are_promoters
            else "the summit" if self.has_summits else "the region's middle"
        )  # fmt: skip

    def table(self, motif: str, most: int) -> Table:
        """A row for each region, with its best site."""
        sites = self._sites.get(motif, [])
        rows = self._best.get(motif) or list(self._best_of(sites))
        shown = sorted(rows, key=lambda row: -row.score)[:most]
        known = {(s.region, s.start, s.strand): (s, place) for s, place in reversed(sites)}
        cells = (self._cells(row, known.get((row.region, row.start, row.strand))) for row in shown)
        file = "region_motifs.tsv" if motif in self._best else "sites.tsv"
        return Table.of(self.noun, cells, len(rows), file)

    def histogram(self, motif: str) -> Histogram | None:
        """None for a motif whose sites are not known."""
        if isinstance(self._result, Discovery):
            return self._of_all_sites(motif)
        if self.are_promoters:  # positions.tsv counts from their middles
            if not (rows := self._best.get(motif)):
                return None
            regions = [self._result.regions[row.region_number - 1] for row in rows]
            centres = np.array([(row.start + row.end) / 2 for row in rows])
            distances = centres - list(map(self._zero, regions))
            return self._binned(distances, rows[0].end - rows[0].start)._replace(
                counted="Best sites"
            )
        if not (bins := [row[1:] for row in self._result.positions if row.motif == motif]):
            return None
        starts, ends, found, expected = np.array(bins, float).T
        return Histogram(np.append(starts, ends[-1]), found, expected, self.origin)

    def _of_all_sites(self, motif: str) -> Histogram | None:
        if not (sites := self._sites.get(motif)):
            return None
        distances = [
            (site.start + site.end) / 2 - self._zero(self._result.regions[self._index(site, place)])
            if self.are_promoters
            else place.summit_distance
            for site, place in sites
        ]
        return self._binned(np.array(distances), sites[0][0].end - sites[0][0].start)

    def _binned(self, distances: Floats, width: int) -> Histogram:
        usable = (r for r in self._result.regions if r.length and r.length >= width)
        lengths, zeros = np.array([(r.length, self._zero(r)) for r in usable], float).T
        spans = np.column_stack([width / 2 - zeros, lengths - width / 2 - zeros])
        return Histogram.of(distances, spans, self.origin)

    def _zero(self, region: RegionRow) -> float:
        """Where in the region distances count from. A promoter is read along its gene."""
        length = region.length or 0
        if self.are_promoters:
            return float(length - self._downstream)
        return length / 2 if region.summit is None else region.summit

    def _cells(self, row: RegionMotif, found: tuple[Site, Placement] | None) -> dict[Column, str]:
        region, genes = self._result.regions[row.region_number - 1], self._result.region_genes
        gene = genes[row.region_number - 1] if genes else NearestGene()
        whole, zero = locus(region.chrom, region.start, region.end), self._zero(region)
        cells = {Column(self.noun.capitalize()): lines(row.region, whole)}
        if self.are_promoters:
            cells[Column("Symbol")] = gene.gene or ""
            position = f"{signed(row.start - zero)} to {signed(row.end - 1 - zero)}"
        else:
            cells[Column("Nearest gene")] = gene_cell(gene)
            position = signed((row.start + row.end) / 2 - zero)
        cells[Column("Sites", "number")] = f"{row.sites:,}"
        in_genome = found[1][1:] if found else _in_genome(row, region)
        place = locus(*in_genome) or within(row.start, row.end, row.strand)
        if found:
            cells[Column("Best site", "bases")] = lines(found[0].sequence, place)
        else:
            cells[Column("Best site")] = place
        cells[Column(f"From {self.origin}", "number")] = position
        cells[Column("Score", "number")] = f"{row.score:.1f}".replace("-", "−")
        if found and isinstance(self._result, Discovery):
            has_ages = len(self._result.model.background.age_nodes) > 1
            cells[Column("Confidence", "number")] = f"{found[0].posterior:.2f}"
            sharing = species_in(found[0].clade, self._result.model.background.species)
            cells[Column("Species sharing it", "number")] = str(len(sharing)) * has_ages
        return cells

    @cached_property
    def _sites(self) -> dict[str, list[tuple[Site, Placement]]]:
        """By motif, best first. `enrich` keeps only each region's best."""
        if not isinstance(self._result, Discovery):
            return {}
        pairs = zip(self._result.sites, self._result.placements, strict=True)
        return grouped((site.motif, (site, place)) for site, place in pairs)

    def _best_of(self, sites: Sequence[tuple[Site, Placement]]) -> Iterator[RegionMotif]:
        """For a motif that region_motifs.tsv lacks, as it does one that is not significant."""
        for index, own in grouped(
            (self._index(site, place), site) for site, place in sites
        ).items():
            motif, region, start, end, strand, score = own[0][:6]
            yield RegionMotif(region, motif, len(own), score, start, end, strand, index + 1)

    def _index(self, site: Site, place: Placement) -> int:
        """Of its region. Where names repeat, the coordinates tell."""
        named, regions = self._named[site.region], self._result.regions

        def holds(index: int) -> bool:
            chrom, start, end = regions[index].chrom, regions[index].start, regions[index].end
            return chrom == place.chrom and (start or 0) <= (place.chrom_start or 0) <= (end or 0)

        return next(filter(holds, named), named[0])

    @cached_property
    def _named(self) -> dict[str, list[int]]:
        regions = enumerate(self._result.regions)
        return grouped((row.region, index) for index, row in regions if row.status == "used")


def _in_genome(row: RegionMotif, region: RegionRow) -> Locus | tuple[None, None, None]:
    chrom, start, end, strand = region.chrom, region.start, region.end, region.chrom_strand
    if chrom is None or start is None or end is None or strand is None:
        return None, None, None
    return Locus(chrom, start, end, strand).part(row.start, row.end, row.strand)
