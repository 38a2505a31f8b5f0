"""What `enrich` returns; docs/enrichment.md describes the tables."""

from dataclasses import dataclass
from typing import NamedTuple

from phylomotif.model.matrices import KnownMotif
from phylomotif.results.arrangement import RegionMotif, Spacing
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL, RegionRow
from phylomotif.results.genes import NearestGene
from phylomotif.results.run import NOT_RECORDED, Run


class EnrichedMotif(NamedTuple):
    motif: str
    name: str
    p_value: float  # never below 1e-300; `evidence` goes on from there
    q_value: float
    region_share: float  # of the regions, those with a site in the reference
    control_share: float  # without a control, of the regions with their columns shuffled
    fold: float  # their ratio; a control with no site counts as having one
    group: str  # the best motif among those like it
    evidence: float  # the natural log of the Bayes factor
    regions: int
    sites: int
    consensus: str
    identity: float | None  # of the other species' bases at its sites, those like the reference's
    region_identity: float | None  # the same over the whole regions of those sites
    overlaps: str = ""  # a better motif whose sites give this one most of its evidence
    overlap_share: float | None = None  # of that evidence, what goes when they are hidden

    @property
    def is_significant(self) -> bool:
        return self.q_value < SIGNIFICANCE_LEVEL


class PositionBin(NamedTuple):
    motif: str
    start: int  # of the distances from the summit, or from the middle of a region without one
    end: int
    sites: int
    expected: float  # if they lay anywhere in their regions


@dataclass(frozen=True, eq=False, repr=False)
class Enrichment:
    """Each table of `enrich` as a tuple of named rows."""

    motifs: tuple[EnrichedMotif, ...]  # best first
    matrices: tuple[KnownMotif, ...]  # one for each of those
    region_motifs: tuple[RegionMotif, ...]
    spacing: tuple[Spacing, ...]
    positions: tuple[PositionBin, ...]
    regions: tuple[RegionRow, ...]
    region_genes: tuple[NearestGene, ...] | None = None  # one for each row of `regions`
    run: Run = NOT_RECORDED

    def __repr__(self) -> str:
        count = sum(row.is_significant for row in self.motifs)
        return f"<enrichment of {len(self.motifs):,} motifs, {count:,} significant>"

    @property
    def leaders(self) -> tuple[EnrichedMotif, ...]:
        """The significant motifs that are the best of their groups."""
        return tuple(row for row in self.motifs if row.is_significant and row.group == row.motif)
