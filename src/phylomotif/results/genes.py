"""The columns that a table of regions or sites gains from an annotation."""

from typing import NamedTuple


class NearestGene(NamedTuple):
    gene: str | None = None
    gene_distance: int | None = None  # from the gene's first base; negative is upstream of it
