from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import mutual_info_score

from phylomotif.analysis.comparison import compare_motifs
from phylomotif.analysis.dependencies import site_profiles
from phylomotif.analysis.species import difference_heights, divergences, species_difference
from phylomotif.model.information import model_profile
from phylomotif.model.matrices import KnownMotif
from phylomotif.simulation.example import example_model
from phylomotif.simulation.models import random_motif
from phylomotif.simulation.sampling import sample_alignments

EXAMPLE = example_model()


def sample_sites(background, motif, count, random):
    """[site, species, position] aligned sites alone, as `Discovery.site_codes` gives them."""
    certain = replace(motif, site_probability=1.0)
    sample = sample_alignments(background, certain, count, motif.width, random, both_strands=False)
    return sample.alignments.codes().reshape(-1, count, motif.width).transpose(1, 0, 2)


def picked_sites(seed, count, width=10):
    """Order-0 sites with turnover, of which those that score well in the reference are kept."""
    random = np.random.default_rng(seed)
    matrix = 0.96 * random.dirichlet(np.full(4, 0.4), width) + 0.01
    motif = replace(EXAMPLE.motifs[0], probabilities=matrix[:, None], rates=np.ones(width))
    sites = sample_sites(EXAMPLE.background, motif, count, random)
    scores = np.log(matrix)[np.arange(width), sites[:, 0]].sum(axis=1)
    return sites[scores > np.quantile(scores, 0.3)], matrix


@pytest.mark.parametrize("motif_order", [0, 1, 2, 3])
@pytest.mark.parametrize("order", [1, 2])
def test_a_motifs_profile_equals_enumeration(motif_order, order):
    motif = random_motif(5, motif_order, np.random.default_rng(1))
    joint = np.ones((4,) * 5)
    for word in product(range(4), repeat=5):
        for position, base in enumerate(word):
            before = word[max(position - motif_order, 0) : position]
            context = int("".join(map(str, before)) or "0", 4)
            joint[word] *= motif.probabilities[position, context, base]
    expected = [np.nan] * order
    for position in range(order, 5):
        table = joint.reshape(4 ** (position - order), 4**order, 4, -1).sum(axis=(0, 3))
        expected.append((table * np.log2(table / np.outer(table.sum(1), table.sum(0)))).sum())
    assert model_profile(motif, order) == pytest.approx(expected, abs=1e-9, nan_ok=True)


def test_the_examples_one_dependency_is_found_and_measured():
    sites = sample_sites(EXAMPLE.background, EXAMPLE.motifs[0], 400, np.random.default_rng(1))
    first, second = site_profiles(sites)
    assert np.flatnonzero(first.adjusted_p_values < 0.05).tolist() == [6]
    assert first.bits[6] == pytest.approx(mutual_info_score(*sites[:, 0, 5:7].T) / np.log(2))
    truth = model_profile(EXAMPLE.motifs[0], 2)
    assert second.bits - second.chance_bits == pytest.approx(truth, abs=0.1, nan_ok=True)


def test_the_dependency_test_keeps_its_level_on_picked_sites():
    profiles = [
        profile for seed in range(50) for profile in site_profiles(picked_sites(seed, 300)[0])
    ]
    p_values = np.concatenate([profile.p_values[profile.order :] for profile in profiles])
    assert 0.025 < np.mean(p_values <= 0.05) < 0.075


def test_the_species_test_keeps_its_level_under_picking_and_turnover():
    sets = [picked_sites(seed, 800)[0] for seed in range(40)]
    p_values = np.array([species_difference(s, row).p_values for s in sets for row in range(1, 6)])
    assert 0.025 < np.mean(p_values[~np.isnan(p_values)] <= 0.05) < 0.075


def test_a_species_with_its_own_preference_is_found_at_that_position():
    sites, matrix = picked_sites(1, 600)
    sites[::3, 3, 4] = matrix[4].argsort()[1]
    sites[:50, 3] = 4
    difference = species_difference(sites, 3)
    assert difference.sites == len(sites) - 50
    assert np.flatnonzero(difference.adjusted_p_values < 0.05).tolist() == [4]
    assert difference.heights[4].argmax() == matrix[4].argsort()[1]
    assert species_difference(sites, 0, 3).p_values == pytest.approx(difference.p_values)
    assert species_difference(sites, 2).p_value > 0.05


@pytest.mark.parametrize("count", [0, 1, 30])
@pytest.mark.parametrize("other", [0, 4])
def test_identical_absent_or_no_sites_show_nothing(count, other):
    sites = np.zeros((count, 2, 5), np.uint8)
    sites[:, 1] = other
    assert species_difference(sites, 1).p_value == 1
    assert not any((profile.p_values < 1).any() for profile in site_profiles(sites, 1))


def test_difference_logos_stack_up_to_the_jensen_shannon_divergence():
    first, second = np.random.default_rng(1).dirichlet(np.ones(4), (2, 6))
    first[0] = [1, 0, 0, 0]
    expected = jensenshannon(first, second, 2, axis=1) ** 2
    assert divergences(first, second) == pytest.approx(expected)
    assert np.abs(difference_heights(first, second)).sum(axis=1) == pytest.approx(expected)


@pytest.mark.parametrize("swapped", [False, True])
def test_motifs_are_matched_across_shift_and_strand(swapped):
    matrix, decoy = np.random.default_rng(1).dirichlet(np.full(4, 0.2), (2, 10))
    pair = [KnownMotif("whole", "", matrix), KnownMotif("part", "", matrix[2:9][::-1, ::-1])]
    first, second = pair[::-1] if swapped else pair
    (match,), rows, _ = compare_motifs([first], [KnownMotif("decoy", "", decoy), second])
    assert (match.second, match.offset, match.strand) == (
        second.identifier,
        -1 if swapped else 2,
        "-",
    )
    differing = [row.position for row in rows if row.divergence > 1e-12]
    assert differing == ([0, 8, 9] if swapped else [1, 2, 10])
