"""The one test: whether regions of one set hold more of a motif than like regions of another.

A logistic regression on the covariates gives each region its chance of being in the set. What a
region holds beyond its size and its covariates is its residual. If the set had no say, the
residuals would be dealt to it with those chances, and Chernoff's bound says how seldom they would
then sum to as much. The bound holds for any number of regions, and however rare the sites are.
"""

import numpy as np
from scipy.special import expit

from phylomotif.arrays import Bools, Floats

_STEPS = 30  # of Newton's method, at most


class Regression:
    def __init__(self, is_in: Bools | Floats, sizes: Floats, covariates: Floats) -> None:
        """`covariates` is [region, covariate]. Regions count by their sizes."""
        self._is_in, self.sizes = is_in, sizes
        weights = sizes / max(sizes.mean(), 1e-300)
        design = design_of(covariates, weights)
        # A standard normal prior keeps the fit finite where a covariate alone tells the sets apart.
        prior, effects = np.diag([1e-6] + [1.0] * (design.shape[1] - 1)), np.zeros(design.shape[1])
        for _ in range(_STEPS):
            chances = expit(design @ effects)
            weighted = design.T * (weights * chances * (1 - chances))
            inverse = np.linalg.inv(weighted @ design + prior)
            step = inverse @ (design.T @ (weights * (is_in - chances)) - prior @ effects)
            if abs(step).max() < 1e-8:
                break
            effects += step / max(abs(step).max(), 1)
        self._design, self.logits = design, design @ effects
        self._projection = np.linalg.pinv(weighted @ design) @ weighted

    def evidence(self, contents: Floats) -> float:
        """Minus the log of the p-value, from what each region holds. It is 0 for a deficit."""
        rates = np.divide(contents, self.sizes, where=self.sizes > 0, out=np.zeros(len(contents)))
        residuals = contents - self.sizes * (self._design @ (self._projection @ rates))
        return tail_bound(residuals, self.logits, float(residuals @ self._is_in))


def design_of(covariates: Floats, weights: Floats) -> Floats:
    """Ones, and the covariates that vary, standardised. The weights average 1."""
    centred = covariates - weights @ covariates / len(weights)
    spreads = np.sqrt(weights @ centred**2 / len(weights))
    varying = centred[:, spreads > 1e-9] / spreads[spreads > 1e-9]
    return np.column_stack([np.ones(len(weights)), varying])


def tail_bound(values: Floats, logits: Floats, total: float, counts: Floats | int = 1) -> float:
    """Minus the log chance, at least, that values taken with these log odds sum to the total.

    Each value is there `counts` times.
    """
    untilted = (counts * np.logaddexp(0, logits)).sum()
    tilt, low, high, best = 0.0, 0.0, np.inf, 0.0
    sums, squares = counts * values, counts * values**2
    for _ in range(_STEPS):
        chances = expit(tilted := logits + tilt * values)
        excess, variance = total - chances @ sums, (chances * (1 - chances)) @ squares
        if tilt:
            best = max(best, tilt * total - (counts * np.logaddexp(0, tilted)).sum() + untilted)
        if excess**2 <= 1e-4 * variance or variance < 1e-200 or (excess < 0 and not tilt):
            break
        low, high = (tilt, high) if excess > 0 else (low, tilt)
        tilt += float(excess / variance)
        tilt = tilt if low < tilt < high else (low + high) / 2
    return float(best)
