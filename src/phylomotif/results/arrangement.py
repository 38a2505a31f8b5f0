"""The tables that `enrich` and `discover` share."""

from typing import NamedTuple


class RegionMotif(NamedTuple):
    region: str
    motif: str
    sites: int
    score: float  # of the best site, whose place follows
    start: int
    end: int
    strand: str
    region_number: int  # its row of regions.tsv, from 1, since names may repeat


class Spacing(NamedTuple):
    motif: str
    other: str
    gap: int  # bases between the two sites
    orientation: str  # the other's side and strand, as seen along the motif
    regions: int
    p_value: float  # corrected for all pairs, gaps and orientations
    expected: float  # regions, going by the neighbouring gaps
