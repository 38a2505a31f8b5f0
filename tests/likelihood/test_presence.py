"""Histories against sums over every threshold, ancestral state and ancestral base."""

from itertools import product

import numpy as np
import pytest
from tiny import FIVE, THREE, random_background, random_motif

from phylomotif.likelihood import presence
from phylomotif.likelihood.presence import PresenceModel
from phylomotif.likelihood.substitutions import score_changes


def assignments(background, pi, rate, column):
    """Each way to give all nodes a base that agrees with the column, with its probability."""
    tree, gammas = background.topology, 1 - (1 - background.gammas) ** rate
    seen = dict(zip(background.species, column, strict=True))
    options = [[seen[name]] if seen.get(name, 4) < 4 else range(4) for name in tree.names]
    bases = np.array(list(product(*options)))
    own, above = bases[:, :-1], bases[:, list(tree.parents[:-1])]
    steps = gammas[:-1] * pi[own] + (1 - gammas[:-1]) * (own == above)
    return bases, pi[bases[:, -1]] * steps.prod(axis=1)


def ratio(background, motif, codes):
    result, categories = 1.0, list(zip(background.rates, background.rate_weights, strict=True))
    for pi, rate, column in zip(motif.matrix, motif.rates, codes.T, strict=True):
        result *= assignments(background, pi, rate, column)[1].sum() / sum(
            weight * assignments(background, background.composition, r, column)[1].sum()
            for r, weight in categories
        )
    return result


def windows(setting, tree):
    random = np.random.default_rng(3)
    background = random_background(random, setting, 1, tree)
    model = PresenceModel(background, random_motif(random, background, 4, 1))
    shape = (len(background.species), 12, 4)
    is_best = random.random(shape) < 0.7
    codes = np.where(is_best, model.weights.argmax(axis=1), random.integers(4, size=shape))
    scores = model.weights[np.arange(4), codes].sum(axis=2)
    is_unknown = random.random(scores.shape) < 0.25
    codes[is_unknown], scores[is_unknown] = 4, np.nan
    return model, codes.astype(np.uint8), scores


every_tree = pytest.mark.parametrize(
    ("setting", "tree"),
    [("turnover", THREE), ("turnover", FIVE), ("tree", FIVE), ("independent", THREE)],
)


@every_tree
def test_score_changes_are_means_over_all_ancestors(setting, tree):
    model, codes, _ = windows(setting, tree)
    background = model.background
    expected = np.zeros((len(background.gammas), 2, codes.shape[1]))
    for site, position in np.ndindex(codes.shape[1:]):
        bases, chances = assignments(
            background, background.composition, 1, codes[:, site, position]
        )
        values = model.weights[position, bases]
        steps = values[:, :-1] - values[:, list(background.topology.parents[:-1])]
        for way, sign in enumerate((1, -1)):
            expected[:-1, way, site] += chances @ np.maximum(sign * steps, 0) / chances.sum()
    np.testing.assert_allclose(score_changes(background, model.weights, codes), expected, atol=1e-9)


@every_tree
def test_histories_are_sums_over_all_thresholds_and_states(setting, tree, monkeypatch):
    monkeypatch.setattr(presence, "_CELLS", 150)
    model, codes, scores = windows(setting, tree)
    tree = model.background.topology
    states = np.array(list(product([False, True], repeat=len(tree))))
    above = states[:, [*tree.parents[:-1], -1]]
    events = np.array([states, states & ~above, above & ~states])
    gains, losses, _ = model.event_odds(codes)
    found = np.array(model.histories(codes, scores)[:3])
    for site, own in enumerate(scores.T):
        odds = np.where(events[1], gains[:, site], np.where(events[2], losses[:, site], 1))
        chain = odds.prod(axis=1) * np.where(states[:, -1], model.site_odds, 1)
        weights = np.zeros(len(states))
        for threshold, prior in zip(model.thresholds, model.threshold_weights, strict=True):
            if (holders := own > threshold).any():
                agrees = ((states[:, model.leaves] == holders) | np.isnan(own)).all(axis=1)
                held = np.where(holders[:, None], codes[:, site], 4)
                weights += prior * ratio(model.background, model.motif, held) * chain * agrees
        np.testing.assert_allclose(
            found[..., site], weights @ events / (1 + weights.sum()), atol=1e-9
        )
    assert found[1:].max() > 0.02

    quick = np.array(model.histories(codes, scores, least=0.5)[:3])
    listed = found[0, model.leaves].max(axis=0) > 0.5
    np.testing.assert_allclose(quick[..., listed], found[..., listed], atol=1e-12)


def test_only_branches_that_divide_the_known_species_have_events():
    model, codes, _ = windows("turnover", FIVE)
    background = model.background
    gains, losses, lengths = model.event_odds(codes)
    for site in range(codes.shape[1]):
        known = {n for n, row in zip(background.species, codes, strict=True) if row[site, 0] < 4}
        expected, lowest = np.zeros(len(FIVE)), {}
        for node, clade in enumerate(FIVE.clades):
            if set() < (seen := frozenset(known & set(clade))) < known:
                expected[lowest.setdefault(seen, node)] += background.tree.lengths[node]
        np.testing.assert_allclose(lengths[:, site], expected)
        assert (((gains + losses)[:, site] > 0) == (expected > 0)).all()
