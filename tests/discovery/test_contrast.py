import numpy as np
import pytest
from scipy.stats import chi2_contingency

from phylomotif.discovery.contrast import enrichment


def test_enrichment_is_half_of_the_best_g_statistic():
    random = np.random.default_rng(1)
    logs, control = random.normal(1, 2, 40), random.normal(-1, 2, 90)
    statistics = []
    for threshold in (value for value in [*logs, *control] if value > 0):
        table = [[(x >= threshold).sum(), (x < threshold).sum()] for x in (logs, control)]
        if table[0][0] / 40 > table[1][0] / 90:
            test = chi2_contingency(table, correction=False, lambda_="log-likelihood")
            statistics.append(test.statistic)
    assert enrichment(logs, control) == pytest.approx(max(statistics) / 2)


def test_neither_depletion_nor_a_difference_among_regions_without_sites_counts():
    assert enrichment(np.full(50, -1.0), np.full(50, 5.0)) == 0
    assert enrichment(np.full(50, -1.0), np.full(50, -2.0)) == 0
