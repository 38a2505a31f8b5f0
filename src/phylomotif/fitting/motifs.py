"""Take a motif to its nearest optimum, spending the E-step only on windows that can matter.

A pass over all windows picks a shortlist, EM runs on that, and the two alternate. Where the pass
would be slow (an order above 0 on a tree) it uses the motif's order-0 marginals.
The shortlist is always scored by the model itself.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.fitting.em import Fit, run_compiled_em, run_em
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

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.tolerance = 0.01 + 1e-4 * len(columns.alignments)
        self.all_windows = lru_cache(maxsize=3)(lambda width: AllWindows(columns, width, True))

    def shortlist(self, motif: Motif) -> Shortlist:
        stand_in = motif if self.is_cheap(motif.order) else motif.at_order_0()
        posterior = self.all_windows(motif.width).posterior(stand_in)
        least = _LEAST_POSTERIOR / (1 if self.is_cheap(motif.order) else 20)
        return Shortlist(self.all_windows(motif.width), self._likeliest(posterior, least))

    def suits_a_shortlist(self, posterior: Posterior) -> bool:
        listed = posterior.windows[:, self._likeliest(posterior, _LEAST_POSTERIOR)]
        return bool(listed.sum() >= _SHORTLISTED_SHARE * posterior.windows.sum())

    def is_cheap(self, order: int) -> bool:
        """Whether the model itself can be afforded on all windows."""
        return order == 0 or self.columns.has_separate_rows

    def converged(self, motif: Motif, rounds: int = 6) -> ShortlistFit:
        fit = run_compiled_em(self.shortlist(motif), motif, 25, self.tolerance)
        for _ in range(rounds - 1):
            before = fit.objective
            fit = run_compiled_em(self.shortlist(fit.motif), fit.motif, 25, self.tolerance)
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
        return run_compiled_em(shortlist, motif, iterations, self.tolerance)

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

    @property
    def prefers_a_strand(self) -> bool:
        """On a tree, a chain above order 0 fits better one way round than the other."""
        return self.columns.strands == 2 and not self.is_cheap(1)

    def both_ways(self, fit: ShortlistFit) -> list[ShortlistFit]:
        """An order-0 fit, and its reverse complement where a higher order could prefer that."""
        if not self.prefers_a_strand:
            return [fit]
        return [fit, self.converged(fit.motif.turned(), rounds=1)]

    def at_order(self, fit: ShortlistFit, order: int, shrinkage: bool) -> ShortlistFit:
        """The fit at an order no lower than its own."""
        motif = replace(fit.motif, probabilities=raised(fit.motif.probabilities, order))
        if not shrinkage:
            return self.converged(motif)
        return shrunk_fit(self.shortlist(fit.motif), motif, self.tolerance)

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
