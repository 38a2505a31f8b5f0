"""Fit one motif of a fixed width and order as the two papers do: the best of many random starts."""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Floats
from phylomotif.errors import PhylomotifError
from phylomotif.fitting.em import iterate
from phylomotif.fitting.motifs import MotifFitter, ShortlistFit
from phylomotif.likelihood.columns import Columns
from phylomotif.model.chain import raised
from phylomotif.model.parameters import Background, Motif
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Progress, Stage, Workers, no_progress

DEFAULT_WIDTH = 20
DEFAULT_RESTARTS = 20
_START_WEIGHT = 0.25  # of the window that a start leans towards
_FIRST_ITERATIONS, _FIRST_ROUNDS = 3, 10


def fit_motif(
    alignments: Alignments,
    background: Background,
    settings: Settings,
    start: Floats | None = None,
    workers: Workers = SERIAL,
) -> Motif:
    """From random starts, or from one [position, base] matrix without zeros. Sites lie anywhere."""
    fitter = MotifFitter(Columns(alignments, background, settings.both_strands))
    if start is None:
        fit = best_restart(fitter, settings, workers)
    else:
        require_windows(fitter.columns.alignments, len(start))
        fit = fitter.converged(Motif.from_matrix(start, len(background.age_nodes)))
    order = settings.order or 0
    may_turn = start is None and fit.motif.order < order
    fits = fitter.both_ways(fit) if may_turn else [fit]
    raised_fits = (fitter.at_order(one, order, settings.shrinkage) for one in fits)
    return max(raised_fits, key=lambda one: one.objective).motif


def require_windows(alignments: Alignments, width: int) -> None:
    unknown = np.flatnonzero(encode(alignments.letters[0]) == MISSING)
    breaks = np.sort(np.concatenate([alignments.offsets, unknown, unknown + 1]))
    is_known = ~np.isin(breaks[:-1], unknown)
    if np.diff(breaks)[is_known].max(initial=0) < width:
        raise PhylomotifError(
            f"no region has {width} known reference bases in a row, so none can hold a site "
            f"(the longest region has {alignments.lengths.max(initial=0)} bases)",
            "Give longer regions, or a smaller --width.",
        )


def best_restart(
    fitter: MotifFitter,
    settings: Settings,
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
) -> ShortlistFit:
    """Restarts run at order 0 where a higher one is shrunk towards that, or is slow."""
    width, count = settings.width or DEFAULT_WIDTH, settings.restarts or DEFAULT_RESTARTS
    require_windows(fitter.columns.alignments, width)
    order = settings.order or 0
    order = order if fitter.is_cheap(order) and not settings.shrinkage else 0
    generators = np.random.default_rng(settings.seed).spawn(count)
    stage = Stage("Trying random starts", workers, progress)
    fits = stage.map(partial(_restart, fitter, width, order), generators)
    return fitter.shifted(max(fits, key=lambda one: one.objective))


def _restart(
    fitter: MotifFitter, width: int, order: int, random: np.random.Generator
) -> ShortlistFit:
    columns = fitter.columns
    start = random.choice(np.flatnonzero(columns.fits(width)))
    bases = columns.codes[0, start : start + width]
    matrix = (1 - _START_WEIGHT) * columns.background.composition + _START_WEIGHT * np.eye(4)[bases]
    motif = Motif.from_matrix(matrix, len(columns.background.age_nodes))
    if fitter.is_cheap(0):
        motif = _sharpened(fitter, motif)
    motif = replace(motif, probabilities=raised(motif.probabilities, order))
    return fitter.converged(motif, rounds=12)


def _sharpened(fitter: MotifFitter, motif: Motif) -> Motif:
    """After EM on all windows, for as long as the posterior is too flat for a shortlist."""
    fits = iterate(fitter.all_windows(motif.width), motif)
    fit = next(fits)
    for _ in range(_FIRST_ROUNDS):
        fit = list(islice(fits, _FIRST_ITERATIONS))[-1]
        if fitter.suits_a_shortlist(fit.expectation.posterior):
            break
    return fit.motif
