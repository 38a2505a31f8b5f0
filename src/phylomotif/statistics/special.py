"""Special functions for `discover`. Importing SciPy's would take a fifth of a short run."""

import math

import numpy as np

from phylomotif.arrays import Floats, Ints

_LOG_GAMMA = np.frompyfunc(math.lgamma, 1, 1)


def log_gamma(values: Floats | Ints | float) -> Floats:
    return np.asarray(_LOG_GAMMA(values), float)


def binomial_tail(counts: Ints, trials: Floats, chances: Floats) -> Floats:
    """The probability of so many successes or more, for counts above their mean."""
    failures = trials - counts
    ways = log_gamma(trials + 1) - log_gamma(counts + 1) - log_gamma(failures + 1)
    first = np.exp(ways + counts * np.log(chances) + failures * np.log1p(-chances))
    further = np.arange(30 + 10 * math.sqrt(counts.max(initial=0)))[:, None]  # ten deviations
    steps = np.maximum(failures - further, 0) / (counts + 1 + further) * chances / (1 - chances)
    tails: Floats = first * (1 + steps.cumprod(axis=0).sum(axis=0))
    return tails
