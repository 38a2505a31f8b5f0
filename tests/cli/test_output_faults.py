"""Faults of the output, as they meet whole commands."""

import resource
import shutil
import signal
import subprocess
import sys
from urllib.parse import quote

import pytest
from made_up import AWKWARD
from pages import labels, words

import phylomotif as pm

DISCOVER = ("discover", "--motifs", "1", "--threads", "1")


@pytest.fixture(scope="module")
def earlier(run, tmp_path_factory):
    """A folder with an input of awkward names, and its result."""
    folder = tmp_path_factory.mktemp("earlier")
    data = pm.simulate(example=True, positives=40, negatives=0, length=40).positives
    names = dict(zip(data.species, (*AWKWARD, "鼠"), strict=True))
    (folder / "in.fa").write_text(
        "".join(
            f">gene=%3D<{index}>$é/; species={quote(names[species])};\n{row}\n"
            for index in range(len(data))
            for species, row in data.rows(index).items()
        ),
        encoding="utf-8",
    )
    run(*DISCOVER, folder / "in.fa", "-o", folder / "out")
    return folder


def visible(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if ".partial" not in str(file)}


def test_awkward_names_pass_from_the_input_to_every_output(earlier):
    result = pm.load(earlier / "out")
    assert {row.species for row in result.species} == {*AWKWARD, "鼠"}
    assert result.regions[0].region == "=<0>$é/"
    assert "\n'=<0>$é/\t" in (earlier / "out/regions.tsv").read_text(encoding="utf-8")
    assert all(name in words(earlier / "out") for name in AWKWARD)
    assert f"1. {result.sites[0].region}" in labels(earlier / "out/figures/motif1.sites.svg")


@pytest.mark.parametrize(
    "command", ["discover", "evaluate", "extract", "tree", "score MODEL", "scan MODEL"]
)
def test_an_unwritable_output_is_noticed_before_the_input_is_read(run, earlier, tmp_path, command):
    bad = tmp_path / "bad.fa"
    bad.write_text("no alignment")
    start = [earlier / "out" if word == "MODEL" else word for word in command.split()]
    assert "cannot write here" in run(*start, bad, "-o", bad / "out", status=1).output


@pytest.fixture(params=["discover", "enrich", "history"])
def rerun(request, run, earlier, tmp_path):
    """A function that starts a command whose result is already there, and the files before."""
    words = [request.param, *[earlier / "out"] * (request.param != "discover"), earlier / "in.fa"]
    words += ["--threads=1", "-o", tmp_path / "out"]
    run(*words)

    def again(prelude="", **options):
        script = f"{prelude}\nfrom phylomotif.cli.main import main; main()"
        command = [sys.executable, "-c", script, *words, "--forward-only", "--force"]
        return subprocess.run(command, capture_output=True, text=True, **options)

    return again, visible(tmp_path)


def test_a_disk_that_fills_up_keeps_the_earlier_result(rerun, tmp_path):
    again, before = rerun
    room = (len(before[tmp_path / "out/report.html"]) // 2,) * 2
    ended = again(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert ended.returncode == 1
    assert ended.stderr.splitlines()[-1].startswith(f"Error: {tmp_path}/out: cannot write here")
    assert visible(tmp_path) == before
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.parametrize(("name", "status"), [("SIGKILL", -signal.SIGKILL), ("SIGINT", 130)])
def test_a_signal_while_saving_keeps_the_earlier_result(rerun, tmp_path, name, status):
    again, before = rerun
    prelude = f"""
import signal, phylomotif.commands.job as job
signal.signal(signal.SIGINT, signal.default_int_handler)
job.write_run = lambda *_: signal.raise_signal(signal.{name})
"""
    assert again(prelude).returncode == status
    assert visible(tmp_path) == before


@pytest.mark.parametrize("force", [(), ("--force",)])
def test_another_commands_result_is_never_replaced(run, earlier, force):
    before = visible(earlier / "out")
    for command in (("simulate",), ("evaluate", earlier / "in.fa")):
        refused = run(*command, "-o", earlier / "out", *force, status=1)
        assert "holds a result of discover" in refused.output
    assert visible(earlier / "out") == before


def test_a_result_of_a_newer_version_is_never_replaced(run, earlier, tmp_path):
    newer = shutil.copytree(earlier / "out", tmp_path / "newer")
    (newer / "run.json").write_text('{"format_version": 99}')
    before = visible(newer)
    refused = run("compare", newer, newer, "-o", newer, "--force", status=1)
    assert "format version 99" in refused.output
    assert visible(newer) == before
