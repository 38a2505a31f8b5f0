"""Take a motif to its nearest optimum, spending the E-step only on windows that can matter.

A pass over all windows picks a shortlist, EM runs on that, and the two alternate. Where the pass
would be slow (an order above 0 on a tree, or many species) it uses a cheaper stand-in of the
motif. The shortlist is always scored by the model itself.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.fitting.em import Fit, run_em
from phylomotif.fitting.shrinkage import motif_pseudocounts
from phylomotif.kernels.em import fill_chain
from phylomotif.kernels.zoops import Posterior
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.windows import AllWindows, Shortlist
from phylomotif.model.chain import raised
from phylomotif.model.parameters import Motif

_LEAST_POSTERIOR = 2e-4
_WINDOWS_A_REGION = 8  # on average, at most
_ONE_WINDOW_IN = 60  # or this many, where regions are long
_LEAST_SHORTLIST = 2_000
_SHORTLISTED_SHARE = 0.7  # of the posterior; with less, EM stays with the windows that it began on

ShortlistFit = Fit[Shortlist]


class MotifFitter:
    """The data as a search sees it, at any width."""

    def __init__(self, columns: Columns, screen: Columns | None = None) -> None:
        """`screen` has the same columns with fewer species."""
        self.columns, self.screen = columns, screen or columns
        self.tolerance = 0.01 + 1e-4 * len(columns.alignments)
        self._windows = lru_cache(maxsize=3)(lambda data, width: AllWindows(data, width, True))

    def without(self, masked: Bools) -> "MotifFitter":
        screen = None if self.screen is self.columns else self.screen.without(masked)
        return MotifFitter(self.columns.without(masked), screen)

    def site_columns(self, fit: ShortlistFit) -> Bools:
        """[column] whether a likely site covers it, second sites in a region included."""
        width = fit.motif.width
        ratios = self._windows(self.screen, width).log_ratios(self._stand_in(fit.motif))
        windows_a_region = len(ratios) / len(self.columns.alignments)
        is_site = ratios > np.log(windows_a_region / 2)
        is_site[fit.windows.steps[fit.expectation.posterior.by_window > 0.25]] = True
        starts, _ = self.columns.places(np.flatnonzero(is_site), width)
        covered = np.zeros(len(self.columns.usable), bool)
        covered[starts[:, None] + np.arange(width)] = True
        return covered

    def all_windows(self, width: int) -> AllWindows:
        return self._windows(self.columns, width)

    def shortlist(self, motif: Motif) -> Shortlist:
        posterior = self._windows(self.screen, motif.width).posterior(self._stand_in(motif))
        least = _LEAST_POSTERIOR / (1 if self.is_cheap(motif.order) else 20)
        return Shortlist(self.all_windows(motif.width), self._likeliest(posterior, least))

    def suits_a_shortlist(self, posterior: Posterior) -> bool:
        listed = posterior.windows[:, self._likeliest(posterior, _LEAST_POSTERIOR)]
        return bool(listed.sum() >= _SHORTLISTED_SHARE * posterior.windows.sum())

    def is_cheap(self, order: int) -> bool:
        """Whether the model itself can be afforded on all windows."""
        return (order == 0 or self.columns.has_separate_rows) and self.screen is self.columns

    def converged(self, motif: Motif, rounds: int = 6) -> ShortlistFit:
        fit = run_em(self.shortlist(motif), motif, 25, self.tolerance)
        for _ in range(rounds - 1):
            before = fit.objective
            fit = run_em(self.shortlist(fit.motif), fit.motif, 25, self.tolerance)
            if fit.objective - before < 5 * self.tolerance:
                break
        return fit

    def resized(
        self, fit: ShortlistFit, left: int, right: int, iterations: int = 4
    ) -> ShortlistFit:
        """The same sites with positions added on each side, or taken off if negative."""
        motif = resized(fit.motif, left, right, self.columns.background.composition)
        likely = self._likeliest(fit.expectation.posterior, _LEAST_POSTERIOR)
        steps = fit.windows.steps[likely] + right
        windows = self.all_windows(motif.width)
        shortlist = Shortlist(windows, steps[(steps >= 0) & (steps < windows.count)])
        return run_em(shortlist, motif, iterations, self.tolerance)

    def shifted(self, fit: ShortlistFit) -> ShortlistFit:
        """Slide the motif sideways for as long as that raises the objective."""
        for _ in range(fit.motif.width):
            trials = [self.resized(fit, -shift, shift) for shift in (-3, -1, 1, 3)]
            best = max(trials, key=lambda trial: trial.objective)
            if best.objective > fit.objective:
                best = self.converged(best.motif)
            if best.objective <= fit.objective + self.tolerance:
                break
            fit = best
        return fit

    def both_ways(self, fit: ShortlistFit) -> list[ShortlistFit]:
        """An order-0 fit, and its reverse complement where a higher order could prefer that.

        On a tree, a chain fits better one way round than the other.
        """
        if self.columns.strands == 1 or self.is_cheap(1):
            return [fit]
        return [fit, self.converged(fit.motif.turned(), rounds=1)]

    def at_order(self, fit: ShortlistFit, order: int, shrinkage: bool) -> ShortlistFit:
        """The fit at an order no lower than its own."""
        motif = replace(fit.motif, probabilities=raised(fit.motif.probabilities, order))
        if not shrinkage:
            return self.converged(motif)
        return shrunk_fit(self.shortlist(fit.motif), motif, self.tolerance)

    def _stand_in(self, motif: Motif) -> Motif:
        if self.is_cheap(motif.order):
            return motif
        motif = motif.at_order_0()
        return motif if self.screen is self.columns else with_even_ages(motif, self.screen)

    def _likeliest(self, posterior: Posterior, least: float) -> Ints:
        weights = posterior.by_window
        chosen = np.flatnonzero(weights > least)
        by_regions = _WINDOWS_A_REGION * len(self.columns.alignments)
        most = max(by_regions, len(self.columns.widest) // _ONE_WINDOW_IN, _LEAST_SHORTLIST)
        if len(chosen) > most:
            chosen = np.sort(chosen[np.argpartition(weights[chosen], -most)[-most:]])
        return chosen


def shrunk_fit(shortlist: Shortlist, motif: Motif, tolerance: float) -> ShortlistFit:
    """EM with each order shrunk towards the one below, refreshed between two runs."""
    composition = shortlist.columns.background.composition
    for _ in range(2):
        draws = shortlist.expectation(motif).events.draws
        fit = run_em(shortlist, motif, 15, tolerance, motif_pseudocounts(draws, composition))
        motif = fit.motif
    return fit


def with_even_ages(motif: Motif, columns: Columns) -> Motif:
    """The motif, fit for columns on another tree."""
    ages = len(columns.background.age_nodes)
    return replace(motif, age_weights=np.full(ages, 1 / ages))


def resized(motif: Motif, left: int, right: int, composition: Floats) -> Motif:
    """The motif with neutral positions added on each side, or positions taken off if negative."""
    kept = np.arange(-left, motif.width + right)
    is_old = (kept >= 0) & (kept < motif.width)
    kept = np.clip(kept, 0, motif.width - 1)
    rows = np.where(is_old[:, None, None], motif.probabilities[kept], composition)
    table = np.empty(rows.shape)
    fill_chain(rows, np.zeros(rows.shape), table)
    offset = motif.summit_offset + (right - left) / 2 if motif.is_centred else 0.0
    rates = np.where(is_old, motif.rates[kept], 1.0)
    return replace(motif, probabilities=table, rates=rates, summit_offset=offset)
