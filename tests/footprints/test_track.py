"""The conservation track against a sum over every path of states."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
import twin
from tiny import FIVE, THREE, alignments_of, random_background

from phylomotif.footprints.track import COVERAGE, LENGTH, SLOWING, track_of
from phylomotif.results.footprints import Runs


@pytest.mark.parametrize("tree", [THREE, FIVE])
def test_chances_equal_enumeration(tree):
    random = np.random.default_rng(1)
    background = random_background(random, "turnover", 0, tree)
    background = replace(background, probabilities=background.composition[None])
    blocks = [random.integers(5, size=(len(background.species), n)) for n in (9, 1, 6)]
    blocks[0][:, 2:7] = blocks[0][0, 2:7] % 4
    track = track_of(background, 1.3, alignments_of(background.species, blocks))

    leaving = np.array([1, COVERAGE / (1 - COVERAGE)]) / LENGTH  # as phastCons defines them
    expected = []
    for block in blocks:
        by_state = [
            twin.prune(background, block, background.probabilities, 1.3 * rate)[-1]
            for rate in (SLOWING, 1)
        ]
        paths = np.array(list(product(range(2), repeat=block.shape[1])))
        weights = np.array([
            (COVERAGE, 1 - COVERAGE)[path[0]]
            * np.prod([1 - leaving[a] if a == b else leaving[a] for a, b in pairwise(path)])
            * np.choose(path, by_state).prod()
            for path in paths
        ])  # fmt: skip
        expected += list(weights @ (paths == 0) / weights.sum())
    np.testing.assert_allclose(track.chances, expected, rtol=1e-4)
    assert np.ptp(expected) > 0.1


def test_runs_join_equal_bases_and_never_overlap():
    runs = Runs.of(
        [(12, np.array([0.5, 0.5, 0.2])), (10, np.full(4, 0.5001)), (20, np.full(2, 0.2))]
    )
    assert list(zip(*runs, strict=True)) == [(10, 14, 0.5), (14, 15, 0.2), (20, 22, 0.2)]
