from dataclasses import replace

import pandas as pd
import pytest
from made_up import AWKWARD, made_up_discovery

from phylomotif.alphabet import reverse_complement
from phylomotif.errors import PhylomotifError
from phylomotif.formats.model_file import write_model
from phylomotif.results import findings as findings_module
from phylomotif.results.findings import findings_of
from phylomotif.storage.findings_folder import FINDINGS_FILES, read_findings, write_findings


@pytest.fixture
def discovery():
    return made_up_discovery(AWKWARD, AWKWARD[3:])


def test_the_tables_come_back(tmp_path, discovery):
    findings = findings_of(discovery)
    write_findings(tmp_path, findings)
    assert {file.name for file in tmp_path.iterdir()} == set(FINDINGS_FILES)
    again = read_findings(tmp_path)
    for table in ("motifs", "sites", "placements", "aligned_sites", "regions"):
        assert getattr(again, table) == getattr(findings, table)
    columns = "motif region start end strand score age sequence posterior"
    assert list(pd.read_table(tmp_path / "sites.tsv"))[:9] == columns.split()


def test_every_region_and_species_is_accounted_for(discovery):
    findings = findings_of(discovery)
    assert [row.sites for row in findings.regions] == [2] * 20 + [0] * 10 + [None]
    assert findings.regions[-1][1:3] == ("dropped", "outside the alignment")
    assert [row.status for row in findings.species] == ["used"] * 5 + ["dropped"]


def test_each_site_is_the_genome_at_its_bed_coordinates(tmp_path, discovery):
    alignments = discovery.alignments
    genome = ""
    for index, region in enumerate(alignments.regions):
        row = alignments.rows(index)[alignments.reference]
        genome += (row if region.locus.strand == "+" else reverse_complement(row)).ljust(100, "N")
    write_findings(tmp_path, findings_of(discovery))
    bed = [line.split() for line in (tmp_path / "sites.bed").read_text().splitlines()]
    words = [(genome[int(start) : int(end)], strand) for _, start, end, _, _, strand in bed]
    assert sorted(w if strand == "+" else reverse_complement(w) for w, strand in words) == sorted(
        site.sequence for site in discovery.sites
    )
    assert [int(row[1]) for row in bed] == sorted(int(row[1]) for row in bed)


def test_without_coordinates_there_is_no_bed(tmp_path, discovery):
    regions = tuple(region._replace(locus=None) for region in discovery.alignments.regions)
    nowhere = replace(
        discovery,
        alignments=replace(discovery.alignments, regions=regions),
        places=tuple(place._replace(locus=None) for place in discovery.places),
    )
    write_findings(tmp_path, findings_of(nowhere))
    assert not (tmp_path / "sites.bed").exists()


def test_aligned_sites_are_the_best_and_an_even_sample(discovery, monkeypatch):
    monkeypatch.setattr(findings_module, "SAMPLED_SITES", 3)
    findings = findings_of(discovery)
    name = findings.motifs[1].motif
    aligned = [site for site in findings.aligned_sites if site.motif == name]
    assert [site.rank for site in aligned] == [1, 2, 3, 4, 5, 6, 11, 20]
    for site in aligned:
        assert site.rows.split(",")[0] == findings.sites_of(name)[site.rank - 1][0].sequence
    assert findings.site_codes(name).shape == (8, 5, 9)


def test_tables_of_different_runs_are_refused(tmp_path, discovery):
    write_findings(tmp_path, findings_of(discovery))
    write_model(tmp_path / "model.json", made_up_discovery().model)
    with pytest.raises(PhylomotifError, match="do not match"):
        read_findings(tmp_path)


@pytest.mark.parametrize("name", ["sites.tsv", "motifs.tsv"])
def test_a_table_that_was_sorted_anew_is_refused(tmp_path, discovery, name):
    write_findings(tmp_path, findings_of(discovery))
    header, *lines = (tmp_path / name).read_bytes().splitlines(keepends=True)
    (tmp_path / name).write_bytes(b"".join([header, *reversed(lines)]))
    with pytest.raises(PhylomotifError, match="do not match"):
        read_findings(tmp_path)
