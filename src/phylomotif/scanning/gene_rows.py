"""One motif's hits as one row a gene."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from phylomotif.arrays import grouped
from phylomotif.results.gene_hits import GeneHit
from phylomotif.results.genes import NearestGene
from phylomotif.results.hits import Hit
from phylomotif.statistics.multiple import q_values


def gene_hits(
    hits: Iterable[Hit],
    owners: Mapping[str, str],
    windows: Mapping[str, int],
    gene_of: Callable[[Hit], NearestGene],
    q_value: float,
) -> list[GeneHit]:
    """Best first, up to this q-value. The hits come best first too.

    `owners` gives each region its gene, and `windows` has the count of every gene that was tested.
    A gene's p-value is the chance that so many windows of background hold one as good as its best.
    """
    by_gene = grouped((owners[hit.region], hit) for hit in hits if hit.region in owners)
    chances = {gene: _in_any(some[0].p_value, windows[gene]) for gene, some in by_gene.items()}
    order = sorted(by_gene, key=chances.__getitem__)
    rates = q_values(np.array([chances[gene] for gene in order]), len(windows)).tolist()
    rows = []
    for gene, rate in zip(order, rates, strict=True):
        if rate <= q_value:
            best, sites = by_gene[gene][0], _apart(by_gene[gene])
            name, distance = gene_of(best)
            rows.append(GeneHit(
                best.motif, best.name, name or gene, best.region, chances[gene], rate, sites,
                distance, best.sequence, best.score, best.p_value, best.age, best.clade,
                best.chrom, best.chrom_start, best.chrom_end, best.chrom_strand,
            ))  # fmt: skip
    return rows


def _in_any(p_value: float, windows: int) -> float:
    return 1.0 if p_value >= 1 else -math.expm1(windows * math.log1p(-p_value))


def _apart(hits: Sequence[Hit]) -> int:
    """How many overlap no better one that counts. So a palindrome counts once."""
    count, taken = 0, set[int]()
    for hit in hits:
        bases = range(hit.chrom_start or 0, hit.chrom_end or 0)
        if taken.isdisjoint(bases):
            taken.update(bases)
            count += 1
    return count
