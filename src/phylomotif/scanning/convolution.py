"""The distribution of scores in the background of one species, without drawing any window.

There a score is a sum along a Markov chain, so its distribution can be carried from column to
column for each context. Scores are gathered in bins, and each bin keeps the mean of its own: a word
that is alone in its bin, or ties with the others there, keeps its exact score.
"""

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Floats
from phylomotif.kernels.null import convolve
from phylomotif.likelihood.patterns import cut_contexts
from phylomotif.model.chain import missing_context_weights, raised
from phylomotif.model.parameters import Background, Motif
from phylomotif.scanning.proposals import lead_in

_BINS, _MOST_BINS = 2048, 16_384
_WIDEST_BIN = 0.05  # nats; a wide range of scores gets more bins
_LEAST = 1e-30


def score_chances(background: Background, motif: Motif, known: Bools) -> tuple[Floats, Floats]:
    """Scores on the forward strand and their probabilities.

    Bases about the window are missing as often as they are in `known[span, column, row]`.
    """
    order, start = max(background.order, motif.order), lead_in(background)
    plain, site = (
        missing_context_weights(order) @ np.maximum(raised(one.probabilities, order), _LEAST)
        for one in (background, motif)
    )
    cuts = (cut_contexts(n, order)[: 8 * len(plain) : 8] >> 3 for n in range(background.order))
    logs = np.zeros((known.shape[1], len(plain), MISSING + 1))  # [column, context, base]
    logs[start:, :, :MISSING] = np.log(np.array([*site, *(plain[cut] for cut in cuts)]) / plain)
    shares = known.mean(axis=0)[:, :, None]
    chances = np.dstack([shares * plain, np.repeat(1 - shares, len(plain), axis=1)])

    best = logs.max(axis=(1, 2), keepdims=True, where=chances > 0, initial=-np.inf)
    deficits = np.where(chances > 0, best - logs, 0)
    span = deficits.max(axis=(1, 2)).sum()
    size = max(min(span / _BINS, _WIDEST_BIN), span / _MOST_BINS, 1e-6)
    shifts = np.rint(deficits / size).astype(np.int64)
    ends = np.cumsum(np.append(1, shifts.max(axis=(1, 2))))
    work, totals = np.empty((2, len(plain), 2, ends[-1])), np.zeros((2, ends[-1]))
    convolve(chances, logs, shifts, ends, work, totals)
    masses, moments = totals[:, totals[0] > 1e-300]
    return moments / masses, masses
