"""The chain's likelihood against enumeration."""

from itertools import combinations, product

import numpy as np
import pytest
from planted import FIRST, motif, paired, regions
from small_alignments import ROWS, aligned

from phylomotif.formats.newick import parse_tree
from phylomotif.kernels.families import MARGIN
from phylomotif.model.settings import Settings
from phylomotif.simulation.recipe import Recipe, simulate
from phylomotif.species_chain import chain as chains
from phylomotif.species_chain import shortlist as shortlists
from phylomotif.species_chain import weighing
from phylomotif.species_chain.base_classes import UNKNOWN
from phylomotif.species_chain.chain import SpeciesChain
from phylomotif.species_chain.sequences import own_sequences
from phylomotif.species_chain.weighing import SHARES, SitePriors, SiteRates, share_logs, tables_of


def weighed(chain, matrix, rates=weighing.USUAL_RATES, most_ratio=np.inf):
    weights, table = tables_of(matrix, chain)
    listed = shortlists.shortlist(chain, weights, shortlists.LEAST_ODDS * chain.windows)
    return SitePriors(listed, rates=rates).weigh(table, most_ratio)


@pytest.fixture
def every_window(monkeypatch):
    monkeypatch.setattr(shortlists, "LEAST_ODDS", 1e-30)
    monkeypatch.setattr(shortlists, "_seldom_reached", lambda *_: -100.0)


@pytest.mark.usefixtures("every_window")
@pytest.mark.parametrize("most_ratio", [np.inf, 3.0])
def test_the_sum_over_families_is_that_over_all_sets_of_sites(most_ratio):
    chain, rates, width = SpeciesChain(aligned(ROWS), Settings()), SiteRates(0.7, 0.9), 4
    matrix = 0.1 + 0.6 * np.eye(4)[[3, 2, 1, 0]]
    found, table = weighed(chain, matrix, rates, most_ratio), tables_of(matrix, chain)[1]

    sequences = own_sequences(aligned(ROWS), 3)
    lengths, forward = np.diff(sequences.bounds), chain.bases.classes[MARGIN:]
    classes = forward, np.where(forward == UNKNOWN, forward, forward ^ 3)

    def ratio(middle, strand):
        low, high = sequences.bounds[sequences.sequences[middle] :][:2]
        places = range(middle - 2, middle + 2)[:: -1 if strand else 1]
        logs = [table[j, classes[strand][p]] for j, p in enumerate(places) if low <= p < high]
        children = np.flatnonzero(sequences.relatives == middle)
        kept = chain.kept[sequences.sequences[children] // 2]
        return np.exp(sum(logs)) * np.prod(1 - kept + kept * [ratio(c, strand) for c in children])

    families = found.shortlist.families
    middles = families.middles[families.firsts[:-1]]
    assert len(middles) == 2 * (8 + 6 + 4 + 2)  # every novel window that lies within its sequence
    ratios = np.array(list(map(ratio, middles, families.strands)))
    if_bound, sites = np.ones(2), np.zeros(len(middles))
    for sequence in set(sequences.sequences[middles]):
        own = np.flatnonzero(sequences.sequences[middles] == sequence)
        if sequence < 2:  # the reference
            prior, empty = rates.further / len(own), weighing._UNSEEN * rates.further
            by_chance = np.expm1(rates.further) + empty
        else:
            prior, empty = rates.moved / (2 * max(lengths[sequence], lengths[sequence % 2])), 1.0
            by_chance = np.exp(prior * len(own))
        sets = [
            list(some)
            for count in range(1, 4)
            for some in combinations(own, count)
            if (np.diff(middles[list(some)]) >= width).all()
        ]
        total = empty + sum((prior * ratios[some]).prod() for some in sets)
        if_bound[sequence % 2] *= total / by_chance
        for some in sets:
            sites[some] += (prior * ratios[some]).prod() / total
    if_bound = 1 / (1 / if_bound + 1 / most_ratio)
    by_share = np.exp(share_logs(2)) * (1 + np.outer(SHARES, if_bound - 1)).prod(axis=1)
    share = by_share @ SHARES / by_share.sum()
    bound = share * if_bound / (share * if_bound + 1 - share)
    assert found.log_ratio == pytest.approx(np.log(by_share.sum()), abs=1e-4)
    expected = sites * bound[families.regions]
    np.testing.assert_allclose(found.shortlist.novel(found.sites), expected, atol=1e-5)


@pytest.mark.usefixtures("every_window")
def test_without_a_motif_the_ratio_of_a_region_is_about_one_on_average():
    tree = parse_tree("(((a:0.1,b:0.1):0.1,c:0.2):0.1,d:0.25);")
    neutral = simulate(Recipe(tree=tree, positives=1, negatives=1500, length=100)).negatives
    found = weighed(SpeciesChain(neutral, Settings()), 0.1 + 0.6 * np.eye(4)[[3, 2, 0, 1, 3]])
    assert 0.7 < np.exp(found.region_logs).mean() < 1.1


def test_a_shortlist_loses_little_and_gains_nothing(request):
    chain = SpeciesChain(regions(200, paired, species="ab"), Settings())
    short = weighed(chain, matrix := 0.8 * motif(FIRST).matrix + 0.05)
    request.getfixturevalue("every_window")
    whole = weighed(chain, matrix)
    assert len(short.odds) < 0.05 * len(whole.odds)
    assert 0.99 * whole.log_ratio < short.log_ratio <= whole.log_ratio


def test_a_flat_motif_lists_no_window():
    weights = np.random.default_rng(1).normal(0, 0.03, (30, 4))
    assert not len(shortlists.shortlist(SpeciesChain(regions(200), Settings()), weights, 1.0).runs)


def test_the_unlisted_share_of_a_motif_is_the_sum_over_words():
    random, chain = np.random.default_rng(1), SpeciesChain(regions(20), Settings())
    listed = shortlists.shortlist(chain, np.log(4 * random.dirichlet([1] * 4, 6)), 8.0)
    masses, (low, high), expected = random.dirichlet([1] * 4, 6), listed.limits, np.zeros((6, 4))
    for word in product(range(4), repeat=6):
        if low < listed.shortfalls[range(6), word].sum() <= high:
            expected[range(6), word] += masses[range(6), word].prod()
    assert expected.any()
    np.testing.assert_allclose(listed.unlisted(masses), expected, atol=1e-12)


def test_a_short_list_makes_up_for_the_sites_that_it_lacks():
    matrix = 0.08 + 0.68 * np.eye(4)[[3, 2, 0, 1, 2, 1, 0, 0, 3, 1, 2, 2]]

    def site(number, random):
        return [(number % 100, "".join(random.choice(list("ACGT"), p=row) for row in matrix))]

    data = regions(6000, lambda n, r: site(n, r) if n % 3 == 0 else ())
    weights, table = tables_of(matrix, chain := SpeciesChain(data, Settings()))
    deep, short = (SitePriors(shortlists.shortlist(chain, weights, ratio)) for ratio in (1, 100))
    whole, made_up = (priors.weigh_whole(table, matrix) for priors in (deep, short))
    assert short.weigh(table).log_ratio < 0.85 * whole.log_ratio
    assert made_up.log_ratio == pytest.approx(whole.log_ratio, rel=0.08)
    assert made_up.site_count == pytest.approx(2000, rel=0.2)


def test_claims_elsewhere_leave_a_motif_its_evidence():
    def words(number, random):
        return [(20, FIRST), (50, FIRST), (80, FIRST)] + [(120, "CATTAG")] * (number % 8 == 0)

    chain = SpeciesChain(regions(4000, words), Settings())
    first, weak = weighed(chain, motif(FIRST).matrix), motif("CATTAG").matrix
    given = chain.given([first.shortlist.claims(first.odds)])
    assert weighed(given, weak).log_ratio > weighed(chain, weak).log_ratio > 10


def test_a_chain_that_is_built_in_parts_has_the_same_sites(monkeypatch):
    def sites():
        found = weighed(SpeciesChain(alignments, Settings()), motif(FIRST).smoothed())
        likely, listed = found.reference_sites > 0.5, found.shortlist
        return listed.families.regions[likely].tolist(), listed.distances[likely].tolist()

    alignments = regions(120, paired, species="abc")
    whole = sites()
    monkeypatch.setattr(chains, "_PART", 5_000)
    assert sites() == whole
    assert len(whole[0]) >= 60


def test_a_motif_claims_its_own_positions_and_not_its_spacer():
    spaced = motif("TGCCAAAAAAAAAACGGT").matrix.copy()
    spaced[4:14] = 0.25
    alignments = regions(40, lambda n, r: [(3 * n, f"TGCC{FIRST}CGGT")])
    chain = SpeciesChain(alignments, Settings())
    found = weighed(chain, matrix := 0.96 * spaced + 0.01)
    given = chain.given([found.shortlist.claims(found.odds)])
    assert weighed(given, matrix).log_ratio < 0.1 * found.log_ratio
    is_free = given.free_columns().reshape(40, -1)
    marks = ["".join("x."[int(free)] for free in is_free[n, 3 * n : 3 * n + 18]) for n in range(40)]
    assert marks.count("xxxx..........xxxx") >= 38


def test_very_many_wide_sites_do_not_overflow():
    word = "".join(np.random.default_rng(0).choice(list("ACGT"), 100))

    def many(number, random):
        return [(start, word) for start in range(0, 3000, 150)]

    chain = SpeciesChain(regions(3, many, species="abcdefgh", length=3000), Settings())
    assert np.isfinite(weighed(chain, motif(word).smoothed()).region_logs).all()
