"""Enrichment from end to end, on alignments in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import consensus
from phylomotif.arrays import Floats, grouped, log_sum_exp
from phylomotif.discovery.ranking import SIGNIFICANT, p_value
from phylomotif.discovery.search_data import SHARES, log_ratios_by_share
from phylomotif.discovery.spacing import region_motifs, spacings
from phylomotif.discovery.tables import region_rows, shares_and_fold
from phylomotif.enrichment.overlaps import overlaps
from phylomotif.enrichment.site_summaries import Identities, Positions
from phylomotif.enrichment.weighing import PLACINGS, Scorer, Weighed
from phylomotif.kernels.collection import LANES
from phylomotif.model.matching import groups
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.settings import Settings
from phylomotif.parallel import Progress, Workers
from phylomotif.results.enrichment import EnrichedMotif, Enrichment
from phylomotif.results.sites import MotifSites, Sites
from phylomotif.simulation.shuffling import shuffle_columns
from phylomotif.statistics.multiple import q_values

_SHUFFLED_COLUMNS, _MOST_SHUFFLES, _LEAST_SHUFFLED = 50_000, 20, 50


class _Outcome(NamedTuple):
    row: EnrichedMotif  # as if it were the only motif
    own_evidence: float  # against the background alone
    sites: Sites | None  # only if the motif could be significant


@dataclass(frozen=True)
class _Test:
    """A task for a batch of motifs."""

    own: Scorer
    other: Scorer
    is_shuffled: bool
    identities: Identities

    def __call__(self, motifs: Sequence[KnownMotif]) -> list[_Outcome]:
        matrices = [motif.smoothed() for motif in motifs]
        weighed = self.own.weigh(matrices), self.other.weigh(matrices)
        return list(map(self._outcome, motifs, *weighed))

    def _outcome(self, motif: KnownMotif, own: Weighed, other: Weighed) -> _Outcome:
        evidence, sites = self._evidence(own, other), own.sites
        regions, controls = (len(np.unique(one.sites.regions)) for one in (own, other))
        shares = shares_and_fold(
            regions, len(own.region_logs[0]), controls, len(other.region_logs[0])
        )
        p = p_value(evidence)
        row = EnrichedMotif(
            motif.identifier, motif.name, p, p, *shares, motif.identifier, evidence, regions,
            len(sites.regions), consensus(motif.matrix),
            *self.identities.at(sites, motif.smoothed()),
        )  # fmt: skip
        return _Outcome(row, own.evidence, sites if evidence > SIGNIFICANT else None)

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
    control: Alignments | None,
    workers: Workers,
    progress: Progress,
) -> Enrichment:
    """The motifs' identifiers differ."""
    progress("Fitting the background", 0, 0)
    other = _shuffled(alignments, settings.seed) if control is None else control
    widest = max(len(motif.matrix) for motif in motifs)
    scorers = Scorer(alignments, settings, widest), Scorer(other, settings, widest)
    test = _Test(*scorers, control is None, Identities(alignments))

    outcomes: dict[str, _Outcome] = {}
    for some in workers.map(test, _batches(motifs)):
        outcomes |= {outcome.row.motif: outcome for outcome in some}
        progress("Testing the motifs", len(outcomes), len(motifs))

    progress("Grouping the motifs", 0, 0)
    ranked = sorted(motifs, key=lambda motif: -outcomes[motif.identifier].row.evidence)
    rows = _among_all([outcomes[motif.identifier].row for motif in ranked], ranked)
    located = [
        MotifSites(row.motif, motif.smoothed(), sites)
        for row, motif in zip(rows, ranked, strict=True)
        if row.is_significant and (sites := outcomes[row.motif].sites) is not None
    ]
    named, positions = {row.group for row in rows}, Positions(alignments)
    leaders = [one for one in located if one.name in named]
    evidence = [outcomes[one.name].own_evidence for one in leaders]
    shared = overlaps(leaders, evidence, test.own, alignments)
    return Enrichment(
        tuple(row._replace(**shared.get(row.motif, {})) for row in rows),
        tuple(ranked),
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


def _batches(motifs: Sequence[KnownMotif]) -> Iterator[list[KnownMotif]]:
    """Each of one width."""
    for _, alike in sorted(grouped((len(motif.matrix), motif) for motif in motifs).items()):
        yield from (alike[start : start + LANES] for start in range(0, len(alike), LANES))


def _among_all(rows: Sequence[EnrichedMotif], motifs: Sequence[KnownMotif]) -> list[EnrichedMotif]:
    """Rows with the best first get their q-value and their group."""
    rates = q_values(np.array([row.p_value for row in rows]), len(rows)).tolist()
    return [
        row._replace(q_value=q, group=rows[leader].motif)
        for row, q, leader in zip(rows, rates, groups([one.matrix for one in motifs]), strict=True)
    ]
