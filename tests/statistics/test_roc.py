import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp
from sklearn.metrics import (
    average_precision_score,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)

from phylomotif.statistics.multiple import holm
from phylomotif.statistics.repeats import paired_test, relative_increase
from phylomotif.statistics.roc import GRID, Roc

SCORES = st.lists(st.integers(-3, 3).map(float) | st.floats(-5, 5), min_size=1, max_size=40)


@given(SCORES, SCORES)
def test_areas_and_curves_agree_with_scikit_learn_ties_included(positives, negatives):
    roc = Roc.of(np.array(positives), np.array(negatives))
    truth = [1] * len(positives) + [0] * len(negatives), positives + negatives
    assert roc.auroc == pytest.approx(roc_auc_score(*truth), abs=1e-12)
    assert roc.auprc == pytest.approx(average_precision_score(*truth), abs=1e-12)
    assert roc.true_positive_rates == pytest.approx(
        np.interp(GRID + 1e-12, *roc_curve(*truth)[:2]), abs=1e-8
    )
    precisions, recalls, _ = precision_recall_curve(*truth)
    expected = [precisions[recalls >= max(x - 1e-12, 1e-6)][-1] for x in GRID]
    assert roc.precision_recall == pytest.approx(expected)


def test_the_paired_test_is_students_for_separate_data_and_wider_for_overlapping_splits():
    differences = np.array([0.02, 0.01, -0.005, 0.03, 0.015])
    error, p_value = paired_test(differences, 0.0)
    assert p_value == pytest.approx(ttest_1samp(differences, 0).pvalue)
    assert paired_test(differences, 0.6)[0] == pytest.approx(2 * error)
    assert paired_test(differences[:1], 0.6) == (None, None)
    assert paired_test(np.zeros(4), 0.6) == (0.0, 1.0)


def test_the_relative_increase_and_its_error():
    assert relative_increase(np.array([0.9, 0.9]), np.array([0.7, 0.9]))[0] == pytest.approx(0.5)
    assert relative_increase(np.ones(2), np.ones(2)) == (None, None)
    random = np.random.default_rng(1)
    base = random.normal(0.8, 0.02, (2_000, 30))
    better = base + random.normal(0.1, 0.01, base.shape)
    increases, errors = np.array(list(map(relative_increase, better, base))).T
    assert errors.mean() == pytest.approx(increases.std(), rel=0.06)


def test_holm():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6]))
    assert adjusted == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.6], nan_ok=True)
