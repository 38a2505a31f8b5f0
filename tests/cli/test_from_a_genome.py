"""Every command, from peaks or genes with a genome."""

import csv
import re

import pytest

import phylomotif as pm

PLANTED = "TGCC..TAAG|CTTA..GGCA"


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


@pytest.fixture(scope="module")
def data(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    run("simulate", "--example", "--positives", 60, "--negatives", 60, "--length", 80, "-o", folder)
    return folder


@pytest.fixture(scope="module")
def words(data):
    shared = ("--genome", data / "genome.fa", "--annotation", data / "genes.gff3")
    return {
        "peaks": ("--peaks", data / "peaks.narrowPeak", "--window", 80, *shared),
        "genes": ("--genes", data / "genes.txt", "--upstream", 80, *shared),
        "whole": shared,
    }


@pytest.fixture(scope="module")
def result(run, data, words):
    done = run("discover", *words["genes"], "--motifs", 1, "--threads", 1, "-o", data / "result")
    assert "Control regions: 60 of 60 used" in done.stderr
    return data / "result"


def test_a_gene_list_gives_the_motif_and_each_sites_place_before_its_gene(data, result):
    found = pm.load(result)
    assert re.search(PLANTED, found.motifs[0].consensus)
    assert found.motifs[0].control_auroc > 0.8
    assert found.region_genes == tuple((f"gene{n}", -41) for n in range(1, 61))
    for site, (gene, distance) in zip(found.sites, found.site_genes, strict=True):
        assert gene == site.region
        assert abs(distance - ((site.start + site.end) / 2 - 80)) <= 1
    assert list(table(result / "sites.tsv")[0])[-2:] == ["gene", "gene_distance"]


def test_the_genome_and_the_maf_of_the_example_agree(data):
    genes = {"genes": data / "genes.txt", "annotation": data / "genes.gff3", "upstream": 80}
    one = pm.read_alignments(genome=data / "genome.fa", **genes)
    many = pm.read_alignments(maf=data / "genome.maf", reference="speciesA", **genes)
    assert one.regions == many.regions
    assert one.letters[0].tobytes() == many.letters[0].tobytes()


def test_peaks_and_their_sites_get_the_nearest_gene(run, words, result, data, tmp_path):
    run("score", result, *words["peaks"], "--threads", 1, "-o", tmp_path / "scores.tsv")
    scores = table(tmp_path / "scores.tsv")
    assert [(r["gene"], r["gene_distance"]) for r in scores] == [
        (f"gene{n}", "-41") for n in range(1, 61)
    ]
    run("scan", result, *words["peaks"], "--threads", 1, "-o", tmp_path / "sites.tsv")
    gene_of = {row["region"]: row["gene"] for row in scores}
    sites = table(tmp_path / "sites.tsv")
    assert len(sites) > 30
    assert all(site["gene"] == gene_of[site["region"]] for site in sites)
    source = pm.Source(
        peaks=data / "peaks.narrowPeak", genome=data / "genome.fa", annotation=data / "genes.gff3",
        window=80,
    )  # fmt: skip
    pm.save(pm.scan(result, source, threads=1), tmp_path / "saved.tsv")
    assert table(tmp_path / "saved.tsv") == sites


def test_sites_in_a_whole_genome_get_the_nearest_gene(run, words, result, tmp_path):
    run(
        "scan", result, *words["whole"], "--threads", 1, "--p-value", 1e-6, "-o", tmp_path / "s.tsv"
    )
    distances = [int(site["gene_distance"]) for site in table(tmp_path / "s.tsv")]
    assert sum(-80 < distance < 0 for distance in distances) > 0.8 * len(distances) > 10


def test_an_annotation_that_cannot_apply_is_refused(data, result):
    source = pm.Source(data / "genome.fa", annotation=data / "genes.gff3")
    with pytest.raises(
        pm.PhylomotifError, match="they have no coordinates; the annotation has chr1"
    ):
        pm.score(result, source, threads=1)


@pytest.mark.parametrize("kind", ["peaks", "genes"])
def test_extracts_file_gives_the_same_motifs_against_the_same_control(run, words, tmp_path, kind):
    saved, quick = tmp_path / "saved.fa", ("--motifs", 1, "--threads", 1, "--no-report")
    run("extract", *words[kind], "-o", saved)
    assert len(pm.read_alignments(saved)) == 60
    run("discover", *words[kind], *quick, "-o", tmp_path / "cut")
    run("discover", saved, *quick, "-o", tmp_path / "saved")
    run("discover", saved, "--control", "none", *quick, "-o", tmp_path / "alone")
    cut, again, alone = (table(tmp_path / n / "motifs.tsv") for n in ("cut", "saved", "alone"))
    assert cut == again
    assert float(cut[0]["fold"]) > 3
    assert alone[0]["fold"] == ""


def test_extract_saves_the_control_apart_or_not_at_all_if_asked(run, words, tmp_path):
    run("extract", *words["genes"], "--control", "none", "-o", tmp_path / "a.fa")
    assert (tmp_path / "a.fa").read_text().count(">") == 60
    run("extract", *words["genes"], "-o", tmp_path / "b.fa", "--control-output", tmp_path / "c.fa")
    assert (tmp_path / "b.fa").read_text() == (tmp_path / "a.fa").read_text()
    names = [region.name for region in pm.read_alignments(tmp_path / "c.fa").regions]
    assert names == [f"gene{number}" for number in range(61, 121)]


@pytest.mark.parametrize(
    ("more", "negatives"), [((), "control"), (("--control", "none"), "shuffled")]
)
def test_evaluate_tests_genes_against_the_other_genes(run, words, tmp_path, more, negatives):
    quick = ("--repeats", 1, "--width", 8, "--threads", 1, "--no-report")
    run("evaluate", *words["genes"], *more, *quick, "-o", tmp_path)
    assert pm.load(tmp_path).run.options["negatives"] == negatives
