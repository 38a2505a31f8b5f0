"""Corrections for testing several things at once. NaN stands for a test that was not made."""

import numpy as np

from phylomotif.arrays import Floats


def holm(p_values: Floats) -> Floats:
    """Adjusted p-values, which bound the chance of any false finding however the tests depend."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1.0)
