from itertools import product

import numpy as np
import pytest

from phylomotif.discovery import motif_prior
from phylomotif.discovery.motif_prior import TYPES, best_run, shape_of


def marginal_likelihood(logs, ends):
    """Over all sequences of types, and each position's posterior."""
    levels, weights = motif_prior._BY_LEVEL.argmax(axis=1), motif_prior._BY_LEVEL.sum(axis=1)
    types = np.array(list(product(range(len(TYPES)), repeat=len(logs))))
    path = np.column_stack([np.full(len(types), 3), levels[types]])
    joint = motif_prior._TRANSITIONS[path[:, :-1], path[:, 1:]].prod(axis=1) * ends[path[:, -1]]
    joint *= (weights[types] * np.exp(logs[np.arange(len(logs)), types])).prod(axis=1)
    return np.log(joint.sum()), [np.bincount(column, joint) / joint.sum() for column in types.T]


def test_the_posterior_of_a_shape_and_its_cost():
    logs = np.random.default_rng(1).normal(0, 3, (3, len(TYPES)))
    evidence, posteriors = marginal_likelihood(logs, motif_prior._ENDS)
    shape = shape_of(logs)
    np.testing.assert_allclose(shape.types, posteriors, atol=1e-6)
    bound = np.vdot(shape.types, logs) - shape.cost
    assert bound == pytest.approx(evidence + motif_prior._log_prior(3, False), abs=1e-4)


@pytest.mark.parametrize("width", [5, 6])
def test_a_palindrome_is_its_own_reverse_complement(width):
    logs = np.random.default_rng(width).normal(0, 3, (width, len(TYPES)))
    matrix = shape_of(logs, is_palindrome=True).types @ TYPES
    np.testing.assert_allclose(matrix, matrix[::-1, ::-1], atol=1e-6)


@pytest.mark.parametrize("is_palindrome", [False, True])
@pytest.mark.parametrize("width", [None, 9])
def test_the_best_run_is_the_one_with_most_evidence(is_palindrome, width):
    counts = np.random.default_rng(2).multinomial(12, [0.25] * 4, 20)
    counts[6:13] += 20 * np.eye(4, dtype=int)[[3, 2, 0, 1, 3, 1, 0]]
    logs = counts @ np.log(4 * TYPES).T

    def evidence(run):
        shape = shape_of(logs[run], is_palindrome)
        return np.vdot(shape.types, logs[run]) - shape.cost

    widths = [width] if width else range(6, 21)
    runs = [slice(start, start + size) for size in widths for start in range(21 - size)]
    best, reached = best_run(logs, is_palindrome, width)
    assert best == max(runs, key=evidence)
    assert reached == pytest.approx(evidence(best), abs=1e-3)
    assert width or best == slice(6, 13)
