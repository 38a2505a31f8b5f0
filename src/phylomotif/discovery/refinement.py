"""From a rough start to a finished motif: its place about the summit, its width and its order."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.discovery.evidence import SIGNIFICANT, evidence, position_evidence
from phylomotif.fitting.centring import centred, recentred
from phylomotif.fitting.em import run_em
from phylomotif.fitting.motifs import MotifFitter, ShortlistFit, resized, shrunk_fit, with_even_ages
from phylomotif.likelihood.columns import Columns
from phylomotif.model.matrices import similarity
from phylomotif.model.parameters import Motif
from phylomotif.model.settings import HIGHEST_ORDER, Settings

NARROWEST, WIDEST = 6, 30
_MARGIN = 5  # positions tried on each side in one round
_FLAT = 0.08  # a position is flat if it adds less than this to a site's log ratio
_DOUBT = 1.6  # with few sites the evidence is strict enough by itself
_UNCHANGED = 0.9  # similarity
_EDGE, _EDGE_BITS = 3, 0.2
_ORDER_MARGIN = 3.0  # of evidence, for each order


class Candidate(NamedTuple):
    fit: ShortlistFit
    evidence: float

    @classmethod
    def of(cls, fit: ShortlistFit) -> "Candidate":
        return cls(fit, evidence(fit))

    @property
    def motif(self) -> Motif:
        return self.fit.motif


def first_motif(fitter: MotifFitter, matrix: Floats, settings: Settings, margin: int = 0) -> Motif:
    background = fitter.columns.background
    motif = Motif.from_matrix(matrix, len(background.age_nodes))
    margin = min(margin, _room(fitter, motif.width))
    motif = resized(motif, margin, margin, background.composition)
    return centred(motif) if settings.centring else motif


def after_short_run(fitter: MotifFitter, motif: Motif) -> Candidate:
    """A few steps of EM: enough to tell a promising start from a poor one."""
    fit = run_em(fitter.shortlist(motif), motif, 3, fitter.tolerance)
    return Candidate.of(run_em(fit.windows, recentred(fit), 6, fitter.tolerance))


def sized(fitter: MotifFitter, candidate: Candidate, width: int | None) -> Candidate:
    """At the given width, or else at the one that the data support."""
    best = _resized(fitter, candidate.fit, None)
    for _ in range(WIDEST // _MARGIN):
        trial = _resized(fitter, best.fit, None)
        gain = _worth(trial) - _worth(best)
        best = trial if gain > 0 else best
        if gain < 10 * fitter.tolerance:
            break
    return best if width is None else _resized(fitter, best.fit, width)


def finished(
    fitter: MotifFitter, motif: Motif, settings: Settings, may_turn: bool = True
) -> Candidate:
    """Converged, about the summit only if the data say so, and at the order given or supported."""
    if len(motif.age_weights) != len(fitter.columns.background.age_nodes):
        motif = with_even_ages(motif, fitter.columns)
    best = Candidate.of(fitter.converged(motif, rounds=2))
    if motif.is_centred:
        anywhere = Candidate.of(fitter.converged(best.motif.placed_anywhere(), rounds=1))
        best = max(best, anywhere, key=lambda candidate: candidate.evidence)
    # The evidence stays that of order 0, the only one whose prior is fixed before the data.
    if settings.order == 0 or (settings.order is None and best.evidence < SIGNIFICANT):
        return best
    fits = fitter.both_ways(best.fit) if may_turn else [best.fit]
    if settings.order:
        raised = (fitter.at_order(fit, settings.order, settings.shrinkage) for fit in fits)
        return Candidate(max(raised, key=evidence), best.evidence)
    chosen = best
    for order in range(1, HIGHEST_ORDER + 1):
        trials = (Candidate.of(fitter.at_order(fit, order, shrinkage=True)) for fit in fits)
        trial = max(trials, key=lambda candidate: candidate.evidence)
        if trial.evidence < chosen.evidence + _ORDER_MARGIN:
            break
        chosen, fits = trial, [trial.fit]
    return Candidate(chosen.fit, best.evidence)


def polished(candidate: Candidate, screen: Columns | None) -> Motif:
    """Fitted against the model's own background, which is what it will be scored against.

    It is left as it is if it would use the chance to become something else.
    """
    motif, columns = candidate.motif, candidate.fit.windows.columns
    fitter = MotifFitter(columns.against(columns.background_logs.columns), screen)
    if motif.order:
        exact = shrunk_fit(fitter.shortlist(motif), motif, fitter.tolerance).motif
    else:
        exact = fitter.converged(motif, rounds=2).motif
    return exact if similarity(exact.matrix, motif.matrix)[0] > _UNCHANGED else motif


def with_likely_edges(fitter: MotifFitter, candidate: Candidate) -> Candidate:
    """Add the edges that the sites show, though they are too few to prove them.

    The evidence stays that of the narrower motif, and the new positions get no say in the sites.
    """
    margin = min(_EDGE, (WIDEST - candidate.motif.width) // 2, _room(fitter, candidate.motif.width))
    if candidate.motif.order or margin <= 0:
        return candidate
    matrix = fitter.resized(candidate.fit, margin, margin, iterations=1).motif.matrix
    spare = (matrix * np.log2(4 * matrix)).sum(axis=1) - _EDGE_BITS
    outwards = spare[:margin][::-1], spare[-margin:]
    left, right = (int(np.cumsum(np.append(0, side)).argmax()) for side in outwards)
    if not left + right:
        return candidate
    return Candidate(fitter.resized(candidate.fit, left, right, iterations=1), candidate.evidence)


def _resized(fitter: MotifFitter, fit: ShortlistFit, width: int | None) -> Candidate:
    """Widen the motif on its own sites, keep the best run of positions, and fit that."""
    now = fit.motif.width
    margin = min(max(_MARGIN, ((width or 0) - now + 1) // 2), _room(fitter, now))
    wide = fitter.resized(fit, margin, margin, iterations=2)
    sums = np.cumsum(np.append(0, _position_worths(wide)))
    size = wide.motif.width
    widths = range(min(NARROWEST, size), WIDEST + 1) if width is None else [min(width, size)]
    runs = [(start, start + length) for length in widths for start in range(size - length + 1)]
    start, stop = max(runs, key=lambda run: sums[run[1]] - sums[run[0]])
    lacking = (width or 0) - size  # where regions are hardly longer than the width asked for
    left, right = (lacking // 2, (lacking + 1) // 2) if lacking > 0 else (-start, stop - size)
    motif = resized(recentred(wide), left, right, fitter.columns.background.composition)
    return Candidate.of(fitter.converged(motif, rounds=1))


def _position_worths(fit: ShortlistFit) -> Floats:
    """A position counts for no more than its preference for bases, whatever its rate."""
    matrix = fit.motif.matrix
    preference = (matrix * np.log(matrix / fit.windows.columns.background.composition)).sum(axis=1)
    worths: Floats = np.minimum(position_evidence(fit), 2 * _sites(fit) * preference)
    return worths - _least_worth(fit)


def _worth(candidate: Candidate) -> float:
    return candidate.evidence - _least_worth(candidate.fit) * candidate.motif.width


def _least_worth(fit: ShortlistFit) -> float:
    return max(_FLAT * _sites(fit) - _DOUBT, 0.0)


def _sites(fit: ShortlistFit) -> float:
    return float(fit.expectation.posterior.ages.sum())


def _room(fitter: MotifFitter, width: int) -> int:
    """How many positions each side can take before most sites would fall off their regions."""
    return max(int(np.median(fitter.columns.alignments.lengths)) - width, 0) // 4
