import csv

import numpy as np
import pytest
from planted import FIRST, SECOND, decoys, motif, paired, regions, reverse
from scipy.stats import false_discovery_control

import phylomotif as pm
from phylomotif import limits

AWKWARD = '</script><i>"=é$'
COLLECTION = [
    *decoys(30), motif(FIRST, "M1", AWKWARD), motif(reverse(FIRST)[1:], "M2", "Twin"),
    motif(SECOND, "M3", "Partner"),
]  # fmt: skip


def table(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


@pytest.fixture(scope="module")
def result():
    return pm.enrich(COLLECTION, regions(80, paired, species="abc"), threads=1)


def test_planted_motifs_lead_and_a_twin_is_grouped(result):
    rows = {row.motif: row for row in result.motifs}
    assert {row.motif for row in result.motifs[:3]} == {"M1", "M2", "M3"}
    assert rows["M1"].group == rows["M2"].group != rows["M3"].group == "M3"
    assert not any(row.overlaps for row in result.motifs[:3])
    assert rows["M3"].region_share == pytest.approx(0.5, abs=0.05)
    assert rows["M3"].fold == pytest.approx(rows["M3"].region_share / rows["M3"].control_share)
    assert rows["M3"].identity > 0.97 > 0.85 > rows["M3"].region_identity
    p_values = [row.p_value for row in result.motifs]
    assert p_values == sorted(p_values)
    assert [row.q_value for row in result.motifs] == pytest.approx(
        false_discovery_control(p_values), rel=1e-9, abs=0
    )


def test_regions_are_listed_with_the_place_of_their_site(result):
    alignments = regions(80, paired, species="abc")
    held = {row.region: row for row in result.region_motifs if row.motif == "M3"}
    for number in range(0, 80, 2):
        row = held[f"r{number}"]
        text = alignments.rows(row.region_number - 1)["a"][row.start : row.end]
        assert (text, row.strand) == ((reverse(SECOND), "-") if number % 4 else (SECOND, "+"))
    bins = [row for row in result.positions if row.motif == "M3"]
    sites = sum(row.sites for row in held.values())
    assert sum(row.sites for row in bins) == sites == round(sum(row.expected for row in bins))


def test_the_planted_pair_is_the_one_spacing():
    found = pm.enrich([motif(FIRST), motif(SECOND)], regions(80, paired))
    (row,) = found.spacing
    side = "downstream" if row.motif == FIRST else "upstream"
    assert ({*row[:2]}, *row[2:5]) == ({FIRST, SECOND}, 7, f"{side}-same", 40)


def test_a_part_of_a_site_is_marked():
    word = FIRST + SECOND
    found = pm.enrich([motif(word), motif(word[3:11])], regions(40, lambda n, r: [(3 * n, word)]))
    assert [(row.motif == row.group, row.overlaps) for row in found.motifs] == [
        (True, ""), (True, word)
    ]  # fmt: skip


def test_chance_gives_nothing():
    found = [pm.enrich(decoys(40), regions(30, seed=s, species="ab")).leaders for s in range(10)]
    assert not any(found)


def test_what_the_control_holds_too_is_not_enriched():
    control = regions(80, lambda n, r: [(r.integers(140), FIRST)] * (n % 2), seed=2)
    found = pm.enrich([motif(FIRST), motif(SECOND)], regions(80, paired), control=control)
    assert [(row.motif, row.is_significant) for row in found.motifs] == [
        (SECOND, True), (FIRST, False)
    ]  # fmt: skip
    assert found.motifs[1].control_share == pytest.approx(0.5, abs=0.06)


def test_other_species_and_summits_add_evidence():
    def evidence(start, **options):
        alignments = regions(20, lambda n, r: [(start(n), "TGACGC")], species="abcd")
        return pm.enrich(motif("TGACGC"), alignments, **options).motifs[0].evidence

    alone = evidence(lambda n: 7 * n, model="reference")
    assert evidence(lambda n: 7 * n) > alone + 5
    assert evidence(lambda n: 72, model="reference") > alone + 5


def test_awkward_motifs_and_regions(tmp_path):
    flat = pm.KnownMotif("same", "", np.full((8, 4), 0.25))
    odd = [flat, motif("A", "same"), motif("ACGT" * 25, "two words")]
    found = pm.enrich(odd, regions(1, length=12), output=tmp_path / "out")
    assert len({row.motif for row in found.motifs}) == 3
    assert not found.leaders
    assert "No motif is enriched" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize("limit", ["TESTED_MOTIFS", "TESTED_LENGTH", "TESTED_BASES"])
def test_limits(limit, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, limit, getattr(limits, limit)._replace(most=2))
    with pytest.raises(pm.PhylomotifError, match="limit of 2"):
        pm.enrich(decoys(3), regions(3), output=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_the_command_on_a_genome_with_genes(run, tmp_path):
    alignments = regions(60, paired)
    genome = "".join(alignments.rows(index)["a"] for index in range(60))
    (tmp_path / "genome.fa").write_text(f">chr1\n{genome}\n")
    (tmp_path / "peaks.bed").write_text(
        "".join(f"chr1\t{150 * n}\t{150 * n + 150}\tp{n}\n" for n in range(60))
    )
    (tmp_path / "genes.gtf").write_text(
        "".join(
            f'chr1\tx\tgene\t{150 * n + 70}\t{150 * n + 90}\t.\t+\t.\tgene_id "g{n}";\n'
            for n in range(60)
        )
    )
    pm.export([motif(FIRST), motif(SECOND)], output=tmp_path / "known.meme")
    words = ["--peaks", tmp_path / "peaks.bed", "--genome", tmp_path / "genome.fa", "--window", 0]
    words += ["--annotation", tmp_path / "genes.gtf", "--control", "none", "-o"]
    run("enrich", tmp_path / "known.meme", *words, tmp_path / "enrich")
    known = ("--known", tmp_path / "known.meme")
    run("discover", "--start", tmp_path / "known.meme", *known, *words, tmp_path / "discover")
    for folder in (tmp_path / "enrich", tmp_path / "discover"):
        rows = table(folder / "region_motifs.tsv")
        assert {row["region"] for row in rows} >= {f"p{n}" for n in range(0, 60, 2)}
        assert all(row["gene"] == f"g{row['region'][1:]}" for row in rows)
        assert [(row["gap"], row["regions"]) for row in table(folder / "spacing.tsv")] == [
            ("7", "30")
        ]
        page = (folder / "report.html").read_bytes()
        assert b"Preferred spacings" in page
        run("report", folder)
        assert (folder / "report.html").read_bytes() == page
    matches = table(tmp_path / "discover/known.tsv")
    assert [row["motif"] == row["known"] and float(row["p_value"]) < 1e-4 for row in matches] == [
        True, True
    ]  # fmt: skip
    assert (tmp_path / f"discover/figures/{FIRST}.known.svg").is_file()


def test_a_saved_result_loads_unless_it_was_cut(result, tmp_path):
    pm.save(result, tmp_path / "out")
    loaded = pm.load(tmp_path / "out")
    assert [row[:2] for row in loaded.motifs] == [row[:2] for row in result.motifs]
    assert [row[:3] for row in loaded.region_motifs] == [row[:3] for row in result.region_motifs]
    path = tmp_path / "out/enrichment.tsv"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:5]))
    with pytest.raises(pm.PhylomotifError, match="do not match"):
        pm.load(tmp_path / "out")
