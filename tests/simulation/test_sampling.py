"""The sampler and the likelihood were written apart, so each checks the other."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.stats import chisquare
from tiny import FIVE, THREE, alignments_of, random_background, random_motif

from phylomotif.alphabet import reverse_complement
from phylomotif.likelihood.scoring import background_log_likelihoods, region_log_ratios
from phylomotif.model.parameters import POSITIONAL_SDS, Model, Motif
from phylomotif.simulation.models import background_of
from phylomotif.simulation.sampling import Departures, sample_alignments
from phylomotif.simulation.shuffling import shuffle_columns
from phylomotif.tree import Tree

PAIR = Tree.star(["a", "b"])


def fit_of(codes, probabilities):
    """The p-value of [sample, cell] codes against the probabilities of all their values."""
    counts = np.bincount(codes @ 4 ** np.arange(codes.shape[1])[::-1], minlength=len(probabilities))
    expected = probabilities * len(codes)
    assert expected.sum() == pytest.approx(len(codes), rel=1e-4)
    order = np.argsort(expected)
    bins = np.unique(np.cumsum(expected[order]) // 20, return_inverse=True)[1]
    seen, expected = np.bincount(bins, counts[order]), np.bincount(bins, expected[order])
    return chisquare(seen, expected * seen.sum() / expected.sum()).pvalue


@pytest.mark.parametrize(
    ("setting", "tree", "length", "width", "order"),
    [
        ("turnover", THREE, 2, 1, 1),
        ("turnover", THREE, 2, 2, 1),
        ("turnover", FIVE, 1, 1, 0),
        ("turnover", PAIR, 4, 2, 2),
        ("tree", THREE, 2, 2, 1),
        ("independent", PAIR, 4, 3, 2),
        ("reference", PAIR, 6, 2, 2),
    ],
)
def test_alignments_are_as_frequent_as_the_likelihood_says(setting, tree, length, width, order):
    random = np.random.default_rng(3)
    background = random_background(random, setting, order, tree)
    motif = random_motif(random, background, width, order)
    rows, count = len(background.species), 150_000
    sample = sample_alignments(background, motif, count, length, random).alignments
    codes = sample.codes().reshape(rows, count, length).transpose(1, 0, 2).reshape(count, -1)

    blocks = np.array(list(product(range(4), repeat=rows * length)), np.uint8)
    every = alignments_of(background.species, list(blocks.reshape(-1, rows, length)))
    backgrounds = background_log_likelihoods(background, every)
    ratios = region_log_ratios(Model(setting, background, (motif,)), every)
    assert fit_of(codes, np.exp(backgrounds + ratios)) > 0.001
    assert fit_of(codes, np.exp(backgrounds)) < 1e-12


def hky(pi, kappa, gamma):
    rates = pi * np.where(np.add.outer(range(4), range(4)) % 2, 1.0, kappa)
    np.fill_diagonal(rates, 0)
    rates -= np.diag(rates.sum(axis=1))
    substitutions = -np.log1p(-gamma) * (1 - pi @ pi)
    return expm(rates * substitutions / -(pi @ np.diag(rates)))


@pytest.mark.parametrize("kappa", [0.5, 1.0, 4.0])
def test_hky_follows_its_matrix_exponential_also_around_a_young_site(kappa):
    pi, site = np.array([0.1, 0.2, 0.3, 0.4]), np.array([0.7, 0.1, 0.15, 0.05])
    gammas = np.array([0.3, 0.5, 0.2, 0.4, 0.0])
    background = background_of(THREE, gammas, composition=pi, has_ages=True)
    motif = replace(
        Motif.from_matrix(site[None]), site_probability=1.0, age_weights=np.array([0.0, 1.0, 0.0])
    )
    random = np.random.default_rng(1)
    sample = sample_alignments(
        background, motif, 60_000, 1, random, both_strands=False, departures=Departures(kappa)
    )
    a, b, inner, c = (hky(pi, kappa, gamma) for gamma in gammas[:4])
    joint = np.einsum("r,rx,xa,xb,rc->abc", pi, inner, a, b, c)
    shared = np.einsum("x,xa,xb->ab", site, hky(site, kappa, 0.3), hky(site, kappa, 0.5))
    expected = shared[:, :, None] * joint / joint.sum(axis=2, keepdims=True)
    assert fit_of(sample.alignments.codes().T, expected.ravel()) > 0.001


def test_beta_branches_vary_between_regions_as_the_distribution_says():
    background = background_of(PAIR, np.zeros(3))
    departures = Departures(beta=(3, 7))
    random = np.random.default_rng(1)
    data = sample_alignments(background, None, 2_000, 300, random, departures=departures).alignments
    shares = data.sum_by_region(data.letters[0] != data.letters[1]) / 300
    chance = 0.75 * (1 - (1 - random.beta(3, 7, (2, 100_000))).prod(axis=0))
    expected = random.binomial(300, chance) / 300
    assert shares.mean() == pytest.approx(expected.mean(), abs=0.01)
    assert shares.std() == pytest.approx(expected.std(), abs=0.01)


def test_the_truth_says_where_sites_are_and_they_keep_their_offset_from_the_summit():
    random = np.random.default_rng(1)
    background = random_background(random, "turnover", 1)
    motif = replace(
        random_motif(random, background, 6, 1),
        positional_weights=np.eye(len(POSITIONAL_SDS))[-1],
        summit_offset=12.0,
    )
    data, sites = sample_alignments(
        background, motif, 600, 80, random, departures=Departures(missing=0.2)
    )
    assert len(sites) / 600 == pytest.approx(motif.site_probability, abs=0.06)
    index = {region.name: number for number, region in enumerate(data.regions)}
    for site in sites:
        text = data.rows(index[site.region])["a"][site.start : site.end]
        assert site.sequence == (text if site.strand == "+" else reverse_complement(text))
    for strand, centre in (("+", 52), ("-", 28)):
        centres = [site.start + 3 for site in sites if site.strand == strand]
        assert np.mean(centres) == pytest.approx(centre, abs=1)
    assert data.known_bases.mean(axis=0) / 80 == pytest.approx([1, 0.8, 0.8], abs=0.04)


def test_shuffling_keeps_each_region_its_own_columns():
    random = np.random.default_rng(1)
    blocks = [random.integers(5, size=(3, length)) for length in (30, 1, 45)]
    data = alignments_of("abc", blocks)
    shuffled = shuffle_columns(data, random)
    assert (shuffled.letters != data.letters).any()
    for start, stop in zip(data.offsets, data.offsets[1:], strict=False):
        before, after = (sorted(map(bytes, d.letters.T[start:stop])) for d in (data, shuffled))
        assert before == after
