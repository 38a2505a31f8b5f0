from dataclasses import replace

import numpy as np
import pytest

from phylomotif.alignment import Alignments, Region
from phylomotif.fitting.background import fit_background, fit_tree
from phylomotif.fitting.sampling import sample
from phylomotif.fitting.topology import midpoint_rooted, neighbour_joining
from phylomotif.formats.newick import parse_tree
from phylomotif.likelihood.scoring import background_log_likelihoods
from phylomotif.model.settings import Settings
from phylomotif.simulation.recipe import Recipe, simulate

TREE = parse_tree("(((a:0.05,b:0.1):0.1,c:0.2):0.05,(d:0.15,e:0.1):0.1);")


def path_lengths(tree):
    lineages = [set(tree.lineage(name)) for name in sorted(tree.species)]
    return np.array([[tree.lengths[list(a ^ b)].sum() for a in lineages] for b in lineages])


def simulated(**recipe):
    return simulate(Recipe(tree=TREE, positives=1, negatives=200, **recipe))


def test_neighbour_joining_rebuilds_a_tree_from_its_distances_and_roots_it_midway():
    tree = midpoint_rooted(neighbour_joining(tuple("abcde"), path_lengths(TREE)))
    np.testing.assert_allclose(path_lengths(tree), path_lengths(TREE), atol=1e-12)
    depths = [tree.lengths[list(tree.lineage(name))].sum() for name in tree.species]
    assert max(depths) == pytest.approx(path_lengths(TREE).max() / 2)


def test_a_fitted_tree_is_the_simulated_one():
    tree = fit_tree(simulated(missing=0.2, gc=0.35).negatives)
    np.testing.assert_allclose(path_lengths(tree), path_lengths(TREE), atol=0.012)


def test_given_lengths_are_kept_and_missing_ones_fitted():
    given = parse_tree("(((a:0.05,b):0.1,c:0.2):0.05,(d:0.15,e:0.1):0.1);")
    tree = fit_background(simulated().negatives, Settings("tree", tree=given, flank_order=0)).tree
    is_given = np.isfinite(given.lengths)
    np.testing.assert_allclose(tree.lengths[is_given], given.lengths[is_given])
    assert tree.lengths[~is_given] == pytest.approx([0.1], abs=0.01)


def test_probabilities_on_merged_branches_combine_as_probabilities():
    given = parse_tree("((a:0.2,x:0.2):0.5,b:1,c:0.1,d:0.1,e:0.1);")
    background = fit_background(
        simulated().negatives, Settings("tree", tree=given, gamma_lengths=True)
    )
    gammas = dict(zip(background.topology.names, background.gammas, strict=True))
    assert [gammas[name] for name in "abc"] == pytest.approx([1 - 0.8 * 0.5, 1, 0.1])


@pytest.mark.parametrize("order", [1, 2])
def test_the_fitted_background_is_as_likely_as_the_true_one(order):
    data = simulated(flank_order=order, flank_rates=(0.2, 1, 1.8), missing=0.1)
    truth = data.model.background
    fitted = fit_background(data.negatives, Settings(tree=TREE, flank_order=order))
    likelihoods = [
        background_log_likelihoods(background, data.negatives).sum()
        for background in (fitted, truth)
    ]
    assert likelihoods[0] > likelihoods[1] - 5
    np.testing.assert_allclose(fitted.probabilities, truth.probabilities, atol=0.04)


def test_an_ancestor_takes_its_context_from_the_reference_or_its_best_covered_leaf():
    data = simulated().negatives
    letters = data.letters.copy()
    letters[data.species.index("d"), ::2] = letters[0, ::3] = ord("N")
    background = fit_background(replace(data, letters=letters), Settings(tree=TREE))
    contexts = dict(zip(background.topology.clades, background.context_rows, strict=True))
    assert background.species[contexts["d", "e"]] == "e"
    assert contexts["a", "b", "c"] == 0


def test_one_very_long_region_does_not_fill_a_sample():
    rows = [(Region("long", summit=5_000), {"a": b"ACGT" * 25_000})]
    rows += [(Region(f"r{index}"), {"a": b"ACGT" * 25}) for index in range(50)]
    whole = Alignments.from_rows(rows, "a")
    part, columns = sample(whole, 10_000, seed=1)
    assert part.lengths.tolist() == [500] + [100] * 50
    assert columns[part.regions[0].summit] == 5_000
    assert (part.letters == whole.letters[:, columns]).all()
