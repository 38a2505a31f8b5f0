import signal
import subprocess
import sys

import pytest

from phylomotif.commands import evaluate
from phylomotif.storage.evaluation_folder import EVALUATION, read_evaluation

STUDY = (
    "--model", "tree,reference", "--gamma", "0.2,1", "--order", "0", "--width", "6",
    "--restarts", "1", "--repeats", "2", "--no-report",
)  # fmt: skip
KILLED_IN_THE_FIFTH_FIT = """
import os, signal
from phylomotif.cli.main import main
from phylomotif.commands import evaluate

def dying(datasets, study, trial, real=evaluate.run_trial):
    if trial[1:] == (1, 1):
        os.kill(os.getpid(), signal.SIGKILL)
    return real(datasets, study, trial)

evaluate.run_trial = dying
main()
"""


def tables(folder):
    return {name: (folder / name).read_bytes() for name in EVALUATION.files}


@pytest.fixture(scope="module")
def data(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    run("simulate", "--positives", 40, "--length", 40, "--width", 6, "-o", folder)
    run("evaluate", folder / "positives.fa", *STUDY, "--threads", 2, "-o", folder / "whole")
    return folder


@pytest.fixture(scope="module")
def killed(data):
    """The checkpoint that a killed run leaves."""
    words = ["evaluate", data / "positives.fa", *STUDY, "--threads", "1", "-o", data / "killed"]
    process = subprocess.run([sys.executable, "-c", KILLED_IN_THE_FIFTH_FIT, *words], check=False)
    assert process.returncode == -signal.SIGKILL
    assert not (data / "killed" / "summary.tsv").exists()
    return (data / "killed" / "unfinished.jsonl").read_bytes()


def test_the_summary_has_a_row_a_setting(data):
    rows = read_evaluation(data / "whole").summary
    assert [(row.dataset, row.model, row.gamma, row.order) for row in rows] == [
        ("positives", "tree", 0.2, 0),
        ("positives", "tree", 1, 0),
        ("positives", "reference", None, 0),
    ]


@pytest.mark.parametrize(("torn_bytes", "fits_left"), [(0, 2), (30, 3)])
def test_a_killed_run_goes_on_to_the_same_tables(
    run, data, killed, tmp_path, monkeypatch, torn_bytes, fits_left
):
    (tmp_path / "unfinished.jsonl").write_bytes(killed[: len(killed) - torn_bytes])
    fits, real = [], evaluate.run_trial
    monkeypatch.setattr(evaluate, "run_trial", lambda *args: fits.append(args) or real(*args))
    result = run("evaluate", data / "positives.fa", *STUDY, "-o", tmp_path)
    assert f"Resuming after the {6 - fits_left} " in result.output
    assert len(fits) == fits_left
    assert tables(tmp_path) == tables(data / "whole")
    assert not (tmp_path / "unfinished.jsonl").exists()


def test_a_changed_study_is_refused_and_leaves_the_saved_fits_alone(run, data, killed, tmp_path):
    checkpoint, source = tmp_path / "out" / "unfinished.jsonl", tmp_path / "positives.fa"
    checkpoint.parent.mkdir()
    checkpoint.write_bytes(killed)
    source.write_bytes((data / "positives.fa").read_bytes())
    command = ("evaluate", source, *STUDY, "-o", checkpoint.parent)
    assert "differs in: seed." in run(*command, "--seed", 2, status=1).output
    assert "differs in: regions or species" in run(*command, "--top", 30, status=1).output
    source.write_text(source.read_text().replace("\nA", "\nC", 1))
    assert "differs in: input files" in run(*command, status=1).output
    assert checkpoint.read_bytes() == killed
    checkpoint.write_bytes(killed.replace(b"[[0", b"[[", 1))
    assert "damaged" in run(*command, status=1).output
    assert "Resuming" not in run(*command, "--force").output
    assert "--force" in run(*command, status=1).output
