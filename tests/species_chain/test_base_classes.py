import numpy as np
import pytest

from phylomotif.discovery.motif_prior import TYPES
from phylomotif.species_chain import base_classes


def test_a_site_leaves_the_probabilities_of_a_base_summing_to_one(monkeypatch):
    monkeypatch.setattr(base_classes, "_TRANSITION_BIAS", 1.0)
    monkeypatch.setattr(base_classes, "_SITE_RATE", 1.0)
    monkeypatch.setattr(base_classes, "_classes", base_classes._classes.__wrapped__)
    composition, gamma = np.array([0.3, 0.2, 0.2, 0.3]), 0.27
    logs = base_classes.class_ratios(np.vstack([composition, TYPES[1:]])).logs
    bases = np.array([0, 1, 2, 3] * 2, np.uint8)
    for relative in range(4):
        relatives = np.array([-1] * 4 + [relative] * 4)
        returns, gammas = np.zeros(8), np.full(8, gamma)
        classes = base_classes.classes_of(bases, relatives, gammas, returns, np.ones(8))
        kept = (1 - gamma) * np.eye(4)[relative]
        at_site = np.exp(logs[classes]).T * np.append(composition, kept + gamma * composition)
        np.testing.assert_allclose(at_site[1:, :4], TYPES[1:], atol=1e-6)
        np.testing.assert_allclose(at_site[1:, 4:], kept + gamma * TYPES[1:], atol=1e-6)


@pytest.mark.parametrize("excess", [0.5, 0.88, 1.1, 2.7])
def test_rounding_to_a_class_leaves_a_ratio_right_on_average(excess):
    count, wanted = 20_000, np.array([0.997, 0.001, 0.001, 0.001])
    bases, none = np.zeros(count, np.uint8), np.zeros(count)
    classes = base_classes.classes_of(bases, np.full(count, -1), none + 1, none, none + excess)
    logs = base_classes.class_ratios(np.vstack([np.full(4, 0.25), wanted])).logs[classes, 1]
    assert np.exp(logs).mean() == pytest.approx(1 / (excess / 4), rel=0.02)


@pytest.mark.parametrize("excesses", [[1.6, 0.4, 1.6, 0.4], [2.2, 0.4, 0.4, 1], [0.4, 1.6, 1, 1]])
def test_a_site_s_bases_sum_to_one_in_any_local_background(excesses):
    bases, none, excesses = np.arange(4, dtype=np.uint8), np.zeros(4), np.array(excesses)
    classes = base_classes.classes_of(bases, np.full(4, -1), none + 1, none, excesses)
    logs = base_classes.class_ratios(TYPES).logs[classes]
    np.testing.assert_allclose(excesses / 4 @ np.exp(logs), 1, atol=1e-5)
