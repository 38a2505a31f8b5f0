"""Discovery from end to end, on alignments in memory."""

from collections.abc import Sequence

from phylomotif.alignment import Alignments
from phylomotif.discovery.duplicates import usable_regions
from phylomotif.discovery.labels import flags, known_matches
from phylomotif.discovery.ranking import p_value
from phylomotif.discovery.search import search
from phylomotif.discovery.sites import find_sites
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress
from phylomotif.results.discovery import Discovery, MotifRow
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
            known_matches(motif.matrix, known),
        )
        for motif, rank, (log_ratio, sites) in zip(model.motifs, ranking, found, strict=True)
    )
    pairs = [pair for of_motif in found for pair in of_motif.sites]
    sites, places = (tuple(site for site, _ in pairs), tuple(place for _, place in pairs))
    return discovery_of(model, rows, sites, places, alignments, fitted)
