"""Discovery from end to end, on alignments in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.discovery.duplicates import usable_regions
from phylomotif.discovery.labels import flags, has_drifted
from phylomotif.discovery.ranking import SIGNIFICANT, p_value
from phylomotif.discovery.search import search
from phylomotif.discovery.sites import LEAST_POSTERIOR, find_sites
from phylomotif.discovery.tables import discovery_of, shares_and_fold
from phylomotif.fitting.sampling import sample
from phylomotif.model.matching import described, known_matches
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress
from phylomotif.results.discovery import Discovery, MotifRow
from phylomotif.results.sites import Sites

_CONTROL_COLUMNS = 240_000  # in which sites are counted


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
    given = [matrices.get(motif.name) for motif in model.motifs]
    model = _renamed_if_drifted(model, matrices)
    found = find_sites(model, alignments, workers, progress)
    matches = [pair for one in model.motifs for pair in known_matches(one.name, one.matrix, known)]
    all_sites = [sites for _, sites in found]
    shares = _shares(model, all_sites, alignments, control, settings.seed, workers)
    rows = tuple(
        MotifRow(
            motif.name,
            motif.consensus,
            motif.width,
            motif.order,
            len(sites.starts),
            p_value(rank.evidence),
            rank.evidence,
            log_ratio,
            motif.site_probability,
            rank.control_auroc,
            flags(motif.matrix, sites, alignments, start, rank.evidence <= SIGNIFICANT),
            described(match for match, _ in matches if match.motif == motif.name),
            *share,
        )
        for motif, rank, (log_ratio, sites), start, share in zip(
            model.motifs, ranking, found, given, shares, strict=True
        )
    )
    return replace(
        discovery_of(model, rows, all_sites, alignments, fitted),
        matches=tuple(match for match, _ in matches),
        matched=tuple(other for _, other in matches),
    )


def _renamed_if_drifted(model: Model, starts: Mapping[str, Floats]) -> Model:
    """Under its start's name, it would pass for a finding about that factor."""
    names = (name for number in count(1) if (name := f"motif{number}") not in starts)
    motifs = tuple(
        replace(one, name=next(names)) if has_drifted(one.matrix, starts.get(one.name)) else one
        for one in model.motifs
    )
    return replace(model, motifs=motifs)


def _shares(
    model: Model,
    found: list[Sites],
    alignments: Alignments,
    control: Alignments | None,
    seed: int,
    workers: Workers,
) -> list[tuple[float, float | None, float | None]]:
    """For each motif, the shares of the regions and of the control with a site, and the fold."""
    if control is None:
        return [(_regions_with(sites) / len(alignments), None, None) for sites in found]
    control = sample(control, _CONTROL_COLUMNS, seed)[0]
    pairs = zip(found, find_sites(model, control, workers, no_progress), strict=True)
    return [
        shares_and_fold(_regions_with(sites), len(alignments), _regions_with(others), len(control))
        for sites, (_, others) in pairs
    ]


def _regions_with(sites: Sites) -> int:
    return len(np.unique(sites.regions[sites.posteriors >= LEAST_POSTERIOR]))
