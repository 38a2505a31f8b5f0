"""Enumeration checks the NumPy twin, and the twin checks the kernels."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
import twin
from tiny import FIVE, SETTINGS, alignments_of, random_background, random_codes, random_motif

from phylomotif.formats.newick import parse_tree
from phylomotif.kernels.overlap import LANES
from phylomotif.likelihood import scoring
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.scoring import (
    background_log_likelihoods,
    region_log_ratios,
    window_scores,
)
from phylomotif.likelihood.windows import AllWindows, Shortlist
from phylomotif.model.parameters import Background, Model
from phylomotif.tree import Tree


def enumerated_column(background, codes, column, first, table, rate, top):
    """Sum over the bases of every ancestor and missing leaf below `top`, one term at a time.

    The chain starts at column `first`.
    """
    tree = background.topology
    order = round(np.log(len(table)) / np.log(4))

    @cache
    def draw(node):
        row = codes[background.context_rows[node]]
        before = [row[u] if u >= first else 4 for u in range(column - order, column)]
        fillings = product(*(range(4) if base == 4 else [base] for base in before))
        return np.mean([table[int("0" + "".join(map(str, f)), 4)] for f in fillings], axis=0)

    nodes = [n for n in range(len(tree)) if set(tree.clades[n]) <= set(tree.clades[top])]
    seen = {
        n: codes[background.species.index(tree.names[n]), column] for n in nodes if tree.names[n]
    }
    total = 0.0
    for bases in product(*(range(4) if seen.get(n, 4) == 4 else [seen[n]] for n in nodes)):
        base = dict(zip(nodes, bases, strict=True))
        term = draw(top)[base[top]]
        for node in set(nodes) - {top}:
            gamma = 1 - (1 - background.gammas[node]) ** rate
            is_same = base[node] == base[tree.parents[node]]
            term *= (1 - gamma) * is_same + gamma * draw(node)[base[node]]
        total += term
    return total


def enumerated_likelihood(background, motif, codes, both_strands):
    """P(alignment) as generated: background, site, outsiders given the clade, background anew."""
    length, width, root = codes.shape[1], motif.width, len(background.topology) - 1

    @cache
    def background_column(column, first, top):
        return sum(
            weight
            * enumerated_column(
                background, codes, column, first, background.probabilities, rate, top
            )
            for rate, weight in zip(background.rates, background.rate_weights, strict=True)
        )

    without = np.prod([background_column(u, 0, root) for u in range(length)])
    with_site = []
    for start, strand in product(range(length - width + 1), range(1 + both_strands)):
        window = codes[:, start : start + width]
        if (window[0] == 4).any():
            continue
        read = twin.reverse_complement(window) if strand else window
        inside = 0.0
        for weight, top in zip(motif.age_weights, background.age_nodes, strict=True):
            for w, (table, rate) in enumerate(zip(motif.probabilities, motif.rates, strict=True)):
                weight *= enumerated_column(background, read, w, 0, table, rate, top)
                weight *= background_column(start + w, 0, root) / background_column(
                    start + w, 0, top
                )
            inside += weight
        before = np.prod([background_column(u, 0, root) for u in range(start)])
        after = np.prod(
            [background_column(u, start + width, root) for u in range(start + width, length)]
        )
        with_site.append(before * inside * after)
    share = motif.site_probability if with_site else 0.0
    return (1 - share) * without + share * np.mean(with_site or [0])


def kernel_likelihoods(background, motif, blocks, both_strands=True):
    alignments = alignments_of(background.species, blocks)
    ratios = region_log_ratios(Model("tree", background, (motif,), both_strands), alignments)
    return np.exp(background_log_likelihoods(background, alignments) + ratios)


@pytest.mark.parametrize("both_strands", [True, False])
@pytest.mark.parametrize(("order", "flank_order"), [(0, 0), (1, 1), (2, 2), (3, 3), (0, 2), (2, 1)])
@pytest.mark.parametrize("setting", SETTINGS)
def test_enumeration_equals_twin_equals_kernels(setting, order, flank_order, both_strands):
    random = np.random.default_rng([order, flank_order, both_strands])
    background = random_background(random, setting, flank_order)
    motif = random_motif(random, background, 4, order)
    blocks = [random_codes(random, len(background.species), n, gaps=0.25) for n in (7, 3, 8, 4)]
    blocks[2][0, 1] = 4
    enumerated = [enumerated_likelihood(background, motif, codes, both_strands) for codes in blocks]
    twinned = [
        twin.background_columns(background, codes)[-1].prod()
        * twin.region_ratio(background, motif, codes, both_strands)
        for codes in blocks
    ]
    np.testing.assert_allclose(twinned, enumerated, rtol=1e-10)
    np.testing.assert_allclose(
        kernel_likelihoods(background, motif, blocks, both_strands), twinned, 1e-10
    )


@pytest.mark.parametrize("missing", [(), ((1, 1), (2, 0)), ((0, 0),)])
@pytest.mark.parametrize("order", [0, 1, 2])
@pytest.mark.parametrize("setting", SETTINGS)
def test_all_alignments_sum_to_one(setting, order, missing):
    random = np.random.default_rng(order)
    background = random_background(random, setting, order)
    shape = (len(background.species), 5 if setting == "reference" else 3)
    gaps = {*missing, (2, 2)}
    choices = [[4] if cell in gaps else range(4) for cell in np.ndindex(shape)]
    blocks = np.array(list(product(*choices))).reshape(-1, *shape)
    motif = random_motif(random, background, 2, order)
    assert kernel_likelihoods(background, motif, list(blocks)).sum() == pytest.approx(1, abs=1e-10)


@pytest.mark.parametrize("width", [1, 9, LANES - 2, LANES - 1, LANES, LANES + 1, 70])
@pytest.mark.parametrize("order", [0, 2])
@pytest.mark.parametrize("setting", SETTINGS)
def test_every_way_to_sum_windows_agrees_with_the_twin(setting, order, width):
    random = np.random.default_rng([order, width])
    background = random_background(random, setting, order, FIVE)
    motif = random_motif(random, background, width, order)
    blocks = [random_codes(random, len(background.species), n, gaps=0.04) for n in (90, 5, 75, 120)]
    expected = np.log([twin.region_ratio(background, motif, codes) for codes in blocks])
    columns = Columns(alignments_of(background.species, blocks), background)
    every = AllWindows(columns, width)
    listed = Shortlist(every, np.arange(every.count))
    single = AllWindows(columns, width, searching=True)
    exact = every.expectation(motif)
    np.testing.assert_allclose(exact.posterior.log_ratios, expected, atol=1e-9)
    for windows, tolerance in ((listed, 1e-8), (single, 2e-3)):
        other = windows.expectation(motif)
        np.testing.assert_allclose(other.posterior.log_ratios, expected, atol=tolerance)
        for counts, exact_counts in zip(other.events, exact.events, strict=True):
            np.testing.assert_allclose(counts, exact_counts, atol=tolerance)


@pytest.mark.parametrize("order", [0, 1, 2])
@pytest.mark.parametrize("setting", SETTINGS)
def test_expected_events_are_the_gradient_of_the_twin(setting, order):
    random = np.random.default_rng(order)
    background = random_background(random, setting, 1, FIVE)
    motif = random_motif(random, background, 4, order)
    motif = replace(motif, site_probability=0.99)
    blocks = [random_codes(random, len(background.species), 12, gaps=0.3) for _ in range(4)]
    columns = Columns(alignments_of(background.species, blocks), background)
    expected = AllWindows(columns, 4).expectation(motif)

    def slope(name, direction):
        def at(step):
            moved = replace(motif, **{name: getattr(motif, name) + step * direction})
            return sum(np.log(twin.region_ratio(background, moved, codes)) for codes in blocks)

        return (at(1e-7) - at(-1e-7)) / 2e-7

    along_simplex = random_motif(random, background, 4, order).probabilities - motif.probabilities
    predicted = (expected.events.draws / motif.probabilities * along_simplex).sum()
    assert predicted == pytest.approx(slope("probabilities", along_simplex), abs=1e-5)
    if background.has_position_rates:
        faster = random.normal(size=4)
        predicted = (
            expected.events.hits.sum(axis=1) / motif.rates - expected.events.exposure.sum(axis=1)
        ) @ faster
        assert predicted == pytest.approx(slope("rates", faster), abs=1e-5)


def test_tree_at_order_0_is_the_formula_of_the_trees_paper():
    random = np.random.default_rng(1)
    background = random_background(random, "tree", 0, Tree.star("abcde"))
    motif = random_motif(random, background, 3, 0)
    codes = random_codes(random, 5, 9, gaps=0)

    def column(u, pi):
        return sum(
            pi[a]
            * np.prod(
                [g * pi[x] + (1 - g) * (x == a) for x, g in zip(codes[:, u], gammas, strict=True)]
            )
            for a in range(4)
        )

    gammas, pi_0, pi_w = (
        background.gammas[:5],
        background.probabilities[0],
        motif.probabilities[:, 0],
    )
    without = np.prod([column(u, pi_0) for u in range(9)])
    with_site = sum(
        np.prod([column(u, pi_w[u - at] if at <= u < at + 3 else pi_0) for u in range(9)]) / 7
        for at in range(7)
    )
    paper = (1 - motif.site_probability) * without + motif.site_probability * with_site
    assert kernel_likelihoods(background, motif, [codes], False)[0] == pytest.approx(
        paper, rel=1e-10, abs=0
    )


@pytest.mark.parametrize("order", [0, 1, 2])
def test_independent_is_the_formula_of_the_dependencies_paper(order):
    random = np.random.default_rng(order)
    background = random_background(random, "independent", order)
    motif = random_motif(random, background, 4, order)
    codes = random_codes(random, 3, 10, gaps=0)

    def chain(bases, tables):
        """Each base given at most `order` before it; a shorter context's rows are averaged."""
        probability = 1.0
        for u, (base, table) in enumerate(zip(bases, tables, strict=False)):
            context = tuple(bases[max(u - order, 0) : u])
            rows = table.reshape((-1,) + (4,) * len(context) + (4,)).mean(axis=0)
            probability *= rows[context][base]
        return probability

    def flanking(bases):
        return chain(bases, [background.probabilities] * 10)

    def row_with_site(row, at):
        site = chain(row[at : at + 4], motif.probabilities)
        return flanking(row[:at]) * site * flanking(row[at + 4 :])

    without = np.prod([flanking(row) for row in codes])
    with_site = np.mean([np.prod([row_with_site(row, at) for row in codes]) for at in range(7)])
    paper = (1 - motif.site_probability) * without + motif.site_probability * with_site
    assert kernel_likelihoods(background, motif, [codes], False)[0] == pytest.approx(
        paper, rel=1e-10, abs=0
    )


def test_tiles_change_no_score(monkeypatch):
    random = np.random.default_rng(2)
    background = random_background(random, "turnover", 3)
    motif = random_motif(random, background, 8, 2)
    blocks = [random_codes(random, 3, length) for length in (1995, 4100, 30, 1)]
    alignments = alignments_of(background.species, blocks)
    whole = (
        window_scores(background, [motif], alignments),
        background_log_likelihoods(background, alignments),
    )
    monkeypatch.setattr(scoring, "_TILE_BASES", 1)
    np.testing.assert_allclose(window_scores(background, [motif], alignments), whole[0], atol=1e-9)
    np.testing.assert_allclose(background_log_likelihoods(background, alignments), whole[1])


def test_fitting_and_scoring_agree_on_sites_about_the_summit():
    random = np.random.default_rng(3)
    background = random_background(random, "turnover", 1)
    flat = random_motif(random, background, 5, 1)
    motif = replace(flat, positional_weights=np.array([0.1, 0.2, 0.3, 0.2, 0.2]), summit_offset=2.5)
    alignments = alignments_of(
        background.species, [random_codes(random, 3, n) for n in (60, 90, 3)]
    )
    scored = region_log_ratios(Model("turnover", background, (motif,)), alignments)
    windows = AllWindows(Columns(alignments, background), 5)
    np.testing.assert_allclose(windows.posterior(motif).log_ratios, scored, atol=1e-10)
    assert abs(windows.posterior(flat).log_ratio - scored.sum()) > 0.01


def test_a_thousand_species_do_not_underflow():
    random = np.random.default_rng(4)
    species = tuple(f"s{index}" for index in range(1000))
    tree, pi = Tree.star(species), np.array([0.1, 0.2, 0.3, 0.4])
    gammas = np.append(np.full(1000, 0.9), 0)
    background = Background(species, tree, gammas, (*range(1000), 0), pi, pi[None])
    codes = random.integers(4, size=(1000, 3))
    by_root = [
        np.log(pi[a]) + np.log(0.9 * pi[codes] + 0.1 * (codes == a)).sum(0) for a in range(4)
    ]
    expected = np.logaddexp.reduce(by_root).sum()
    assert expected / 3 < np.log(1e-308)
    assert background_log_likelihoods(background, alignments_of(species, [codes]))[
        0
    ] == pytest.approx(expected)


def test_expected_draws_are_the_gradient_where_likelihoods_are_rescaled():
    random = np.random.default_rng(6)
    ladder = "(" * 399 + "a" + "".join(f",s{index})" for index in range(399))
    background = random_background(random, "turnover", 0, parse_tree(ladder))
    motif = random_motif(random, background, 3, 0)
    motif = replace(
        motif, probabilities=0.98 * background.probabilities + 0.02 * motif.probabilities
    )
    columns = Columns(
        alignments_of(background.species, [random.integers(5, size=(400, 40))]), background
    )
    assert columns.background_logs.columns[-1].max() < -np.log(2.0**200)
    windows = AllWindows(columns, 3)
    direction = random_motif(random, background, 3, 0).probabilities - motif.probabilities
    moved = [
        replace(motif, probabilities=motif.probabilities + s * direction) for s in (1e-6, -1e-6)
    ]
    ahead, behind = (windows.posterior(one).log_ratio for one in moved)
    predicted = (windows.expectation(motif).events.draws / motif.probabilities * direction).sum()
    assert abs(predicted) > 0.1
    assert predicted == pytest.approx((ahead - behind) / 2e-6, rel=1e-4)


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_base_or_age_that_a_motif_forbids_rules_out_only_its_own_windows(setting):
    random = np.random.default_rng(0)
    background = random_background(random, setting, 1)
    table = np.tile([0.0, 0.2, 0.3, 0.5], (3, 1, 1))
    motif = replace(random_motif(random, background, 3, 0), probabilities=table)
    motif = replace(motif, age_weights=np.eye(len(motif.age_weights))[-1])
    blocks = [random_codes(random, len(background.species), 40, gaps=0.3) for _ in range(4)]
    blocks[0][:, 0] = 0
    nearly = replace(motif, probabilities=table + 1e-14)  # the twin skips windows of ratio 0
    expected = np.log([twin.region_ratio(background, nearly, codes) for codes in blocks])
    scored = region_log_ratios(
        Model(setting, background, (motif,)), alignments_of(background.species, blocks)
    )
    np.testing.assert_allclose(scored, expected, atol=1e-9)
