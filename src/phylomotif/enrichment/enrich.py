"""Enrichment from end to end, on alignments in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import consensus
from phylomotif.enrichment.site_summaries import Identities, Positions
from phylomotif.model.matching import groups
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.settings import Settings
from phylomotif.parallel import Progress, Workers
from phylomotif.results.enrichment import EnrichedMotif, Enrichment
from phylomotif.results.sites import MotifSites
from phylomotif.significance.background import FittedBackground
from phylomotif.significance.control import Comparison
from phylomotif.significance.holders import region_motifs, region_rows
from phylomotif.significance.p_values import p_value
from phylomotif.significance.redundancy import is_new
from phylomotif.significance.sites import SiteFinder
from phylomotif.significance.spacing import spacings
from phylomotif.simulation.shuffling import shuffle_columns
from phylomotif.species_chain.chain import SpeciesChain
from phylomotif.statistics.multiple import q_values

_SHUFFLED_COLUMNS, _MOST_SHUFFLES = 50_000, 20
_BATCH = 16  # motifs

Null = Comparison | FittedBackground


@dataclass(frozen=True)
class _Test:
    """A task for a batch of motifs. Each gets its row as if it were the only one."""

    null: Null
    finder: SiteFinder
    identities: Identities

    def __call__(self, motifs: Sequence[KnownMotif]) -> list[EnrichedMotif]:
        return list(map(self._row, motifs))

    def _row(self, motif: KnownMotif) -> EnrichedMotif:
        tally = self.finder.tally(matrix := motif.smoothed())
        p = p_value(evidence := tally.borne_out(self.null.evidence(matrix)))
        return EnrichedMotif(
            motif.identifier, motif.name, p, p, tally.region_share, tally.control_share or 0.0,
            tally.fold or 0.0, motif.identifier, evidence, tally.regions, len(tally.sites.regions),
            consensus(motif.matrix), *self.identities.at(tally.sites, matrix),
        )  # fmt: skip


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
    null: Null
    if control is None:
        null = FittedBackground(SpeciesChain(alignments, settings, workers))
        control = _shuffled(alignments, settings.seed)
    else:
        null = Comparison(alignments, control, settings, workers)
    finder = SiteFinder(alignments, control, settings.both_strands)
    rows: list[EnrichedMotif] = []
    batches = (motifs[at : at + _BATCH] for at in range(0, len(motifs), _BATCH))
    for some in workers.map(_Test(null, finder, Identities(alignments)), batches):
        rows += some
        progress("Testing the motifs", len(rows), len(motifs))

    progress("Grouping the motifs", 0, 0)
    order = np.argsort([-row.evidence for row in rows], kind="stable")
    ranked = [motifs[at] for at in order]
    rows = _among_all([rows[at] for at in order], ranked, settings.both_strands)
    located = [
        MotifSites(row.motif, motif.smoothed(), finder.sites(motif.smoothed()))
        for row, motif in zip(rows, ranked, strict=True)
        if row.is_significant
    ]
    named, positions = {row.group for row in rows}, Positions(alignments)
    leaders = [one for one in located if one.name in named]
    due = {name: cells for name, *cells in _overlaps(leaders, null, alignments)}
    return Enrichment(
        tuple(EnrichedMotif(*row[:-2], *due.get(row.motif, ())) for row in rows),
        tuple(ranked),
        region_motifs(located, alignments),
        spacings([one for one in leaders if one.name not in due], alignments),
        tuple(row for one in located for row in positions.of(one)),
        region_rows(alignments, located),
    )


def _shuffled(alignments: Alignments, seed: int) -> Alignments:
    """The reference's rows. A few regions are taken many times."""
    times = np.clip(_SHUFFLED_COLUMNS // alignments.column_count, 1, _MOST_SHUFFLES)
    copies = alignments.arranged(alignments.species[:1]).take(
        np.tile(range(len(alignments)), times)
    )
    return shuffle_columns(copies, np.random.default_rng(seed))


def _among_all(
    rows: Sequence[EnrichedMotif], motifs: Sequence[KnownMotif], both_strands: bool
) -> list[EnrichedMotif]:
    """Rows with the best first get their q-value and their group."""
    rates = q_values(np.array([row.p_value for row in rows]), len(rows)).tolist()
    leaders = groups([one.matrix for one in motifs], both_strands)
    return [
        row._replace(q_value=q, group=rows[leader].motif)
        for row, q, leader in zip(rows, rates, leaders, strict=True)
    ]


def _overlaps(
    motifs: Sequence[MotifSites], null: Null, alignments: Alignments
) -> Iterator[tuple[str, str, float]]:
    """Each that adds nothing to those before it, the one that has most of its sites, and the
    share of its evidence that goes."""
    owners, given = np.full(alignments.column_count, -1, np.int16), null
    for index, (name, matrix, sites) in enumerate(motifs):
        columns = sites.columns(alignments, np.arange(len(matrix)))
        under = owners[columns]
        is_apart = (under < 0).all()
        whole, left = (0.0, 0.0) if is_apart else (null.evidence(matrix), given.evidence(matrix))
        if is_apart or is_new(whole, left):
            owners[columns[under < 0]], given = index, given.given(matrix)
        else:
            yield (
                name,
                motifs[int(np.bincount(under[under >= 0]).argmax())].name,
                min(1 - left / whole, 1),
            )
