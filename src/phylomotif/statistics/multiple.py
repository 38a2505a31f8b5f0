"""Corrections for testing several things at once."""

import numpy as np

from phylomotif.arrays import Floats


def holm(p_values: Floats) -> Floats:
    """Adjusted p-values, which bound the chance of any false finding however the tests depend.

    NaN stands for a test that was not made.
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1.0)


def q_values(ascending: Floats, tests: int) -> Floats:
    """Benjamini and Hochberg's, for the smallest p-values of so many tests.

    The larger ones, which are not known, could only lower them.
    """
    bounds = ascending * (tests / np.arange(1, len(ascending) + 1))  # never rounds to below p
    result: Floats = np.minimum(np.minimum.accumulate(bounds[::-1])[::-1], 1.0)
    return result
