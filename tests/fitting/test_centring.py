import numpy as np
import pytest

from phylomotif.fitting.centring import CENTRED, fitted_placing
from phylomotif.likelihood.placement import distance_bins


def test_the_placing_is_that_of_the_sites():
    distances = np.random.default_rng(1).normal(4, 5, 500)
    placing = CENTRED
    for _ in range(10):
        placing = fitted_placing(distance_bins(distances), np.ones(500), 150, placing)
    assert placing.offset == pytest.approx(4, abs=1)
    assert placing.weights[3] > 0.85
    assert 3 < placing.cost < 20
