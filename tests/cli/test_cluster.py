"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from threading import Timer

import pytest
from clustered import MOTIFS, write_genome
from planted import decoys

from phylomotif import cluster
from phylomotif.commands.enrich import enrich
from phylomotif.commands.history import history
from phylomotif.commands.scan import scan
from phylomotif.errors import PhylomotifError
from phylomotif.histories import tracing
from phylomotif.inputs.motifs import known_motifs
from phylomotif.inputs.source import Source
from phylomotif.likelihood import tiles
from phylomotif.model.settings import Settings
from phylomotif.scanning import scanner

HERE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask(*words):
    process = subprocess.Popen(
        [sys.executable, "-m", "dask", *words, *HERE], stderr=subprocess.DEVNULL
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def running(folder, workers):
    """The address, the scheduler's process, and those of the workers."""
    from distributed import Client

    file = folder / "scheduler.json"
    with ExitStack() as stack:
        scheduler = stack.enter_context(dask("scheduler", "--port", "0", "--scheduler-file", file))
        options = ("--scheduler-file", file, "--nthreads", "1", "--no-nanny")
        options += ("--local-directory", folder)
        processes = [stack.enter_context(dask("worker", *options)) for _ in range(workers)]
        with Client(scheduler_file=str(file), set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=120)
        yield json.loads(file.read_text())["address"], scheduler, processes


@pytest.fixture(scope="module")
def example(tmp_path_factory, run):
    folder = tmp_path_factory.mktemp("cluster")
    run("simulate", "--example", "-o", folder)
    run("export", folder / "true_model.json", "-o", folder / "true.jaspar")
    return folder


def killing(worker, during):
    """A progress function that kills the worker a fifth of the way through this stage."""

    def progress(stage, done, total):
        if stage == during and done > total / 5:
            worker.kill()

    return progress


def test_a_cluster_gives_the_local_files_though_a_worker_dies(example, run, tmp_path, monkeypatch):
    monkeypatch.setattr(tiles, "_TILE_COLUMNS", 2_000)
    monkeypatch.setattr(scanner, "_PIECE_BASES", 8_000)
    source = Source(maf=example / "genome.maf", reference="speciesA")
    job = (example / "true.jaspar", source)
    study = ("evaluate", example / "positives.fa", "--model", "reference,independent", "--order", 0)
    study += ("--width", 12, "--repeats", 2, "--restarts", 2, "--no-report", "-o")
    scan(*job, output=tmp_path / "local.tsv", p_value=1e-3, threads=1)
    run(*study, tmp_path / "local")

    with running(tmp_path, 2) as (address, _, workers):
        run(*study, tmp_path / "remote", "--scheduler", address)
        with (
            cluster.open_workers(None, address) as pool,
            pytest.raises(PhylomotifError, match="no model 'other'"),
        ):
            list(pool.map(Settings, ["tree", "other"]))
        remote = {"scheduler": address, "progress": killing(workers[0], "Scanning")}
        scan(*job, output=tmp_path / "remote.tsv", p_value=1e-3, **remote)
        assert workers[0].poll() is not None

    assert (tmp_path / "remote.tsv").read_bytes() == (tmp_path / "local.tsv").read_bytes()
    tables = list((tmp_path / "local").glob("*.tsv"))
    assert len(tables) > 3
    for table in tables:
        assert (tmp_path / "remote" / table.name).read_bytes() == table.read_bytes()


def test_a_history_survives_a_worker_that_dies(example, tmp_path, monkeypatch):
    monkeypatch.setattr(tracing, "_BATCH_BASES", 5_000)
    job = (example / "true.jaspar", example / "positives.fa")
    history(*job, output=tmp_path / "local", report=False, threads=1)
    with running(tmp_path, 2) as (address, _, workers):
        remote = {"scheduler": address, "progress": killing(workers[0], "Tracing the sites")}
        history(*job, output=tmp_path / "remote", report=False, **remote)
        assert workers[0].poll() is not None
    for name in ("presence.tsv", "events.tsv", "branches.tsv"):
        assert (tmp_path / "remote" / name).read_bytes() == (tmp_path / "local" / name).read_bytes()


def test_enrichment_survives_a_worker_that_dies(example, tmp_path):
    job = ([*decoys(150), *known_motifs(example / "true.jaspar")], example / "positives.fa")
    assert enrich(*job, output=tmp_path / "local", report=False, threads=1).leaders
    with running(tmp_path, 2) as (address, _, workers):
        remote = {"scheduler": address, "progress": killing(workers[0], "Testing the motifs")}
        enrich(*job, output=tmp_path / "remote", report=False, **remote)
        assert workers[0].poll() is not None
    for table in (tmp_path / "local").glob("*.tsv"):
        assert (tmp_path / "remote" / table.name).read_bytes() == table.read_bytes()


def test_conditions_give_the_same_tables_on_a_cluster(tmp_path):
    peaks = write_genome(tmp_path).assign(score=lambda table: table.start % 7 / 2)
    job = ([*MOTIFS, *decoys(40, seed=1)[10:]], Source(peaks=peaks, genome=tmp_path / "genome.fa"))
    local = enrich(*job, by="cluster,score", threads=1)
    with running(tmp_path, 1) as (address, _, _):
        remote = enrich(*job, by="cluster,score", scheduler=address)
    assert local.leaders["a"]
    assert (remote.conditions, remote.shared) == (local.conditions, local.shared)


def test_a_late_worker_another_version_and_a_scheduler_that_dies(tmp_path, monkeypatch):
    with running(tmp_path, 0) as (address, scheduler, _), ExitStack() as late:

        def join(stage, done, total):
            assert stage.startswith("Waiting for a worker")
            late.enter_context(dask("worker", address, "--no-nanny", "--local-directory", tmp_path))

        with cluster.open_workers(None, address, join) as pool:
            assert list(pool.map(abs, [-1, -2])) == [1, 2]

        with monkeypatch.context() as patch:
            patch.setattr(cluster, "version", lambda name: f"0.{os.getpid()}")
            with pytest.raises(PhylomotifError, match=r"the worker at .* has version"):
                late.enter_context(cluster.open_workers(None, address))

        monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)

        def work():
            with cluster.open_workers(None, address) as pool:
                Timer(0.3, scheduler.kill).start()
                list(pool.map(time.sleep, [0.1] * 600))

        with pytest.raises(PhylomotifError, match=r"connection to the scheduler at .* was lost"):
            work()


def test_no_scheduler(example, run, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    words = ("scan", example / "true.jaspar", example / "positives.fa", "-o", tmp_path / "out")
    with socket.socket() as closed:  # bound, so that nothing else takes it, and not listening
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = run(*words, "--scheduler", address, status=1)
    assert f"no Dask scheduler answers at {address}" in result.stderr
    assert "cannot use the address" in run(*words, "--scheduler", "no://thing", status=1).stderr
    assert "--scheduler is empty" in run(*words, "--scheduler", "", status=1).stderr
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install distributed" in run(*words, "--scheduler", address, status=1).stderr
    assert not list(tmp_path.iterdir())
