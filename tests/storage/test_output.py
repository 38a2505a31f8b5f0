import errno
import fcntl
import os
import resource
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import given, strategies

from phylomotif.errors import PhylomotifError
from phylomotif.storage.checksums import CHECKSUMS
from phylomotif.storage.output import output_file, output_folder, safe_name

NAMES = ("a.tsv", "b.tsv", "figures/m.logo.svg", "figures/m2.logo.svg")


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != CHECKSUMS)
    return {str(file.relative_to(folder)): file.read_text() for file in files}


def write(folder, files, **options):
    with output_folder(folder, NAMES, **options) as staging:
        for name, text in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_text(text)


def refused(output, message):
    """The refusal comes on entry, before any work."""
    with pytest.raises(PhylomotifError, match=message), output:
        pytest.fail("the work started")


def test_results_appear_only_when_complete(tmp_path):
    with output_folder(tmp_path / "new" / "out", NAMES) as staging:
        (staging / "a.tsv").write_text("1")
        assert not (tmp_path / "new/out/a.tsv").exists()
    with output_file(tmp_path / "scores.tsv.gz") as staging:
        staging.write_text("2")
        assert staging.suffix == ".gz"
        assert not (tmp_path / "scores.tsv.gz").exists()
    assert contents(tmp_path) == {"new/out/a.tsv": "1", "scores.tsv.gz": "2"}


@pytest.mark.parametrize("fault", [ValueError, KeyboardInterrupt])
def test_a_failure_leaves_nothing(tmp_path, fault):
    def fail(output, name):
        with output as staging:
            (staging / name).write_text("half")
            raise fault

    with pytest.raises(fault):
        fail(output_folder(tmp_path / "new/out", NAMES), "a.tsv")
    with pytest.raises(fault):
        fail(output_file(tmp_path / "new/a.tsv"), "")
    assert not list(tmp_path.iterdir())


def test_force_replaces_the_whole_earlier_result_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, {"a.tsv": "old", "b.tsv": "old", "figures/m2.logo.svg": "old"})
    (tmp_path / "figures/m2.logo.edited.svg").write_text("mine")
    refused(output_folder(tmp_path, NAMES), "force=True")
    refused(output_file(tmp_path / "a.tsv"), "force=True")
    write(tmp_path, {"a.tsv": "new"}, force=True)
    assert contents(tmp_path) == {
        "a.tsv": "new",
        "notes.txt": "mine",
        "figures/m2.logo.edited.svg": "mine",
    }


def test_not_even_force_replaces_an_input(tmp_path):
    write(tmp_path, {"a.tsv": "input"})
    (tmp_path / "link").symlink_to("a.tsv")
    refused(output_folder(tmp_path, NAMES, True, [None, tmp_path / "link"]), "this input")
    refused(output_file(tmp_path / "link", True, [tmp_path / "a.tsv"]), "this input")


def test_the_wrong_kind_of_path_is_refused(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "a.tsv").mkdir()
    refused(output_file(tmp_path, True), "this is a folder")
    refused(output_folder(tmp_path / "file", NAMES, True), "this is a file")
    refused(output_folder(tmp_path, NAMES, True), "a folder stands")
    refused(output_folder(tmp_path / "file/out", NAMES), "cannot write here")
    refused(output_file(tmp_path / "file/out"), "cannot write here")


@pytest.fixture
def ordinary_users_folder():
    """The superuser may write anywhere, so such a test runs as nobody."""
    user = os.geteuid()
    parent = tempfile.gettempdir()
    os.seteuid(user or 65534)
    try:
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            yield Path(folder)
    finally:
        os.seteuid(user)


def test_an_unwritable_folder_is_noticed_first(ordinary_users_folder):
    folder = ordinary_users_folder
    write(folder, {"figures/m.logo.svg": "old"})
    (folder / "figures").chmod(0o555)
    refused(output_folder(folder / "figures/out", NAMES), "Permission denied")
    refused(output_folder(folder / "figures", NAMES), "Permission denied")
    refused(output_file(folder / "figures/scores.tsv"), "Permission denied")
    refused(output_folder(folder, NAMES, force=True), "figures: .*Permission denied")
    assert contents(folder) == {"figures/m.logo.svg": "old"}


def test_standard_output_is_added_to(capfd):
    print("earlier", flush=True)
    with output_file("-") as path:
        path.write_text("rows")
    assert capfd.readouterr().out == "earlier\nrows"


def test_a_second_run_cannot_take_a_claimed_output(tmp_path):
    with output_folder(tmp_path, NAMES) as staging:
        (staging / "a.tsv").write_text("first")
        refused(output_folder(tmp_path, NAMES, force=True), "another run")
    assert contents(tmp_path) == {"a.tsv": "first"}


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_written_to(tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", flock)
    with output_folder(tmp_path, NAMES, force=True) as staging:
        (staging / "a.tsv").write_text("slow")
        write(tmp_path, {"a.tsv": "quick", "b.tsv": "quick"})
    assert sorted(file.name for file in tmp_path.iterdir()) == [CHECKSUMS, "a.tsv"]
    assert contents(tmp_path) == {"a.tsv": "slow"}


@pytest.mark.parametrize("room", [0, 10_000])
def test_a_full_disk_harms_no_earlier_result(tmp_path, room):
    write(tmp_path, {"a.tsv": "old"})
    started = []

    def work():
        with output_folder(tmp_path, NAMES, force=True) as staging:
            started.append(True)
            (staging / "a.tsv").write_text("x" * 20_000)

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(PhylomotifError, match="Free some space"):  # noqa: PT012
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            work()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert bool(started) == bool(room)
    assert contents(tmp_path) == {"a.tsv": "old"}


def test_a_fault_while_renaming_brings_the_earlier_result_back(tmp_path, monkeypatch):
    write(tmp_path, {"a.tsv": "old", "b.tsv": "old"})
    replace = Path.replace

    def fail_on_the_last(source, target):
        if source.match("new/b.tsv"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", fail_on_the_last)
    with pytest.raises(PhylomotifError, match="No space"):
        write(tmp_path, {"a.tsv": "new", "b.tsv": "new"}, force=True)
    assert contents(tmp_path) == {"a.tsv": "old", "b.tsv": "old"}


def test_a_kill_harms_no_earlier_result_and_the_next_run_clears_up(tmp_path):
    write(tmp_path, {"a.tsv": "old"})
    script = f"""
import os, signal, sys
from phylomotif.storage.output import output_folder
with output_folder(sys.argv[1], {NAMES}, force=True) as staging:
    (staging / "b.tsv").write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -signal.SIGKILL
    assert {k: v for k, v in contents(tmp_path).items() if k[0] != "."} == {"a.tsv": "old"}
    write(tmp_path, {"a.tsv": "new"}, force=True)
    assert contents(tmp_path) == {"a.tsv": "new"}


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with output_file(pipe) as path:
        threading.Thread(target=path.write_text, args=("rows",), daemon=True).start()
        assert pipe.read_text() == "rows"
    assert pipe.is_fifo()


@given(strategies.text(), strategies.text())
def test_safe_names_are_plain_and_distinct(first, second):
    name = safe_name(first)
    assert Path(name).name == name
    assert name[0] not in ".-"
    assert not set(name) & set("<>:\"'/\\|?*$= \0")
    assert (name == safe_name(second)) == (first == second)


def test_safe_names_keep_what_they_can():
    assert safe_name("Abf1_é.2") == "Abf1_é.2"
    assert safe_name("../a/b").startswith("a_b-")
    assert safe_name("a/b") != safe_name("a$b")
    assert len(safe_name("𝒜" * 500).encode() + b".logo-reverse.svg") <= 255  # noqa: RUF001
