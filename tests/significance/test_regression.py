from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from phylomotif.significance.regression import Regression, tail_bound

LEVEL = -np.log(0.05)


@pytest.mark.parametrize("seed", range(5))
def test_the_bound_lies_above_the_enumerated_tail_and_near_it(seed):
    random = np.random.default_rng(seed)
    values, logits = random.exponential(1, 12) - 0.7, random.normal(-1, 1, 12)
    taken = np.array(list(product((0, 1), repeat=12)))
    chances = np.where(taken, expit(logits), expit(-logits)).prod(axis=1)
    for total in np.quantile(taken @ values, [0.8, 0.97, 0.999]):
        exact = -np.log(chances[taken @ values >= total].sum())
        assert exact - 3 < tail_bound(values, logits, total) <= exact


def test_a_deficit_is_no_evidence():
    test = Regression(np.arange(100) < 50, np.ones(100), np.zeros((100, 0)))
    assert test.evidence(np.arange(100.0)) == 0 < LEVEL < test.evidence(np.arange(100.0)[::-1])


@pytest.mark.parametrize(
    ("inside", "outside", "rate"),
    [(5, 5, 0.5), (5, 2000, 0.01), (1000, 300, 0.003), (1000, 1000, 3)],
)
def test_its_level_holds_though_lengths_and_composition_differ(inside, outside, rate):
    random, called = np.random.default_rng(1), 0
    is_in = np.arange(inside + outside) < inside
    for _ in range(200):
        sizes = np.where(is_in, 3, 1) * random.uniform(0.5, 1.5, len(is_in))
        gc = random.normal(0.5 * is_in, 1)
        contents = random.poisson(rate * sizes * np.exp(0.5 * gc)).astype(float)
        called += Regression(is_in, sizes, np.column_stack([gc, gc**2])).evidence(contents) > LEVEL
    assert called <= 10


def test_the_covariate_takes_away_what_composition_gives_and_no_more():
    random, is_in = np.random.default_rng(1), np.arange(2000) < 1000
    gc = random.normal(1.0 * is_in, 1)
    contents = random.poisson(np.exp(0.5 * gc)).astype(float)
    plain, allowed = (Regression(is_in, np.ones(2000), gc[:, None][:, :count]) for count in (0, 1))
    assert allowed.evidence(contents) < LEVEL < 10 < plain.evidence(contents)
    assert allowed.evidence(contents + is_in / 2) > 10


def test_five_regions_can_show_a_rare_motif():
    is_in = np.arange(505) < 5
    assert Regression(is_in, np.ones(505), np.zeros((505, 1))).evidence(is_in * 1.0) > 15
