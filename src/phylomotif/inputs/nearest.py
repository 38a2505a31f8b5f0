"""Give regions and sites their gene."""

from collections.abc import Sequence

from phylomotif.alignment import Region
from phylomotif.errors import in_file
from phylomotif.formats.coordinates import require_shared_chromosome
from phylomotif.inputs.genes import Genes, read_genes
from phylomotif.inputs.source import Source
from phylomotif.results.genes import NearestGene


class GeneFinder:
    """What lies in a listed gene's promoter goes with that gene, and all else with the nearest."""

    def __init__(self, genes: Genes, are_promoters: bool) -> None:
        self._genes, self._are_promoters = genes, are_promoters

    def of_region(self, region: Region) -> NearestGene:
        """Measured at its summit, or else its middle."""
        if region.locus is None:
            return NearestGene()
        locus = region.locus
        if region.summit is not None:
            locus = locus.part(region.summit, region.summit + 1, "+")
        return self.of_place(region.name, locus.chrom, locus.start, locus.end)

    def owner(self, region: Region) -> str:
        """What tells its gene from all others; empty if it has none."""
        return region.name if self._are_promoters else self.of_region(region).gene or ""

    def of_place(
        self, region: str, chrom: str | None, start: int | None, end: int | None
    ) -> NearestGene:
        """Measured at its middle."""
        if chrom is None or start is None or end is None:
            return NearestGene()
        if self._are_promoters:
            return self._genes.seen_from(self._genes.named(region)[0], (start + end) // 2)
        return self._genes.nearest(chrom, (start + end) // 2)


def gene_finder(source: Source, regions: Sequence[Region]) -> GeneFinder | None:
    """None without an annotation. One that can say nothing of these regions is refused."""
    if source.annotation is None:
        return None
    genes = read_genes(source.annotation)
    remedy = "Give an annotation of the same assembly, or leave out --annotation."
    with in_file(source.annotation):
        require_shared_chromosome(regions, genes.chromosomes, "annotation", remedy)
    return GeneFinder(genes, source.genes is not None)
