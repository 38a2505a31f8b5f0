"""What is kept of a discovery: the model and tables, without the alignments they came from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import COMPLEMENT_LETTERS, encode
from phylomotif.arrays import Bytes, Floats
from phylomotif.model.parameters import Model
from phylomotif.results.discovery import Discovery, MotifRow, Site, SitePlace

BEST_SITES = 6
SAMPLED_SITES = 2_000


class Placement(NamedTuple):
    """The last columns of sites.tsv."""

    summit_distance: float
    chrom: str | None = None
    chrom_start: int | None = None
    chrom_end: int | None = None
    chrom_strand: str | None = None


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
class Findings:
    model: Model
    motifs: tuple[MotifRow, ...]
    sites: tuple[Site, ...]
    placements: tuple[Placement, ...]  # one for each site
    aligned_sites: tuple[AlignedSite, ...]  # each motif's best, and an even sample of the rest
    regions: tuple[RegionRow, ...]
    species: tuple[SpeciesRow, ...]

    def sites_of(self, motif: str) -> list[tuple[Site, Placement]]:
        """One motif's sites, best first."""
        pairs = zip(self.sites, self.placements, strict=True)
        return [(site, placement) for site, placement in pairs if site.motif == motif]

    @property
    def has_summits(self) -> bool:
        return any(region.summit is not None for region in self.regions)

    def summit_spans(self, width: int) -> Floats:
        """[region, 2] the least and greatest summit distance that a site so wide could have."""
        usable = [(r.length, r.summit) for r in self.regions if r.length and r.length >= width]
        lengths, summits = np.array(usable, float).reshape(-1, 2).T
        origins = np.where(np.isnan(summits), lengths / 2, summits)
        return np.column_stack([width / 2 - origins, lengths - width / 2 - origins])

    def site_codes(self, motif: str) -> Bytes:
        """[site, species, position] base codes of a motif's aligned sites."""
        width = next(row.width for row in self.motifs if row.motif == motif)
        text = "".join(site.rows for site in self.aligned_sites if site.motif == motif)
        letters = np.frombuffer(text.replace(",", "").encode(), np.uint8)
        return encode(letters).reshape(-1, len(self.model.background.species), width)


def findings_of(discovery: Discovery) -> Findings:
    return Findings(
        discovery.model,
        discovery.motifs,
        discovery.sites,
        tuple(Placement(p.summit_distance, *(p.locus or ())) for p in discovery.places),
        _aligned_sites(discovery),
        _region_rows(discovery),
        _species_rows(discovery.alignments, discovery.model),
    )


def _region_rows(discovery: Discovery) -> tuple[RegionRow, ...]:
    alignments = discovery.alignments
    sites = np.bincount([p.region_index for p in discovery.places], minlength=len(alignments))
    counts = np.column_stack([alignments.lengths, (alignments.known_bases > 0).sum(axis=1), sites])
    used = [
        RegionRow(name, "used", "", length, species, found, summit, *(locus or (None,) * 3)[:3])
        for (name, locus, summit, _), (length, species, found) in zip(
            alignments.regions, counts.tolist(), strict=True
        )
    ]
    return (*used, *(RegionRow(name, "dropped", reason) for name, reason in alignments.dropped))


def _species_rows(alignments: Alignments, model: Model) -> tuple[SpeciesRow, ...]:
    rows = [
        SpeciesRow(
            name, "used", "", int((bases > 0).sum()), int(bases.sum()) / alignments.column_count
        )
        if name in model.background.species
        else SpeciesRow(name, "dropped", f"the {model.name} model does not read it")
        for name, bases in zip(alignments.species, alignments.known_bases.T, strict=True)
    ]
    return (*rows, *(SpeciesRow(name, "dropped", why) for name, why in alignments.dropped_species))


def _aligned_sites(discovery: Discovery) -> tuple[AlignedSite, ...]:
    alignments = discovery.alignments.arranged(discovery.model.background.species)

    def rows(site: Site, place: SitePlace) -> str:
        offset = alignments.offsets[place.region_index]
        block = alignments.letters[:, offset + site.start : offset + site.end]
        if site.strand == "-":
            block = COMPLEMENT_LETTERS[block[:, ::-1]]
        return b",".join(row.tobytes() for row in block).decode()

    aligned = []
    for motif in discovery.motifs:
        own = [i for i, site in enumerate(discovery.sites) if site.motif == motif.motif]
        sample = np.linspace(0, len(own) - 1, min(len(own), SAMPLED_SITES)).round().astype(int)
        for rank in sorted({*range(min(len(own), BEST_SITES)), *sample.tolist()}):
            site, place = discovery.sites[own[rank]], discovery.places[own[rank]]
            aligned.append(AlignedSite(motif.motif, rank + 1, rows(site, place)))
    return tuple(aligned)
