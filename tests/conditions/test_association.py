"""The test of a motif against conditions, beside independent calculations."""

import numpy as np
import pytest
from planted import regions

from phylomotif.alignment import Locus, Region
from phylomotif.conditions.association import Expectation, LabelTest, ScoreTest
from phylomotif.conditions.scores import beyond, shared_loadings, tamed
from phylomotif.conditions.stretches import Stretches
from phylomotif.duplicates import without_duplicates
from phylomotif.results.conditions import LABEL, NUMBERS, Condition
from phylomotif.significance.regression import Regression, design_of


def evidence(test, residuals):
    values = residuals.values[residuals.levels]
    return test.evidence(residuals, test.deviations @ values, test.variances @ values**2)


@pytest.mark.parametrize("is_commoner", [True, False])
def test_a_label_gets_the_evidence_of_the_test_against_a_control(is_commoner):
    random = np.random.default_rng(1)
    covariates, sizes = random.normal(size=(3000, 2)), random.uniform(50, 200, 3000)
    is_in = random.random(3000) < 1 / (1 + np.exp(1 - covariates[:, 0]))
    contents = random.poisson(sizes / 1000 * (1 + (is_in == is_commoner))) * random.random(3000)
    residuals = Expectation(sizes, design_of(covariates, np.ones(3000))).residuals(contents)
    expected = Regression(is_in == is_commoner, sizes, covariates).evidence(contents)
    assert expected > 8
    found = evidence(LabelTest(1.0 * is_in, sizes, covariates), residuals)
    assert found == pytest.approx(expected, rel=0.1)


def test_the_bound_holds_for_heavy_tails_and_rare_sites_where_the_normal_tail_fails():
    random, ones = np.random.default_rng(2), np.ones((200, 1))
    test = ScoreTest(beyond(tamed(random.standard_cauchy(200)), ones), np.ones(200, bool), ones)
    residuals = Expectation(np.ones(200), ones).residuals(1.0 * (np.arange(200) < 4))
    values = residuals.values[residuals.levels]
    totals = random.choice(test.deviations, (50_000, 200)) @ values
    total, variance = np.quantile(abs(totals), 0.999), test.variances @ values**2
    p = sum(np.exp(-test.evidence(residuals, side * total, variance)) for side in (1, -1))
    assert 0.001 < p < 0.03
    assert 2 * np.exp(-(total**2) / variance / 2) < 0.001


def test_scores_that_are_noisier_where_the_sites_are_give_nothing():
    random = np.random.default_rng(3)
    is_rich = np.arange(2000) < 200
    design = np.column_stack([np.ones(2000), is_rich])
    residuals = Expectation(np.ones(2000), design).residuals(1.0 * random.poisson(is_rich))
    noises = random.normal(size=(100, 2000)) * (1 + 3 * is_rich)
    tests = (ScoreTest(beyond(one, design), np.ones(2000, bool), design) for one in noises)
    assert sum(evidence(test, residuals) > np.log(40) for test in tests) <= 3


def test_only_what_most_columns_have_is_shared():
    random = np.random.default_rng(4)
    noise, one = random.normal(size=(2000, 6)), random.normal(size=(2000, 1))
    counts = [
        shared_loadings((table := noise + one * loadings) / table.std(axis=0)).shape[1]
        for loadings in ([1] * 6, [0] * 6, [1, 1, 0, 0, 0, 0], [1, 1, 1, -1, -1, -1])
    ]
    assert counts == [1, 0, 0, 0]


def test_a_shared_stretch_stands_for_every_row_that_covers_it():
    starts = [0, 0, 50, 1000]
    rows = regions(4, length=100)
    placed = tuple(Region(f"r{n}", Locus("c", at, at + 100)) for n, at in enumerate(starts))
    rows = type(rows)(rows.species, placed, rows.offsets, rows.letters)
    stretches = Stretches(rows, without_duplicates(rows))

    def pooled(kind, *values):
        return stretches.of(Condition("", kind, np.array(values, float))).values

    np.testing.assert_allclose(pooled(NUMBERS, 1, 3, 7, np.nan), [3, 7, np.nan])
    np.testing.assert_allclose(pooled(LABEL, 0, 1, 0, 0), [1, 0, 0])
    np.testing.assert_allclose(pooled(LABEL, 0, 0, 1, 0), [0.5, 1, 0])
