import hashlib
import os
import shlex
from pathlib import Path

from saved import written

from phylomotif.cli.main import command_line
from phylomotif.inputs.source import Source
from phylomotif.model.settings import Settings
from phylomotif.storage.run_file import read_run, record_run, write_run
from phylomotif.tree import Tree


def test_a_run_comes_back_with_its_options_and_checksums(tmp_path):
    data = written(tmp_path / "pé aks.bed", "chr1\t1\t2\n")
    options = {"seed": 7, "known": Path("a/b"), "settings": Settings(tree=Tree.star("ab"))}
    run = record_run("discover", options, [data, None, data])
    write_run(tmp_path / "run.json", run)
    assert read_run(tmp_path / "run.json") == run
    assert (run.seed, run.options["known"], run.options["settings"]["motif_count"]) == (
        7,
        "a/b",
        None,
    )
    assert run.inputs == ((str(data), 9, hashlib.sha256(b"chr1\t1\t2\n").hexdigest(), None),)


def test_a_pipe_is_not_drained_nor_a_huge_file_read_whole(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge.maf").open("wb") as file:
        file.truncate(2**31)
    pipe, huge = record_run("scan", {}, [tmp_path / "pipe", tmp_path / "huge.maf"]).inputs
    assert pipe[1:] == (None, None, None)
    assert huge[1:] == (2**31, None, hashlib.sha256(bytes(2**25)).hexdigest())


def test_a_folders_checksum_follows_its_files(tmp_path):
    def checksum(text):
        written(tmp_path / "a.fa", text)
        return record_run("discover", {}, Source(tmp_path).files).inputs[0].sha256

    assert checksum("A") == checksum("A") != checksum("C")


def test_a_shell_would_run_the_command_line_again(monkeypatch):
    words = ["discover", "my $peaks; 'x'.fa", "-o", "<é>"]
    monkeypatch.setattr("sys.argv", ["/bin/phylomotif", *words])
    assert shlex.split(command_line()) == ["phylomotif", *words]
