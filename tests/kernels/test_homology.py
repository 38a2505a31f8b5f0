"""The pair HMM against a sum over every set of collinear pairs."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from phylomotif.kernels import homology as model


def weight(x, y, pairs):
    def odds(i, j):
        letters = "ACGTN"[y[i]] + "ACGTN"[x[j]]
        ratio = model.TRANSITION if letters in ("AG", "GA", "CT", "TC") else model.TRANSVERSION
        ratio = 1 if "N" in letters else model.SAME if y[i] == x[j] else ratio
        return ratio * model.CUT_END ** ((i in (0, len(y) - 1)) + (j in (0, len(x) - 1)))

    def step(one, other):
        shorter, longer = sorted(np.subtract(other, one) - 1)
        within = model.GAP_OPEN * model.GAP_EXTEND ** (longer - 1) if longer else model.STAY
        return model.BORDER**2 + within * (shorter == 0)

    steps = [step(one, other) for one, other in pairwise(pairs)]
    return model.BORDER**2 * np.prod([odds(i, j) for i, j in pairs]) * np.prod(steps)


def whole_band(x, y):
    return np.array([[0] * len(y), [len(x)] * len(y)])


@pytest.mark.parametrize("seed", range(12))
def test_posteriors_equal_enumeration(seed):
    rng = np.random.default_rng(seed)
    x, y = (rng.integers(0, 5, rng.integers(1, 8)).astype(np.uint8) for _ in range(2))
    total, sums = 1.0, np.zeros((len(y), len(x)))
    for count in range(1, 8):
        for rows in combinations(range(len(y)), count):
            for columns in combinations(range(len(x)), count):
                one = weight(x, y, list(zip(rows, columns, strict=True)))
                total += one
                sums[rows, columns] += one
    chances, whole = model.posteriors(x, y, whole_band(x, y))
    np.testing.assert_allclose([*chances, whole], [*sums.ravel() / total, total])


def test_a_band_does_not_confine_unrelated_dna():
    """Between two conserved ends lie 40 unrelated bases of one sequence and 90 of the other."""
    rng = np.random.default_rng(1)
    left, right, short, long = (rng.integers(0, 4, n).astype(np.uint8) for n in (60, 60, 40, 90))
    x, y = np.concatenate([left, long, right]), np.concatenate([left, short, right])
    links = np.empty(len(y), np.int64)
    model.link_bases(x, y, 11, links)
    unbanded = model.posteriors(x, y, whole_band(x, y))[0].reshape(len(y), len(x))
    assert links.tolist() == np.where(unbanded.max(1) > 0.5, unbanded.argmax(1), -1).tolist()
    assert links[:58].tolist() == list(range(58))
    assert links[-58:].tolist() == list(range(len(x) - 58, len(x)))
    assert (links[70:90] < 0).all()


def test_the_heaviest_pair_of_sequences_does_not_overflow():
    x, y = np.zeros(4 * model.LONGEST, np.uint8), np.zeros(model.LONGEST, np.uint8)
    sums = model.posteriors(x, y, whole_band(x, y))[0].reshape(len(y), -1).sum(axis=1)
    assert sums.min() > 0.5
    assert sums.max() < 1 + 1e-9


def test_the_longest_collinear_links_are_kept():
    links = np.array([9, 1, -1, 2, 2, 8, 4, 5, 0])
    model.keep_collinear(links)
    assert links.tolist() == [-1, 1, -1, -1, 2, -1, 4, 5, -1]
