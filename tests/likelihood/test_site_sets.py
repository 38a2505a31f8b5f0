"""Several sites a region, and sites in unaligned stretches, against enumeration."""

from dataclasses import replace
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from tiny import alignments_of, random_background, random_codes, random_motif

from phylomotif.alignment import Alignments, Region
from phylomotif.likelihood.scoring import (
    background_log_likelihoods,
    region_log_ratios,
    weigh_windows,
    window_scores,
)
from phylomotif.likelihood.site_sets import (
    of_one_species,
    set_logs,
    unaligned_stretches,
    weigh_sets,
)
from phylomotif.model.parameters import Model


def from_rows(regions):
    pairs = [(Region(""), {s: row.encode() for s, row in rows.items()}) for rows in regions]
    return Alignments.from_rows(pairs, "a")


def ratios(background, motif, alignments):
    return np.exp(region_log_ratios(Model("turnover", background, (motif,)), alignments))


@pytest.mark.parametrize("order", [0, 2])
def test_the_sum_over_sets_of_sites_and_each_posterior(order):
    random = np.random.default_rng(order)
    background = random_background(random, "turnover", order)
    motif = replace(random_motif(random, background, 3, order), further_sites=1.7)
    blocks = [random_codes(random, 3, length, gaps=0.3) for length in (13, 2, 9)]
    alignments = alignments_of(background.species, blocks)
    scores = window_scores(background, [motif], alignments)[0]
    found = weigh_windows(background, motif, alignments, scores)

    share, posteriors, expected = motif.site_probability, np.zeros(scores.shape), []
    for start, stop in pairwise(alignments.offsets):
        windows = [(c, s) for c in range(start, stop) for s in (0, 1) if np.isfinite(scores[s, c])]
        sets = [
            sites
            for count in range(1, 5)
            for sites in combinations(windows, count)
            if all(right[0] - left[0] >= 3 + order for left, right in pairwise(sites))
        ]
        priors = np.array([(1.7 / len(windows)) ** len(sites) for sites in sets])
        joint = [
            share * prior / priors.sum() * np.exp(sum(scores[s, c] for c, s in sites))
            for prior, sites in zip(priors, sets, strict=True)
        ]
        expected.append(1 - share + sum(joint) if sets else 1.0)
        for weight, sites in zip(joint, sets, strict=True):
            for column, strand in sites:
                posteriors[strand, column] += weight / expected[-1]
    np.testing.assert_allclose(np.exp(found.log_ratios), expected, rtol=1e-10)
    np.testing.assert_allclose(found.posteriors, posteriors, atol=1e-10)


@pytest.mark.parametrize("order", [0, 1, 2])
def test_all_sequences_sum_to_one_with_several_sites(order):
    random = np.random.default_rng(order)
    background = random_background(random, "reference", order)
    motif = replace(random_motif(random, background, 2, order), further_sites=3.0)
    every = alignments_of("a", list(np.array(list(product(range(4), repeat=7)))[:, None]))
    plain = np.exp(background_log_likelihoods(background, every))
    assert plain @ ratios(background, motif, every) == pytest.approx(1, abs=1e-10)


@pytest.mark.parametrize("order", [0, 1])
def test_all_alignments_sum_to_one_with_moved_sites(order):
    random = np.random.default_rng(order)
    background = random_background(random, "turnover", order)
    motif = replace(random_motif(random, background, 2, order), further_sites=0.5, moved_sites=0.4)
    words = ["".join(letters) for letters in product("ACGT", repeat=7)]
    every = from_rows(
        {"a": f"{w[0]}----{w[1]}", "b": f"{w[2]}{w[3:]}-", "c": "------"} for w in words
    )
    inserted = from_rows({"a": word[3:]} for word in words)
    plain = background_log_likelihoods(background, every)
    plain += background_log_likelihoods(of_one_species(background), inserted)
    with_moved = ratios(background, motif, every)
    assert np.exp(plain) @ with_moved == pytest.approx(1, abs=1e-10)
    assert np.ptp(with_moved / ratios(background, replace(motif, moved_sites=0.0), every)) > 0.5


def test_few_further_sites_are_the_model_of_one():
    random = np.random.default_rng(1)
    background = random_background(random, "turnover", 1)
    motif = random_motif(random, background, 4, 1)
    alignments = alignments_of(background.species, [random_codes(random, 3, 30)])
    np.testing.assert_allclose(
        ratios(background, replace(motif, further_sites=1e-9), alignments),
        ratios(background, motif, alignments),
        rtol=1e-7,
    )


def test_a_shared_insertion_counts_once():
    regions = [
        {"a": "A-------C---", "b": "AGGTT---CAAC", "c": "AGGTACCAC---"},
        {"a": "--AC", "b": "TTAC", "c": "--AC"},
        {"a": "---AC", "b": "---AC", "c": "GTCAC"},
    ]
    stretches, owners = unaligned_stretches(from_rows(regions), 3)
    assert [stretches.rows(i)["a"] for i in range(len(stretches))] == ["GGTT", "AAC", "CCA", "GTC"]
    assert owners.tolist() == [0, 0, 0, 2]


def sets_before(logs, spacing):
    """The log weights of the sets that leave room at each column, and of all but the empty one."""
    some, rooms = [-np.inf] * spacing, []
    for both in logs.T:
        rooms.append(np.logaddexp(0, some[-spacing]))
        some.append(np.logaddexp(some[-1], rooms[-1] + np.logaddexp(*both)))
    return np.array(rooms), some[-1]


@pytest.mark.parametrize("spread", [3, 150, 2_000])
def test_sets_of_sites_are_summed_however_large_their_odds(spread):
    logs = np.random.default_rng(1).normal(-4, spread, (2, 300))
    logs[:, 40:50] = -np.inf
    offsets, spacing = np.array([0, 3, 120, 300]), 7
    totals = set_logs(logs, offsets, spacing)
    posteriors = weigh_sets(np.ones_like(logs), logs, offsets, spacing)[1]
    for start, stop, total in zip(offsets, offsets[1:], totals, strict=False):
        own = logs[:, start:stop]
        (before, some), (after, _) = sets_before(own, spacing), sets_before(own[:, ::-1], spacing)
        assert total == pytest.approx(some, abs=1e-9)
        expected = np.exp(own + before + after[::-1] - max(some, -700))
        np.testing.assert_allclose(posteriors[:, start:stop], expected, atol=1e-7)
