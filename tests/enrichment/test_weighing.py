import numpy as np
import pytest
from planted import FIRST, SECOND, decoys, motif, paired, regions

import phylomotif as pm
from phylomotif.discovery.candidates import of_matrix, weighed
from phylomotif.discovery.search_data import SearchData
from phylomotif.enrichment import weighing
from phylomotif.fitting.centring import ANYWHERE, CENTRED
from phylomotif.model.settings import Settings


def with_gaps(alignments):
    """The last species lacks a stretch, and has bases of its own in another."""
    blocks = []
    for index, region in enumerate(alignments.regions):
        a, b, c = alignments.rows(index).values()
        rows = a[:100] + "-" * 15 + a[100:], b[:100] + "-" * 15 + b[100:], "-" * 20 + c[20:100]
        rows = *rows[:2], rows[2] + "AC" + FIRST + "GTC" + c[100:]
        blocks.append((region, {n: row.encode() for n, row in zip("abc", rows, strict=True)}))
    return pm.Alignments.from_rows(blocks, "a")


@pytest.mark.parametrize("both_strands", [True, False])
@pytest.mark.parametrize("species", ["a", "abc"])
def test_it_is_the_likelihood_of_the_search(species, both_strands, monkeypatch):
    monkeypatch.setattr(weighing, "_MOST_RATIO", 1e200)
    alignments, settings = regions(12, paired, species=species), Settings(both_strands=both_strands)
    alignments = with_gaps(alignments) if len(species) > 1 else alignments
    data = SearchData(alignments, settings)
    matrices = [motif(FIRST + "A").smoothed(), 0.6 * motif("C" + SECOND).matrix + 0.1]
    ours = weighing.Scorer(alignments, settings, 11).weigh(matrices)
    for matrix, own in zip(matrices, ours, strict=True):
        full = of_matrix(data, matrix, 1e30)
        shortlist = full.data.at_true_lengths(full.shortlist)
        theirs = [weighed(full.data, full.shape, at, shortlist) for at in (ANYWHERE, CENTRED)]
        assert own.region_logs == pytest.approx(np.array([t.region_logs for t in theirs]), abs=0.02)
        mean = np.logaddexp(*(one.evidence for one in theirs)) - np.log(2)
        assert own.evidence == pytest.approx(mean, abs=0.1)


def test_a_motif_scores_the_same_in_any_company():
    scorer = weighing.Scorer(regions(20, paired, species="ab"), Settings(), 6)
    matrices = [one.smoothed()[:6] for one in decoys(8)]
    together, (alone,) = scorer.weigh(matrices)[5], scorer.weigh(matrices[5:6])
    assert together.evidence == pytest.approx(alone.evidence)
    assert all(map(np.array_equal, together.sites[:4], alone.sites[:4]))


def test_very_many_wide_sites_do_not_overflow():
    word = "".join(np.random.default_rng(0).choice(list("ACGT"), 100))

    def many(number, random):
        return [(start, word) for start in range(0, 3000, 150)]

    alignments = regions(3, many, species="abcdefgh", length=3000)
    (own,) = weighing.Scorer(alignments, Settings(), 100).weigh([motif(word).matrix])
    assert np.isfinite(own.region_logs).all()
    assert own.sites.starts.tolist() == [*range(0, 3000, 150)] * 3


def test_no_site_crosses_an_edge_or_an_unknown_base():
    def cut(number, random):
        return [[(0, FIRST[1:])], [(141, FIRST[:9])], [(50, "TGACNCAATC")], [(0, FIRST)]][number]

    (own,) = weighing.Scorer(regions(4, cut), Settings(), 10).weigh([motif(FIRST).matrix])
    assert (own.sites.regions.tolist(), own.sites.starts.tolist()) == ([3], [0])
