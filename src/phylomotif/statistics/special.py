"""Special functions for `discover` and its report. SciPy's take a fifth of a short run to load."""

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


def chi_square_tail(value: float, degrees: int) -> float:
    """The probability of this value or more. Each two further degrees of freedom add one term."""
    half = value / 2
    tail = math.erfc(math.sqrt(half)) if degrees % 2 else 0.0
    for power in np.arange(degrees % 2, degrees, 2) / 2:
        tail += half**power * math.exp(-half - math.lgamma(power + 1))
    return float(tail)
