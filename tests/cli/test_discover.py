"""`discover` and `score` as users run them: results, bad input, odd data and faults."""

import csv
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from phylomotif.formats.model_file import read_model
from phylomotif.formats.motifs import read_motifs
from phylomotif.model.matrices import similarity
from phylomotif.parallel import available_cores

COMMAND = [sys.executable, "-m", "phylomotif"]


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def fasta(path, alignments):
    """Each alignment is a list of rows."""
    path.write_text(
        "".join(
            f">gene=r{region}; species=s{species};\n{row}\n"
            for region, rows in enumerate(alignments)
            for species, row in enumerate(rows)
        )
    )
    return path


def sequences(count, length=60, seed=0):
    letters = np.random.default_rng(seed).choice(list("ACGT"), (count, length))
    return ["".join(row) for row in letters]


@pytest.fixture(scope="module")
def example(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    run("simulate", "--example", "--positives", 60, "--negatives", 60, "-o", folder / "data")
    run(
        "discover",
        folder / "data/positives.fa",
        "-o",
        folder / "out",
        "--no-report",
        "--threads",
        1,
    )
    return folder


def test_results_are_the_same_bytes_for_any_number_of_threads(run, example, tmp_path):
    run("discover", example / "data/positives.fa", "-o", tmp_path, "--no-report", "--threads", 3)
    for name in ("model.json", "motifs.meme", "motifs.tsv", "sites.tsv", "regions.tsv"):
        assert (tmp_path / name).read_bytes() == (example / "out" / name).read_bytes()


def test_scores_add_up_to_the_reported_ratio_and_tell_positives_from_negatives(run, example):
    scores = {}
    for name in ("positives", "negatives"):
        run("score", example / "out/model.json", example / f"data/{name}.fa", "-o", example / name)
        scores[name] = np.array([float(row["score"]) for row in table(example / name)])
    reported = float(table(example / "out/motifs.tsv")[0]["log_likelihood_ratio"])
    assert scores["positives"].sum() == pytest.approx(reported, abs=0.05)
    assert (scores["positives"][:, None] > scores["negatives"]).mean() > 0.85


def test_a_model_of_several_species_scores_plain_sequences(run, example, tmp_path):
    word = table(example / "out/sites.tsv")[0]["sequence"]
    background = sequences(1)[0]
    (tmp_path / "in.fa").write_text(
        f">with\n{background}{word}{background}\n>without\n{background}\n>short\nAC\n"
    )
    run("score", example / "out", tmp_path / "in.fa", "-o", tmp_path / "scores")
    with_site, without, short = (float(row["score"]) for row in table(tmp_path / "scores"))
    assert with_site > 0 > without
    assert short == 0


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", [], "in.fa"),
        (">gene=a; species=x;\nA-GT\n>gene=a; species=y;\nACG\n", [], "remove all gaps"),
        (">p\nMKVLEEQIFPLLSTQW\n", [], "line 2"),
        (">a\nACGTACGTAC\n", ["--width", 11], "smaller --width"),
        (">a\nNNNNNNNNNNNN\n>b\nnnnnnnnnnnnn\n", [], "no region has a known base"),
        (
            ">gene=a; species=x;\nACGTAAC\n>gene=a; species=z;\nACGTAAC\n",
            ["--tree", "t"],
            "no leaf for z",
        ),
        (">a\nACGTACGTAC\n", ["--order", 4], "0 to 3"),
        (">a\nACGTACGTAC\n", ["--gamma", 0.2], "--model tree"),
        (">a\nACGTACGTAC\n", ["--refit-tree"], "--tree"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(
    run, tmp_path, monkeypatch, text, options, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.fa").write_text(text)
    (tmp_path / "t").write_text("(x:0.1,y:0.1);")
    assert cause in run("discover", "in.fa", "-o", "out", "-q", *options, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_the_closing_message_accounts_for_the_control_and_for_unread_species(run, tmp_path):
    data = fasta(tmp_path / "in.fa", [[row, row] for row in sequences(8)])
    rows = [[row, row] for row in sequences(5, seed=1)]
    control = fasta(tmp_path / "control.fa", [*rows, ["----", "ACGT"]])
    options = ("--control", control, "--model", "reference", "--motifs", 1, "--no-report")
    message = run("discover", data, *options, "-o", tmp_path / "out").stderr
    assert "Control regions: 5 of 6 used.\n  1 dropped: no sequence for the reference" in message
    assert "1 dropped, the reference model does not read them: s1" in message


def test_a_model_from_a_newer_version_names_the_remedy(run, example, tmp_path):
    model = json.loads((example / "out/model.json").read_text()) | {"format_version": 99}
    (tmp_path / "model.json").write_text(json.dumps(model))
    message = run(
        "score", tmp_path / "model.json", example / "data/positives.fa", "-o", "-", status=1
    )
    assert "upgrade" in message.stderr.lower()


DEGENERATE = {
    "one region": [sequences(3)],
    "one short region": [["ACGTAC"]],
    "identical species": [[row] * 4 for row in sequences(12)],
    "homopolymers": [[base * (20 + n)] * 2 for n, base in enumerate("AAAATTTT")],
    "almost all gaps": [[row, "-" * 59 + "A", "N" * 60] for row in sequences(12)],
    "some all N": [[row] for row in (*sequences(5), "N" * 60, "ACG")],
    "species that never meet": [
        [r, r, "-" * 60] if n % 2 else [r, "-" * 60, r] for n, r in enumerate(sequences(8))
    ],
    "unrelated on zero lengths": [sequences(3, seed=seed) for seed in range(10)],
}


@pytest.mark.parametrize("model", ["turnover", "independent"])
@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_data_gives_finite_numbers_and_no_false_motif(run, tmp_path, name, model):
    (tmp_path / "tree").write_text("((s0:0,s1:0):0,s2:0);")
    options = ["--tree", tmp_path / "tree"] * (
        name.endswith("zero lengths") and model == "turnover"
    )
    data = fasta(tmp_path / "in.fa", DEGENERATE[name])
    result = run(
        "discover", data, "-o", tmp_path / "out", "--no-report", "--model", model, *options
    )
    assert "No motif is significant" in result.stderr
    assert read_model(tmp_path / "out/model.json").motifs
    for row in table(tmp_path / "out/motifs.tsv"):
        assert np.isfinite([float(row[key]) for key in ("evidence", "log_likelihood_ratio")]).all()


def test_ctcf_is_first_in_the_mammals(run, shared, tmp_path):
    data = shared / "data"
    run(
        "discover",
        data / "ctcf/ctcf.aln",
        "--tree",
        data / "ctcf/tree.nh",
        "-o",
        tmp_path,
        "--no-report",
    )
    known = next(one for one in read_motifs(data / "jaspar/human.jaspar") if one.name == "CTCF")
    assert similarity(read_motifs(tmp_path / "motifs.meme")[0].matrix, known.matrix)[0] >= 0.95
    assert (
        len({s["region"] for s in table(tmp_path / "sites.tsv") if s["motif"] == "motif1"}) >= 400
    )


def test_a_tree_of_447_species(run, shared, tmp_path):
    tree = shared / "data/trees/447-mammalian-2022v1.nh"
    sizes = ["--positives", 40, "--negatives", 1, "--length", 40, "--width", 10]
    run("simulate", "--tree", tree, *sizes, "-o", tmp_path / "data")
    options = ["--tree", tree, "--motifs", 1, "--order", 0, "--no-report", "-o", tmp_path / "out"]
    run("discover", tmp_path / "data/positives.fa", *options)
    found, true = (
        read_model(tmp_path / name).motifs[0] for name in ("out/model.json", "data/true_model.json")
    )
    assert similarity(found.matrix, true.matrix)[0] > 0.9


def test_ctrl_c_stops_a_long_fit_and_leaves_nothing(example, tmp_path):
    words = [
        "discover",
        example / "data/positives.fa",
        "--restarts",
        "10000",
        "-o",
        tmp_path / "out",
    ]
    with subprocess.Popen(
        [*COMMAND, *words, "--threads", "2"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        assert any("random starts" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130  # the whole fit would take many minutes
        assert process.stderr.read().strip() == "Interrupted."
    assert not (tmp_path / "out").exists()


def test_processes_that_start_at_once_on_a_cold_cache_all_succeed(example, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    def start():
        words = [*COMMAND, "tree", example / "data/positives.fa", "-o", "-"]
        return subprocess.Popen(
            words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    cold = [process.communicate() for process in [start() for _ in range(3)]]
    tree, messages = start().communicate()
    assert tree.strip().endswith(";")
    assert [output for output, _ in cold] == [tree] * 3
    assert any("Compiling" in text for _, text in cold)
    assert "Compiling" not in messages


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no CPU affinity")
def test_the_default_thread_count_follows_cpu_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert available_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)
    assert available_cores() == len(allowed)


@pytest.mark.parametrize(("width", "order"), [(1, 1), (2, 3), (1, None)])
def test_a_motif_may_be_no_wider_than_its_order(run, tmp_path, width, order):
    run("simulate", "--positives", 30, "--negatives", 0, "--length", 60, "-o", tmp_path / "data")
    options = ["--width", width, *(("--order", order) if order else ("--model", "independent"))]
    run("discover", tmp_path / "data/positives.fa", *options, "--motifs", 1, "-o", tmp_path / "out")
    assert read_model(tmp_path / "out/model.json").motifs[0].width == width
