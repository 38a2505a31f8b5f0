"""From evidence, in nats, to p-values."""

import numpy as np

from phylomotif.results.discovery import SIGNIFICANCE_LEVEL

SMALLEST_P_VALUE = 1e-300
SIGNIFICANT = float(-np.log(SIGNIFICANCE_LEVEL))


def p_value(evidence: float) -> float:
    return max(float(np.exp(-max(evidence, 0.0))), SMALLEST_P_VALUE)
