import numba
import numpy as np
import pytest

from phylomotif.kernels.elementary import exp, log
from phylomotif.kernels.vectors import load, store


def applied(function, values):
    @numba.njit(fastmath={"reassoc", "contract"})
    def in_place(array):
        for start in range(0, len(array), 8):
            store(array, start, function(load(array, start, 8)))

    result = values.copy()
    in_place(result)
    return result


@pytest.mark.parametrize(("dtype", "reach"), [(np.float32, 80), (np.float64, 700)])
def test_exp_is_within_a_few_roundings(dtype, reach):
    values = np.random.default_rng(0).uniform(-reach, reach, 80_000).astype(dtype)
    values[:3] = 0, -1e-20, np.log(2) / 2
    expected = np.exp(values.astype(np.longdouble))
    np.testing.assert_allclose(applied(exp, values), expected, rtol=3 * np.finfo(dtype).eps)


@pytest.mark.parametrize(("dtype", "reach"), [(np.float32, 80), (np.float64, 700)])
def test_log_is_within_a_few_roundings(dtype, reach):
    random = np.random.default_rng(0)
    logs = np.r_[random.uniform(-reach, reach, 40_000), random.normal(0, 0.3, 40_000)]
    values = np.exp(logs).astype(dtype)
    values[:4] = 1, 1 - 1e-15, np.sqrt(0.5), np.sqrt(2)
    np.testing.assert_allclose(applied(log, values), np.log(values), rtol=4 * np.finfo(dtype).eps)


def test_log_of_zero_is_minus_infinity():
    assert (applied(log, np.zeros(8)) == -np.inf).all()
