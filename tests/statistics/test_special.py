import numpy as np
from scipy import special, stats

from phylomotif.statistics.special import binomial_tail, chi_square_tail, log_gamma


def test_the_log_of_gamma_is_scipys():
    values = np.geomspace(1e-6, 1e7, 60).reshape(3, -1)
    np.testing.assert_allclose(log_gamma(values), special.gammaln(values), rtol=1e-12)


def test_the_tail_of_a_binomial_is_scipys():
    random = np.random.default_rng(1)
    trials, chances = np.geomspace(2, 1e6, 400).round(), random.uniform(0.001, 0.95, 400)
    deviations = random.exponential(3, 400) * np.sqrt(trials * chances)
    counts = np.minimum(np.ceil(trials * chances + deviations), trials).astype(int)
    expected = stats.binom.sf(counts - 1, trials, chances)
    np.testing.assert_allclose(binomial_tail(counts, trials, chances), expected, rtol=1e-7)


def test_the_tail_of_chi_squared_is_scipys():
    values = np.append(0, np.geomspace(1e-9, 1300, 80))
    for degrees in range(1, 10):
        tails = [chi_square_tail(value, degrees) for value in values]
        np.testing.assert_allclose(tails, stats.chi2.sf(values, degrees), rtol=1e-11)
    assert chi_square_tail(1e7, 3) == 0
