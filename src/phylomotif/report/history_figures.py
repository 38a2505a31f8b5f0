"""What the figures of one motif's history need, for the page and for Python alike."""

import numpy as np

from phylomotif.arrays import Bools
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL
from phylomotif.results.history import Branch, Calls, History


def branches_of(history: History, motif: str) -> tuple[list[Branch], Bools]:
    """Its branches, and [gains and losses, branch] whether there are more than chance gives."""
    branches = [branch for branch in history.branches if branch.motif == motif]
    tests = [(row.gain_p_value, row.loss_p_value, row.adjusted_p_value) for row in branches]
    p_values = np.array(tests, float).T  # NaN where a branch is not tested
    tails, is_notable = p_values[:2], p_values[2] < SIGNIFICANCE_LEVEL
    return branches, is_notable & (tails <= np.maximum(tails.min(axis=0), 0.025 / len(branches)))


def calls_of(history: History, motif: str) -> Calls:
    own = np.array([site.motif == motif for site in history.sites], bool)
    return Calls._make(part[own] for part in history.calls)
