"""P-values against convolution, enumeration, and alignments from the simulator."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import twin
from planted_histories import MATRIX, TREE
from scipy.stats import binom, false_discovery_control
from tiny import FIVE, SETTINGS, THREE, alignments_of, random_background, random_motif

from phylomotif.alphabet import GAP
from phylomotif.commands.scan import scan
from phylomotif.commands.simulate import simulate
from phylomotif.formats.newick import parse_tree
from phylomotif.likelihood.scoring import background_log_likelihoods, window_scores
from phylomotif.model.chain import reverse_complemented, stationary_joint
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model, Motif
from phylomotif.scanning.convolution import score_chances
from phylomotif.scanning.coverage import MOST_CLASSES, Coverage
from phylomotif.scanning.draws import Sampler
from phylomotif.scanning.null import Tail, estimate_nulls
from phylomotif.scanning.proposals import lead_in
from phylomotif.scanning.stretches import Stretches
from phylomotif.simulation.sampling import Departures, sample_alignments
from phylomotif.statistics.multiple import q_values
from phylomotif.tree import Tree


def sharpened(motif, power=2.0):
    table = motif.probabilities**power + 0.002
    return replace(motif, probabilities=table / table.sum(axis=-1, keepdims=True))


def scores_of(background, motif, draws):
    spans = alignments_of(background.species, list(draws.words.transpose(1, 2, 0) & 7))
    return window_scores(background, [motif], spans, False)[
        0, 0, spans.offsets[:-1] + lead_in(background)
    ]


def gapless(background):
    return alignments_of(background.species, [np.zeros((len(background.species), 5000), int)])


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(("flank_order", "order"), [(0, 0), (2, 0), (0, 2), (3, 1)])
def test_draws_have_the_scores_of_the_likelihood(setting, flank_order, order):
    random = np.random.default_rng(3)
    background = random_background(random, setting, flank_order, FIVE)
    motif, before = random_motif(random, background, 6, order), lead_in(background)
    known = random.random((20, before + 6 + flank_order, len(background.species))) > 0.2
    known[:, before : before + 6, 0] = True
    batches = list(Sampler(background, motif).batches(known, 6000, random))
    assert batches[0].scores == pytest.approx(scores_of(background, motif, batches[0]))
    # Under the background, both 1 and a likelihood ratio have mean 1.
    ratios, weights = (np.hstack([one[field] for one in batches]) for field in (0, 1))
    assert weights.mean() == pytest.approx(1, abs=0.08)
    assert (weights * np.exp(ratios)).mean() == pytest.approx(1, abs=0.1)


def test_draws_take_more_rate_categories_than_a_vector_holds():
    random = np.random.default_rng(15)
    background = random_background(random, "turnover", 1, FIVE)
    rates, weights = np.geomspace(0.02, 8, 11), np.r_[np.full(8, 0.05), 0.2, 0.2, 0.2]
    background = replace(background, rates=rates, rate_weights=weights)
    motif, known = random_motif(random, background, 4, 0), np.ones((1, 8, 5), bool)
    batches = list(Sampler(background, motif).batches(known, 20_000, random))
    assert batches[0].scores == pytest.approx(scores_of(background, motif, batches[0]))
    assert np.hstack([one.weights for one in batches]).mean() == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("setting", ["turnover", "independent"])
def test_draws_survive_hundreds_of_species(setting):
    random = np.random.default_rng(4)
    background = random_background(
        random, setting, 1, Tree.star(["a", *map("s{}".format, range(700))])
    )
    motif, known = (
        random_motif(random, background, 2, 0),
        np.ones((1, lead_in(background) + 3, 701), bool),
    )
    draws = next(Sampler(background, motif).batches(known, 40, random))
    assert draws.scores == pytest.approx(scores_of(background, motif, draws))
    assert np.isfinite(draws.weights).all()


@pytest.mark.parametrize("setting", ["reference", "tree", "independent"])
def test_p_values_equal_exact_convolution(setting):
    """With one age and no context, the columns' log ratios are independent."""
    random, step = np.random.default_rng(5), 0.002
    background = random_background(random, setting, 0, THREE)
    motif = sharpened(random_motif(random, background, 16, 0))
    columns = np.array(list(product(range(4), repeat=len(background.species)))).T
    chances = twin.background_columns(background, columns)[0]
    (tail,) = estimate_nulls(background, gapless(background), False, 1, [motif])[0].tails
    density, lowest = np.ones(1), 0
    for table in motif.probabilities:
        steps = np.round(np.log(twin.prune(background, columns, table, 1)[0] / chances) / step)
        grown = np.zeros(len(density) + int(np.ptp(steps)))
        for shift, chance in zip((steps - steps.min()).astype(int), chances, strict=True):
            grown[shift : shift + len(density)] += chance * density
        density, lowest = grown, lowest + steps.min()
    above = np.cumsum(density[::-1])[::-1]
    for level in (1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8):
        index = np.searchsorted(-above, -level)
        estimate = tail.p_values(np.array([(index + lowest) * step]))[0]
        assert estimate == pytest.approx(above[index], rel=0.12 if level >= 1e-6 else 0.3)


@pytest.mark.parametrize(("flank_order", "order"), [(2, 0), (1, 2), (0, 1)])
@pytest.mark.parametrize("is_alone", [False, True])
def test_one_species_has_the_scores_of_every_sequence(flank_order, order, is_alone):
    """A window that is alone has missing bases on both sides."""
    random = np.random.default_rng(13)
    background = random_background(random, "reference", flank_order)
    motif, before = sharpened(random_motif(random, background, 3, order)), lead_in(background)
    known = np.full((1, before + 3 + flank_order, 1), not is_alone)
    known[:, before : before + 3] = True
    start, length = 0 if is_alone else before, known.sum()
    spans = alignments_of(
        background.species, np.array(list(product(range(4), repeat=length)))[:, None]
    )
    exact = window_scores(background, [motif], spans, False)[0, 0, spans.offsets[:-1] + start]
    weights = np.exp(background_log_likelihoods(background, spans))
    scores, chances = score_chances(background, motif, known)
    assert chances.sum() == pytest.approx(1)
    assert chances @ scores == pytest.approx(weights @ exact)
    for score in np.quantile(exact, [0.1, 0.5, 0.9, 0.99, 1]):
        above = chances[scores >= score - 0.03].sum()
        assert weights[exact >= score].sum() <= above * (1 + 1e-9)
        assert above <= weights[exact >= score - 0.06].sum() * (1 + 1e-9)


def test_a_matrix_with_zeros_has_the_p_value_of_each_count_of_mismatches():
    random = np.random.default_rng(14)
    background = replace(
        random_background(random, "reference", 0), probabilities=np.full((1, 4), 0.25)
    )
    motif = Motif.from_matrix(np.tile([0.9, 0.1, 0, 0], (30, 1)))
    (tail,) = estimate_nulls(background, gapless(background), False, 1, [motif])[0].tails
    mismatches = np.arange(31)
    scores = (30 - mismatches) * np.log(3.6) + mismatches * np.log(0.4)
    exact = 0.5**30 * binom.cdf(mismatches, 30, 0.5)
    assert np.log(tail.p_values(scores[:12])) == pytest.approx(np.log(exact[:12]), abs=1e-3)


def test_a_short_motif_has_the_p_value_of_each_word():
    random = np.random.default_rng(6)
    background = replace(
        random_background(random, "reference", 0), probabilities=np.full((1, 4), 0.25)
    )
    motif = sharpened(random_motif(random, background, 4, 0))
    words = np.array(list(product(range(4), repeat=4)))
    scores = np.sort(np.log(4 * motif.matrix)[np.arange(4), words].sum(axis=1))[::-1]
    (tail,) = estimate_nulls(background, gapless(background), True, 1, [motif])[0].tails
    assert tail.p_values(scores[:20].round(7)) == pytest.approx(np.arange(1, 21) / 256, rel=1e-3)


@pytest.mark.parametrize(("flank_order", "order"), [(2, 0), (1, 2)])
def test_hits_in_background_are_as_many_as_expected_whichever_species_are_there(flank_order, order):
    random = np.random.default_rng(7)
    background = random_background(random, "turnover", flank_order, FIVE)
    motifs = [
        replace(sharpened(random_motif(random, background, w, order)), name=str(w)) for w in (9, 13)
    ]
    alignments = sample_alignments(background, None, 3000, 150, random).alignments
    letters, groups = alignments.letters.copy(), np.arange(3000) % 3
    letters[1:, np.repeat(groups == 1, 150)] = GAP
    letters[2:4, np.repeat(groups == 2, 150)] = GAP
    model = Model("turnover", background, tuple(motifs))
    result = scan(model, replace(alignments, letters=letters), p_value=1e-3)
    windows = sum(row.windows for row in result.motifs)
    for level in (1e-3, 1e-4, 1e-5):
        count = sum(hit.p_value < level for hit in result.sites)
        assert (
            abs(count - level * windows) < 3.5 * (level * windows) ** 0.5 + 0.05 * level * windows
        )
    by_group = np.bincount([groups[int(hit.region[6:]) - 1] for hit in result.sites])
    assert by_group == pytest.approx([1e-3 * windows / 3] * 3, rel=0.17)


@pytest.mark.parametrize(("setting", "order"), [("turnover", 0), ("turnover", 2), ("tree", 1)])
def test_the_far_tail_against_simulated_sites(setting, order):
    """P(p ≤ level) in background is the mean over sites of exp(-score), where p ≤ level."""
    random = np.random.default_rng(12)
    background = random_background(random, setting, 2, FIVE)
    motif = replace(
        sharpened(random_motif(random, background, 12, order), 1.5), site_probability=1.0
    )
    alignments, sites = sample_alignments(background, motif, 10_000, 20, random)
    planted = {(site.region, site.start, site.strand) for site in sites}
    model = Model(setting, background, (motif,))  # kept, as these regions are little but sites
    hits = scan(model, alignments, p_value=1e-4, refit_flank=False).sites
    scores = np.array([hit.score for hit in hits if (hit.region, hit.start, hit.strand) in planted])
    # A scan would take the sites for conserved stretches of the background.
    (tail,) = estimate_nulls(background, alignments, True, 1, [motif])[0].tails
    for level in (1e-5, 1e-6, 1e-7, 1e-9):
        rate = np.exp(-scores[tail.p_values(scores) <= level]).sum() / len(sites)
        assert rate == pytest.approx(level, rel=0.15)


def test_stretches_are_a_distribution_over_spans():
    random = np.random.default_rng(15)
    background = random_background(random, "turnover", 0, THREE)
    stretches = Stretches(background, random.dirichlet(np.ones(7)), random.random(7))
    spans = np.array(list(product(range(4), repeat=6))).reshape(-1, 3, 2)
    plain = background_log_likelihoods(background, alignments_of(background.species, spans))
    ratios = stretches.ratios(spans.transpose(2, 0, 1))
    assert ratios.std() > 0.1
    assert ratios @ np.exp(plain) == pytest.approx(1)


def test_hits_are_as_many_as_expected_where_conservation_comes_in_runs(monkeypatch):
    random, tree = np.random.default_rng(16), parse_tree(TREE)
    fast, slow = (
        simulate(
            tree=tree.with_lengths(tree.lengths * scale), site_probability=0, positives=1500,
            negatives=0, length=200, seed=seed,
        ).positives
        for seed, scale in enumerate((2, 0.3))
    )  # fmt: skip
    is_slow = np.repeat(random.random(fast.column_count // 25) < 0.2, 25)
    uneven = replace(fast, letters=np.where(is_slow, slow.letters, fast.letters))
    motifs = [KnownMotif(str(n), "", random.permutation(MATRIX)[:9]) for n in range(4)]

    def excess():
        result = scan(motifs, uneven, p_value=1e-4, threads=1)
        return len(result.sites) / sum(row.expected for row in result.motifs)

    assert 0.7 < excess() < 1.35
    monkeypatch.setattr(Stretches, "ratios", lambda *_: 1.0)
    assert excess() > 1.6


def test_many_species_with_gaps_of_their_own():
    random = np.random.default_rng(8)
    background = random_background(
        random, "turnover", 0, Tree.star(["a", *map("s{}".format, range(11))])
    )
    motif = sharpened(random_motif(random, background, 8, 0))
    alignments = sample_alignments(
        background, None, 600, 100, random, departures=Departures(missing=0.5)
    ).alignments
    edges, classes = Coverage(background).classes(alignments, 8, 0, 0)
    assert 5 < len(classes) == len(edges) + 1 <= MOST_CLASSES
    result = scan(Model("turnover", background, (motif,)), alignments, p_value=1e-2)
    assert len(result.sites) == pytest.approx(1e-2 * result.motifs[0].windows, rel=0.12)


def test_no_score_below_the_floor_passes():
    random = np.random.default_rng(9)
    tail = Tail.of(random.normal(size=500).round(1), np.full(500, 1 / 500))
    scores = np.linspace(-5, 30, 5000)
    p_values = tail.p_values(scores)
    assert (np.diff(p_values) <= 0).all()
    for level in (1, 0.5, 0.03, 1e-9):
        assert (scores[p_values <= level] >= tail.floor(level)).all()


@pytest.mark.parametrize("order", [0, 1, 3])
def test_a_reversed_chain_gives_the_other_strand_the_same_probability(order):
    random = np.random.default_rng(10)
    table = random.dirichlet(np.full(4, 3), 4**order)

    def probability(chain, bases):
        words = [int("".join(map(str, bases[at : at + order + 1])), 4) for at in range(8 - order)]
        return stationary_joint(chain).ravel()[words[0]] * chain.ravel()[words[1:]].prod()

    for bases in random.integers(4, size=(20, 8)):
        turned = probability(reverse_complemented(table), 3 - bases[::-1])
        assert turned == pytest.approx(probability(table, bases))


def test_q_values_are_scipys():
    p_values = np.sort(np.random.default_rng(11).random(300) ** 3).round(3)
    expected = false_discovery_control(p_values)
    assert q_values(p_values, 300) == pytest.approx(expected)
    assert (q_values(p_values[:50], 300) >= expected[:50] - 1e-12).all()


def test_rounding_puts_no_q_value_below_its_p_value():
    for p in np.random.default_rng(0).random(200):
        assert (q_values(np.full(10, p), 10) == p).all()
