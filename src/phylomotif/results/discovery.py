"""What discovery returns. Tables are tuples of named rows, which pandas takes as they are."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from phylomotif.alignment import Alignments, Locus
from phylomotif.model.parameters import Model

SIGNIFICANCE_LEVEL = 0.05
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
    flags: str  # comma-separated: "low-complexity", "repeat", "drifted"
    known: str  # the closest known motifs, as "name (identifier) 0.97; ..."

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
    clade: str  # the species of that clade that are aligned at the site, comma-separated


class SitePlace(NamedTuple):
    """Where a site is, beyond what its row says."""

    region_index: int  # region names may repeat
    locus: Locus | None
    summit_distance: float  # of the site's centre; from the region's middle if it has no summit


@dataclass(frozen=True, eq=False)
class Discovery:
    model: Model
    motifs: tuple[MotifRow, ...]  # best first, as in the model
    sites: tuple[Site, ...]  # by motif, best first
    places: tuple[SitePlace, ...]  # one for each site
    alignments: Alignments  # the regions used; it records the regions and species dropped
    fitted_regions: int  # how many of them the motifs were fitted to; all are searched for sites
    control: Alignments | None = None
    notes: tuple[str, ...] = ()  # for the user, on what was done otherwise than asked
