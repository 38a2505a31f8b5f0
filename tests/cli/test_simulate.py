import numpy as np
import pytest

from phylomotif.formats.model_file import read_model
from phylomotif.formats.newick import read_tree
from phylomotif.formats.table import read_table
from phylomotif.inputs.reading import read_alignments
from phylomotif.simulation.sampling import TrueSite

SMALL = ("--positives", 60, "--negatives", 5, "--length", 40)


def test_the_default_is_the_trees_papers_recipe(run, tmp_path):
    run("simulate", "-o", tmp_path)
    positives, negatives = (read_alignments(tmp_path / f"{n}tives.fa") for n in ("posi", "nega"))
    assert (len(positives), len(negatives), len(positives.species)) == (750, 1000, 5)
    assert set(positives.lengths) == set(negatives.lengths) == {300}
    differing = (negatives.letters[0] != negatives.letters[4]).mean()
    assert differing == pytest.approx(0.75 * (1 - 0.8**2), abs=0.005)
    assert read_tree(tmp_path / "tree.nh").lengths[0] == pytest.approx(-0.75 * np.log(0.8), 1e-5)
    sites = list(read_table(tmp_path / "true_sites.tsv", TrueSite))
    assert len(sites) == 750
    assert {(site.end - site.start, site.strand) for site in sites} == {(15, "+")}


def test_the_examples_peaks_and_maf_hold_its_positives(run, tmp_path):
    run("simulate", "--example", "-o", tmp_path)
    peaks, maf, cut = tmp_path / "peaks.narrowPeak", tmp_path / "genome.maf", tmp_path / "cut.fa"
    source = ("--peaks", peaks, "--maf", maf, "--reference", "speciesA")
    run("extract", *source, "--control", "none", "-o", cut)
    assert cut.read_bytes() == (tmp_path / "positives.fa").read_bytes()


def test_the_seed_decides_the_data_and_a_true_model_simulates_them_again(run, tmp_path):
    options = ("--order", 2, "--flank-order", 1, "--ages", "1,3", "--site-probability", 0.7)
    run("simulate", *SMALL, *options, "-o", tmp_path / "first")
    run("simulate", *SMALL, *options, "--seed", 2, "-o", tmp_path / "other")
    model = tmp_path / "first" / "true_model.json"
    run("simulate", *SMALL, "--from-model", model, "-o", tmp_path / "again")
    first, other, again = (
        (tmp_path / name / "positives.fa").read_bytes() for name in ("first", "other", "again")
    )
    assert first == again != other


def test_a_given_tree_and_motif_are_used(run, tmp_path):
    (tmp_path / "t.nh").write_text("((a:0,b:0):0.5,c:1);")
    (tmp_path / "m.jaspar").write_text(
        ">M1 one\n9 0\n0 9\n0 0\n0 0\n>M2 two\n0 0 9\n0 0 0\n9 0 0\n0 9 0\n"
    )
    options = ("--tree", tmp_path / "t.nh", "--gamma-lengths", "--motif", tmp_path / "m.jaspar")
    assert "one of M1 one, M2 two" in run("simulate", *options, "-o", tmp_path, status=1).output
    run("simulate", *SMALL, *options, "--motif-name", "two", "--reference", "b", "-o", tmp_path)
    data = read_alignments(tmp_path / "positives.fa")
    assert data.species == ("b", "a", "c")
    assert (data.letters[0] == data.letters[1]).all()
    assert {site.sequence for site in read_table(tmp_path / "true_sites.tsv", TrueSite)} == {"GTA"}
    assert read_model(tmp_path / "true_model.json").background.gammas.tolist() == [0, 0, 0.5, 1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--example --width 8", "--example settles --width"),
        ("--beta 3,7 --gamma 0.1", "--beta settles --gamma"),
        ("--beta 3", "two numbers"),
        ("--gamma nan", "--gamma is nan"),
        ("--ages 1,1,1", "--ages needs 2 weights"),
        ("--length 10", "does not fit in 10 bases"),
        ("--positives 0", "--positives is 0"),
        ("--positives 1000000 --length 100000", "more than the limit"),
        ("--reference a", "--reference needs a tree"),
        ("--motif-name a", "--motif-name needs a file"),
    ],
)
def test_an_idle_or_impossible_option_is_refused(run, tmp_path, options, message):
    assert message in run("simulate", *options.split(), "-o", tmp_path / "out", status=1).output
    assert not (tmp_path / "out").exists()
