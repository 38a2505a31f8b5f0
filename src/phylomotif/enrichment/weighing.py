"""The search's likelihood of a set of regions, for matrices that are taken as they are."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bools, Floats, Ints, aligned_zeros, log_sum_exp
from phylomotif.discovery.base_classes import UNKNOWN, class_ratios
from phylomotif.discovery.search_data import SearchData, SiteRates
from phylomotif.fitting.centring import ANYWHERE, CENTRED
from phylomotif.kernels.collection import LANES, FoundSites, Windows, sum_each, weigh_windows
from phylomotif.model.settings import Settings
from phylomotif.results.sites import Sites

PLACINGS = (ANYWHERE.weights, CENTRED.weights)
_BARRED = UNKNOWN + 4  # the class of what no site of the reference may touch
_SITE_RATIO, _SHORT_OF_BEST = 1000.0, 3.0
# No region counts for more. Else a partner's wide, conserved sites in a few regions would outweigh
# the short ones that most regions hold. Lowering a ratio keeps the p-value valid.
_MOST_RATIO = 100.0


class Weighed(NamedTuple):
    evidence: float  # the log Bayes factor of sites against none
    placing: int  # the one with most evidence
    region_logs: Floats  # [placing, region] the log ratio if it is bound
    sites: Sites


class Scorer:
    """Holds all that does not depend on a motif. Threads may share one."""

    def __init__(self, alignments: Alignments, settings: Settings, widest: int) -> None:
        data, rates, count = SearchData(alignments, settings), SiteRates(), len(alignments)
        self.composition, self._counting = data.composition, data.counting(rates)
        self._columns = alignments.column_count
        sequences, margin = data.sequences, widest // 2 + 1

        lengths = np.diff(sequences.bounds).reshape(-1, count).T  # [region, species]
        stops = np.cumsum(lengths + margin).reshape(lengths.shape)
        starts, size = stops - lengths, stops[-1, -1] + margin
        shifts = starts.T.ravel() - sequences.bounds[:-1]
        places = np.arange(len(sequences.bases)) + shifts[sequences.sequences]

        classes = np.full(size, UNKNOWN, np.uint16)
        classes[places] = data.true_classes
        own = places[: self._columns]
        classes[own[classes[own] == UNKNOWN]] = classes[starts[:, 0] - 1] = _BARRED
        classes[stops[:, 0]] = _BARRED

        parents, tied = np.full(size, -1, np.int32), np.flatnonzero(sequences.relatives >= 0)
        firsts = starts[sequences.sequences[tied] % count, 0]
        parents[places[tied]] = places[sequences.relatives[tied]] - firsts

        odds, novel = np.zeros((size, len(PLACINGS)), np.float32), data.novel.indices
        expected = np.where(novel < self._columns, rates.further, rates.moved)
        for placing, weights in enumerate(PLACINGS):
            odds[places[novel], placing] = expected * data.word_priors(weights)
        bounds, kept = np.stack([starts, stops], axis=2), self._counting.kept[::count].copy()
        self._windows = Windows(classes, parents, odds, bounds.copy(), kept, data.strands)
        self._origins = np.full(size, self._columns, np.int32)  # [place] its column, if it has one
        self._origins[places] = np.minimum(sequences.origins, self._columns)

    def without(self, hidden: Bools) -> Self:
        """The same regions, where these columns say nothing in any species."""
        other, classes = copy(self), self._windows.classes.copy()
        classes[np.append(hidden, False)[self._origins]] = UNKNOWN
        other._windows = self._windows._replace(classes=classes)
        return other

    def weigh(self, matrices: Sequence[Floats]) -> list[Weighed]:
        """For up to LANES [position, base] matrices of one width, without zeros."""
        width, bounds = len(matrices[0]), self._windows.bounds
        ratios = np.exp(class_ratios(np.vstack([self.composition, *matrices])).logs[:UNKNOWN, 1:])
        table = aligned_zeros((width, _BARRED + 4, LANES), np.float64)
        table[:, :UNKNOWN, : len(matrices)] = ratios.reshape(UNKNOWN, -1, width).transpose(2, 0, 1)
        table[:, UNKNOWN:_BARRED] = 1
        thresholds = np.full(LANES, np.inf)
        thresholds[: len(matrices)] = [_threshold(one, self.composition) for one in matrices]

        span = int((bounds[:, -1, 1] - bounds[:, 0, 0]).max())
        families = aligned_zeros((span + 1, 2, LANES), np.float64)
        families += 1
        sums = aligned_zeros((len(PLACINGS), span + width, LANES), np.float64)
        logs = np.zeros((len(bounds), 2, len(PLACINGS), LANES))
        room = LANES, self._columns // width + 1
        found = FoundSites(np.zeros(LANES, np.int64), np.empty(room, np.int64), np.empty(room))
        weigh_windows(self._windows, table, thresholds, families, sums, logs, found)

        region_logs = -np.log(np.exp(-self._if_bound(logs).clip(-100)) + 1 / _MOST_RATIO)
        evidence = np.empty((LANES, len(PLACINGS)))
        rows = region_logs.reshape(evidence.size, -1)
        sum_each(rows, self._counting, np.empty(rows.shape[1]), evidence.ravel())
        return [
            Weighed(
                float(log_sum_exp(evidence[lane]) - np.log(len(PLACINGS))),
                int(evidence[lane].argmax()),
                region_logs[lane],
                self._sites(found.places[lane, :count], found.ratios[lane, :count], width),
            )
            for lane, count in enumerate(found.counts[: len(matrices)])
        ]

    def _if_bound(self, logs: Floats) -> Floats:
        """[lane, placing, region]. The reference of a bound region nearly always has a site."""
        own, moved = logs[:, 0].T, logs[:, 1, :1].T
        unseen = self._counting.unseen
        some = np.where(unseen > 0, 1 - (1 - unseen) * np.exp(-own), 1)
        return np.ascontiguousarray(own + np.log(some) + moved + self._counting.empty_logs)

    def _sites(self, places: Ints, ratios: Floats, width: int) -> Sites:
        firsts, starts = self._windows.bounds[:, 0, 0], places // 2 - width // 2
        regions = np.searchsorted(firsts, starts, "right") - 1
        starts = starts - firsts[regions]
        return Sites(regions, starts, starts + width, places % 2 == 1, np.log(ratios))


def _threshold(matrix: Floats, composition: Floats) -> float:
    """The ratio that makes a site. A short motif could never reach the usual one."""
    return min(_SITE_RATIO, float((matrix / composition).max(axis=1).prod()) / _SHORT_OF_BEST)
