from dataclasses import replace

import pandas as pd
import pytest
from made_up import AWKWARD, made_up_discovery

from phylomotif.alphabet import reverse_complement
from phylomotif.discovery import tables
from phylomotif.errors import PhylomotifError
from phylomotif.formats.model_file import write_model
from phylomotif.storage.discovery_folder import DISCOVERY, read_discovery, write_discovery


@pytest.fixture
def discovery():
    return made_up_discovery(AWKWARD, AWKWARD[3:])


def test_the_tables_come_back(tmp_path, discovery):
    write_discovery(tmp_path, discovery)
    assert {file.name for file in tmp_path.iterdir()} == {*DISCOVERY.files, "sites.bed"}
    again = read_discovery(tmp_path)
    for table in ("motifs", "sites", "placements", "aligned_sites", "regions"):
        assert getattr(again, table) == getattr(discovery, table)
    columns = "motif region start end strand score age sequence posterior"
    assert list(pd.read_table(tmp_path / "sites.tsv"))[:9] == columns.split()


def test_a_weak_motifs_sites_stay_out_of_the_bed_file(tmp_path, discovery):
    strong, weak = discovery.motifs
    write_discovery(tmp_path, replace(discovery, motifs=(strong, weak._replace(p_value=0.3))))
    assert len((tmp_path / "sites.bed").read_text().splitlines()) == strong.sites
    assert len(read_discovery(tmp_path).sites) == strong.sites + weak.sites


def test_every_region_and_species_is_accounted_for(discovery):
    assert [row.sites for row in discovery.regions] == [2] * 20 + [0] * 10 + [None]
    assert discovery.regions[-1][1:3] == ("dropped", "outside the alignment")
    assert [row.status for row in discovery.species] == ["used"] * 5 + ["dropped"]


def test_each_site_is_the_genome_at_its_bed_coordinates(tmp_path, discovery):
    alignments = discovery.alignments
    genome = ""
    for index, region in enumerate(alignments.regions):
        row = alignments.rows(index)[alignments.reference]
        genome += (row if region.locus.strand == "+" else reverse_complement(row)).ljust(100, "N")
    write_discovery(tmp_path, discovery)
    bed = [line.split() for line in (tmp_path / "sites.bed").read_text().splitlines()]
    words = [(genome[int(start) : int(end)], strand) for _, start, end, _, _, strand in bed]
    assert sorted(w if strand == "+" else reverse_complement(w) for w, strand in words) == sorted(
        site.sequence for site in discovery.sites
    )
    assert [int(row[1]) for row in bed] == sorted(int(row[1]) for row in bed)


def test_without_coordinates_there_is_no_bed(tmp_path):
    write_discovery(tmp_path, made_up_discovery(placed=False))
    assert not (tmp_path / "sites.bed").exists()


def test_aligned_sites_are_the_best_and_an_even_sample(monkeypatch):
    monkeypatch.setattr(tables, "SAMPLED_SITES", 3)
    discovery = made_up_discovery(AWKWARD, AWKWARD[3:])
    name = discovery.motifs[1].motif
    aligned = [site for site in discovery.aligned_sites if site.motif == name]
    assert [site.rank for site in aligned] == [1, 2, 3, 4, 5, 6, 11, 20]
    for site in aligned:
        assert site.rows.split(",")[0] == discovery.sites_of(name)[site.rank - 1][0].sequence
    assert discovery.site_codes(name).shape == (8, 5, 9)


def test_tables_of_different_runs_are_refused(tmp_path, discovery):
    write_discovery(tmp_path, discovery)
    write_model(tmp_path / "model.json", made_up_discovery().model)
    with pytest.raises(PhylomotifError, match="do not match"):
        read_discovery(tmp_path)


@pytest.mark.parametrize("name", ["sites.tsv", "motifs.tsv"])
def test_a_table_that_was_sorted_anew_is_refused(tmp_path, discovery, name):
    write_discovery(tmp_path, discovery)
    header, *lines = (tmp_path / name).read_bytes().splitlines(keepends=True)
    (tmp_path / name).write_bytes(b"".join([header, *reversed(lines)]))
    with pytest.raises(PhylomotifError, match="do not match"):
        read_discovery(tmp_path)


def test_a_table_of_aligned_sites_that_lost_its_rows_is_refused(tmp_path, discovery):
    write_discovery(tmp_path, discovery)
    (tmp_path / "aligned_sites.tsv").write_text("motif\trank\trows\n")
    with pytest.raises(PhylomotifError, match="do not match"):
        read_discovery(tmp_path)


def test_white_space_in_a_chromosome_adds_no_column_to_bed(tmp_path, discovery):
    places = tuple(place._replace(chrom="chr1\talt 2") for place in discovery.placements)
    write_discovery(tmp_path, replace(discovery, placements=places))
    assert {len(line.split()) for line in (tmp_path / "sites.bed").read_text().splitlines()} == {6}
