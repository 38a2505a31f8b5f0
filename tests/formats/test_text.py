"""What every reader gets from the one way of opening a file."""

import gzip
import io
import sys

import pytest
from Bio import bgzf
from saved import written

from phylomotif import limits
from phylomotif.errors import PhylomotifError
from phylomotif.formats.fasta import read_fasta
from phylomotif.formats.model_file import read_model
from phylomotif.formats.motifs import read_motifs
from phylomotif.formats.newick import read_tree
from phylomotif.formats.peaks import read_peaks
from phylomotif.formats.text import create_text, first_line, read_text
from phylomotif.inputs.motifs import load_motifs
from phylomotif.inputs.reading import read_alignments
from phylomotif.inputs.scan_input import WholeGenome
from phylomotif.inputs.source import Source
from phylomotif.parallel import no_progress

MAF = "a\ns ref.chr1 0 4 + 9 ACGT\ns dog.x 0 4 + 9 ACGA\n"
END_OF_FILE_BYTES = 28


@pytest.fixture
def pipe(monkeypatch):
    def feed(content):
        data = content.encode() if isinstance(content, str) else content
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return "-"

    return feed


@pytest.mark.parametrize("lines", [1, 60_000])
def test_bgzip_needs_its_last_block(tmp_path, pipe, lines):
    text = "".join(f"{number**3}\n" for number in range(lines))
    with bgzf.BgzfWriter(path := tmp_path / "whole.gz") as file:
        file.write(text)
    assert read_text(path) == text
    cut = path.read_bytes()[:-END_OF_FILE_BYTES]
    for source in (written(tmp_path / "cut.gz", cut), pipe(cut)):
        with pytest.raises(PhylomotifError, match=r"cut short.*end-of-file"):
            read_text(source)
    joined = path.read_bytes() + gzip.compress(b"more")
    assert read_text(written(path, joined)) == text + "more"


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compression_is_told_by_content(tmp_path, pipe, suffix):
    with create_text(path := tmp_path / f"a.{suffix}") as file:
        file.write("text")
    assert path.read_bytes() != b"text"
    assert read_text(path) == read_text(pipe(path.read_bytes())) == "text"
    assert read_text(written(path, "unpacked by a browser")) == "unpacked by a browser"


def test_a_look_leaves_standard_input_whole_and_a_reading_does_not(pipe):
    assert first_line(pipe(gzip.compress(b"# note\n\n>a\n"))) == ">a"
    assert read_text("-") == "# note\n\n>a\n"
    with pytest.raises(PhylomotifError, match="only once"):
        read_text("-")


def test_each_input_can_be_standard_input(tmp_path, pipe, request):
    maf, bed = written(tmp_path / "maf", MAF), written(tmp_path / "bed", "chr1 1 4\n")
    options, rows = {"reference": "ref", "window": 0}, {"ref": "CGT", "dog": "CGA"}
    assert read_alignments(peaks=bed, maf=pipe(MAF), **options).rows(0) == rows
    assert read_alignments(peaks=pipe("chr1 1 4\n"), maf=maf, **options).rows(0) == rows
    assert read_alignments(pipe(">a\nACG\n")).rows(0) == {"reference": "ACG"}
    assert read_tree(pipe("(a,b);")).species == ("a", "b")
    assert load_motifs(pipe(">m\n1 0\n0 1\n0 0\n0 0\n"))[0].identifier == "m"
    model = request.config.rootpath / "tests/data/format-1/result/model.json"
    found = load_motifs(pipe(model.read_bytes())).motifs[0]
    assert found.consensus == read_model(model).motifs[0].consensus


def test_what_needs_two_passes_refuses_standard_input(pipe):
    with pytest.raises(PhylomotifError, match="twice"):
        WholeGenome(Source(maf=pipe(MAF), reference="ref"), (), None, 1, no_progress)


@pytest.mark.parametrize(
    "read",
    [
        read_fasta, read_model, read_motifs, read_peaks, read_tree,
        lambda path: read_alignments(maf=path, peaks=path.with_name("bed"), reference="ref"),
    ],
)  # fmt: skip
def test_an_endless_line_is_refused_before_its_end(tmp_path, monkeypatch, read):
    monkeypatch.setattr(limits, "LINE", limits.LINE._replace(most=200_000))
    written(tmp_path / "bed", "chr1 1 4\n")
    never_reached = b"damage"
    path = written(tmp_path / "long", gzip.compress(b"A" * 10**7) + never_reached)
    with pytest.raises(PhylomotifError, match=r"long: .*bytes in one line"):
        read(path)
