"""The table of `scan --per-gene`."""

from typing import NamedTuple


class GeneHit(NamedTuple):
    """A gene, and from `gene_distance` on its best site."""

    motif: str
    name: str  # of a database motif, beside its identifier
    gene: str
    region: str  # the promoter or peak with that site
    p_value: float  # of so good a site anywhere in the gene's regions
    q_value: float  # Benjamini and Hochberg's, over the genes
    sites: int  # that do not overlap
    gene_distance: int | None
    sequence: str
    score: float
    site_p_value: float
    age: int
    clade: str  # the species that share it
    chrom: str | None
    chrom_start: int | None
    chrom_end: int | None
    chrom_strand: str | None
