"""Find the motifs that set conditions apart.

Each condition's regions are searched by themselves: in one search over all, the motifs of related
factors would merge, and those of small clusters drown. Then all that was found meets the one test.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats, Ints, grouped
from phylomotif.conditions.motif_tests import ConditionTests, Found
from phylomotif.discovery.discover import discovery_from
from phylomotif.discovery.judging import beyond_the_search
from phylomotif.discovery.search import Finding, search
from phylomotif.discovery.standing import standing
from phylomotif.errors import PhylomotifError, listing
from phylomotif.fitting.background import fit_background
from phylomotif.fitting.restarts import require_windows
from phylomotif.model.matching import NEARLY_IDENTICAL, similarities
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model
from phylomotif.model.settings import NARROWEST, Settings
from phylomotif.notes import note
from phylomotif.parallel import Progress, Workers
from phylomotif.results.conditions import NUMBERS, ByCondition, Condition, ConditionMotif
from phylomotif.results.discovery import Discovery
from phylomotif.significance.p_values import SIGNIFICANT
from phylomotif.significance.redundancy import is_new
from phylomotif.significance.sites import SiteFinder

_END_SHARE, _END_REGIONS = 0.1, (50, 1000)  # of a column of numbers, searched at each end


class _Tested(NamedTuple):
    finding: Finding
    found: Found

    @property
    def evidence(self) -> Floats:
        return self.found.associations.evidence


def discover_by_condition(
    tests: ConditionTests,
    regions: Alignments,
    settings: Settings,
    known: Sequence[KnownMotif],
    workers: Workers,
    progress: Progress,
) -> Discovery:
    """The `regions` are those of the tests."""
    require_windows(regions, width := settings.width or NARROWEST)
    background, findings = fit_background(regions, settings), list[Finding]()
    parts = [part for one in tests.conditions for part in _searched(one)]
    parts = [part for part in parts if regions.known_bases[part, 0].max(initial=0) >= width]
    if not parts:
        raise PhylomotifError("no condition has a region to search", "Check --by and the table.")
    each = replace(settings, motif_count=None)
    for done, part in enumerate(parts):
        progress("Searching the conditions", done, len(parts))
        findings += search(regions.take(part), each, workers=workers, background=background).motifs
    scored = tests.scored([one.motif.as_known() for one in findings])
    kept = _telling(list(map(_paid_for, findings, scored)), settings)

    finder = SiteFinder(regions, None, settings.both_strands)
    final = [
        one.finding._replace(
            motif=replace(one.finding.motif, name=f"motif{number}"),
            evidence=float(one.evidence.max() - np.log(len(findings) * len(one.evidence))),
            tally=finder.tally(one.finding.motif.as_known().smoothed()),
        )
        for number, one in enumerate(kept, 1)
    ]
    motifs = tuple(one.motif for one in final)
    model = Model(settings.model, background, motifs, settings.both_strands)
    discovery = discovery_from(model, final, regions, {}, known, workers, progress)
    tables = tests.tables(
        [m.as_known() for m in motifs], [one.found for one in kept], len(findings)
    )
    rows = tuple(_by_standing(tables))
    return replace(
        discovery, by_condition=replace(tables, conditions=rows, regions=discovery.regions)
    )


def _by_standing(tables: ByCondition) -> Iterator[ConditionMotif]:
    """A label's own factor should come before a partner that a few of its regions hold."""
    matrices = {one.identifier: one.matrix for one in tables.matrices}

    def rank(row: ConditionMotif) -> float:
        excess = 0.0 if row.rest_share is None else row.region_share - row.rest_share
        is_ranked = row.is_significant and row.effect > 0 and excess > 0
        return -standing(row.evidence, excess, matrices[row.motif]) if is_ranked else np.inf

    for rows in grouped((row.condition, row) for row in tables.conditions).values():
        yield from sorted(rows, key=rank)


def _searched(condition: Condition) -> Iterator[Ints]:
    """The regions of a label; or those with the highest numbers, and those with the lowest."""
    values = condition.values
    if condition.kind != NUMBERS:
        yield np.flatnonzero(values == 1)
        return
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    count = min(int(np.clip(_END_SHARE * len(order), *_END_REGIONS)), len(order) // 2)
    for end in (order[len(order) - count :], order[:count]):
        yield np.sort(end)


def _paid_for(finding: Finding, found: Found) -> _Tested:
    """The motif was fitted to some of the very regions that it is tested in."""
    candidate, evidence = finding.judged.candidate, found.associations.evidence
    left = np.array([beyond_the_search(candidate, one) for one in evidence.tolist()]).clip(0)
    return _Tested(finding, found._replace(associations=found.associations._replace(evidence=left)))


def _telling(tested: list[_Tested], settings: Settings) -> list[_Tested]:
    """The best one, and those that set a condition apart as no better one like them does."""
    tested.sort(key=lambda one: (-one.evidence.max(), -one.finding.evidence))
    matrices = [one.finding.motif.matrix for one in tested]
    are_alike = similarities(matrices, matrices, settings.both_strands) >= NEARLY_IDENTICAL
    least = SIGNIFICANT + np.log(len(tested) * len(tested[0].evidence))
    kept, common = [0], list[int]()
    for index, one in enumerate(tested[1:], 1):
        own, best, is_like = one.evidence.max(), one.evidence.argmax(), are_alike[index]
        # The variants that related factors bind are two motifs, if each leads its own condition.
        rival = max(tested[at].evidence[best] for at in kept) * is_like.take(kept).any()
        if own > least and is_new(own, own - rival):
            kept.append(index)
        elif one.finding.evidence > SIGNIFICANT and not is_like.take(kept + common).any():
            common.append(index)
    if common:
        words = listing((tested[at].finding.motif.consensus for at in common), 10)
        note(f"Also found, but they set no condition apart: {words}.")
    # Each condition's best comes before any other's second best, should there be too many.
    evidence = np.array([tested[at].evidence for at in kept])
    ranks = np.where(evidence > least, (-evidence).argsort(axis=0).argsort(axis=0), len(kept))
    chosen = np.argsort(ranks.min(axis=1), kind="stable")[
        : settings.motif_count or limits.MOTIFS.most
    ]
    return [tested[kept[at]] for at in sorted(chosen)]
