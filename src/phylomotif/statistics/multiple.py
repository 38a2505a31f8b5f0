"""Corrections for testing several things at once. NaN stands for a test that was not made."""

import numpy as np

from phylomotif.arrays import Floats


def holm(p_values: Floats) -> Floats:
    """Adjusted p-values, which bound the chance of any false finding however the tests depend."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1.0)


def benjamini_hochberg(p_values: Floats) -> Floats:
    """Q-values. SciPy has them too, but importing its statistics takes longer than many runs."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))][::-1]
    adjusted = np.full(len(p_values), np.nan)
    scaled = p_values[order] * len(order) / np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum.accumulate(scaled)
    return adjusted
