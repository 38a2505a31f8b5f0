"""From the sites that a search found to the tables of a discovery."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import COMPLEMENT_LETTERS
from phylomotif.arrays import Bytes
from phylomotif.likelihood.placement import summits
from phylomotif.model.parameters import Model
from phylomotif.results.discovery import (
    BEST_SITES,
    AlignedSite,
    Discovery,
    MotifRow,
    Placement,
    Site,
    SpeciesRow,
)
from phylomotif.results.sites import MotifSites, Sites
from phylomotif.significance.holders import region_motifs, region_rows
from phylomotif.significance.spacing import spacings

SAMPLED_SITES = 2_000


def discovery_of(
    model: Model,
    motifs: tuple[MotifRow, ...],
    sites: Sequence[Sites],
    alignments: Alignments,
) -> Discovery:
    """`motifs` and `sites` have an entry for each of the model's motifs."""
    located = [
        MotifSites(m.name, m.matrix, own) for m, own in zip(model.motifs, sites, strict=True)
    ]
    significant = [one for one, row in zip(located, motifs, strict=True) if row.is_significant]
    arranged = alignments.arranged(model.background.species)
    return Discovery(
        replace(model, has_summits=alignments.has_summits),
        motifs,
        tuple(row for one in located for row in _site_rows(one, alignments)),
        tuple(_placements(Sites.joined(sites), alignments)),
        tuple(row for one in located for row in _aligned_sites(one, arranged)),
        region_rows(alignments, located),
        _species_rows(alignments, model),
        alignments=alignments,
        region_motifs=region_motifs(significant, alignments),
        spacing=spacings(significant, alignments),
    )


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


def _site_rows(motif: MotifSites, alignments: Alignments) -> Iterator[Site]:
    words = _letters(motif.sites, len(motif.matrix), alignments, species=1)[0]
    details = zip(*(array.tolist() for array in motif.sites[4:]), strict=True)
    rows = zip(motif.sites.places(alignments), words, details, strict=True)
    for (place, _), word, (score, posterior, age, *species) in rows:
        yield Site(motif.name, *place, score, age, word.tobytes().decode(), posterior, *species)


def _placements(sites: Sites, alignments: Alignments) -> Iterator[Placement]:
    origins = (summits(alignments) - alignments.offsets[:-1])[sites.regions]
    distances = ((sites.starts + sites.ends) / 2 - origins).tolist()
    for distance, (_, locus) in zip(distances, sites.places(alignments), strict=True):
        yield Placement(distance, *locus)


def _aligned_sites(motif: MotifSites, alignments: Alignments) -> Iterator[AlignedSite]:
    count = len(motif.sites.starts)
    sample = np.linspace(0, count - 1, min(count, SAMPLED_SITES)).round().astype(int)
    ranks = np.union1d(np.arange(min(count, BEST_SITES)), sample)
    blocks = _letters(motif.sites.take(ranks), len(motif.matrix), alignments).swapaxes(0, 1)
    for rank, block in zip(ranks.tolist(), blocks, strict=True):
        yield AlignedSite(motif.name, rank + 1, b",".join(row.tobytes() for row in block).decode())


def _letters(sites: Sites, width: int, alignments: Alignments, species: int | None = None) -> Bytes:
    """[species, site, position] along each site's strand, of all species or of the first few."""
    letters = alignments.letters[:species, sites.columns(alignments, np.arange(width))]
    return np.where(sites.is_reverse[:, None], COMPLEMENT_LETTERS[letters], letters)
