"""No command deletes or overwrites a file that it did not write."""

import json
from dataclasses import replace

import pytest
from made_up import made_up_discovery
from saved import written

import phylomotif as pm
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
