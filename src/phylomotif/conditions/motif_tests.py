"""Motifs against conditions from end to end, on alignments in memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.conditions.association import Associations
from phylomotif.conditions.design import set_up
from phylomotif.conditions.stretches import Stretches
from phylomotif.conditions.tables import motif_rows, region_rows_of, sides, summary_of
from phylomotif.model.matching import groups
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.settings import Settings
from phylomotif.parallel import Progress, Workers
from phylomotif.results.conditions import LABEL, NUMBERS, ByCondition, Condition
from phylomotif.significance.contents import Contents
from phylomotif.significance.holders import region_rows
from phylomotif.significance.sites import SiteFinder, Tally

AGAINST_CONTROL = "all against the control"
_BATCH = 8  # motifs


class Found(NamedTuple):
    associations: Associations
    shares: Floats  # [condition, (own, rest)] of the regions, those with a site
    holders: Bytes  # [region] a bit for whether it has one


class _Scoring:
    """A task for a batch of motifs, which reads the sequences once for all conditions."""

    def __init__(
        self, regions: Alignments, conditions: Sequence[Condition], stretches: Sequence[Condition],
        order: Ints, settings: Settings, workers: Workers,
    ) -> None:  # fmt: skip
        """The chain reads the regions in this `order`, which `stretches` have too."""
        shuffled = regions.take(order)
        contents = Contents(shuffled, settings, workers, settings.centring)
        self._tests, responses, self._originals = set_up(stretches, shuffled, contents)
        self._finder = SiteFinder(regions, None, settings.both_strands)
        back = np.argsort(order)
        self.conditions = [*conditions, *(r._replace(values=r.values[back]) for r in responses)]
        self._sides = np.array(list(map(sides, self.conditions))).transpose(2, 0, 1).copy()
        self._counts = self._sides.sum(axis=0).clip(1)
        self._lengths = np.einsum("r,rcs->cs", regions.lengths, self._sides).clip(1)

    def __call__(self, motifs: Sequence[KnownMotif]) -> list[Found]:
        matrices = [motif.smoothed() for motif in motifs]
        return list(map(self._found, matrices, self._tests.of(matrices)))

    def _found(self, matrix: Floats, found: Associations) -> Found:
        count = len(self.conditions)
        # Taking the shared response out must not make up an effect that the column lacks.
        own = self._originals
        agree = found.z_scores[own] * found.z_scores[count:] > 0
        found.evidence[own] = np.minimum(found.evidence[own], found.evidence[count:]) * agree
        found = Associations(*(one[:count] for one in found))

        sites = self._finder.sites(matrix)
        has_site = np.bincount(sites.regions, minlength=len(self._sides)) > 0
        held = self._sides[has_site].sum(axis=0, dtype=np.int32)
        shares, rates = held / self._counts, held / self._lengths
        for at in np.flatnonzero(found.evidence).tolist():
            is_label = self.conditions[at].kind != NUMBERS
            more = int(is_label and found.effects[at] < 0)  # the side that is said to hold more
            fold = None
            if is_label and found.reaches[at] == np.inf:
                ratios = [one[at, more] / (one[at, 1 - more] + 1e-300) for one in (shares, rates)]
                fold = max(ratios)
            tally = Tally(sites, held[at, more], shares[at, more], None, fold)
            found.evidence[at] = tally.borne_out(found.evidence[at])
        return Found(found, shares, np.packbits(has_site))


class ConditionTests:
    def __init__(
        self,
        rows: Alignments,
        conditions: Sequence[Condition],
        regions: Alignments,
        control: Alignments | None,
        settings: Settings,
        workers: Workers,
        progress: Progress,
    ) -> None:
        """Conditions have a value for each of the `rows`, of which `regions` are the usable."""
        progress("Fitting the background", 0, 0)
        self._regions, self._count, self._settings = regions, len(conditions), settings
        self._workers, self._progress = workers, progress
        shared = Stretches(rows, regions)
        own, read = list(map(shared.of_regions, conditions)), list(map(shared.of, conditions))
        if control is not None:
            own, read = (_with_control(some, len(control)) for some in (own, read))
            both = regions, control.arranged(regions.species)
            regions = Alignments.joined(both, regions.reference)
        # In this order no condition has more of a repeat's first copies, or of a part's background.
        order = np.random.default_rng(settings.seed).permutation(len(regions))
        read = [one._replace(values=one.values[order]) for one in read]
        self._scoring = _Scoring(regions, own, read, order, settings, workers)
        self.conditions = self._scoring.conditions  # and then what they share

    def of(self, motifs: Sequence[KnownMotif]) -> ByCondition:
        """The motifs' identifiers differ."""
        return self.tables(motifs, self.scored(motifs), len(motifs))

    def scored(self, motifs: Sequence[KnownMotif]) -> list[Found]:
        found: list[Found] = []
        batches = (motifs[at : at + _BATCH] for at in range(0, len(motifs), _BATCH))
        for some in self._workers.map(self._scoring, batches):
            found += some
            self._progress("Testing the motifs", len(found), len(motifs))
        return found

    def tables(
        self, motifs: Sequence[KnownMotif], found: Sequence[Found], tests: int
    ) -> ByCondition:
        """These are the best of so many `tests`."""
        self._progress("Grouping the motifs", 0, 0)
        conditions, count = self.conditions, self._count
        table = np.array([one.associations for one in found]).T  # [condition, field, motif]
        shares = np.array([one.shares for one in found]).swapaxes(0, 1)
        rows = [
            motif_rows(condition, motifs, Associations(*fields), own, tests)
            for condition, fields, own in zip(conditions, table, shares, strict=True)
        ]
        best = np.lexsort((-table[:, 0].max(axis=0), -table[:count, 0].max(axis=0)))
        ranked = [motifs[at] for at in best]
        leaders = groups([one.matrix for one in ranked], self._settings.both_strands)
        group = {m.identifier: ranked[at].identifier for m, at in zip(ranked, leaders, strict=True)}
        rows = [[row._replace(group=group[row.motif]) for row in some] for some in rows]
        named = {one.identifier: one for one in motifs}
        holders = {m.identifier: one.holders for m, one in zip(motifs, found, strict=True)}
        return ByCondition(
            tuple(row for some in rows[:count] for row in some),
            tuple(row for some in rows[count:] for row in some),
            tuple(map(summary_of, conditions)),
            tuple(
                row
                for condition, some in zip(conditions, rows, strict=True)
                if condition.name != AGAINST_CONTROL
                for row in region_rows_of(condition, some, holders, self._regions)
            ),
            tuple(named[row.motif] for row in rows[0]),
            tuple(row._replace(sites=None) for row in region_rows(self._regions, [])),
        )


def _with_control(conditions: Sequence[Condition], count: int) -> list[Condition]:
    """The control's regions follow the input's. They are in no condition but one of their own."""
    is_input = np.append(np.ones(len(conditions[0].values)), np.zeros(count))
    return [
        *(one._replace(values=np.append(one.values, [np.nan] * count)) for one in conditions),
        Condition(AGAINST_CONTROL, LABEL, is_input),
    ]
