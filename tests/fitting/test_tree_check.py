"""A given tree against alignments that were simulated on a known one."""

import numpy as np
import pytest
from click.testing import CliRunner

import phylomotif as pm
from phylomotif.cli.main import phylomotif
from phylomotif.errors import PhylomotifError
from phylomotif.fitting.tree_check import with_checked_tree
from phylomotif.formats.fasta import write_fasta
from phylomotif.formats.newick import parse_tree
from phylomotif.model.settings import Settings

TRUE = parse_tree("((a:0.05,b:0.15):0.05,(c:0.1,d:0.1):0.05);")
DATED = "((a:2,b:2):1,(c:1.5,d:1.5):1.5);"
SAID = "Its shape was kept, and its lengths were fitted"


@pytest.fixture(scope="module")
def data():
    return pm.simulate(tree=TRUE, positives=40, negatives=1, length=100).positives


@pytest.mark.parametrize(
    ("scale", "is_refitted"),
    [(0, True), (0.01, True), (0.3, True), (0.6, False), (1, False), (2.5, False), (5, True),
     (1e8, True)],
)  # fmt: skip
def test_only_another_scale_is_refitted(data, scale, is_refitted):
    given = Settings(tree=TRUE.with_lengths(scale * TRUE.lengths))
    settings, notes = with_checked_tree(data, given)
    assert (settings.refit_tree, len(notes)) == (is_refitted, is_refitted)


@pytest.mark.parametrize(
    ("newick", "is_refitted"),
    [("((a,b),(c,d));", False), ("((a:0.01,b),(c,d));", False), ("((a:20,b:20),(c,d));", True)],
)
def test_missing_lengths(data, newick, is_refitted):
    assert with_checked_tree(data, Settings(tree=parse_tree(newick)))[0].refit_tree == is_refitted


def test_a_few_columns_do_not_overrule_a_tree(data):
    for start in range(0, 400, 10):
        assert not with_checked_tree(data.columns(start, start + 10), Settings(tree=TRUE))[1]


def test_probabilities_are_kept_with_a_note(data):
    given = Settings(tree=TRUE.with_lengths(np.ones(len(TRUE))), gamma_lengths=True)
    settings, (note,) = with_checked_tree(data, given)
    assert not settings.refit_tree
    assert "used as given" in note


def test_a_dated_tree_gives_the_true_lengths(data):
    with pytest.warns(UserWarning, match=SAID):
        tree = pm.discover(data, tree=DATED, motifs=1, model="tree").model.background.tree
    leaves = [tree.lengths[tree.names.index(name)] for name in "abcd"]
    assert leaves == pytest.approx([0.05, 0.15, 0.1, 0.1], abs=0.025)


@pytest.mark.parametrize(
    "command",
    [
        "discover in.fa --motifs 1 --no-report",
        "scan site.pfm in.fa",
        "evaluate in.fa --repeats 1 --train 20 --width 6 --no-report",
    ],
)
def test_each_command_refits_and_says_so(data, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "in.fa").open("w") as file:
        write_fasta(data, file)
    (tmp_path / "site.pfm").write_text("9 0 0 9 0\n0 9 0 0 0\n0 0 9 0 0\n0 0 0 0 9\n")

    def run(output, newick):
        words = [*command.split(), "--threads", "1", "--tree", "-", "-o", output]
        result = CliRunner().invoke(phylomotif, words, input=newick)
        assert result.exit_code == 0, result.output
        path = tmp_path / output
        table = next(f for f in (path / "motifs.tsv", path / "summary.tsv", path) if f.is_file())
        return SAID in result.stderr, table.read_text()

    dated, bare = run("dated", DATED), run("bare", "((a,b),(c,d));")
    assert (dated, bare[0]) == ((True, bare[1]), False)


def test_simulate_refuses_years():
    with pytest.raises(PhylomotifError, match="years"):
        pm.simulate(tree="((a:6,b:6):2,c:8);")
