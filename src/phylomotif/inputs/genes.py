"""The genes of an annotation: found by name, or as the nearest to a place."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from phylomotif.arrays import grouped
from phylomotif.cache import version_of
from phylomotif.formats.annotation import Gene, read_annotation, without_prefix
from phylomotif.formats.coordinates import chromosome_key
from phylomotif.results.genes import NearestGene

_VERSION = re.compile(r"\.\d+$")
_VERSIONED = re.compile(r"ENS[A-Z]*\d{6,}\.\d+", re.IGNORECASE)  # elsewhere .8 and .9 are two genes
_SECOND_COPY = re.compile(r"_(alt|fix|random|hap\d+)$|^(CHR_|HSCHR|N[TW]_)|_PATCH$")


class Genes:
    def __init__(self, genes: Sequence[Gene]) -> None:
        self.all = genes

    def named(self, name: str) -> list[Gene]:
        """Identifiers go before symbols, and the exact spelling before another letter case."""
        name = without_prefix(name)
        stem = _VERSION.sub("", name) if _VERSIONED.fullmatch(name) else name
        found = self._by_name.get(name.casefold()) or self._by_stem.get(stem.casefold(), [])
        by_identifier = [gene for gene in found if name in gene.identifiers]
        by_symbol = [gene for gene in found if name in gene.symbols]
        return _without_copies(by_identifier or by_symbol or found)

    def nearest(self, chrom: str, position: int) -> NearestGene:
        """The gene whose first base is nearest; of two, the one earlier on the chromosome."""
        genes = self._by_chromosome.get(chromosome_key(chrom), [])
        after = bisect_left(genes, position, key=_first_base)
        beside = (seen_from(gene, position) for gene in genes[max(after - 1, 0) : after + 1])
        return min(beside, key=lambda one: abs(one.gene_distance or 0), default=NearestGene())

    @cached_property
    def _by_name(self) -> dict[str, list[Gene]]:
        return _index((gene, (*gene.identifiers, *gene.symbols)) for gene in self.all)

    @cached_property
    def _by_stem(self) -> dict[str, list[Gene]]:
        return _index((g, [_VERSION.sub("", name) for name in g.identifiers]) for g in self.all)

    @cached_property
    def _by_chromosome(self) -> dict[str, list[Gene]]:
        return grouped((chromosome_key(g.chrom), g) for g in sorted(self.all, key=_first_base))


def read_genes(path: Path) -> Genes:
    """One run asks more than once, for promoters and for nearest genes."""
    return _read(path, version_of(path) if path.is_file() else "")


@lru_cache(maxsize=1)
def _read(path: Path, version: str) -> Genes:
    return Genes(read_annotation(path))


def seen_from(gene: Gene, position: int) -> NearestGene:
    sign = -1 if gene.strand == "-" else 1
    return NearestGene(gene.name, sign * (position - _first_base(gene)))


def _first_base(gene: Gene) -> int:
    return gene.start - (gene.strand == "-")


def _index(named: Iterable[tuple[Gene, Sequence[str]]]) -> dict[str, list[Gene]]:
    return grouped((key, gene) for gene, names in named for key in set(map(str.casefold, names)))


def _without_copies(genes: list[Gene]) -> list[Gene]:
    """Assemblies list a gene again on their alternative sequences, and those of X again on Y."""
    genes = [gene for gene in genes if not _SECOND_COPY.search(gene.chrom)] or genes
    on_x = [gene for gene in genes if chromosome_key(gene.chrom) == "x"]
    on_y = [gene for gene in genes if chromosome_key(gene.chrom) == "y"]
    return on_x if on_x and len(on_x) + len(on_y) == len(genes) else genes
