import numpy as np
import pytest
from planted import FIRST, decoys, motif, regions

from phylomotif.significance.sites import SITE_RATIO, SiteFinder


@pytest.mark.parametrize("both_strands", [True, False])
def test_sites_are_the_windows_above_the_threshold_that_no_better_one_overlaps(both_strands):
    alignments, matrix = regions(150), 0.8 * decoys(1)[0].matrix[:9] + 0.05
    weights, width = np.log(matrix / alignments.reference_composition), len(matrix)
    least, expected = min(np.log(SITE_RATIO), (matrix * weights).sum()), []
    for region in range(150):
        bases = np.array(["ACGT".index(letter) for letter in alignments.rows(region)["a"]])
        windows = [
            (start, is_reverse, table[range(width), bases[start : start + width]].sum())
            for start in range(len(bases) - width + 1)
            for is_reverse, table in enumerate([weights, weights[::-1, ::-1]][: 1 + both_strands])
        ]
        good = [one for one in windows if one[2] >= least]
        expected += [
            (region, start, is_reverse)
            for start, is_reverse, score in good
            if not any(abs(other - start) < width and better > score for other, _, better in good)
        ]
    sites = SiteFinder(alignments, None, both_strands).sites(matrix)
    assert list(zip(sites.regions, sites.starts, sites.is_reverse, strict=True)) == expected != []


@pytest.mark.parametrize("word", ["CACGTG", "AGGGG"])
def test_the_best_word_is_one_site_though_it_is_a_palindrome_or_short(word):
    finder = SiteFinder(regions(30, lambda n, r: [(50, word)]), None, True)
    sites = finder.sites(0.8 * motif(word).matrix + 0.05)
    assert sites.regions[abs(sites.starts - 50) < len(word)].tolist() == list(range(30))


def test_no_site_crosses_an_edge_or_an_unknown_base():
    def cut(number, random):
        return [[(0, FIRST[1:])], [(141, FIRST[:9])], [(50, "TGACNCAATC")], [(0, FIRST)]][number]

    sites = SiteFinder(regions(4, cut), None, True).sites(motif(FIRST).smoothed())
    assert (sites.regions.tolist(), sites.starts.tolist()) == ([3], [0])


@pytest.mark.parametrize("length", [40, 150, 2_000])
def test_the_fold_of_a_chance_word_is_one_whatever_the_length_of_the_control(length):
    control = regions(300_000 // length, length=length, seed=2)
    tally = SiteFinder(regions(2_000), control, True).tally(motif("TGCAG").smoothed())
    assert tally.fold == pytest.approx(1, abs=0.15)


def test_evidence_counts_only_if_the_sites_recur_and_are_commoner_than_in_the_control():
    def borne_out(own, other):
        alignments, control = (
            regions(20, lambda n, r, held=held: [(9, FIRST)] * (n < held), seed=held)
            for held in (own, other)
        )
        return SiteFinder(alignments, control, True).tally(motif(FIRST).smoothed()).borne_out(9.0)

    assert [borne_out(3, 0), borne_out(2, 0), borne_out(5, 6)] == [9, 0, 0]
