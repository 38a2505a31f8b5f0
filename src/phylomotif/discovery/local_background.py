"""What else could explain a window: a stretch that is merely conserved, coding, or repetitive.

The background treats columns alike wherever they stand, so any stretch that is unlike the average
would pass for a site. While searching, a site has to beat a background that adapts to its
surroundings: two hidden Markov models, fitted to the data, predict each column from those on either
side of it.
"""

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Floats, Ints, log_sum_exp, normalised
from phylomotif.kernels.stretches import follow_stretches
from phylomotif.likelihood.background import category_logs
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.patterns import Patterns
from phylomotif.likelihood.pruning import every_cell, log_likelihoods

# Tandem repeats: a period, and the share of bases that copy those one period before.
_REPEATS = [(period, share) for period in range(1, 7) for share in (0.8, 0.99)]
# How stretches scale the odds of each base: rich in one, in two, and very rich in GC or AT.
_TILTS = np.array([
    [3, 1, 1, 1], [1, 3, 1, 1], [1, 1, 3, 1], [1, 1, 1, 3], [2, 1, 2, 1], [1, 2, 1, 2],
    [1, 2, 2, 1], [2, 1, 1, 2], [1, 12, 12, 1], [12, 1, 1, 12],
], float)  # fmt: skip
_CLASSES = np.array([[1, 1, 1, 1], [1, 0.01, 1, 0.01], [0.01, 1, 0.01, 1]])  # any, R and Y
_CLASS_RATES = np.array([1.0, 2.0, 2.0])  # a draw from two bases less often changes anything
_ITERATIONS, _MIXTURE_ITERATIONS = 10, 50
_FITTED_COLUMNS = 30_000


def rate_logs(columns: Columns) -> Floats:
    """[age, column] the background, with weights that follow slow, fast and coding stretches."""
    background = columns.background
    if len(background.rates) == 1:
        return columns.background_logs.columns
    patterns = Patterns.of(columns.codes, columns.offsets, background.order, 1, False)
    logs = category_logs(background, columns.pruner, patterns.words)
    scale = log_sum_exp(logs, 1)
    likelihoods = np.exp(logs - scale[:, None]).astype(np.float32)
    ranks = np.argsort(np.argsort(background.rates))
    slow, fast = (normalised(background.rate_weights * tilt**ranks) for tilt in (0.03, 10.0))
    mixtures = np.array([background.rate_weights, slow, fast, slow, slow, fast], np.float32)
    codon = np.array([0, 1, 2, 4, 5, 3])  # the last three states take turns
    around = _surroundings((likelihoods[-1].T @ mixtures.T)[patterns.numbers], columns, codon)
    by_column = likelihoods[:, :, patterns.numbers]
    local = np.einsum("acu,uc->au", by_column, around @ mixtures)
    local_logs: Floats = scale[:, patterns.numbers] + np.log(local)
    return local_logs


def transition_gains(columns: Columns) -> Floats:
    """[age, column] how much better it is explained if some columns stay purine or pyrimidine.

    F81 knows no bias towards transitions, and a motif of R and Y would profit from supplying it.
    """
    background, pruner = columns.background, columns.pruner
    if columns.has_separate_rows:
        return np.zeros(1)
    patterns = Patterns.of(columns.codes, columns.offsets, 0, 1, False)
    tables = np.repeat(normalised(background.composition * _CLASSES), len(background.rates), axis=0)
    rates = np.outer(_CLASS_RATES, background.rates).ravel()
    cells = every_cell(patterns.words, len(rates))
    logs = log_likelihoods(cells, pruner.process(tables[:, None], rates).model)
    logs = logs.reshape(len(logs), -1, len(rates))
    plain = log_sum_exp(logs[:, :, : len(background.rates)] + np.log(background.rate_weights))
    ratios = np.exp(np.minimum(logs - plain[:, :, None], 300.0))
    weights, counts = normalised(np.tile(background.rate_weights, len(_CLASSES))), patterns.counts
    for _ in range(_MIXTURE_ITERATIONS):
        weights = normalised(weights * (counts / (ratios[-1] @ weights) @ ratios[-1]) + 0.1)
    gains: Floats = np.log(ratios @ weights)[:, patterns.numbers]
    return gains


def sequence_gains(columns: Columns) -> Floats:
    """[column] how much better local composition and tandem repeats predict the reference."""
    background, bases = columns.background, columns.codes[0]
    patterns = Patterns.of(columns.codes[:1], columns.offsets, background.order, 1, False)
    words = patterns.words[:, 0]
    process = columns.pruner.process(background.probabilities[None], np.ones(1))
    tables = process.model.tables[:, 0].reshape(-1, 8)
    expected = tables.ravel()[words][patterns.numbers]
    tilts = np.pad(_TILTS, ((0, 0), (0, 1)))[:, words & 7] / (_TILTS @ tables[words >> 3, :4].T)
    emissions = np.ones((len(bases), 1 + len(_TILTS) + len(_REPEATS)), np.float32)
    emissions[:, 1 : 1 + len(_TILTS)] = tilts.T[patterns.numbers]
    place = np.arange(len(bases)) - columns.offsets[columns.regions]
    for state, (period, share) in enumerate(_REPEATS, 1 + len(_TILTS)):
        earlier = np.where(place >= period, np.roll(bases, period), MISSING)
        copied = np.where(earlier == MISSING, 1, (earlier == bases) / expected)
        emissions[:, state] = 1 - share + share * copied
    emissions[bases == MISSING] = 1.0
    around = _surroundings(emissions, columns, np.arange(emissions.shape[1]))
    gains: Floats = np.log(np.einsum("us,us->u", around, emissions))
    return gains


def _surroundings(emissions: Floats, columns: Columns, successors: Ints) -> Floats:
    """[column, state] the mean of what the columns to the left and to the right predict.

    How often and how long each state lasts is fitted. State 0 is the background itself.
    """
    states = len(successors)
    stays, entries = np.full(states, 0.9), np.full(states, 0.5 / (states - 1))
    entries[0] = 0.5
    before, after = np.empty((2, *emissions.shape), np.float32)
    bounds = np.column_stack([columns.offsets[:-1], columns.offsets[1:]])
    some = bounds[:: -(-len(emissions) // _FITTED_COLUMNS)].copy()
    for regions in [some] * _ITERATIONS + [bounds]:
        counts = np.zeros((3, states))
        follow_stretches(emissions, regions, successors, stays, entries, before, after, counts)
        entries = normalised(counts[0] + 0.5)
        stays = (counts[1] + 9) / (counts[1] + counts[2] + 10)
    after *= normalised(counts[1] + counts[2] + 1e-9).astype(np.float32)
    around: Floats = (before + normalised(after)) / 2
    return around
