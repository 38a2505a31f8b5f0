"""Weak motifs, which no exact word gives away and no shortlist holds: EM on all windows."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.discovery.candidates import Candidate, of_matrix
from phylomotif.discovery.duplicates import repeated_columns
from phylomotif.discovery.motif_prior import NARROWEST
from phylomotif.discovery.search_data import SearchData
from phylomotif.discovery.word_excess import best_products, excess_counts, extended
from phylomotif.fitting.em import Fit, run_em, stepped
from phylomotif.fitting.motifs import MotifFitter, resized
from phylomotif.fitting.sampling import sample
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.windows import AllWindows
from phylomotif.model.parameters import Motif
from phylomotif.model.settings import Settings
from phylomotif.parallel import Workers

DIFFUSE_BITS = 6.0
"""A motif with less information is diffuse."""
_STARTS, _EXTENSION = 6, 5
_FIRST_ITERATIONS, _ITERATIONS = 10, 80
_MARGIN, _LEAST_GAIN = 3, 4.5  # positions tried on each side, and the nats that one has to add
_PROMISING, _AMPLE = 40.0, 800.0  # log likelihood ratios; with the second a sample is enough
_STEPS, _FLAT = 28, 0.015  # the second in nats a position
_SHUFFLES = 6
_POSITION_COST = 6.5  # nats, a little above what the fit gains where there is no motif


class DiffuseSearch:
    """Each method takes a sample of everything, or all of it, as `data` and `fitter`."""

    def __init__(self, everything: Alignments, settings: Settings, workers: Workers) -> None:
        self._everything, self._settings, self._workers = everything, settings, workers
        self._excess = cache(partial(excess_counts, everything, settings.both_strands))

    def candidate(self, data: SearchData, fitter: MotifFitter, is_last: bool) -> Candidate | None:
        """If a larger sample is still to come, only one that this sample shows amply."""
        if _is_far_larger(self._everything, data):
            return self._from_counts(data, _without_copies(fitter, data), is_last)
        return self._from_sample(data, _without_copies(fitter, data)) if is_last else None

    def _starts(self, composition: Floats) -> list[Floats]:
        return best_products(self._excess(), composition, _STARTS, self._settings.seed)

    def _from_counts(
        self, data: SearchData, fitter: MotifFitter, is_last: bool
    ) -> Candidate | None:
        """The counts of everything know better than a sample which start is best."""
        composition, log_ratio = data.composition, 0.0
        start = extended(self._excess(), composition, self._starts(composition)[0], _EXTENSION)
        fit = _after(_FIRST_ITERATIONS, fitter, motif := _of(fitter, start))
        if _log_ratio(fit) > _AMPLE:
            motif, log_ratio = fit.motif, _log_ratio(fit)
        elif not is_last:
            return None
        elif _shuffled_ratio(fitter, fit.motif) < 0:
            motif, log_ratio = _over_parts(self._everything, fitter, motif, self._settings.seed)
        trimmed = _trimmed(motif, composition, self._settings.width)
        cut = max(motif.width - trimmed.width, 0)  # these positions had their share in the ratio
        return _judged(data, fitter, trimmed, log_ratio - _POSITION_COST * cut)

    def _from_sample(self, data: SearchData, fitter: MotifFitter) -> Candidate:
        motifs = (_of(fitter, start) for start in self._starts(data.composition))
        fits = self._workers.map(partial(_after, _FIRST_ITERATIONS, fitter), motifs)
        fit, width = max(fits, key=lambda one: one.objective), self._settings.width
        is_promising = _shuffled_ratio(fitter, fit.motif) < 0
        if is_promising:
            fit = _after(_ITERATIONS, fitter, fit.motif)
        if width or (is_promising and _log_ratio(fit) > _PROMISING):
            fit = _at_best_width(fitter, fit, width)
        return _judged(data, fitter, fit.motif, _log_ratio(fit))


def refined_diffuse(
    everything: Alignments, data: SearchData, fitter: MotifFitter, matrix: Floats, seed: int
) -> Candidate:
    fitter, motif = _without_copies(fitter, data), _of(fitter, matrix)
    if _is_far_larger(everything, data):
        return _judged(data, fitter, *_over_parts(everything, fitter, motif, seed))
    fit = _after(_ITERATIONS, fitter, motif)
    return _judged(data, fitter, fit.motif, _log_ratio(fit))


def _without_copies(fitter: MotifFitter, data: SearchData) -> MotifFitter:
    return MotifFitter(fitter.columns.without(~data.usable[: data.alignments.column_count]))


def _is_far_larger(everything: Alignments, data: SearchData) -> bool:
    return everything.column_count > 2 * data.alignments.column_count


def _over_parts(
    everything: Alignments, fitter: MotifFitter, motif: Motif, seed: int
) -> tuple[Motif, float]:
    """Each step of EM on another part of the regions. The steps are short, so their noise averages
    out. Also gives the log likelihood ratio of the parts, each counted once."""
    first = fitter.columns
    size = first.alignments.column_count
    order = np.random.default_rng(seed).permutation(len(everything))
    parts = np.array_split(order, min(-(-everything.column_count // size), len(order)))
    log_ratios = {}
    for step in range(_STEPS):
        regions = sample(everything.take(parts[step % len(parts)]), size, seed)[0]
        columns = Columns(regions, first.background, first.strands == 2)
        columns = columns.without(repeated_columns(regions))
        motif, log_ratios[step % len(parts)] = stepped(
            AllWindows(columns, motif.width, True), motif
        )
    return motif, sum(log_ratios.values())


def _trimmed(motif: Motif, composition: Floats, width: int | None) -> Motif:
    """The most informative run of this width, or the run without the flat ends."""
    gains = (motif.matrix * np.log(motif.matrix / composition)).sum(axis=1)
    if width is None:
        kept = np.flatnonzero(gains >= min(_FLAT, gains.max()))
        start, width = int(kept[0]), max(int(kept[-1] - kept[0]) + 1, NARROWEST)
    else:
        start = int(np.convolve(gains, np.ones(min(width, len(gains))), "valid").argmax())
    return resized(motif, -start, start + width - motif.width, composition)


def _judged(data: SearchData, fitter: MotifFitter, motif: Motif, log_ratio: float) -> Candidate:
    """On the tree: over so many weak sites, the search's small errors would add up."""
    evidence = log_ratio - _POSITION_COST * motif.width
    if (by_chance := _shuffled_ratio(fitter, motif)) > 0:
        evidence = min(evidence, 0.0) - by_chance - _PROMISING
    return of_matrix(data, motif.matrix)._replace(evidence=evidence, on_tree=motif)


def _shuffled_ratio(fitter: MotifFitter, motif: Motif) -> float:
    """A weak motif can gain by supplying what the background lacks, such as AT-rich stretches or a
    bias to transitions. Then it gains with its positions in any order, and that is no motif."""
    orders = np.random.default_rng(0).permuted([range(motif.width)] * _SHUFFLES, axis=1)
    shuffled = (
        replace(motif, probabilities=motif.probabilities[order], rates=motif.rates[order])
        for order in orders
    )
    windows = fitter.all_windows(motif.width)
    return float(np.mean([windows.posterior(one).log_ratio for one in shuffled]))


def _of(fitter: MotifFitter, matrix: Floats) -> Motif:
    motif = Motif.from_matrix(matrix, len(fitter.columns.background.age_nodes))
    return replace(motif, site_probability=0.9)


def _after(iterations: int, fitter: MotifFitter, motif: Motif) -> Fit[AllWindows]:
    return run_em(fitter.all_windows(motif.width), motif, iterations - 1, fitter.tolerance / 4)


def _at_best_width(fitter: MotifFitter, fit: Fit[AllWindows], width: int | None) -> Fit[AllWindows]:
    """Widened, and then cut from whichever side costs least."""
    composition = fitter.columns.background.composition
    margin = max(_MARGIN, ((width or 0) - fit.motif.width + 1) // 2)
    fit = _after(_ITERATIONS, fitter, resized(fit.motif, margin, margin, composition))
    while fit.motif.width > (width or NARROWEST):
        cuts = (resized(fit.motif, *sides, composition) for sides in ((-1, 0), (0, -1)))
        trial = max((_after(1, fitter, cut) for cut in cuts), key=_log_ratio)
        if width is None and _log_ratio(fit) - _log_ratio(trial) > _LEAST_GAIN:
            break
        fit = trial
    return _after(_ITERATIONS, fitter, fit.motif)


def _log_ratio(fit: Fit[AllWindows]) -> float:
    return fit.expectation.posterior.log_ratio
