"""From the search's candidate to a motif of the model: its rates, ages and order, on the tree."""

from dataclasses import replace

import numpy as np

from phylomotif.alphabet import consensus
from phylomotif.arrays import Floats
from phylomotif.discovery.candidates import Candidate, observed_matrix, site_rates
from phylomotif.discovery.order import order_evidence
from phylomotif.discovery.ranking import SIGNIFICANT
from phylomotif.fitting.em import run_em
from phylomotif.fitting.motifs import MotifFitter, ShortlistFit, shrunk_fit
from phylomotif.likelihood.windows import Shortlist
from phylomotif.model.chain import raised
from phylomotif.model.matrices import similarity
from phylomotif.model.parameters import Motif
from phylomotif.model.settings import HIGHEST_ORDER, Settings

# The search has seen sites that the reference's columns do not show, and a stricter background.
_SEARCH_PSEUDOCOUNTS, _UNMOVED = 50.0, 1e6
_LEAST_POSTERIOR = 2e-4
_UNCHANGED = 0.9  # similarity
_ORDER_MARGIN, _SLACK = 3.0, 1.0  # of evidence: for each order, and to try one
_ITERATIONS = 15
_FEWEST_LETTERS = 4


def on_the_tree(
    fitter: MotifFitter, settings: Settings, candidate: Candidate, is_given: bool
) -> Motif:
    """Fitted against the model's own background, which is what it will be scored against.

    It keeps the search's matrix if it would use the chance to become something else. A given motif
    keeps its positions and its strand.
    """
    if candidate.on_tree is not None:
        fit = run_em(fitter.shortlist(candidate.on_tree), candidate.on_tree, 0, fitter.tolerance)
        return _at_best_order([fit], settings, fitter.tolerance) if settings.order else fit.motif
    motif = _fitted(fitter, settings, candidate, is_given)
    if not settings.has_several_sites:
        return motif
    further, moved = site_rates(candidate)
    length = float(fitter.columns.alignments.lengths.mean())
    return replace(motif, further_sites=further, moved_sites=moved / length)


def _fitted(fitter: MotifFitter, settings: Settings, candidate: Candidate, is_given: bool) -> Motif:
    room = int(np.median(fitter.columns.alignments.lengths)) >= 2 * candidate.width + 10
    is_free = not (is_given or settings.width)
    matrix, left = candidate.matrix, 0
    if not candidate.is_held:
        matrix, left = observed_matrix(candidate, room and is_free)
    first, last = _padding(matrix, candidate.shape.is_palindrome) if is_free else (0, 0)
    while True:
        matrix, left = matrix[first : len(matrix) - last], left - first
        motif = _from_matrix(fitter, settings, candidate, matrix, left, is_given)
        first, last = _padding(motif.matrix, candidate.shape.is_palindrome)
        if not (is_free and (first or last)):
            return motif
        if similarity(motif.matrix, matrix)[2]:  # the fit has turned it round
            first, last = last, first


def _padding(matrix: Floats, is_palindrome: bool) -> tuple[int, int]:
    """The positions at either end that read N, if a motif remains without them."""
    letters = consensus(matrix)
    first, last = (len(letters) - len(rest) for rest in (letters.lstrip("N"), letters.rstrip("N")))
    if is_palindrome:
        first = last = max(first, last)
    return (first, last) if len(letters) - first - last >= _FEWEST_LETTERS else (0, 0)


def _from_matrix(
    fitter: MotifFitter,
    settings: Settings,
    candidate: Candidate,
    matrix: Floats,
    left: int,
    is_given: bool,
) -> Motif:
    placing = candidate.placing.moved((len(matrix) - candidate.width) / 2 - left)
    motif = replace(
        Motif.from_matrix(matrix, len(fitter.columns.background.age_nodes)),
        site_probability=float(np.clip(candidate.coverage, 0.01, 0.99)),
        positional_weights=placing.weights,
        summit_offset=placing.offset,
    )
    shortlist = _shortlist(fitter, candidate, len(matrix), left)
    fit = _order_0(shortlist, motif, fitter.tolerance, candidate.is_held)
    is_plain = candidate.is_held or candidate.evidence <= SIGNIFICANT
    is_padded = any(_padding(fit.motif.matrix, candidate.shape.is_palindrome))
    is_plain |= is_padded and not (is_given or settings.width)  # it will be cut and fitted again
    if settings.order == 0 or (settings.order is None and is_plain):
        return fit.motif
    fits = [fit]
    if not is_given and fitter.prefers_a_strand:
        turned = _shortlist(fitter, candidate, len(matrix), left, is_turned=True)
        fits.append(run_em(turned, fit.motif.turned(), 0, fitter.tolerance))
    return _at_best_order(fits, settings, fitter.tolerance)


def _shortlist(
    fitter: MotifFitter, candidate: Candidate, width: int, left: int, is_turned: bool = False
) -> Shortlist:
    """The candidate's likely windows in the reference, with so many positions added on the left."""
    families, columns = candidate.shortlist.families, fitter.columns
    chosen = np.flatnonzero(candidate.reference_sites > _LEAST_POSTERIOR)
    is_reverse = families.strands[chosen] == 1
    starts = families.middles[families.firsts[chosen]] - candidate.width // 2
    starts -= np.where(is_reverse, width - candidate.width - left, left)
    fits = (starts >= 0) & columns.fits(width)[np.maximum(starts, 0)]
    steps = columns.steps(starts[fits], is_reverse[fits] != is_turned, width)
    return Shortlist(fitter.all_windows(width), np.sort(steps))


def _order_0(shortlist: Shortlist, motif: Motif, tolerance: float, is_held: bool) -> ShortlistFit:
    for strength in [_UNMOVED] if is_held else [_SEARCH_PSEUDOCOUNTS, _UNMOVED]:
        fit = run_em(shortlist, motif, _ITERATIONS, tolerance, strength * motif.probabilities)
        if _is_unchanged(fit.motif, motif):
            break
    return fit


def _at_best_order(fits: list[ShortlistFit], settings: Settings, tolerance: float) -> Motif:
    """That which is given, or else the one that the evidence supports."""

    def at_order(order: int) -> ShortlistFit:
        trials = []
        for fit in fits:
            motif = _raised(fit, order)
            if settings.order and not settings.shrinkage:
                trials.append(run_em(fit.windows, motif, 2 * _ITERATIONS, tolerance))
            else:
                trials.append(shrunk_fit(fit.windows, motif, tolerance))
        return max(trials, key=order_evidence)

    if settings.order:
        return at_order(settings.order).motif
    plain = fits[0]
    chosen, best = plain.motif, run_em(plain.windows, plain.motif, 5, tolerance)
    for order in range(1, HIGHEST_ORDER + 1):
        reached = order_evidence(best)
        # Most motifs show no dependency at their sites as they are, and a fit would find none.
        if (
            order_evidence(run_em(best.windows, _raised(best, order), 0, tolerance))
            < reached - _SLACK
        ):
            break
        best = at_order(order)
        is_better = order_evidence(best) >= reached + _ORDER_MARGIN
        if not (is_better and _is_unchanged(best.motif, plain.motif)):
            break
        chosen, fits = best.motif, [best]
    return chosen


def _raised(fit: ShortlistFit, order: int) -> Motif:
    return replace(fit.motif, probabilities=raised(fit.motif.probabilities, order))


def _is_unchanged(motif: Motif, start: Motif) -> bool:
    return similarity(motif.matrix, start.matrix)[0] > _UNCHANGED
