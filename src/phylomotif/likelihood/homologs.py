"""Each species' homolog of a site, by the alignment and by the site's own sequence and place.

A species whose aligned window is no match is compared with its *guide*, the nearest species whose
window is. Either the aligned window is the homolog, or the alignment is wrong here. Then the
homolog is a *copy*, a match nearby, or is not in the input. docs/history.md has the weights.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.descent import weigh_descent
from phylomotif.likelihood.aligned_windows import Places, aligned_windows, best_of_each
from phylomotif.likelihood.own_sequences import Matcher, OwnWindows
from phylomotif.likelihood.presence import PresenceModel

REACH = 500  # the reference's bases on either side of a site, beyond which nothing is read
_SHIFT, _LONGEST_SHIFT = 30.0, 100  # a homolog's distance from where it is expected: mean, most
_MISALIGNED = 0.02  # the odds that an aligned window which is no match is not the homolog
_NEARBY = 10.0  # if it is not, the odds that a copy is, against there being none
_DECAY = 0.25  # the share of a site's bases that are drawn anew as it is lost
_REPLACED = 0.02  # the odds that a homolog has nothing left of those bases
_NEW_MATCHES = 3e-4  # the share of windows that are sites of another origin
# Two bounds on the evidence for a copy where the species has an aligned window too, in nats.
_SAME_BASES = 4.5  # at most for its own bases and place, since it may be a duplicate
_FLANKS_AGAINST = 4.5  # at most against it: a site can be misplaced between flanks that are not
_GAMMAS = 0.1, 0.75  # between two species; rates vary too much along a genome for other values
_SHORTLIST = 3  # of a species' matches near a site; the flanks of only so many are read
_NEGLIGIBLE = -5.0  # log odds of a copy that needs no further evidence against it
_CELLS = 20_000  # sites × species at one time


class Homologs(NamedTuple):
    """Each array is [species, site]."""

    windows: OwnWindows
    aligned: OwnWindows  # what the species would have without its shifted copy
    is_shifted: Bools
    doubts: Floats  # the probability that the window is not the homolog
    copies: Ints  # the start of the likeliest copy, whether or not it was taken
    chances: Floats  # that this is the homolog


def find_homologs(model: PresenceModel, matcher: Matcher, places: Places) -> Homologs:
    aligned, spans = aligned_windows(matcher, places)
    shape = aligned.scores.shape
    copies = OwnWindows._make(map(np.zeros_like, aligned))
    # The log odds that the copy, or the aligned window, is the homolog, against there being none.
    for_copy, for_aligned = np.full(shape, -np.inf), np.full(shape, np.inf)
    step = max(_CELLS // shape[0], 1)
    for first in range(0, shape[1], step):
        some = slice(first, first + step)
        search = _Search(model, matcher, places.at(some), aligned.at(some), spans[..., some])
        cells = np.array([search.rows, first + search.sites])
        for_aligned[*cells] = search.for_aligned
        asked, found, odds = search.likeliest_copies()
        for whole, part in zip((*copies, for_copy), (*found, odds), strict=True):
            whole[*cells[:, asked]] = part

    chances = expit(for_copy - np.logaddexp(for_aligned, 0))
    is_shifted = chances > 0.5
    doubts = expit(np.logaddexp(np.where(is_shifted, -np.inf, for_copy), 0) - for_aligned)
    aligned.scores[doubts > 0.5] = np.nan
    windows = OwnWindows._make(map(partial(np.where, is_shifted), copies, aligned))
    doubts = np.where(doubts > 0.5, 1 - chances, doubts)
    return Homologs(windows, aligned, is_shifted, doubts, copies.starts, chances)


class _Search:
    """Its arrays have an entry for each species and site whose aligned window is no match.

    Methods take the entries that they are `asked` about, one for each window. Evidence is in nats,
    and is [window and flanks, ...] where it has two rows.
    """

    def __init__(
        self,
        model: PresenceModel,
        matcher: Matcher,
        places: Places,
        aligned: OwnWindows,
        spans: Ints,
    ) -> None:
        self._model, self._matcher, self._own = model, matcher, matcher.own
        bounds = self._surroundings(places)
        limits = np.array([self._own.bases(self._own.rows, bound) for bound in bounds])
        guides = _guides(model.distances, aligned.scores, matcher.least)
        is_asked = (guides != self._own.rows) & (limits[1] - limits[0] >= matcher.width)
        is_asked &= ~np.isnan(np.take_along_axis(aligned.scores, guides, axis=0))
        self.rows, self.sites = np.nonzero(is_asked)
        self._guides = guides[is_asked]
        self._limits, self._guide_limits = limits[:, is_asked], limits[:, self._guides, self.sites]
        # The guide's window.
        self._starts, self._is_reverse, self._scores = (
            part[self._guides, self.sites] for part in aligned
        )
        self._is_known, spans = ~np.isnan(aligned.scores[is_asked]), spans[:, is_asked]
        # What could not be aligned has diverged further than the tree says.
        gammas = np.where(self._is_known, model.distances[self.rows, self._guides], 1)
        self._gammas = gammas.clip(*_GAMMAS)
        self._expected = self._expectations(
            spans[0], places.firsts[self.sites], bounds[:, self.sites]
        )

        known = np.flatnonzero(self._is_known)
        window, self._flanks = np.zeros((2, len(self.rows)))
        window[known], self._flanks[known] = self._descent(
            known, self._starts[known], spans[:, known]
        )
        odds = np.logaddexp(window, np.log(_REPLACED)) + self._flanks - np.log(_MISALIGNED)
        self.for_aligned = np.where(self._is_known, odds, -np.inf)

    def likeliest_copies(self) -> tuple[Ints, OwnWindows, Floats]:
        """The entries that have a copy, and each one's likeliest with its log odds."""
        asked, found = self._candidates()
        # A match may also be chance, or a new site.
        others = np.logaddexp(0, found.scores + np.log(_NEW_MATCHES), dtype=float)
        guide = self._starts[asked], self._is_reverse[asked]
        by_window = self._as_copy(asked, found.starts, *guide, with_flanks=False)[0]
        best = best_of_each(asked, by_window - others, _SHORTLIST)
        asked, found, others = asked[best], found.at(best), others[best]

        copied = self._as_copy(asked, found.starts, self._starts[asked], self._is_reverse[asked])
        aligned = self._as_aligned(asked, found.starts)
        otherwise = np.logaddexp(self.for_aligned, 0)[asked]
        odds = self._odds(asked, copied[0] - others, copied[1], aligned)
        likely = np.flatnonzero(odds - otherwise > _NEGLIGIBLE)
        of, rivals = self._as_rivals(asked[likely], found.starts[likely])
        np.logaddexp.at(others, likely[of], rivals - copied[1, likely[of]])
        odds = self._odds(asked, copied[0] - others, copied[1], aligned)

        best = best_of_each(asked, odds)
        asked, found, odds, otherwise = asked[best], found.at(best), odds[best], otherwise[best]

        # Copies that are aligned with each other are all the site, or none is.
        middles = self._own.columns(found.starts + self._matcher.width // 2)
        _, groups = np.unique(
            self.sites[asked] * self._own.offsets[-1] + middles, return_inverse=True
        )
        odds = otherwise + (np.bincount(groups, odds - otherwise) / np.bincount(groups))[groups]
        return asked, found, odds

    def _odds(self, asked: Ints, window: Floats, flanks: Floats, aligned: Floats) -> Floats:
        """From the evidence for copies, and for their being what they are `aligned` with."""
        flanks = flanks - aligned[1]
        bounded = np.minimum(window, _SAME_BASES) + np.log(_NEARBY)
        bounded += np.maximum(flanks, self._flanks[asked] - _FLANKS_AGAINST)
        odds: Floats = np.where(self._is_known[asked], bounded, window + flanks)
        odds -= np.logaddexp(aligned[0], 0)
        return odds

    def _surroundings(self, places: Places) -> Ints:
        """[first and end, site] the columns that may be read."""
        own, columns = self._own, self._own.reference_columns
        first, last = columns.searchsorted([places.firsts, places.lasts])
        lefts = np.where(first < REACH, 0, columns.take(first - REACH, mode="clip"))
        rights = columns.take(last + REACH, mode="clip")
        rights = np.where(last + REACH < len(columns), rights, own.offsets[-1])
        regions = own.regions(places.firsts)
        bounds: Ints = np.clip([lefts, rights], own.offsets[regions], own.offsets[regions + 1])
        return bounds

    def _expectations(self, aligned: Ints, columns: Ints, bounds: Ints) -> Ints:
        """[landmark, entry] where the homolog would start. An unaligned species may have it as far
        as the guide from either end of the unaligned stretch, or of the region."""
        own, unknown = self._own, ~self._is_known
        expected = np.tile(aligned, (5, 1))
        rows, (lefts, rights) = self.rows[unknown], bounds[:, unknown]
        marks = np.clip(
            [*own.unaligned_stretch(rows, columns[unknown]), lefts, rights], lefts, rights
        )
        distances = self._starts[unknown] - own.bases(self._guides[unknown], marks)
        expected[1:, unknown] = own.bases(rows, marks) + distances
        return expected

    def _candidates(self) -> tuple[Ints, OwnWindows]:
        """Matches near a place where the homolog is expected, and the entry that each is for."""
        own, reach = self._own, np.array([[-_LONGEST_SHIFT], [_LONGEST_SHIFT]])
        lows, highs = self._guide_limits
        by_guide = own.bases(self.rows, own.columns((self._starts + reach).clip(lows, highs - 1)))
        firsts, lasts = np.hstack([self._expected + reach[:, None], by_guide[:, None]])
        order = firsts.argsort(axis=0)
        firsts, lasts = (np.take_along_axis(ends, order, 0) for ends in (firsts, lasts))
        ends = np.minimum(np.maximum.accumulate(lasts), self._limits[1] - self._matcher.width) + 1
        firsts = np.maximum(firsts, np.vstack([self._limits[0], ends[:-1]]).clip(self._limits[0]))
        is_open = firsts < ends
        of, found = self._matcher.within(firsts[is_open], ends[is_open])
        asked = np.nonzero(is_open)[1][of]
        # A break may hide bases, so a window across one must not turn "unknown" into a loss.
        is_clear = found.scores >= np.minimum(self._scores[asked], self._model.thresholds[-1])
        is_whole = own.is_whole(found.starts, found.starts + self._matcher.width)
        kept = is_whole | is_clear | self._is_known[asked]
        return asked[kept], found.at(kept)

    def _as_rivals(self, asked: Ints, starts: Ints) -> tuple[Ints, Floats]:
        """The evidence that a window is the copy of each of the guide's other matches, and which
        window that is about."""
        width, sites, (lows, highs) = (
            self._matcher.width,
            self._starts[asked],
            self._guide_limits[:, asked],
        )
        of, rivals = self._matcher.within(
            np.maximum(sites - _LONGEST_SHIFT, lows),
            np.minimum(sites + _LONGEST_SHIFT, highs - width) + 1,
        )
        is_other = 2 * np.abs(rivals.starts - sites[of]) > width
        of, rivals = of[is_other], rivals.at(is_other)
        by_window = self._as_copy(asked[of], starts[of], *rivals[:2], with_flanks=False)[0]
        best = best_of_each(of, by_window, _SHORTLIST)
        of, rivals = of[best], rivals.at(best)
        return of, self._as_copy(asked[of], starts[of], *rivals[:2]).sum(axis=0)

    def _as_aligned(self, asked: Ints, starts: Ints) -> Floats:
        """The evidence that each window is the homolog of what the guide has in its columns."""
        own, width = self._own, self._matcher.width
        firsts, lasts = own.columns(starts + np.array([[0], [width - 1]]))
        begins, ends = own.bases(self._guides[asked], np.array([firsts, lasts + 1]))
        spans, (lows, highs) = np.array([begins, ends - width]), self._guide_limits[:, asked]
        has_half = 2 * (ends - begins) >= width
        known = has_half & ((spans >= lows) & (spans + width <= highs)).all(axis=0)
        known &= 2 * np.abs(begins - self._starts[asked]) > width  # the site itself is no rival
        evidence = np.array([np.full(len(asked), -np.inf), np.zeros(len(asked))])
        evidence[:, known] = self._descent(
            asked[known], starts[known], spans[:, known], is_turned=True
        )
        return evidence

    def _as_copy(
        self, asked: Ints, starts: Ints, sites: Ints, is_reverse: Bools, with_flanks: bool = True
    ) -> Floats:
        """The evidence that windows are copies of these sites of the guide. Their place counts
        with their bases. An insertion parts two places in the species, and not in the guide."""
        own = self._own
        shifts = np.abs(starts - self._expected[:, asked] - sites + self._starts[asked])
        in_guide = np.abs(own.bases(self._guides[asked], own.columns(starts)) - sites)
        shifts = np.where(self._is_known[asked], np.minimum(shifts, in_guide), shifts)
        nearness = np.exp(-np.minimum(shifts / _SHIFT, 50)).mean(axis=0) / (2 * _SHIFT)
        evidence = self._descent(
            asked, sites, np.array([starts, starts]), 1 + is_reverse, with_flanks=with_flanks
        )
        evidence[0] += np.log(nearness)
        return evidence

    def _descent(
        self,
        asked: Ints,
        firsts: Ints,
        seconds: Ints,
        strands: Ints | None = None,
        is_turned: bool = False,
        with_flanks: bool = True,
    ) -> Floats:
        """The evidence for pairs of windows of the guide and the species, or turned about.

        With `strands`, 1 or 2, the second is a site too. Without, it may have been lost.
        """
        ours, theirs = self._guide_limits[:, asked], self._limits[:, asked]
        if is_turned:
            ours, theirs = theirs, ours
        left = np.minimum(firsts - ours[0], seconds[0] - theirs[0])
        right = np.minimum(ours[1] - firsts, theirs[1] - seconds[1]) - self._matcher.width
        gammas, model = self._gammas[asked], self._model
        if strands is None:
            strands, gammas = np.zeros_like(left), gammas + (1 - gammas) * _DECAY
        ratios, evidence = np.exp(model.weights), np.empty((2, len(asked)))
        draws = np.array([np.ones_like(ratios), ratios, ratios[::-1, ::-1]])
        pairs = np.column_stack(
            [firsts, *seconds, left * with_flanks, right * with_flanks, strands]
        )
        rarities = 1 / model.background.probabilities[0]
        weigh_descent(self._own.codes, pairs, gammas, rarities, draws, evidence)
        return evidence


def _guides(distances: Floats, scores: Floats, least: float) -> Ints:
    """[species, site] the nearest species with a match; failing that, with the best window."""
    best = np.nan_to_num(scores, nan=-np.inf).argmax(axis=0)
    guides, nearest = np.tile(best, (len(scores), 1)).T, np.full(scores.T.shape, np.inf)
    for row, is_match in enumerate(scores >= least):
        sites = np.flatnonzero(is_match)
        guides[sites] = np.where(distances[row] < nearest[sites], row, guides[sites])
        nearest[sites] = np.minimum(distances[row], nearest[sites])
    result: Ints = np.where(scores >= least, np.arange(len(scores))[:, None], guides.T)
    return result
