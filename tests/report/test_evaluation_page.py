import re
import shutil

import pytest
from pages import kinds, labels, words

from phylomotif.formats.table import read_table
from phylomotif.results.evaluation import MEAN, SummaryRow
from phylomotif.storage.output import safe_name

QUICK = ("--restarts", 2, "--width", 12, "--threads", 1)
NAME = "=<b>$é'$"


@pytest.fixture(scope="module")
def data(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    run("simulate", "--example", "--positives", 40, "--length", 40, "-o", folder)
    return folder / "positives.fa", shutil.copy(folder / "positives.fa", folder / f"{NAME}.fa")


def best(folder, dataset):
    rows = [row for row in read_table(folder / "summary.tsv", SummaryRow) if row.dataset == dataset]
    return max(rows, key=lambda row: row.motif_auroc)


def test_a_grid_of_gammas(run, data, tmp_path):
    models = ("--model", "tree,reference", "--gamma", "0.2,1", "--order", 0)
    run("evaluate", data[1], *models, *QUICK, "--repeats", 2, "-o", tmp_path)
    assert kinds(tmp_path) == {"gamma", "settings", "curves"}
    assert f"On {NAME}: AUROC is" in words(tmp_path)
    drawn = labels(tmp_path / f"figures/{safe_name(NAME)}.gamma.svg")
    assert {"star tree", "reference", "Log likelihood"} <= set(drawn)


def test_orders_on_several_data_sets(run, data, tmp_path):
    models = ("--model", "independent", "--order", "0,2")
    run("evaluate", *data, *models, *QUICK, "--repeats", 2, "--no-report", "-o", tmp_path)
    assert not (tmp_path / "report.html").exists()
    run("report", tmp_path)
    assert kinds(tmp_path) == {"settings", "curves", "dependencies", "increase", "datasets"}
    assert f"{best(tmp_path, MEAN).motif_auroc:.3f}" in words(tmp_path)
    assert {MEAN, NAME, "positives"} <= set(labels(tmp_path / "figures/all.increase.svg"))


@pytest.mark.parametrize(
    ("protocol", "measure"), [((), "motif_auroc"), (("--protocol", "dependencies"), "auroc")]
)
def test_only_a_protocol_is_judged_by_the_papers_classifier(run, data, tmp_path, protocol, measure):
    setting = ("--model", "reference", "--order", 2, *protocol)
    said = run("evaluate", data[0], *setting, *QUICK, "--repeats", 1, "-o", tmp_path).stderr
    row = best(tmp_path, "positives")
    assert abs(row.auroc - row.motif_auroc) > 0.001
    assert f"has an AUROC of {getattr(row, measure):.3f}" in words(tmp_path)
    assert re.search(
        rf"^Setting +AUROC .*\n\D+2?\W+{getattr(row, measure):.3f}", said, re.MULTILINE
    )
    assert "±" not in words(tmp_path)
