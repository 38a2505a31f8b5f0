"""Discovery from end to end, on alignments in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.discovery.labels import flags, has_drifted
from phylomotif.discovery.search import Finding, search
from phylomotif.discovery.sites import weighed_sites
from phylomotif.discovery.tables import discovery_of
from phylomotif.duplicates import usable_regions
from phylomotif.model.matching import described, known_matches
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress
from phylomotif.results.discovery import Discovery, MotifRow
from phylomotif.significance.p_values import p_value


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
    model, findings = search(alignments, settings, control, matrices, workers, progress)
    return discovery_from(model, findings, alignments, matrices, known, workers, progress)


def discovery_from(
    model: Model,
    findings: Sequence[Finding],
    alignments: Alignments,
    matrices: Mapping[str, Floats],
    known: Sequence[KnownMotif],
    workers: Workers,
    progress: Progress,
) -> Discovery:
    """The tables of what a search found, from these starting `matrices`."""
    given = [matrices.get(motif.name) for motif in model.motifs]
    model = _renamed_if_drifted(model, matrices)
    weighed = weighed_sites(
        model, [one.tally.sites for one in findings], alignments, workers, progress
    )
    matches = [pair for one in model.motifs for pair in known_matches(one.name, one.matrix, known)]
    rows = tuple(
        MotifRow(
            motif.name,
            motif.consensus,
            motif.width,
            motif.order,
            len(sites.starts),
            p_value(found.evidence),
            found.evidence,
            log_ratio,
            motif.site_probability,
            found.judged.contrast and found.judged.contrast.auroc,
            flags(found, alignments, start),
            described(match for match, _ in matches if match.motif == motif.name),
            found.tally.region_share,
            found.tally.control_share,
            found.tally.fold,
        )
        for motif, found, (log_ratio, sites), start in zip(
            model.motifs, findings, weighed, given, strict=True
        )
    )
    return replace(
        discovery_of(model, rows, [sites for _, sites in weighed], alignments),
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
