"""Discovery from end to end, on alignments in memory."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.discovery.duplicates import usable_regions
from phylomotif.discovery.labels import flags
from phylomotif.discovery.ranking import p_value
from phylomotif.discovery.search import search
from phylomotif.discovery.sites import find_sites
from phylomotif.discovery.spacing import Located, Sites, region_motifs, spacings
from phylomotif.model.matching import described, known_matches
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL, Discovery, MotifRow, Site, SitePlace
from phylomotif.results.discovery_tables import discovery_of


def discover_motifs(
    alignments: Alignments,
    settings: Settings,
    *,
    control: Alignments | None = None,
    starts: Sequence[KnownMotif] = (),
    known: Sequence[KnownMotif] = (),
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
) -> Discovery:
    """`starts`, whose names differ, are refined in place of a search. `known` motifs only name."""
    alignments = usable_regions(alignments, settings)
    matrices = {start.name: start.smoothed() for start in starts}
    model, ranking, fitted = search(alignments, settings, control, matrices, workers, progress)
    found = find_sites(model, alignments, workers, progress)
    matches = [pair for one in model.motifs for pair in known_matches(one.name, one.matrix, known)]
    rows = tuple(
        MotifRow(
            motif.name,
            motif.consensus,
            motif.width,
            motif.order,
            len(sites),
            p_value(rank.evidence),
            rank.evidence,
            log_ratio,
            motif.site_probability,
            rank.control_auroc,
            flags(motif.matrix, sites, alignments, matrices.get(motif.name)),
            described(match for match, _ in matches if match.motif == motif.name),
        )
        for motif, rank, (log_ratio, sites) in zip(model.motifs, ranking, found, strict=True)
    )
    pairs = [pair for of_motif in found for pair in of_motif.sites]
    sites, places = (tuple(site for site, _ in pairs), tuple(place for _, place in pairs))
    located = [
        Located(motif.name, motif.matrix, _as_arrays(of_motif.sites))
        for motif, row, of_motif in zip(model.motifs, rows, found, strict=True)
        if row.p_value < SIGNIFICANCE_LEVEL
    ]
    return replace(
        discovery_of(model, rows, sites, places, alignments, fitted),
        region_motifs=region_motifs(located, alignments),
        spacing=spacings(located, alignments),
        matches=tuple(match for match, _ in matches),
        matched=tuple(other for _, other in matches),
    )


def _as_arrays(pairs: Sequence[tuple[Site, SitePlace]]) -> Sites:
    return Sites(
        np.array([place.region_index for _, place in pairs], int),
        np.array([site.start for site, _ in pairs], int),
        np.array([site.strand == "-" for site, _ in pairs], bool),
        np.array([site.score for site, _ in pairs]),
    )
