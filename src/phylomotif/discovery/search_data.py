"""The data as the search sees it: all that does not depend on a motif, computed once."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Floats, Ints, normalised
from phylomotif.discovery.base_classes import UNKNOWN, class_ratios, classes_of, on_both_strands
from phylomotif.discovery.duplicates import repeated_columns
from phylomotif.discovery.local_background import (
    NovelBases,
    composition_of,
    conservation,
    predicted,
)
from phylomotif.discovery.motif_prior import TYPES
from phylomotif.discovery.relatives import Sequences, own_sequences
from phylomotif.fitting.centring import PositionalPrior
from phylomotif.kernels.families import COPIED, WORD, Bases, Families, fill_families, list_novel
from phylomotif.kernels.family_sums import Counting
from phylomotif.likelihood.lookups import word_tables, words_of
from phylomotif.likelihood.placement import WindowPriors, distance_bins, summits
from phylomotif.limits import MOTIF_WIDTH
from phylomotif.model.settings import Settings

_BASES, _LEAST_SPECIES, _MOST_SPECIES = 1_200_000, 6, 12
_UNSEEN = 0.05  # the odds that a bound region has no site in the reference
_LOSSES = 1.3  # the rate at which a site is lost, against that at which a base changes
KEPT = 0.75
"""About the share of sites that the other species keep."""
_CONSENSUS = np.abs(TYPES - 0.88).argmin(axis=0)  # [base] the type of a word's letter
# In few and long regions, a tree that is too long finds more motifs (Nettling et al. 2017). It
# would also call chance significant, so the evidence that is reported comes from the true lengths.
_STRETCH, _FEW_REGIONS, _LONG_REGIONS = 0.6, 30, 300
SHARES = 1 / (1 + np.exp(-np.linspace(-5.5, 3.7, 24)))
"""The values that the share of bound regions can take."""
# The assayed factor binds most regions, and a bystander any share.
SHARE_LOGS = np.log(0.95 * normalised(SHARES**7 * (1 - SHARES) ** 2) + 0.05 / len(SHARES))

_LEAST_SCORE = -0.5  # of a novel window alone, for its family to be listed
_LEAST_FAMILIES, _ONE_WINDOW_IN = 600, 60
_MARGIN = MOTIF_WIDTH.most + WORD
_BARRED = -1_000.0


class SiteRates(NamedTuple):
    further: float = 0.2  # of the reference's sites in a bound region, which has at least one
    moved: float = 0.3  # the sites that another species expects, if none of its region is aligned


class FamilyList(NamedTuple):
    families: Families
    rows: Ints  # [family] its first in `Bases.members`
    placement: WindowPriors  # of the families in the reference
    moved_priors: Floats  # [family] of the others
    depth: float

    def priors(self, placing: PositionalPrior, rates: SiteRates) -> Floats:
        """[family] the prior odds of a site, if its region is bound."""
        own = self.placement.priors(placing.weights, placing.offset)
        return rates.further * own + rates.moved * self.moved_priors


class SearchData:
    def __init__(self, alignments: Alignments, settings: Settings) -> None:
        self.alignments, self.strands = alignments, 1 + settings.both_strands
        self.has_summits = settings.centring and alignments.has_summits
        species = np.clip(_BASES // alignments.column_count, _LEAST_SPECIES, _MOST_SPECIES)
        sequences = own_sequences(alignments, 1 if settings.model == "reference" else int(species))
        self.sequences, self.novel = sequences, NovelBases.of(sequences)
        indices, bases = self.novel.indices, sequences.bases
        self.composition = composition_of(self.novel)
        self._set_types(TYPES[1:])

        gammas, fresh_returns, distances, weights = conservation(sequences, self.novel)
        self._kept = np.repeat(np.exp(-_LOSSES * distances), len(alignments))
        excesses = np.ones(len(bases), np.float32)
        excesses[indices] = predicted(self.novel, settings.flank_order)
        excesses[indices] /= self.composition[self.novel.bases & 3]
        excesses = np.where(bases == bases[sequences.origins], excesses[sequences.origins], 1)
        stretch = _STRETCH * min(_FEW_REGIONS / len(alignments), 1)
        if len(alignments.species) <= species:  # or it also stands in for the species left out
            stretch *= min(float(alignments.lengths.mean()) / _LONG_REGIONS, 1) ** 2
        classes, self.true_classes = (
            classes_of(bases, sequences.relatives, factor * gammas, fresh_returns, excesses)
            for factor in (1 + stretch, 1)
        )
        members, self._rows = _members(sequences, indices)
        self.bases = Bases(on_both_strands(classes), members, sequences.bounds)
        self._true_bases = self.bases._replace(classes=on_both_strands(self.true_classes))

        logs = self.ratios.logs[classes, _CONSENSUS[bases[sequences.origins] & 3]]
        # [2, novel] the log ratio of a position that wants this base: alone, and with all below it
        self.consensus_gains = np.stack(
            [logs[indices], np.bincount(sequences.origins, logs)[indices]]
        )

        usable = bases != MISSING
        usable[: alignments.column_count] &= ~repeated_columns(alignments)
        self._set_usable(usable)
        self._set_priors(weights * usable[indices])
        self._usual_counting = self._counting(SiteRates())

    def without(self, erased: Bools) -> Self:
        """The same data, where no novel window may touch these bases."""
        other = copy(self)
        other._set_usable(self.usable & ~erased)
        return other

    def is_centred_like(self, other: Self) -> bool:
        """Whether a distance from the summit, or else from the middle, means the same in both."""
        if self.has_summits or other.has_summits:
            return self.has_summits == other.has_summits
        return bool(np.ptp(np.append(self.alignments.lengths, other.alignments.lengths)) <= 1)

    def with_types(self, matrix: Floats) -> Self:
        """The same data, where the types after the flat one are these [position, base] rows."""
        other = copy(self)
        other._set_types(matrix)
        return other

    def shortlist(self, types: Floats, depth: float = 1.0) -> FamilyList:
        """The families whose novel window alone is likely enough under [position, type] shares.

        A greater `depth` lists so many times more.
        """
        logs = types @ np.log(self.types / self.composition)
        width, half = len(logs), len(logs) // 2
        windows, least = self._prior_logs.size, np.float32(_LEAST_SCORE - np.log(depth))
        chosen, scores = np.empty(windows, np.int64), np.empty(windows, np.float32)
        words, tables = self._words[_MARGIN - half :], word_tables(logs, _BARRED)
        count = list_novel(words, self._padded, tables, self._prior_logs, least, chosen, scores)
        chosen, most = chosen[:count], int(depth * max(windows // _ONE_WINDOW_IN, _LEAST_FAMILIES))
        if count > most:
            chosen = np.sort(chosen[np.argpartition(scores[:count], -most)[-most:]])
        novel, strands = chosen >> 1, chosen & 1
        rows = self._rows[novel]
        firsts = np.append(0, np.cumsum(self._rows[novel + 1] - rows)).astype(np.uint32)
        middles = np.empty(firsts[-1], np.int32)
        parents, sequences = np.empty((2, len(middles)), np.uint32)
        classes = np.empty((len(middles), width + -width % COPIED), np.uint16)
        families = Families(
            firsts, strands, self.regions[novel], middles, parents, sequences, classes, width
        )
        fill_families(self.bases, rows, UNKNOWN, families)
        distances = (self._distances[novel] + width / 2 - half - 0.5) * (1 - 2 * strands)
        bounds = np.searchsorted(novel, self.region_bounds)
        placement = WindowPriors(
            distance_bins(distances), self._own_priors[novel], bounds, self._placement
        )
        return FamilyList(families, rows, placement, self._moved_priors[novel], depth)

    def at_true_lengths(self, shortlist: FamilyList) -> FamilyList:
        """The same families, on branches that are not stretched."""
        families = shortlist.families
        families = families._replace(classes=np.empty_like(families.classes))
        fill_families(self._true_bases, shortlist.rows, UNKNOWN, families)
        return shortlist._replace(families=families)

    def counting(self, rates: SiteRates) -> Counting:
        return self._usual_counting if rates == SiteRates() else self._counting(rates)

    def _counting(self, rates: SiteRates) -> Counting:
        unseen = _UNSEEN * rates.further * self._has_reference
        own = np.log(np.expm1(rates.further) + unseen) * self._has_reference
        empty_logs = -own - rates.moved * self._unaligned
        siteless_logs = empty_logs + np.log(unseen + ~self._has_reference)
        return Counting(SHARES, SHARE_LOGS, empty_logs, unseen, siteless_logs, self._kept)

    def word_priors(self, positional_weights: Floats) -> Floats:
        """[novel] the probability that a region's site is centred here, on one strand."""
        priors: Floats = self._placement.priors(positional_weights, 0.0)[:: self.strands]
        return priors + self._moved_priors

    def _set_types(self, matrix: Floats) -> None:
        self.types: Floats = np.vstack([self.composition, matrix])  # [type, base]
        self.ratios = class_ratios(self.types)

    def _set_usable(self, usable: Bools) -> None:
        self.usable = usable
        # An unknown base before each sequence keeps windows within theirs.
        sequences = self.sequences.sequences
        places = np.arange(len(usable)) + sequences + _MARGIN
        codes = np.full(len(usable) + len(self.sequences.bounds) + 2 * _MARGIN, MISSING, np.uint8)
        codes[places[usable]] = self.sequences.bases[usable]
        self._words = words_of(codes)
        self._padded = (places[self.novel.indices] - _MARGIN).astype(np.uint32)

    def _set_priors(self, weights: Floats) -> None:
        count, indices, strands = len(self.alignments), self.novel.indices, self.strands
        sequences = self.sequences.sequences[indices]
        self.regions: Ints = sequences % count  # [novel]
        self.region_bounds = np.searchsorted(self.regions, np.arange(count + 1))
        is_own, mean = sequences < count, max(weights.sum(), 1e-9) / max((weights > 0).sum(), 1)
        totals = np.bincount(self.regions, weights * is_own, count)
        self._own_priors = weights * is_own / np.maximum(strands * totals, 1e-9)[self.regions]
        lengths = np.diff(self.sequences.bounds)[sequences]
        lengths = np.maximum(lengths, self.alignments.lengths[self.regions])
        self._moved_priors = weights * ~is_own / (strands * mean * lengths)
        self._prior_logs = np.full((len(indices), 2), _BARRED, np.float32)
        self._prior_logs[:, :strands] = np.log(np.maximum(weights / mean, 1e-300))[:, None]

        self._distances = indices + 0.5 - summits(self.alignments)[self.regions]
        self._placement = WindowPriors(
            distance_bins(np.outer(self._distances, [1.0, -1.0][:strands]).ravel()),
            np.repeat(self._own_priors, strands),
            strands * self.region_bounds,
        )
        self._has_reference = totals > 0
        self._unaligned = strands * np.bincount(self.regions, self._moved_priors, count)


def log_ratios_by_share(region_logs: Floats) -> Floats:
    """[share] the log ratio of all regions at each of SHARES, given each one's if it is bound."""
    by_region = np.logaddexp(np.log(SHARES) + region_logs[:, None], np.log1p(-SHARES))
    logs: Floats = by_region.sum(axis=0)
    return logs


def _members(sequences: Sequences, novel: Ints) -> tuple[Ints, Ints]:
    """`Bases.members`, and [novel + 1] each family's first row there."""
    origins = sequences.origins
    sizes, ranks = np.ones(len(origins), np.uint8), np.zeros(len(origins), np.uint8)
    for tied in sequences.tied():
        ranks[tied] = earlier = sizes[origins[tied]]
        sizes[origins[tied]] = earlier + 1
    firsts, rows = (
        np.append(0, np.cumsum(sizes[novel], dtype=int)),
        np.empty(len(origins), np.int32),
    )
    rows[novel] = firsts[:-1]
    rows = rows.take(origins) + ranks
    members = np.empty((len(origins), 3), np.int32)
    members[rows, 0], members[rows, 2] = (
        np.arange(len(origins), dtype=np.int32),
        sequences.sequences,
    )
    members[rows, 1] = ranks.take(sequences.relatives) * (sequences.relatives >= 0)
    return members, firsts
