"""Means, errors and paired tests over the repeats of a study."""

import numpy as np
from scipy.special import stdtr

from phylomotif.arrays import Floats


def mean_and_error(values: Floats) -> tuple[float, float | None]:
    """The standard error is the papers': it says how much the choice of splits matters."""
    error = float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None
    return float(values.mean()), error


def relative_increase(areas: Floats, base: Floats) -> tuple[float | None, float | None]:
    """R of the mean areas, and its error by the delta method. It is undefined on a perfect base."""
    shortfall = 1 - base.mean()
    if shortfall < 1e-12:
        return None, None
    increase = float((areas.mean() - base.mean()) / shortfall)
    return increase, mean_and_error((areas - base - increase * (1 - base)) / shortfall)[1]


def paired_test(differences: Floats, test_to_train: float) -> tuple[float | None, float | None]:
    """The error of the mean difference, and a two-sided p-value.

    Repeats reuse the same regions, so a plain t-test would find any difference significant given
    enough of them. The variance is widened as Nadeau and Bengio (2003) propose, by the ratio of
    test to training regions; that is 0 for differences from separate data sets.
    """
    count = len(differences)
    if count < 2:
        return None, None
    error = float(np.sqrt(differences.var(ddof=1) * (1 / count + test_to_train)))
    if error < 1e-12:  # no spread to judge by
        return 0.0, None if abs(differences.mean()) > 1e-12 else 1.0
    return error, float(2 * stdtr(count - 1, -abs(differences.mean()) / error))
