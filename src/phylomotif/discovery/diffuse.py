"""Weak motifs, which no exact word gives away and no shortlist of windows holds.

Such a motif adds a product of its positions' preferences to the counts of all words. So starts come
from rank-one approximations of the excess counts, by the power method, and are then fitted by EM on
all windows.
"""

from dataclasses import replace
from functools import partial, reduce
from itertools import islice

import numpy as np

from phylomotif.arrays import Floats, normalised
from phylomotif.discovery.candidates import Candidate, of_matrix
from phylomotif.discovery.search_data import SearchData
from phylomotif.fitting.em import Fit, iterate
from phylomotif.fitting.motifs import MotifFitter, resized
from phylomotif.likelihood.windows import AllWindows
from phylomotif.model.matrices import similarity
from phylomotif.model.parameters import Motif
from phylomotif.model.settings import Settings
from phylomotif.parallel import Workers

DIFFUSE_BITS = 6.0
"""A motif with less information is diffuse."""
_HALF = 5  # letters; a word has two halves
_STARTS, _SWEEPS, _FITTED = 192, 20, 6
# Each start bounds its positions' contrast; without a bound, the best is one word seen by chance.
_CONTRASTS = np.geomspace(0.25, 1.2, _STARTS)[:, None]
_SAME = 0.8  # similarity
_FIRST_ITERATIONS, _ITERATIONS = 10, 80
_MARGIN, _LEAST_GAIN = 3, 4.5  # positions tried on each side, and the nats that one has to add
_HOPELESS = 20.0
_SHUFFLES = 6
_POSITION_COST = 6.5  # nats, a little above what the fit gains where there is no motif


def diffuse_candidate(
    data: SearchData, fitter: MotifFitter, settings: Settings, workers: Workers
) -> Candidate:
    starts = _starts(_excess_counts(data), data.composition, np.random.default_rng(settings.seed))
    fits = workers.map(
        partial(_after, _FIRST_ITERATIONS, fitter), map(partial(_of, fitter), starts)
    )
    fit = _after(_ITERATIONS, fitter, max(fits, key=lambda one: one.objective).motif)
    if _judged(data, fitter, fit.motif).evidence > -_HOPELESS:
        fit = _at_best_width(fitter, fit, settings.width)
    elif settings.width:
        lacking = settings.width - fit.motif.width
        motif = resized(fit.motif, lacking // 2, (lacking + 1) // 2, data.composition)
        fit = _after(1, fitter, motif)
    return _judged(data, fitter, fit.motif)


def refined_diffuse(data: SearchData, fitter: MotifFitter, matrix: Floats) -> Candidate:
    return _judged(data, fitter, on_all_windows(fitter, _of(fitter, matrix)))


def on_all_windows(fitter: MotifFitter, motif: Motif) -> Motif:
    return _after(_ITERATIONS, fitter, motif).motif


def _judged(data: SearchData, fitter: MotifFitter, motif: Motif) -> Candidate:
    """On the tree: over so many weak sites, the search's small errors would add up.

    A weak motif can also gain by supplying what the background lacks, such as AT-rich stretches or
    a bias to transitions. Then it gains with its positions in any order, and that is no motif.
    """
    orders = np.random.default_rng(0).permuted([range(motif.width)] * _SHUFFLES, axis=1)
    shuffled = (
        replace(motif, probabilities=motif.probabilities[order], rates=motif.rates[order])
        for order in orders
    )
    own, *others = (_log_ratio(_after(1, fitter, one)) for one in (motif, *shuffled))
    evidence = own - _POSITION_COST * motif.width
    if np.mean(others) > 0:
        evidence = min(evidence, -float(np.mean(others)))
    return of_matrix(data, motif.matrix)._replace(evidence=evidence)


def _of(fitter: MotifFitter, matrix: Floats) -> Motif:
    motif = Motif.from_matrix(matrix, len(fitter.columns.background.age_nodes))
    return replace(motif, site_probability=0.9)


def _after(iterations: int, fitter: MotifFitter, motif: Motif) -> Fit[AllWindows]:
    before = -np.inf
    for fit in islice(iterate(fitter.all_windows(motif.width), motif), iterations):
        if fit.objective - before < fitter.tolerance / 4:
            break
        before = fit.objective
    return fit


def _at_best_width(fitter: MotifFitter, fit: Fit[AllWindows], width: int | None) -> Fit[AllWindows]:
    """Widened, and then cut from whichever side costs least."""
    composition = fitter.columns.background.composition
    margin = max(_MARGIN, ((width or 0) - fit.motif.width + 1) // 2)
    fit = _after(_ITERATIONS, fitter, resized(fit.motif, margin, margin, composition))
    while fit.motif.width > (width or _HALF):
        cuts = (resized(fit.motif, *sides, composition) for sides in ((-1, 0), (0, -1)))
        trial = max((_after(1, fitter, cut) for cut in cuts), key=_log_ratio)
        if width is None and _log_ratio(fit) - _log_ratio(trial) > _LEAST_GAIN:
            break
        fit = trial
    return _after(_ITERATIONS, fitter, fit.motif)


def _log_ratio(fit: Fit[AllWindows]) -> float:
    return fit.expectation.posterior.log_ratio


def _excess_counts(data: SearchData) -> Floats:
    """[left half, right half] of words in every species, over what a Markov chain expects."""
    letters, (bases, _, _, _, sequences, *_) = 2 * _HALF, data.sequences
    count = len(bases) - letters + 1
    words, is_whole = np.zeros(count, np.int32), sequences[:count] == sequences[letters - 1 :]
    for place in range(letters):
        words = 4 * words + (bases[place : place + count] & 3)
        is_whole &= data.usable[data.sequences.origins[place : place + count]]
    counts = np.bincount(words[is_whole], minlength=4**letters).reshape((4,) * letters)
    counts = (counts + np.flip(counts.T) * (data.strands - 1)).astype(np.float32)
    expected = counts.reshape(16, -1).sum(axis=1) + 1
    transitions = normalised(counts.reshape(4, 4, -1).sum(axis=2) + 1)
    for _ in range(letters - 2):
        expected = expected.reshape(-1, 4, 1) * transitions
    excess: Floats = counts.ravel() - expected.ravel()
    return excess.reshape(4**_HALF, -1)


def _starts(excess: Floats, composition: Floats, random: np.random.Generator) -> list[Floats]:
    """[position, base] matrices whose product explains most of the excess, no two alike."""
    preferences = random.dirichlet(np.full(4, 4.0), (2, _HALF, _STARTS)) / composition
    preferences = preferences.astype(np.float32)  # [half, position, start, base]
    for _ in range(_SWEEPS):
        for half, by_word in enumerate((excess.T, excess)):
            within = _product(preferences[1 - half]) @ by_word  # [start, word of this half]
            for place in range(_HALF):
                left = _product(preferences[half, :place])
                right = _product(preferences[half, place + 1 :])
                by_base = within.reshape(_STARTS, 4**place, 4, -1) @ right[:, None, :, None]
                gains = (left[:, None] @ by_base[..., 0])[:, 0] / composition
                preferences[half, place] = _tempered(gains, composition)
    gains = (_product(preferences[0]) @ excess * _product(preferences[1])).sum(axis=1)
    scores = gains / np.sqrt((preferences**2 @ composition).prod(axis=(0, 1)))
    starts: list[Floats] = []
    for start in np.argsort(-scores, kind="stable"):
        matrix = normalised(preferences[:, :, start].reshape(-1, 4) * composition + 0.01)
        if all(similarity(matrix, other)[0] < _SAME for other in starts):
            starts.append(matrix)
        if len(starts) == _FITTED:
            break
    return starts


def _product(preferences: Floats) -> Floats:
    """[start, word] from [position, start, base]."""

    def extended(words: Floats, by_base: Floats) -> Floats:
        return (words[:, :, None] * by_base[:, None]).reshape(_STARTS, -1)

    return reduce(extended, preferences, np.ones((_STARTS, 1), np.float32))


def _tempered(gains: Floats, composition: Floats) -> Floats:
    """[start, base] preferences along the gains, with a mean of 1 and a bounded contrast."""
    mean = (gains @ composition)[:, None]
    spread = np.sqrt((gains - mean) ** 2 @ composition)[:, None]
    scale = np.maximum(mean, spread / np.sqrt(_CONTRASTS)) + 1e-20
    preferences: Floats = np.maximum(1 + (gains - mean) / scale, 0.05)
    return preferences
