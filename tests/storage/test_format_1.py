"""A stored result of format version 1, from `simulate --example`, which must stay readable."""

import shutil
from pathlib import Path

import pytest
from pages import words

import phylomotif as pm
from phylomotif.formats.model_file import read_model

STORED = Path(__file__).parents[1] / "data" / "format-1"


def test_its_model_still_gives_its_sites_their_scores():
    result = pm.load(STORED / "result")
    hits = pm.scan(result, STORED / "positives.fa", p_value=0.01).sites
    scores = {hit[:5]: hit.score for hit in hits}
    assert [scores[site[:5]] for site in result.sites] == pytest.approx(
        [site.score for site in result.sites], abs=1e-3
    )
    assert len(result.sites) > 5


def test_its_model_scores_regions_as_release_0_1_0_did():
    scores = [row.score for row in pm.score(STORED / "result", STORED / "positives.fa")]
    total = pm.load(STORED / "result").motifs[0].log_likelihood_ratio
    assert sum(scores) == pytest.approx(total, abs=1e-3)


def test_version_1_is_upgraded_to_the_stored_model_of_version_2():
    model = read_model(STORED / "result/model.json")
    assert (model.has_summits, model.background.has_position_rates) == (False, True)
    newer = read_model(STORED.with_name("format-2") / "model.json")
    assert pm.score(newer, STORED / "positives.fa") == pm.score(model, STORED / "positives.fa")


def test_its_report_can_be_drawn(run, tmp_path):
    run("report", shutil.copytree(STORED / "result", tmp_path, dirs_exist_ok=True))
    assert "1 significant motif in positives.fa" in words(tmp_path)


def test_its_motifs_are_exported_with_their_numbers_of_sites(run, tmp_path):
    run("export", STORED / "result", "-o", tmp_path / "motifs.meme")
    sites = len(pm.load(STORED / "result").sites)
    assert f"nsites= {sites} " in (tmp_path / "motifs.meme").read_text()
