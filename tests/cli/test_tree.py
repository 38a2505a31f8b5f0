import shutil
import subprocess

import numpy as np
import pytest

from phylomotif.formats.newick import format_tree, parse_tree, read_tree
from phylomotif.inputs.reading import read_alignments

TRUE = "(((a:0.05,b:0.1):0.1,c:0.2):0.05,(d:0.15,e:0.05):0.1);"


def splits(tree):
    """The length of each branch of the unrooted tree, by the side that lacks the first species."""
    lengths, first = {}, min(tree.species)
    for clade, length in zip(tree.clades[:-1], tree.lengths, strict=False):
        side = frozenset(set(tree.species) - set(clade) if first in clade else clade)
        lengths[side] = lengths.get(side, 0) + length
    return lengths


def test_a_simulated_tree_is_recovered(run, tmp_path):
    (tmp_path / "true.nh").write_text(TRUE)
    sizes = ("--positives", 1, "--negatives", 150, "--gc", 0.35, "--missing", 0.1)
    run("simulate", "--tree", tmp_path / "true.nh", *sizes, "-o", tmp_path)
    fitted = parse_tree(run("tree", tmp_path / "negatives.fa", "-q", "-o", "-").stdout)
    assert splits(fitted) == pytest.approx(splits(parse_tree(TRUE)), abs=0.01)

    (tmp_path / "shape.nh").write_text("(a,(b,c),(d,e),spare);")
    run("tree", tmp_path / "negatives.fa", "--tree", tmp_path / "shape.nh", "-o", tmp_path / "o.nh")
    assert format_tree(read_tree(tmp_path / "o.nh").without_lengths()) == "(a,(b,c),(d,e));"


def test_one_species_has_no_tree(run, tmp_path):
    (tmp_path / "one.fa").write_text(">r\nACGT\n")
    assert "two species or more" in run("tree", tmp_path / "one.fa", "-o", "-", status=1).output


@pytest.mark.skipif(not shutil.which("phyloFit"), reason="phast is not installed")
def test_lengths_agree_with_phylofit(run, shared, tmp_path):
    source = shared / "data/yeast/alignments/background.fa.gz"
    run("tree", source, "-o", tmp_path / "ours.nh")
    ours, data = read_tree(tmp_path / "ours.nh"), read_alignments(source)
    rows = zip(data.species, data.letters, strict=True)
    (tmp_path / "all.fa").write_text("".join(f">{n}\n{r.tobytes().decode()}\n" for n, r in rows))
    shape = format_tree(ours.without_lengths())
    command = ["phyloFit", "--tree", shape, "--subst-mod", "F81", "--quiet", "all.fa"]
    subprocess.run(command, cwd=tmp_path, check=True)
    theirs = read_tree(tmp_path / "phyloFit.mod")
    assert np.sum(ours.lengths) == pytest.approx(np.sum(theirs.lengths), rel=0.03)
    assert splits(ours) == pytest.approx(splits(theirs), rel=0.03)
