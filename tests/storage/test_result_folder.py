"""No command deletes or overwrites a file that it did not write."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from made_up import made_up_discovery
from saved import written

import phylomotif as pm
from phylomotif.storage.checksums import CHECKSUMS
from phylomotif.storage.result_folder import result_folder
from phylomotif.storage.run_file import record_run


def save(folder, placed=True, force=True):
    result = replace(made_up_discovery(placed=placed), run=record_run("discover", {}))
    pm.save(result, folder, report=False, force=force)


def test_another_programs_file_of_the_same_name_is_refused_even_with_force(tmp_path):
    theirs = written(tmp_path / "motifs.meme", "theirs")
    with pytest.raises(pm.PhylomotifError, match=r"motifs\.meme: .* did not write"):
        save(tmp_path)
    assert [*tmp_path.iterdir()] == [theirs]
    assert theirs.read_text() == "theirs"


def test_an_optional_file_goes_only_if_the_earlier_run_wrote_it(tmp_path):
    save(tmp_path)
    save(tmp_path, placed=False)
    assert not (tmp_path / "sites.bed").exists()
    own = [written(tmp_path / name, "mine") for name in ("sites.bed", "report.html")]
    save(tmp_path, placed=False)
    for overwrite in (save, pm.redraw):
        with pytest.raises(pm.PhylomotifError, match="did not write"):
            overwrite(tmp_path)
    assert [file.read_text() for file in own] == ["mine", "mine"]


def test_a_simulation_leaves_the_users_genome_alone(tmp_path):
    own = written(tmp_path / "genome.maf", "mine")
    for _ in range(2):
        pm.simulate(positives=2, negatives=2, output=tmp_path, force=True)
    assert own.read_text() == "mine"


def test_a_record_cannot_list_files_outside_its_folder(tmp_path):
    save(tmp_path / "result")
    own, record = written(tmp_path / "notes", "mine"), tmp_path / "result/run.json"
    content = json.loads(record.read_text())
    content["files"] += ["../notes", str(own)]
    record.write_text(json.dumps(content))
    save(tmp_path / "result")
    assert own.read_text() == "mine"


def test_export_leaves_other_models_and_the_table_that_it_reads(tmp_path):
    save(tmp_path)
    theirs, table = written(tmp_path / "liver.ihbcp", "theirs"), tmp_path / "motifs.tsv"
    pm.export(tmp_path, tmp_path, "bamm", force=True)
    assert theirs.read_text() == "theirs"
    with pytest.raises(pm.PhylomotifError, match="this input"):
        pm.export(tmp_path, table, "transfac", force=True)


@pytest.mark.parametrize("name", ["m.ihbcp", "background.hbcp"])
def test_a_bamm_export_replaces_only_what_an_export_wrote(tmp_path, name):
    both = made_up_discovery(motifs=("m", "n"))
    theirs = written(tmp_path / name, "theirs")
    with pytest.raises(pm.PhylomotifError, match=rf"{name}: .* did not write"):
        pm.export(both, tmp_path, "bamm", force=True)
    assert ([*tmp_path.iterdir()], theirs.read_text()) == ([theirs], "theirs")
    theirs.unlink()
    for wanted in ("m", "n", "m"):
        pm.export(both, tmp_path, "bamm", wanted, force=True)
    assert {file.name for file in tmp_path.glob("*bcp")} == {
        "m.ihbcp",
        "n.ihbcp",
        "background.hbcp",
    }


def draw(folder, **figures):
    """As `report` does, with these texts for figures."""
    with result_folder(folder, "discover", ["report.html"], True, keep_tables=True) as staging:
        (staging / "figures").mkdir()
        links = "".join(f'<a download="{name}.svg">' for name in figures)
        written(staging / "report.html", f"<title>phylomotif </title>{links}")
        for name, text in figures.items():
            written(staging / f"figures/{name}.svg", text)


def figures(folder):
    return {file.name: file.read_text() for file in (folder / "figures").iterdir()}


def test_a_changed_figure_is_kept_each_time_and_an_untouched_one_goes(tmp_path):
    save(tmp_path)
    draw(tmp_path, a="1", b="1", gone="1", edited="1")
    for name in ("a", "edited", "added"):
        written(tmp_path / f"figures/{name}.svg", "mine")
    draw(tmp_path, a="2", b="2", added="2")
    written(tmp_path / "figures/a.svg", "mine too")
    draw(tmp_path, a="3")
    assert figures(tmp_path) == {
        "a.svg": "3", "a.kept.svg": "mine", "a.kept2.svg": "mine too", "edited.kept.svg": "mine",
        "added.kept.svg": "mine",
    }  # fmt: skip


def test_a_changed_table_outlives_a_report_and_a_new_run(tmp_path, caplog):
    save(tmp_path)
    written(tmp_path / "sites.tsv", "mine")
    draw(tmp_path)
    with caplog.at_level("INFO"):
        save(tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.glob("*kept*")] == [
        ("sites.kept.tsv", "mine")
    ]
    assert "sites.kept.tsv" in caplog.text


def test_without_checksums_a_figure_that_differs_and_a_later_table_are_kept(tmp_path):
    save(tmp_path)
    draw(tmp_path, same="1", other="1")
    (tmp_path / CHECKSUMS).unlink()
    draw(tmp_path, same="1", other="2")
    assert figures(tmp_path) == {"same.svg": "1", "other.svg": "2", "other.kept.svg": "1"}
    later = written(tmp_path / "regions.tsv", "mine").stat().st_mtime + 60
    os.utime(tmp_path / "regions.tsv", (later, later))
    save(tmp_path, placed=False)
    assert [file.name for file in tmp_path.glob("*kept*")] == ["regions.kept.tsv"]


def test_a_changed_record_is_kept(tmp_path):
    save(tmp_path)
    record = tmp_path / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"sample": "liver"}))
    save(tmp_path)
    assert "liver" in (tmp_path / "run.kept.json").read_text()


@pytest.mark.parametrize("is_earlier", [False, True])
def test_a_changed_export_is_kept(tmp_path, is_earlier):
    for _ in range(2):
        pm.export(made_up_discovery(motifs=("m",)), tmp_path, "bamm", force=True)
        written(tmp_path / "m.ihbcp", "mine")
        if is_earlier:
            written(tmp_path / "phylomotif_export.txt", "background.hbcp\nm.ihbcp\n")
    assert [file.name for file in tmp_path.glob("*kept*")] == ["m.kept.ihbcp"]


def test_a_file_on_standard_input_is_an_input_too(tmp_path):
    path = written(tmp_path / "in.fa", ">a\nACGT\n>b\nGGCA\n")
    words = [sys.executable, "-m", "phylomotif", "extract", "-", "--top=1", "--force", "-o", path]
    with path.open() as file:
        done = subprocess.run(words, stdin=file, capture_output=True, text=True)
    assert "would replace this input" in done.stderr
    assert path.read_text().count(">") == 2
