"""Branch tests without selection, and without a known root."""

from dataclasses import replace

import numpy as np
import pytest
from pages import words
from planted_histories import MOTIF, RECIPE, TREE

import phylomotif as pm
from phylomotif.formats.newick import parse_tree
from phylomotif.histories.roots import has_root, root_is_above

UNROOTED = "(((a:0.05,b:0.05):0.08,c:0.15):0.05,(d:0.1,e:0.1):0.08,f:0.35);"
OTHERWISE = "(a:0.05,b:0.05,(c:0.15,((d:0.1,e:0.1):0.08,f:0.35):0.05):0.08);"


def test_a_short_branch_is_not_significant_in_neutral_dna():
    tree = "(a:0.01,b:0.3);"
    neutral = pm.simulate(tree=tree, site_probability=0, positives=3000, negatives=0, length=300)
    short = pm.KnownMotif("short", "", MOTIF.matrix[:7])
    result = pm.history(short, neutral.positives, tree=tree, threads=1)
    assert result.motifs[0].sites > 200
    assert min(branch.adjusted_p_value for branch in result.branches) > 0.05


def test_the_root_lies_above_a_branch_by_the_length_that_does():
    tree = parse_tree("((a:1,b:3):2,c:4);")
    shares = dict(zip(tree.clades, root_is_above(tree), strict=True))
    assert [shares["a",], shares["a", "b"], shares["c",]] == pytest.approx([0.95, 0.5, 0.8])
    assert has_root(tree)
    assert not has_root(parse_tree(UNROOTED))


def test_a_guessed_root_makes_no_claim_of_its_own(tmp_path):
    """With the true root in f, which has no site, the others have gained them all."""
    planted = pm.simulate(**RECIPE, positives=150, site_rate=0.3, losses=0.3)
    letters = planted.positives.letters.copy()
    for number, site in enumerate(planted.sites):
        letters[5, 80 * number + site.start + 3 : 80 * number + site.end - 3 : 2] = ord("A")
    regions = replace(planted.positives, letters=letters)
    rooted = pm.history(MOTIF, regions, tree=TREE, threads=1)
    assert rooted.root_note == "The root is that of the given tree."

    results = [pm.history(MOTIF, regions, tree=one, threads=1) for one in (UNROOTED, OTHERWISE)]
    one, other = (np.sort([event.probability for event in one.events]) for one in results)
    assert one == pytest.approx(other, abs=1e-3)
    fitted = pm.history(MOTIF, regions, threads=1, output=tmp_path)
    for result in (*results, fitted):
        tests = {branch.clade: branch.adjusted_p_value for branch in result.branches}
        assert tests["f"] is None
        assert tests["a"] > 0.05
        assert all(event.probability < 0.9 for event in result.events if event.clade == "f")
    assert "The root is not known: the tree was fitted" in words(tmp_path)
    assert "not known" in pm.history(tmp_path / "model.json", regions, threads=1).root_note
