"""Enrichment from end to end, on alignments in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import consensus
from phylomotif.arrays import Floats, log_sum_exp
from phylomotif.discovery.ranking import SIGNIFICANT, p_value
from phylomotif.discovery.search_data import SHARES, log_ratios_by_share
from phylomotif.discovery.spacing import region_motifs, spacings
from phylomotif.discovery.tables import region_rows
from phylomotif.enrichment.overlaps import overlaps
from phylomotif.enrichment.site_summaries import Identities, Positions
from phylomotif.enrichment.weighing import PLACINGS, Scorer, Weighed
from phylomotif.kernels.collection import LANES
from phylomotif.model.matching import groups
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress
from phylomotif.results.enrichment import EnrichedMotif, Enrichment
from phylomotif.results.sites import Located, Sites
from phylomotif.simulation.shuffling import shuffle_columns
from phylomotif.statistics.multiple import benjamini_hochberg

_SHUFFLED_COLUMNS, _MOST_SHUFFLES, _LEAST_SHUFFLED = 50_000, 20, 50


class _Outcome(NamedTuple):
    evidence: float
    own_evidence: float  # against the background alone
    regions: int
    control_regions: int
    site_count: int
    identities: tuple[float | None, float | None]
    sites: Sites | None  # only if the motif could be significant


@dataclass(frozen=True)
class _Test:
    """A task for a batch of matrices."""

    own: Scorer
    other: Scorer
    is_shuffled: bool
    identities: Identities

    def __call__(self, matrices: Sequence[Floats]) -> list[_Outcome]:
        outcomes = []
        weighed = self.own.weigh(matrices), self.other.weigh(matrices)
        for matrix, own, other in zip(matrices, *weighed, strict=True):
            evidence, sites = self._evidence(own, other), own.sites
            holders = (len(np.unique(one.sites.regions)) for one in (own, other))
            outcomes.append(
                _Outcome(
                    evidence, own.evidence, next(holders), next(holders), len(sites.regions),
                    self.identities.at(sites, matrix), sites if evidence > SIGNIFICANT else None,
                )
            )  # fmt: skip
        return outcomes

    def _evidence(self, own: Weighed, other: Weighed) -> float:
        """A motif has to beat the background, and then the control too."""
        if own.evidence <= 0 or self.is_shuffled:
            return own.evidence
        contrast = share_contrast(own.region_logs[own.placing], other.region_logs[own.placing])
        return min(own.evidence, contrast - float(np.log(len(PLACINGS))))


def share_contrast(region_logs: Floats, control_logs: Floats) -> float:
    """The log Bayes factor of a larger share of bound regions than the control's, against equal."""
    own, other = map(log_ratios_by_share, (region_logs, control_logs))
    larger = (own[:, None] + other)[np.tril_indices(len(SHARES), -1)]
    return float(log_sum_exp(larger) - log_sum_exp(own + other) - np.log((len(SHARES) - 1) / 2))


def enriched_motifs(
    motifs: Sequence[KnownMotif],
    alignments: Alignments,
    settings: Settings,
    control: Alignments | None = None,
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
) -> Enrichment:
    """The motifs' identifiers differ."""
    progress("Fitting the background", 0, 0)
    matrices = [motif.smoothed() for motif in motifs]
    other = _shuffled(alignments, settings.seed) if control is None else control
    widest = max(map(len, matrices))
    scorers = Scorer(alignments, settings, widest), Scorer(other, settings, widest)
    test = _Test(*scorers, control is None, Identities(alignments))

    batches, outcomes = list(_batches(matrices)), dict[int, _Outcome]()
    tested = workers.map(test, ([matrices[index] for index in batch] for batch in batches))
    for batch, some in zip(batches, tested, strict=True):
        outcomes.update(zip(batch, some, strict=True))
        progress("Testing the motifs", len(outcomes), len(motifs))

    progress("Grouping the motifs", 0, 0)
    order = sorted(outcomes, key=lambda index: (-outcomes[index].evidence, index))
    ranked = tuple(motifs[index] for index in order)
    rows = tuple(_rows(ranked, [outcomes[index] for index in order], len(alignments), len(other)))
    located = [
        Located(row.motif, matrices[index], sites)
        for row, index in zip(rows, order, strict=True)
        if row.is_significant and (sites := outcomes[index].sites) is not None
    ]
    own = {motifs[index].identifier: outcome.own_evidence for index, outcome in outcomes.items()}
    named, positions = {row.group for row in rows}, Positions(alignments)
    leaders = [one for one in located if one.name in named]
    found = overlaps(leaders, [own[one.name] for one in leaders], test.own, alignments)
    shared = {overlap.motif: overlap[1:] for overlap in found}
    rows = tuple(EnrichedMotif._make((*row[:-2], *shared.get(row.motif, row[-2:]))) for row in rows)
    return Enrichment(
        rows,
        ranked,
        region_motifs(located, alignments),
        spacings([one for one in leaders if one.name not in shared], alignments),
        tuple(row for one in located for row in positions.of(one)),
        region_rows(alignments, located),
    )


def _shuffled(alignments: Alignments, seed: int) -> Alignments:
    """A few regions are taken many times, and of many a sample."""
    count, random = len(alignments), np.random.default_rng(seed)
    wanted = max(count * _SHUFFLED_COLUMNS // alignments.column_count, min(count, _LEAST_SHUFFLED))
    chosen = np.resize(random.permutation(count), min(wanted, _MOST_SHUFFLES * count))
    return shuffle_columns(alignments.take(chosen), random)


def _batches(matrices: Sequence[Floats]) -> Iterator[list[int]]:
    def width(index: int) -> int:
        return len(matrices[index])

    for _, alike in groupby(sorted(range(len(matrices)), key=width), width):
        indices = list(alike)
        yield from (indices[start : start + LANES] for start in range(0, len(indices), LANES))


def _rows(
    motifs: Sequence[KnownMotif], outcomes: Sequence[_Outcome], regions: int, control_regions: int
) -> Iterator[EnrichedMotif]:
    p_values = [p_value(outcome.evidence) for outcome in outcomes]
    q_values = benjamini_hochberg(np.array(p_values)).tolist()
    leaders = groups([motif.matrix for motif in motifs])
    for motif, outcome, p, q, leader in zip(
        motifs, outcomes, p_values, q_values, leaders, strict=True
    ):
        share = outcome.regions / regions
        yield EnrichedMotif(
            motif.identifier, motif.name, p, q, share, outcome.control_regions / control_regions,
            share * control_regions / max(outcome.control_regions, 1), motifs[leader].identifier,
            outcome.evidence, outcome.regions, outcome.site_count, consensus(motif.matrix),
            *outcome.identities,
        )  # fmt: skip
