"""Each numerical part of the search, against enumeration or a naive twin."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest

from phylomotif.alignment import Alignments, Region
from phylomotif.alphabet import reverse_complement
from phylomotif.discovery import (
    base_classes,
    local_background,
    motif_prior,
    search_data,
    word_scores,
)
from phylomotif.discovery.candidates import weighed
from phylomotif.discovery.local_background import NovelBases, conservation, predicted
from phylomotif.discovery.motif_prior import TYPES, best_run, shape_near, shape_of
from phylomotif.discovery.relatives import own_sequences
from phylomotif.discovery.search_data import SHARES, SearchData, SiteRates
from phylomotif.discovery.word_scores import Vocabulary, WordScorer
from phylomotif.fitting.centring import ANYWHERE, CENTRED, fitted_placing
from phylomotif.formats.newick import parse_tree
from phylomotif.kernels.families import MARGIN
from phylomotif.kernels.stretches import Chain
from phylomotif.likelihood.placement import distance_bins
from phylomotif.model.settings import Settings
from phylomotif.simulation.recipe import Recipe, simulate

ROWS = [
    {"a": "ACGTTGCA------ATG", "b": "ACGATGCATTGACCATG", "c": "ACGATG--TTGTCC-TG"},
    {"a": "GGATCAC-----", "b": "GGATTAC-----", "c": "G-------CGTA"},
]


def aligned(regions):
    pairs = [(Region(""), {s: row.encode() for s, row in rows.items()}) for rows in regions]
    return Alignments.from_rows(pairs, "a")


def one_species(*sequences):
    return NovelBases.of(own_sequences(aligned({"a": text} for text in sequences), 1))


def random_text(random, length):
    return "".join(random.choice(list("ACGT"), length))


def test_each_base_is_tied_to_its_nearest_earlier_relative():
    sequences = own_sequences(aligned(ROWS), 3)
    text = "".join("ACGT"[base] for base in sequences.bases)
    own = [text[start:stop] for start, stop in pairwise(sequences.bounds)]
    assert own == [rows[name].replace("-", "") for name in "abc" for rows in ROWS]
    species = np.where(sequences.relatives < 0, -1, sequences.sequences[sequences.relatives] // 2)
    marks = "".join("ab."[number] for number in species)
    assert [marks[start:stop] for start, stop in pairwise(sequences.bounds[2:])] == [
        "aaaaaaaa......aaa", "aaaaaaa", "bbbbbbbbbbbbbb", "b....",
    ]  # fmt: skip
    third = slice(*sequences.bounds[4:6])
    assert "".join(text[base] for base in sequences.origins[third]) == "ACGTTGTTGACCTG"


def test_a_near_copy_is_the_first_species_to_go():
    random = np.random.default_rng(1)
    first = random_text(random, 60)
    far = first[:30] + random_text(random, 30)
    sequences = own_sequences(aligned([{"a": first, "copy": first, "far": far}]), 2)
    assert "".join("ACGT"[base] for base in sequences.bases[60:]) == far


def test_a_site_leaves_the_probabilities_of_a_base_summing_to_one(monkeypatch):
    monkeypatch.setattr(base_classes, "_TRANSITION_BIAS", 1.0)
    monkeypatch.setattr(base_classes, "_SITE_RATE", 1.0)
    composition, gamma = np.array([0.3, 0.2, 0.2, 0.3]), 0.27
    logs = base_classes.class_ratios(np.vstack([composition, TYPES[1:]])).logs
    bases = np.array([0, 1, 2, 3] * 2, np.uint8)
    for relative in range(4):
        relatives = np.array([-1] * 4 + [relative] * 4)
        returns, gammas = np.zeros(8), np.full(8, gamma)
        classes = base_classes.classes_of(bases, relatives, gammas, returns, np.ones(8))
        kept = (1 - gamma) * np.eye(4)[relative]
        at_site = np.exp(logs[classes]).T * np.append(composition, kept + gamma * composition)
        np.testing.assert_allclose(at_site[1:, :4], TYPES[1:], atol=1e-6)
        np.testing.assert_allclose(at_site[1:, 4:], kept + gamma * TYPES[1:], atol=1e-6)


def test_the_sum_over_families_is_that_over_all_sets_of_sites(monkeypatch):
    monkeypatch.setattr(search_data, "_LEAST_SCORE", -200.0)
    data, rates, width = SearchData(aligned(ROWS), Settings()), SiteRates(0.7, 0.9), 4
    matrix = 0.1 + 0.6 * np.eye(4)[[3, 2, 1, 0]]
    shape = shape_near(matrix, 5)
    shortlist = data.shortlist(shape.types)
    found = weighed(data, shape, ANYWHERE, shortlist, rates)

    sequences, table = data.sequences, shape.types @ data.ratios.logs.T
    forward = data.bases.classes[MARGIN:][: len(sequences.bases)]
    classes = forward, np.where(forward == base_classes.UNKNOWN, forward, forward ^ 3)

    def ratio(middle, strand):
        low, high = sequences.bounds[sequences.sequences[middle] :][:2]
        places = range(middle - 2, middle + 2)[:: -1 if strand else 1]
        logs = [table[j, classes[strand][p]] for j, p in enumerate(places) if low <= p < high]
        children = np.flatnonzero(sequences.relatives == middle)
        kept = data.counting(rates).kept[sequences.sequences[children]]
        return np.exp(sum(logs)) * np.prod(1 - kept + kept * [ratio(c, strand) for c in children])

    families = shortlist.families
    middles = families.middles[families.firsts[:-1]]
    assert len(middles) == 2 * (8 + 6 + 4 + 2)  # every novel window that lies within its sequence
    odds = shortlist.priors(ANYWHERE, rates) * list(map(ratio, middles, families.strands))
    counting = data.counting(rates)
    if_bound, sites = np.exp(counting.empty_logs), np.zeros(len(middles))
    for sequence in set(sequences.sequences[middles]):
        own = np.flatnonzero(sequences.sequences[middles] == sequence)
        sets = [
            list(some)
            for count in range(1, 4)
            for some in combinations(own, count)
            if (np.diff(middles[list(some)]) >= width).all()
        ]
        total = sum(odds[some].prod() for some in sets)
        total += counting.unseen[sequence] if sequence < 2 else 1.0
        if_bound[sequence % 2] *= total
        for some in sets:
            sites[some] += odds[some].prod() / total
    by_share = np.exp(counting.share_logs) * (1 + np.outer(SHARES, if_bound - 1)).prod(axis=1)
    share = by_share @ SHARES / by_share.sum()
    bound = share * if_bound / (share * if_bound + 1 - share)
    assert found.evidence == pytest.approx(np.log(by_share.sum()) - shape.cost, abs=1e-4)
    np.testing.assert_allclose(found.family_sites, sites * bound[families.regions], atol=1e-5)


def test_without_a_motif_the_ratio_of_a_region_is_about_one_on_average():
    tree = parse_tree("(((a:0.1,b:0.1):0.1,c:0.2):0.1,d:0.25);")
    regions = simulate(Recipe(tree=tree, positives=1, negatives=1500, length=100)).negatives
    data = SearchData(regions, Settings())
    shape = shape_near(0.1 + 0.6 * np.eye(4)[[3, 2, 0, 1, 3]], 50)
    logs = weighed(data, shape, ANYWHERE, data.shortlist(shape.types, depth=50)).region_logs
    assert 0.7 < np.exp(logs).mean() < 1.1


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


def test_the_passes_over_stretches_are_the_sum_over_paths():
    random = np.random.default_rng(1)
    emissions = random.uniform(0.1, 2, (6, 16)).astype(np.float32)
    entries, usual = random.dirichlet(np.ones(9), 2)
    stays = random.uniform(0.3, 0.9, 9)
    found = local_background._passes(
        emissions, np.array([[0, 2], [2, 6]]), Chain(entries, stays, usual)
    )

    transitions = np.diag(stays) + np.outer(1 - stays, entries)
    entered, stayed, left = np.zeros((3, 9))
    for start, length in ((0, 2), (2, 4)):
        paths = np.array(list(product(range(9), repeat=length)))
        steps = transitions[paths[:, :-1], paths[:, 1:]]
        emitted = emissions[start + np.arange(length), paths]
        joint = entries[paths[:, 0]] * steps.prod(axis=1) * emitted.prod(axis=1)
        joint /= joint.sum()
        entered += np.bincount(paths[:, 0], joint)
        for at, states in enumerate(paths.T):
            assert found.in_first[start + at] == pytest.approx(joint[states == 0].sum(), rel=1e-5)
            before = entries[paths[:, 0]] * (steps[:, :at] * emitted[:, :at]).prod(axis=1)
            after = usual[states] * (steps[:, at:] * emitted[:, at + 1 :]).prod(axis=1)
            sides = [np.average(emitted[:, at], weights=side) for side in (before, after)]
            assert found.predicted[start + at] == pytest.approx(np.mean(sides), rel=1e-5)
            if at:
                earlier = paths[:, at - 1]
                staying = joint * (earlier == states) * stays[states] / steps[:, at - 1]
                stayed += np.bincount(states, staying)
                left += np.bincount(earlier, joint - staying)
                entered += np.bincount(states, joint - staying)
    counts = np.array([found.entered, found.stayed, found.left])[:, :9]
    np.testing.assert_allclose(counts, [entered, stayed, left], rtol=1e-4)


def test_the_local_background_predicts_repeats_and_nothing_else():
    random = np.random.default_rng(1)
    plain = [random_text(random, 200) for _ in range(30)]
    odd = ["A" * 20, "CA" * 10, "GGATC" * 6]
    chances = predicted(one_species(*plain, *(plain[0][:50] + text for text in odd)))
    assert np.mean(0.25 / chances[:6000]) == pytest.approx(1, abs=0.03)
    assert all(chances[end - 8 : end].min() > 0.5 for end in (6070, 6140, 6220))


def test_sites_are_expected_in_conserved_runs_outside_genes():
    random = np.random.default_rng(1)
    gene = "".join(random.choice(["GCA", "GAC", "AAG", "CTG", "TCC", "GGT"], 70))
    first = np.array(list(random_text(random, 300) + gene))
    rates = np.append(np.full(300, 0.4), np.tile([0.02, 0.02, 0.7], 70))
    rates[140:152] = 0

    def evolved():
        fresh = random.choice(list("ACGT"), len(first))
        return "".join(np.where(random.random(len(first)) < rates, fresh, first))

    rows = {"a": "".join(first)} | {name: evolved() for name in "bcd"}
    sequences = own_sequences(aligned([rows]), 4)
    weights = conservation(sequences, NovelBases.of(sequences)).site_weights
    assert weights[146] > 1.5 * np.median(weights[:280]) > 10 * np.median(weights[320:])


@pytest.mark.parametrize("word", ["TGCAA", "GATNAC", "TTGNNAT"])
def test_a_word_scores_as_the_sum_over_its_matches(word):
    data = SearchData(aligned(ROWS), Settings())
    words = Vocabulary(3, word.count("N"), 2, 2)
    logs = WordScorer(data, [ANYWHERE], np.array([0.3])).logs(words)[0, 0]

    gains, priors = data.consensus_gains, data.word_priors(ANYWHERE.weights)
    text = "".join("ACGT"[base] for base in data.novel.bases)
    letters = [place for place, letter in enumerate(word) if letter != "N"]
    spelling, sums = word.replace("N", ""), np.zeros(2)
    for start in np.flatnonzero(data.novel.after >= len(word)):
        if "".join(text[start + place] for place in letters) in (
            spelling,
            reverse_complement(spelling),
        ):
            ratio = np.exp(gains[:, start + np.array(letters)].sum(axis=1)) @ [0.25, 0.75]
            sums[data.regions[start]] += ratio * priors[start + len(word) // 2]
    number = min(
        int(w.translate(str.maketrans("ACGT", "0123")), 4)
        for w in (spelling, reverse_complement(spelling))
    )
    assert sums.any()
    assert logs[word_scores._words(5, 2)[1][number]] == pytest.approx(
        np.log(0.7 + 0.3 * sums).sum(), abs=1e-5
    )


def test_the_placing_is_that_of_the_sites():
    distances = np.random.default_rng(1).normal(4, 5, 500)
    placing = CENTRED
    for _ in range(10):
        placing = fitted_placing(distance_bins(distances), np.ones(500), 150, placing)
    assert placing.offset == pytest.approx(4, abs=1)
    assert placing.weights[3] > 0.85
    assert 3 < placing.cost < 20
