import errno
import importlib.util
from pathlib import Path

import pytest
from saved import written

import phylomotif as pm
from phylomotif import cache
from phylomotif.kernels import compiler


@pytest.fixture
def kernel(tmp_path):
    """Each call gives the function as a new process would have it."""
    path = written(tmp_path / "loops.py", "def twice(x):\n    return 2 * x\n")

    def load():
        spec = importlib.util.spec_from_file_location("loops", path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        module.twice.__module__, module.twice.__globals__["__name__"] = __name__, __name__
        return compiler.kernel(module.twice)

    return load


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("size", [0, 100])
def test_compiled_code_that_was_cut_short_is_made_again(kernel, suffix, size):
    (first := kernel())(1)
    (file,) = Path(first.stats.cache_path).glob(f"loops.*.{suffix}")
    file.write_bytes(file.read_bytes()[:size])
    assert kernel()(2) == 4
    (third := kernel())(3)
    assert third.stats.cache_hits


def test_compiled_code_that_finds_no_room_still_runs(kernel, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.replace", fail)
    assert kernel()(2) == 4


def test_a_genomes_index_that_was_cut_short_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path / "cache"))
    genome = written(tmp_path / "genome.fa", ">a\nACGT\n>b\nGGCA\n")
    for _ in range(2):
        found = pm.read_alignments(peaks=[("a", 0, 4), ("b", 0, 4)], genome=genome)
        assert found.letters.tobytes() == b"ACGTGGCA"
        (index,) = (tmp_path / "cache").rglob("*.fai")
        index.write_text(index.read_text().splitlines(keepends=True)[0])
