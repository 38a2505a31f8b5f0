"""Take a start to its nearest optimum, by variational Bayes on a shortlist of families.

A candidate's evidence is a lower bound on the log Bayes factor of "some motif" against "none": the
log likelihood ratio of its sites, less what it costs to find its shape and its place about the
summit. The same number chooses its width, its symmetry and its placing.
"""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.discovery.motif_prior import TYPES, Shape, best_run, shape_near, shape_of
from phylomotif.discovery.type_logs import TypeLogs
from phylomotif.fitting.centring import ANYWHERE, CENTRED, PositionalPrior, fitted_placing
from phylomotif.likelihood.placement import distance_bins
from phylomotif.model.matrices import information
from phylomotif.model.settings import NARROWEST, Settings
from phylomotif.species_chain.chain import Claims, SpeciesChain
from phylomotif.species_chain.shortlist import shortlist
from phylomotif.species_chain.weighing import SitePriors, Weighing

_MARGIN = 12  # positions tried on each side at once
_ROUNDS, _ITERATIONS = 4, 8
_TOLERANCE = 0.05, 0.002  # nats, and more for each site
_FLAT = 0.08  # a position is flat if it adds less than this to a site's log ratio
_DOUBT = 1.6  # with few sites the evidence is strict enough by itself
_LEAST_BITS = 5.0
_MANY_WINDOWS = 40  # if the sites are spread over fewer, their counts move a motif freely enough
_LISTED_ODDS, _LISTED_RATIO = 3e-3, 100.0  # a window is listed if its bases give it either
_FAINT = 0.02  # the least odds of a site that lays claim to its bases
_START_SITES = 30.0  # what a given matrix is worth
_REPEAT_REACH, _ALIKE = 150, 0.15


class Candidate(NamedTuple):
    shape: Shape
    placing: PositionalPrior
    share: float  # of the regions that are bound
    matrix: Floats  # [position, base] the posterior mean
    log_ratio: float = 0.0  # of its sites

    @property
    def cost(self) -> float:
        return self.shape.cost + self.placing.cost

    @property
    def evidence(self) -> float:
        return self.log_ratio - self.cost


class Fit(NamedTuple):
    """A candidate with its sites, which take far more memory."""

    candidate: Candidate
    weighing: Weighing


class Fitter:
    def __init__(self, chain: SpeciesChain, settings: Settings) -> None:
        self.chain, self.settings, self._width = chain, settings, settings.width
        self.types = TypeLogs(chain.composition)

    def on(self, chain: SpeciesChain) -> "Fitter":
        """For another view of the same chain."""
        other = copy(self)
        other.chain = chain
        return other

    def given(self, claims: Sequence[Claims]) -> "Fitter":
        return self.on(self.chain.given(claims))

    def claims(self, fit: Fit) -> tuple[Claims, bool]:
        """On its sites, and as far about them as they are alike; and whether that is far.

        So the first piece of a repeat stands for the whole of it.
        """
        (listed, _, odds, *_), count = fit.weighing, fit.weighing.site_count
        logs = self.types.expected(fit.weighing, _REPEAT_REACH)
        gains = logs.max(axis=1) - _ALIKE * count - 2 * _DOUBT
        before, after = (
            int(np.cumsum(np.append(0, side[-_REPEAT_REACH:])).argmax())
            for side in (gains[::-1], gains)
        )
        whole = np.arange(-before, listed.families.width + after)
        if before + after >= _MARGIN:
            return listed.claims(odds, whole).outright(), True
        return listed.claims(odds, least=_FAINT), False

    def start(self, shape: Shape, placing: PositionalPrior, share: float) -> Candidate:
        return Candidate(shape, placing, share, shape.types @ self.types.probabilities)

    def fitted(self, start: Candidate, iterations: int = 0) -> Fit:
        """At the same width, on one shortlist."""
        shape, placing = start.shape, start.placing
        weights = shape.types @ np.log(self.types.probabilities / self.chain.composition)
        least_ratio = min(_LISTED_ODDS * self.chain.windows / start.share, _LISTED_RATIO)
        priors = SitePriors(listed := shortlist(self.chain, weights, least_ratio), placing)
        best = self._weighed(shape, placing, priors)
        for iteration in range(iterations):
            before = best
            shape = shape_of(self.types.expected(best.weighing), shape.is_palindrome)
            if _has_faded(shape, best.candidate.shape):
                break
            if placing.is_centred and iteration % 2 == 0:
                placing = self._placing_of(best, placing)
                priors = SitePriors(listed, placing)
            best = self._weighed(shape, placing, priors)
            if iteration and not _has_gained(best, before, 1):
                break
        return best

    def reweighed(self, fit: Fit) -> Fit:
        """The same candidate and shortlist, under this view's claims."""
        (shape, placing, *_), listed = fit.candidate, fit.weighing.shortlist
        listed = listed._replace(free=self.chain.free(listed.places, listed.families.width))
        return self._weighed(shape, placing, SitePriors(listed, placing))

    def resized(self, fit: Fit, is_palindrome: bool, iterations: int) -> Fit:
        """Fitted on the run of positions, in and about the start, that its sites support."""
        (shape, placing, share, *_), width = fit.candidate, len(fit.candidate.matrix)
        margin = max(_MARGIN, ((self._width or 0) - width + 1) // 2)
        weighing, count = fit.weighing, fit.weighing.site_count
        squares = float(np.square(weighing.shortlist.novel(weighing.sites)).sum())
        if are_many := count**2 > _MANY_WINDOWS * squares:
            logs = self.types.one_by_one(weighing, shape, margin)
        else:
            logs = self.types.expected(weighing, margin)
        # With many sites the evidence alone would take in any slight bias.
        least_worth = max(_FLAT * squares - _DOUBT, 0.0)
        run, _ = best_run(logs - least_worth, is_palindrome, self._width)
        placing = placing.moved((run.start + run.stop - len(logs)) / 2)
        new = shape_of(logs[run], is_palindrome)
        new = self.types.settled(new, count) if are_many else new
        found = self.fitted(self.start(new, placing, share), iterations)
        return fit if self._may_stay(fit) and _has_faded(found.candidate.shape, shape) else found

    def short_run(self, start: Candidate) -> Fit:
        """A few steps: enough to tell a promising start from a poor one."""
        return self.resized(self.fitted(start, 2), False, 3)

    def converged(self, start: Candidate, keep_positions: bool = False) -> Fit:
        """With the placing that has most evidence, and likewise the width and symmetry."""

        def refitted(first: Fit) -> Fit:
            if keep_positions:
                return self.fitted(first.candidate, 2 * _ITERATIONS)
            return self._at_best_width(first, first.candidate.shape.is_palindrome)

        best = refitted(self.fitted(start))
        if self.settings.centring:
            shape, placing = best.candidate[:2]
            other = ANYWHERE if placing.is_centred else self._placing_of(best, CENTRED)
            trial = self._weighed(shape, other, SitePriors(best.weighing.shortlist, other))
            if trial.candidate.evidence > best.candidate.evidence - 2:
                best = _better(best, refitted(trial))
        if self.chain.strands == 2 and not keep_positions:
            logs = self.types.expected(best.weighing, _MARGIN)
            plain, symmetric = (best_run(logs, either, self._width)[1] for either in (False, True))
            if symmetric > min(0.7 * plain, plain) - 3:
                best = _better(best, self._at_best_width(best, True))
        return best

    def honest(self, candidate: Candidate) -> Candidate:
        """With the evidence that it has on branches of the true lengths."""
        if not self.chain.is_stretched:
            return candidate
        return self.on(self.chain.at_true_lengths()).fitted(candidate).candidate

    def near(self, matrix: Floats) -> Fit:
        """After a few steps from a [position, base] matrix without zeros."""
        return self.fitted(
            self.start(shape_near(matrix, _START_SITES), ANYWHERE, 0.5), _ITERATIONS // 2
        )

    def refined(self, matrix: Floats) -> Fit:
        """From a given motif, whose positions stay unless another width is asked for."""
        start = self.near(matrix)
        if self._width not in (None, len(matrix)):
            start = self.resized(start, False, _ITERATIONS // 2)
        return self.converged(start.candidate, keep_positions=True)

    def _may_stay(self, fit: Fit) -> bool:
        width = len(fit.candidate.matrix)
        return width == self._width if self._width else width >= NARROWEST

    def _weighed(self, shape: Shape, placing: PositionalPrior, priors: SitePriors) -> Fit:
        weighing = priors.weigh_whole(self.types.table(shape), self.types.masses(shape))
        candidate = self.start(shape, placing, weighing.share)
        return Fit(candidate._replace(log_ratio=weighing.log_ratio), weighing)

    def _at_best_width(self, start: Fit, is_palindrome: bool) -> Fit:
        best = self.resized(start, is_palindrome, _ITERATIONS)
        if is_palindrome == start.candidate.shape.is_palindrome and self._may_stay(start):
            best = _better(best, start)
        for _ in range(_ROUNDS - 1):
            before, best = best, _better(best, self.resized(best, is_palindrome, _ITERATIONS))
            if not _has_gained(best, before, _ITERATIONS):
                break
        return best

    def _placing_of(self, fit: Fit, start: PositionalPrior) -> PositionalPrior:
        bins = distance_bins(fit.weighing.shortlist.distances)
        length = self.chain.windows / self.chain.strands
        return fitted_placing(bins, fit.weighing.reference_sites, length, start)


def _has_gained(fit: Fit, before: Fit, iterations: int) -> bool:
    gain = fit.candidate.evidence - before.candidate.evidence
    return gain > iterations * (
        _TOLERANCE[0] + _TOLERANCE[1] * fit.candidate.share * len(fit.weighing.region_logs)
    )


def _has_faded(shape: Shape, earlier: Shape) -> bool:
    """Where there is no motif the fit ends flat. The last guess before that says more."""
    now = information(shape.types @ TYPES).sum()
    return bool(now < _LEAST_BITS and now < information(earlier.types @ TYPES).sum())


def _better(one: Fit, other: Fit) -> Fit:
    return other if other.candidate.evidence > one.candidate.evidence else one
