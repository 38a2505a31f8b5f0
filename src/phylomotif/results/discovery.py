"""What discovery returns. Tables are tuples of named rows, which pandas takes as they are."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import encode
from phylomotif.arrays import Bytes
from phylomotif.model.matching import KnownMatch
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model
from phylomotif.results.arrangement import RegionMotif, Spacing
from phylomotif.results.conditions import ByCondition
from phylomotif.results.genes import NearestGene
from phylomotif.results.level import SIGNIFICANCE_LEVEL as SIGNIFICANCE_LEVEL
from phylomotif.results.regions import RegionRow as RegionRow
from phylomotif.results.run import NOT_RECORDED, Run

BEST_SITES = 6
_MOST_E_VALUE = 10.0


class MotifRow(NamedTuple):
    motif: str
    consensus: str
    width: int
    order: int
    sites: int
    p_value: float  # never below 1e-300; `evidence` goes on from there
    evidence: float  # a lower bound on the natural log of the Bayes factor against no motif
    log_likelihood_ratio: float  # exact, summed over the regions
    site_probability: float
    control_auroc: float | None  # how well the motif tells the regions from the control
    flags: str  # comma-separated: "weak", "low-complexity", "repeat", "drifted"
    known: str  # the closest known motifs, as "name (identifier) 0.97; ..."
    # Folders of release 0.1.0 lack these three.
    region_share: float | None = None  # of the regions, those with a site
    control_share: float | None = None
    fold: float | None = None  # their ratio; a control with no site counts as having one

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE_LEVEL

    @property
    def cautions(self) -> list[str]:
        """The flags that do not follow from the p-value."""
        return [flag for flag in map(str.strip, self.flags.split(",")) if flag not in ("", "weak")]

    @property
    def e_value(self) -> float:
        """How many motifs as good chance would give: the Poisson mean with this p of any."""
        return min(-math.log1p(-self.p_value), _MOST_E_VALUE) if self.p_value < 1 else _MOST_E_VALUE


class Site(NamedTuple):
    motif: str
    region: str
    start: int
    end: int
    strand: str
    score: float  # the natural log of the window's likelihood ratio
    age: int  # the clade that shares the site: 0 is the reference alone
    sequence: str  # the reference's bases, read along the site's strand
    posterior: float
    clade: str  # the species that share it, comma-separated
    unknown: str = ""  # those without a homolog of the site, which may have it or not


class Placement(NamedTuple):
    """The last columns of sites.tsv."""

    summit_distance: float  # of the site's centre; from the region's middle if it has no summit
    chrom: str | None = None
    chrom_start: int | None = None
    chrom_end: int | None = None
    chrom_strand: str | None = None


class SpeciesRow(NamedTuple):
    species: str
    status: str  # "used" or "dropped"
    reason: str = ""
    regions: int | None = None  # in how many it has a base
    coverage: float | None = None  # the share of columns where it has one


class AlignedSite(NamedTuple):
    motif: str
    rank: int  # among the motif's sites, from 1
    rows: str  # along the site's strand, one for each of the model's species, comma-separated


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    model: Model
    motifs: tuple[MotifRow, ...]  # best first, as in the model
    sites: tuple[Site, ...]  # by motif, best first
    placements: tuple[Placement, ...]  # one for each site
    aligned_sites: tuple[AlignedSite, ...]  # each motif's best, and an even sample of the rest
    regions: tuple[RegionRow, ...]
    species: tuple[SpeciesRow, ...]
    run: Run = NOT_RECORDED
    # One for each row of `regions` and of `sites`, if there was an annotation.
    region_genes: tuple[NearestGene, ...] | None = None
    site_genes: tuple[NearestGene, ...] | None = None
    alignments: Alignments | None = None  # the regions used; None in a result from its folder
    # Folders of release 0.1.0 lack these four.
    region_motifs: tuple[RegionMotif, ...] = ()  # of the significant motifs
    spacing: tuple[Spacing, ...] = ()
    matches: tuple[KnownMatch, ...] = ()
    matched: tuple[KnownMotif, ...] = ()  # one for each match
    by_condition: ByCondition | None = None  # with --by

    def sites_of(self, motif: str) -> list[tuple[Site, Placement]]:
        """One motif's sites, best first."""
        pairs = zip(self.sites, self.placements, strict=True)
        return [(site, placement) for site, placement in pairs if site.motif == motif]

    @property
    def has_summits(self) -> bool:
        return any(region.summit is not None for region in self.regions)

    def site_codes(self, motif: str) -> Bytes:
        """[site, species, position] base codes of a motif's aligned sites."""
        width = next(row.width for row in self.motifs if row.motif == motif)
        text = "".join(site.rows for site in self.aligned_sites if site.motif == motif)
        letters = np.frombuffer(text.replace(",", "").encode(), np.uint8)
        return encode(letters).reshape(-1, len(self.model.background.species), width)
