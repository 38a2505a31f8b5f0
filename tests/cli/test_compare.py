import pytest

from phylomotif.analysis.comparison import DifferenceRow, MatchRow, SiteProfileRow, SpeciesPairRow
from phylomotif.formats.motifs import read_motifs
from phylomotif.formats.table import read_table


@pytest.fixture(scope="module")
def example(run, tmp_path_factory):
    """The example, where half of speciesD's sites have T for the motif's third base."""
    folder = tmp_path_factory.mktemp("example")
    run("simulate", "--example", "-o", folder)
    records = (folder / "positives.fa").read_text().split(">")
    for index, record in enumerate(records):
        if "speciesD" in record and index % 2:
            records[index] = record.replace("ATGCC", "ATTCC").replace("GGCAT", "GGAAT")
    (folder / "changed.fa").write_text(">".join(records))
    options = ("--motifs", 1, "--width", 12, "--order", 1, "--no-report")
    run("discover", folder / "changed.fa", *options, "-o", folder / "found")
    return folder


def test_between_species(run, example, tmp_path):
    result = run("compare", example / "found", "-o", tmp_path)
    assert "differs between speciesA and speciesD" in result.output
    pairs = list(read_table(tmp_path / "species_pairs.tsv", SpeciesPairRow))
    assert [pair.second for pair in pairs if pair.adjusted_p_value < 0.05] == ["speciesD"]
    differences = read_table(tmp_path / "differences.tsv", DifferenceRow)
    clearest = min(differences, key=lambda row: row.p_value or 1)
    assert (clearest.second, clearest.position) in [("speciesD", 3), ("speciesD", 10)]
    assert len(read_motifs(tmp_path / "species_motifs.meme")) == 6
    profiles = [r for r in read_table(tmp_path / "profiles.tsv", SiteProfileRow) if r.order == 1]
    for species in ("(model)", "speciesA"):
        assert max((r.bits, r.position) for r in profiles if r.species == species)[1] == 7

    run("compare", example / "found", "--all-pairs", "--force", "-o", tmp_path)
    assert len(list(read_table(tmp_path / "species_pairs.tsv", SpeciesPairRow))) == 15


def test_between_runs(run, example, tmp_path):
    run("compare", example / "found", example / "true_model.json", "-o", tmp_path)
    (match,) = read_table(tmp_path / "matches.tsv", MatchRow)
    assert (match.second, match.offset) == ("planted", 0)
    assert match.similarity > 0.98
    assert len(list(tmp_path.glob("figures/*.difference.*"))) == 2


def test_what_cannot_be_compared_or_would_harm_the_result_is_refused(run, example, tmp_path):
    found = example / "found"
    assert "not a result of discover" in run("compare", example, "-o", tmp_path, status=1).output
    assert (
        "two runs" in run("compare", found, found, "--all-pairs", "-o", tmp_path, status=2).output
    )
    assert "result of discover" in run("compare", found, "-o", found, "--force", status=1).output
