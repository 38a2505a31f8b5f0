"""`footprint` on a simulated genome with planted sites and a conserved block."""

import shutil
from itertools import pairwise

import numpy as np
import pytest
from pages import labels, words
from planted_histories import MATRIX, MOTIF, SITE, TREE

import phylomotif as pm
from phylomotif.alphabet import reverse_complement
from phylomotif.formats.meme import write_meme
from phylomotif.likelihood import scoring
from phylomotif.results.footprints import Bases, Footprint, GeneSpan

SITES, BLOCK = [(5100, "+"), (5300, "-")], (5200, 5230)
REGION = "chr1:5001-5400"
KNOWN = [
    pm.KnownMotif("M0", "stranger", np.roll(MATRIX, 1, axis=1)[:10]),
    MOTIF,
    pm.KnownMotif("M2", "cousin", 0.96 * MATRIX + 0.01),
]


@pytest.fixture(scope="module")
def rows():
    neutral = pm.simulate(tree=TREE, site_probability=0, positives=1, negatives=0, length=15_000)
    rows = neutral.positives.rows(0)
    planted = {at: SITE if way == "+" else reverse_complement(SITE) for at, way in SITES}
    for start, text in (planted | {BLOCK[0]: rows["a"][slice(*BLOCK)]}).items():
        rows = {name: row[:start] + text + row[start + len(text) :] for name, row in rows.items()}
    return rows


@pytest.fixture(scope="module")
def files(rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("genome")
    lines = (f"s {name}.chr1 0 {len(row)} + {len(row)} {row}\n" for name, row in rows.items())
    (folder / "genome.maf").write_text("##maf version=1\na\n" + "".join(lines))
    (folder / "genes.gff3").write_text(
        "chr1\t.\tgene\t5401\t6000\t.\t+\t.\tID=g1;Name=ONE1\n"
        "chr1\t.\tgene\t4000\t5000\t.\t-\t.\tID=g2;Name=<b>$x^$\n"
    )
    write_meme(folder / "known.meme", KNOWN, np.full(4, 0.25))
    return folder


def genome(files):
    return "--maf", files / "genome.maf", "--reference", "a", "--annotation", files / "genes.gff3"


def found(files, *regions, **options):
    source = pm.Source(peaks=regions, maf=files / "genome.maf", reference="a")
    return pm.footprint(source, threads=1, **options)


@pytest.fixture(scope="module")
def folder(files, run):
    known = "--known", files / "known.meme"
    told = run(
        "footprint", "--region", "chr1:5,001-5,400", *genome(files), *known, "-o", files / "o"
    )
    assert "factor at chr1:5,101-5,112" in told.stderr
    assert "and 10,800 bases about it" in told.stderr
    return files / "o"


def test_sites_are_named_and_a_block_is_listed_too(folder):
    result = pm.load(folder)
    first, second, block = result.footprints[:3]
    assert sorted((one.chrom_start, one.strand) for one in (first, second)) == SITES
    for site in (first, second):
        assert (site.name, site.alike, site.sequence) == ("factor", "cousin", SITE)
        assert (set(site.clade.split(",")), site.age) == (set("abcdef"), 4)
    assert (block.motif, block.age) == ("", None)
    assert block[-3:-1] == pytest.approx(BLOCK, abs=12)
    scores = [one.score for one in result.footprints]
    assert scores == sorted(scores, reverse=True)
    places = sorted(one[1:3] for one in result.footprints)
    assert all(one[1] <= other[0] for one, other in pairwise(places))
    assert {gene.gene for gene in result.footprint_genes[:2]} == {"ONE1", "<b>$x^$"}


def test_the_tracks_are_in_the_genomes_coordinates(folder):
    header, *lines = (folder / "conservation.bedGraph").read_text().splitlines()
    assert header.startswith("track type=bedGraph")
    starts, ends, values = np.array([line.split("\t")[1:] for line in lines], float).T
    assert [*starts, 5400] == [5000, *ends]
    assert (
        values[(starts > BLOCK[0] + 5) & (ends < BLOCK[1] - 5)].min() > 0.8 > 4 * np.median(values)
    )
    bed = [line.split("\t") for line in (folder / "footprints.bed").read_text().splitlines()]
    assert [(int(row[1]), row[5]) for row in bed if row[3] == "factor"] == SITES


def test_a_sites_score_is_that_of_scan(rows):
    regions = {"r": {name: row[4000:7000] for name, row in rows.items()}}
    result = pm.footprint(regions, known=MOTIF, tree=TREE, threads=1)
    hits = pm.scan(MOTIF, regions, tree=TREE, threads=1).sites[:2]
    for site, hit in zip(result.footprints, hits, strict=False):
        assert (site.start, site.clade) == (hit.start, hit.clade)
        assert site.score == pytest.approx(hit.score, abs=1)  # scan also fits the ages' weights


def test_the_other_strand_has_the_same_footprints(files):
    forward, reverse = (found(files, f"{REGION}:{way}", known=KNOWN, tree=TREE) for way in "+-")
    assert {one[-4:] for one in forward.footprints[:2]} == {
        one[-4:] for one in reverse.footprints[:2]
    }
    assert forward.conservation() == pytest.approx(reverse.conservation()[::-1], abs=0.03)
    assert reverse.draw_locus().axes[1].xaxis_inverted()


def test_without_motifs_there_are_only_blocks(files, tmp_path):
    result = found(files, REGION, output=tmp_path)
    assert {one.motif for one in result.footprints} == {""}
    assert any(one.chrom_start < 5215 < one.chrom_end for one in result.footprints)
    assert "Add --known jaspar" in words(tmp_path)


def test_one_region_gets_its_tree_from_its_surroundings(files, rows):
    truth = pm.footprint([rows], tree=TREE).tree.lengths[:-1].sum()
    assert found(files, "chr1:5201-5230").tree.lengths[:-1].sum() == pytest.approx(truth, rel=0.1)
    alone = pm.footprint([{name: row[5000:5400] for name, row in rows.items()}])
    assert "400 bases alone" in alone.run.options["background"]


def test_many_regions_in_any_batches(files, monkeypatch, tmp_path):
    regions = [f"chr1:{start + 1}-{start + 150}" for start in range(0, 14_000, 100)]
    whole = found(files, *regions, known=KNOWN, output=tmp_path, report=False)
    monkeypatch.setattr(scoring, "_TILE_BASES", 6_000)
    assert found(files, *regions, known=KNOWN).footprints == whole.footprints
    starts, ends, _ = pm.load(tmp_path).track["chr1"]
    assert [*starts, 14_050] == [0, *ends]
    assert (len(whole.rows), whole.by_region[next(iter(whole.rows))][0].name) == (100, "factor")
    with pytest.raises(pm.PhylomotifError, match="keep their bases"):
        whole.draw_locus(min(whole.used.keys() - whole.rows.keys()))


def test_the_page_draws_the_locus_and_can_be_drawn_again(folder, run, tmp_path):
    assert "The best are sites of factor." in words(folder)
    (figure,) = folder.glob("figures/*.locus.svg")
    assert {"1  factor", "ONE1 →", "← <b>$x^$", "5,200", "f"} <= set(labels(figure))
    assert "<b>$x" not in (folder / "report.html").read_text()
    pm.save(pm.load(folder), tmp_path / "saved", report=False)
    for file in (*folder.glob("*.tsv"), *folder.glob("*.bed*")):
        assert (tmp_path / "saved" / file.name).read_bytes() == file.read_bytes(), file.name
    run("report", copy := shutil.copytree(folder, tmp_path / "copy"))
    assert (copy / "report.html").read_bytes() == (folder / "report.html").read_bytes()


def test_nothing_conserved_and_odd_names(tmp_path):
    regions = {
        "=<i> r": {"<b>, x": "ACGT", "$y^$": "NN-A"},
        "all N": {"<b>, x": "NNN", "$y^$": "ACG"},
    }
    pm.footprint(regions, known=KNOWN, output=tmp_path)
    result = pm.load(tmp_path)
    assert (result.footprints, len(result.conservation("=<i> r"))) == ((), 4)
    assert "no motif fits well" in words(tmp_path)
    assert "<i> r" not in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("name", ["footprints.tsv", "bases.tsv", "conservation.bedGraph"])
def test_a_file_that_was_cut_is_refused(folder, tmp_path, name):
    file = shutil.copytree(folder, tmp_path / "copy") / name
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(pm.PhylomotifError, match="do not match"):
        pm.load(file.parent)


def test_a_gene_or_a_region_is_an_input_of_any_command(files, run):
    by_gene = run("extract", "--gene", "ONE1", "--upstream", 400, *genome(files), "-o", "-").stdout
    by_place = run("extract", "--region", "chr1: 5 001..5 400", *genome(files), "-o", "-").stdout
    assert by_gene.split("\n>")[0].split("\n")[1:] == by_place.split("\n>")[0].split("\n")[1:] != []
    both = "--region", REGION, "--region", "chr1:1-100", "--control", "none"
    assert "Regions: 2 of 2" in run("extract", *both, *genome(files), "-o", "-").stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (("--region", "chr1"), 2, "is not of the form"),
        (("--region", "chr1:0-100"), 2, "must start at 1"),
        (("--region", "chr1:200-100"), 2, "end after its start"),
        (("--region", "chr9:1-100"), 1, "chr9"),
        (("--gene", "NONE"), 1, "NONE"),
        (("--region", REGION, "--gene", "ONE1"), 2, "Give one"),
        (("--region", REGION, "--species", "a"), 1, "compares species"),
        (("--region", REGION, "--motif", "M1"), 1, "Add --known"),
    ],
)
def test_refusals_leave_nothing(files, run, tmp_path, options, status, message):
    told = run("footprint", *options, *genome(files), "-o", tmp_path / "out", status=status)
    assert message in told.stderr
    assert not list(tmp_path.iterdir())


def test_a_region_or_gene_says_what_it_needs(files, run):
    assert "--region needs" in run("extract", "--region", REGION, "-o", "-", status=2).stderr
    told = run("extract", "--gene", "ONE1", *genome(files)[:4], "-o", "-", status=2)
    assert "--gene needs --annotation" in told.stderr


def test_every_column_is_described(request):
    page = (request.config.rootpath / "docs/footprints.md").read_text(encoding="utf-8")
    for row in (Footprint, Bases, GeneSpan):
        assert [name for name in row._fields if f"`{name}`" not in page] == []
