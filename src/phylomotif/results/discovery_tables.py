"""From the sites that a search found to the tables of a discovery."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import COMPLEMENT_LETTERS
from phylomotif.arrays import Ints
from phylomotif.model.parameters import Model
from phylomotif.results.discovery import (
    BEST_SITES,
    AlignedSite,
    Discovery,
    MotifRow,
    Placement,
    RegionRow,
    Site,
    SitePlace,
    SpeciesRow,
)

SAMPLED_SITES = 2_000


def discovery_of(
    model: Model,
    motifs: tuple[MotifRow, ...],
    sites: tuple[Site, ...],
    places: Sequence[SitePlace],
    alignments: Alignments,
    fitted_regions: int,
) -> Discovery:
    with_summit = sum(region.summit is not None for region in alignments.regions)
    return Discovery(
        replace(model, has_summits=2 * with_summit > len(alignments)),
        motifs,
        sites,
        tuple(Placement(place.summit_distance, *(place.locus or ())) for place in places),
        tuple(_aligned_sites(alignments.arranged(model.background.species), sites, places)),
        region_rows(
            alignments, np.bincount([p.region_index for p in places], None, len(alignments))
        ),
        _species_rows(alignments, model),
        alignments=alignments,
        fitted_regions=fitted_regions,
    )


def region_rows(alignments: Alignments, sites: Ints) -> tuple[RegionRow, ...]:
    """`sites` counts those of each region."""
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


def _aligned_sites(
    alignments: Alignments, sites: Sequence[Site], places: Sequence[SitePlace]
) -> Iterator[AlignedSite]:
    for motif in dict.fromkeys(site.motif for site in sites):
        own = [index for index, site in enumerate(sites) if site.motif == motif]
        sample = np.linspace(0, len(own) - 1, min(len(own), SAMPLED_SITES)).round().astype(int)
        for rank in sorted({*range(min(len(own), BEST_SITES)), *sample.tolist()}):
            site, offset = sites[own[rank]], alignments.offsets[places[own[rank]].region_index]
            block = alignments.letters[:, offset + site.start : offset + site.end]
            if site.strand == "-":
                block = COMPLEMENT_LETTERS[block[:, ::-1]]
            yield AlignedSite(motif, rank + 1, b",".join(row.tobytes() for row in block).decode())
