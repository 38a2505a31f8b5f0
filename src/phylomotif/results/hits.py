"""What scanning returns. Tables are tuples of named rows, which pandas takes as they are."""

from dataclasses import dataclass
from typing import NamedTuple

from phylomotif.errors import listing
from phylomotif.model.parameters import Model
from phylomotif.results.gene_hits import GeneHit
from phylomotif.results.genes import NearestGene

USUAL_P_VALUE = 1e-4


class Hit(NamedTuple):
    motif: str
    region: str  # in a whole MAF, the chromosome
    start: int
    end: int
    strand: str
    score: float  # the natural log of the window's likelihood ratio
    age: int  # the clade that shares the site: 0 is the reference alone
    sequence: str  # the reference's bases, read along the site's strand
    p_value: float
    q_value: float  # Benjamini and Hochberg's, over this motif's windows
    clade: str  # the species that share it, comma-separated
    name: str  # of a database motif, beside its identifier
    unknown: str = ""  # the species without a homolog of the site, which may have it or not
    chrom: str | None = None
    chrom_start: int | None = None
    chrom_end: int | None = None
    chrom_strand: str | None = None


class ScannedMotif(NamedTuple):
    motif: str
    name: str
    windows: int  # that were tested, each strand counted
    sites: int
    expected: float  # about so many would be reported in background, at any q-value


@dataclass(frozen=True, eq=False, repr=False)
class Scan:
    model: Model  # as it was used, with any background and site ages that were fitted
    motifs: tuple[ScannedMotif, ...]
    sites: tuple[Hit, ...]  # by motif, best first; empty if they went to a file
    notes: tuple[str, ...]  # what of the input was used, and what was dropped and why
    site_genes: tuple[NearestGene, ...] | None = None  # one for each site, with an annotation
    genes: tuple[GeneHit, ...] = ()  # with `per_gene`, in place of the sites: by motif, best first

    def __repr__(self) -> str:
        sites = sum(row.sites for row in self.motifs)
        return f"<scan with {sites:,} sites of {listing(row.motif for row in self.motifs)}>"
