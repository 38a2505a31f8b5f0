"""Weak motifs, which no exact word gives away and no shortlist holds: EM on all windows.

They are weighed on the tree, since over so many weak sites the chain's small errors would add up.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.discovery.candidates import Candidate, Fitter
from phylomotif.discovery.judging import Judge, Judged
from phylomotif.discovery.motif_prior import Shape
from phylomotif.discovery.order import at_best_order
from phylomotif.discovery.word_excess import best_products, excess_counts
from phylomotif.duplicates import repeated_columns
from phylomotif.fitting.centring import ANYWHERE
from phylomotif.fitting.em import Fit, run_em, stepped
from phylomotif.fitting.motifs import MotifFitter, resized
from phylomotif.fitting.sampling import FITTED_COLUMNS, sample
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.windows import AllWindows
from phylomotif.model.matrices import information, similarity
from phylomotif.model.parameters import Background, Motif
from phylomotif.model.settings import NARROWEST
from phylomotif.parallel import Workers

_DIFFUSE_BITS = 8.0
_REGIONS, _SLIGHT = 200, 0.25  # the least that could show one; nats a region that may be its tip
_FRAGMENT = 0.4  # similarity
_TRIES, _ITERATIONS = 6, 10  # starts, or shuffles; steps of EM that tell a start's worth
_POSITION_COST = 6.5  # nats, a little above what the fit gains where there is no motif


def is_diffuse(matrix: Floats) -> bool:
    return bool(information(matrix).sum() < _DIFFUSE_BITS)


class DiffuseSearch:
    def __init__(
        self, fitter: Fitter, judge: Judge, background: Background, workers: Workers
    ) -> None:
        self._fitter, self._judge = fitter, judge
        self._background, self._workers = background, workers
        self._regions, self._settings = fitter.chain.alignments, fitter.settings
        order = np.random.default_rng(self._settings.seed).permutation(len(self._regions))
        count = min(-(-self._regions.column_count // FITTED_COLUMNS), len(order))
        self._parts = np.array_split(order, count)

    def led_by_one(self, found: list[Judged]) -> list[Judged]:
        """If one explains more than these do, it replaces those that are its commonest words."""
        best = max((one.candidate for one in found), key=lambda one: one.evidence)
        count = len(self._regions)
        if count < _REGIONS or (best.evidence > _SLIGHT * count and not is_diffuse(best.matrix)):
            return found
        excess = excess_counts(self._regions, self._settings.both_strands)
        starts = best_products(excess, self._background.composition, _TRIES, self._settings.seed)
        fits = self._workers.map(
            lambda one: self._after(_ITERATIONS, self._of(one)),
            starts[: -(-_TRIES // len(self._parts))],
        )
        start = max(fits, key=_log_ratio).motif
        if self._gains_shuffled(start):
            return found
        first = self._judged(self._at_best_width(self._after(_ITERATIONS**2, start).motif))
        if first.candidate.evidence <= best.evidence or (
            first.fitted is None and best.evidence > 0
        ):
            return found
        matrix = first.candidate.matrix
        return [
            first,
            *(one for one in found if similarity(matrix, one.candidate.matrix)[0] < _FRAGMENT),
        ]

    def refined(self, matrix: Floats) -> Judged:
        return self._judged(self._after(_ITERATIONS**2, self._of(matrix)))

    def _judged(self, fit: Fit[AllWindows]) -> Judged:
        """Each further part of the regions adds its evidence, and then moves the motif a step."""
        motif, log_ratio, fitter = fit.motif, _log_ratio(fit), self._fitter
        if not is_diffuse(motif.matrix) or self._settings.width not in (None, motif.width):
            return self._judge.judged(fitter, fitter.refined(motif.matrix))
        if self._gains_shuffled(motif):
            log_ratio = 0.0
        for part in self._parts[1:] if log_ratio > 0 else ():
            motif, gain = stepped(AllWindows(self._columns(part), motif.width, True), motif)
            log_ratio += gain
        if self._settings.order:
            listed = run_em(self._first.shortlist(motif), motif, 0, self._first.tolerance)
            motif = at_best_order([listed], self._settings, self._first.tolerance)
        shape = Shape(np.empty(0), False, _POSITION_COST * motif.width)
        candidate = Candidate(shape, ANYWHERE, motif.site_probability, motif.matrix, log_ratio)
        return self._judge.on_tree(candidate, motif)

    def _at_best_width(self, motif: Motif) -> Fit[AllWindows]:
        """Widened, and then cut from whichever side costs least."""
        composition, width = self._background.composition, self._settings.width
        margin = max(motif.width // 2, ((width or 0) - motif.width + 1) // 2)
        fits = [self._after(3 * _ITERATIONS, resized(motif, margin, margin, composition))]
        while (last := fits[-1].motif).width > (width or NARROWEST):
            cuts = (resized(last, *sides, composition) for sides in ((-1, 0), (0, -1)))
            fits.append(max((self._after(1, cut) for cut in cuts), key=_log_ratio))
        best = max(fits, key=lambda one: _log_ratio(one) - _POSITION_COST * one.motif.width)
        return self._after(_ITERATIONS**2, last if width else best.motif)

    def _gains_shuffled(self, motif: Motif) -> bool:
        """A weak motif can gain by supplying what the background lacks, such as AT-rich stretches.
        Then it gains with its positions in any order, and that is no motif."""
        orders = np.random.default_rng(0).permuted([range(motif.width)] * _TRIES, axis=1)
        shuffled = (
            replace(motif, probabilities=motif.probabilities[at], rates=motif.rates[at])
            for at in orders
        )
        return (
            sum(self._first.all_windows(motif.width).posterior(one).log_ratio for one in shuffled)
            > 0
        )

    def _of(self, matrix: Floats) -> Motif:
        return replace(
            Motif.from_matrix(matrix, len(self._background.age_nodes)), site_probability=0.9
        )

    def _after(self, iterations: int, motif: Motif) -> Fit[AllWindows]:
        return run_em(
            self._first.all_windows(motif.width), motif, iterations - 1, self._first.tolerance / 4
        )

    @cached_property
    def _first(self) -> MotifFitter:
        return MotifFitter(self._columns(self._parts[0]))

    def _columns(self, part: Ints) -> Columns:
        regions = sample(self._regions.take(part), 2 * FITTED_COLUMNS, self._settings.seed)[0]
        columns = Columns(regions, self._background, self._settings.both_strands)
        return columns.without(repeated_columns(regions))


def _log_ratio(fit: Fit[AllWindows]) -> float:
    return fit.expectation.posterior.log_ratio
