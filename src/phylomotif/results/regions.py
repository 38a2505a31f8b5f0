"""A row of regions.tsv."""

from typing import NamedTuple


class RegionRow(NamedTuple):
    region: str
    status: str  # "used" or "dropped"
    reason: str = ""
    length: int | None = None
    species: int | None = None  # how many have a base here
    sites: int | None = None  # of all motifs together
    summit: int | None = None
    chrom: str | None = None
    start: int | None = None
    end: int | None = None
    chrom_strand: str | None = None  # "-" if it is read along the reverse strand
